#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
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
// thread.
struct PlantedRace {
  int operator()(std::size_t /*index*/) {
    arrived.fetch_add(1, std::memory_order_relaxed);
    while (arrived.load(std::memory_order_relaxed) < 2) std::this_thread::yield();
    return ++contested;
  }

  std::atomic<int> arrived = 0;
  int contested = 0;
};

TEST(SanitizerDeathTest, reports_a_race_between_two_tasks) {
  const Threads threads(2);
  if (threads.count() < 2) GTEST_SKIP() << "this machine has one core";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  PlantedRace race;
  EXPECT_DEATH((threads.for_each(2, std::ref(race)), std::exit(0)), "data race.*PlantedRace");
  EXPECT_DEATH((stream_of(threads, 2, std::ref(race), [](int /*count*/) {}), std::exit(0)),
               "data race.*PlantedRace");
}

#endif

}  // namespace
}  // namespace tightmc
