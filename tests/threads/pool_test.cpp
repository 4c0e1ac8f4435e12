#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tightmc/backend/threads.hpp"

namespace tightmc {
namespace {

// A stream of `size` tasks, each of which calls `work` and then delivers what that gave.
template <class Work, class Deliver>
void stream_of(const Threads& threads, int size, Work work, Deliver deliver) {
  int taken = 0;
  threads.stream([&]() -> Threads::Task {
    if (taken == size) return {};
    return [&, index = taken++] { return [&, value = work(index)] { deliver(value); }; };
  });
}

TEST(Pool, a_long_stream_delivers_in_order_what_nested_loops_wrote) {
  const Threads threads(4);
  std::vector<int> delivered;
  const auto work = [&](int index) {
    std::vector<int> parts(3);
    threads.for_each(parts.size(), [&](std::size_t part) { parts[part] = index; });
    return std::reduce(parts.begin(), parts.end()) / 3;
  };
  stream_of(threads, 5000, work, [&](int index) { delivered.push_back(index); });
  std::vector<int> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(delivered, expected);
}

TEST(Pool, what_a_task_throws_reaches_the_caller) {
  const Threads threads(4);
  const auto work = [](auto index) { return index == 700 ? throw std::range_error("700") : index; };
  EXPECT_THROW(threads.for_each(1000, work), std::range_error);
  EXPECT_THROW(stream_of(threads, 1000, work, [](int /*index*/) {}), std::range_error);
}

#ifdef TIGHTMC_THREAD_SANITIZER

// QuantLib makes each calendar once, in a function's static, under a guard that the sanitizer cannot see. So
// it is told to overlook that library's own allocations.
extern "C" const char* __tsan_default_suppressions() { return "called_from_lib:libQuantLib.so\n"; }

// Two tasks write one number. They wait for each other in a way that orders nothing, so each has its own
// thread. They write in turn, since the sanitizer can miss two accesses at the same instant.
struct PlantedRace {
  int operator()(std::size_t /*index*/) {
    const bool is_first = arrived.fetch_add(1, std::memory_order_relaxed) == 0;
    while (is_first && arrived.load(std::memory_order_relaxed) < 3) rest();
    const int count = ++contested;
    arrived.fetch_add(1, std::memory_order_relaxed);
    while (arrived.load(std::memory_order_relaxed) < 4) rest();
    return count;
  }

  // Spinning would push the other write out of the sanitizer's history.
  static void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

  std::atomic<int> arrived = 0;
  int contested = 0;
};

// The sanitizer misses a single race now and then, so there are many.
void plant_races(const std::function<void(PlantedRace&)>& run) {
  std::vector<PlantedRace> races(50);
  for (PlantedRace& race : races) run(race);
  std::exit(0);
}

TEST(SanitizerDeathTest, reports_a_race_between_two_tasks) {
  const Threads threads(2);
  if (threads.count() < 2) GTEST_SKIP() << "this machine has one core";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto in_a_loop = [&](PlantedRace& race) { threads.for_each(2, std::ref(race)); };
  const auto in_a_stream = [&](PlantedRace& race) {
    stream_of(threads, 2, std::ref(race), [](int /*count*/) {});
  };
  EXPECT_DEATH(plant_races(in_a_loop), "data race.*PlantedRace");
  EXPECT_DEATH(plant_races(in_a_stream), "data race.*PlantedRace");
}

#endif

}  // namespace
}  // namespace tightmc
