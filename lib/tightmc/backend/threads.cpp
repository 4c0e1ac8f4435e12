#include "tightmc/backend/threads.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#ifdef TIGHTMC_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tightmc {
namespace {

// ThreadSanitizer cannot see the order that oneTBB keeps, so it leaves this file unwatched, and batons show
// it that order. The thread that makes one lends it out, tasks carry it one after another, and its end takes
// it back. Tasks that share no baton stay unordered, so a race between them is reported. In other builds it
// does nothing.
class Baton {
 public:
  Baton() { pass(); }
  ~Baton() { take(); }
  Baton(const Baton&) = delete;
  Baton& operator=(const Baton&) = delete;

  class Carried {
   public:
    explicit Carried(Baton& baton) : baton_(baton) { baton_.take(); }
    ~Carried() { baton_.pass(); }
    Carried(const Carried&) = delete;
    Carried& operator=(const Carried&) = delete;

   private:
    Baton& baton_;
  };

 private:
#ifdef TIGHTMC_THREAD_SANITIZER
  void take() { __tsan_acquire(this); }
  void pass() { __tsan_release(this); }
#else
  void take() {}
  void pass() {}
#endif
};

// A task of a stream, on its way to delivery.
struct Flight {
  Threads::Task task;
  Threads::Delivery delivery;
  Baton baton;
};

}  // namespace

struct Threads::Pool {
  explicit Pool(unsigned threads) : count(threads), arena(static_cast<int>(threads)) {}

  unsigned count;
  tbb::task_arena arena;
};

Threads::Threads(unsigned count) {
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  pool_ = std::make_unique<Pool>(count == 0 ? cores : std::min(count, cores));
}

Threads::~Threads() = default;

unsigned Threads::count() const { return pool_->count; }

void Threads::for_each(std::size_t size, const std::function<void(std::size_t)>& work) const {
  if (size == 1 || count() == 1) {
    for (std::size_t index = 0; index < size; ++index) work(index);
    return;
  }
  std::vector<Baton> batons(size);
  const auto run = [&](std::size_t index) {
    const Baton::Carried carried(batons[index]);
    work(index);
  };
  // Isolation keeps a waiting thread from starting another trade in the middle of its own.
  pool_->arena.execute([&] {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, size, run, tbb::simple_partitioner{}); });
  });
}

void Threads::stream(const std::function<Task()>& next) const {
  if (count() == 1) {
    while (const Task task = next()) task()();
    return;
  }
  constexpr std::size_t kTasksInFlightPerThread = 32;
  // They land in order, so the oldest place in this ring is free whenever another may start.
  std::vector<Flight> flights(kTasksInFlightPerThread * count());
  Baton taking;
  Baton delivering;
  std::size_t taken = 0;
  const auto take = [&](tbb::flow_control& flow) {
    const Baton::Carried in_turn(taking);
    Flight& flight = flights[taken++ % flights.size()];
    const Baton::Carried carried(flight.baton);
    flight.task = next();
    if (!flight.task) flow.stop();
    return &flight;
  };
  const auto run = [](Flight* flight) {
    const Baton::Carried carried(flight->baton);
    flight->delivery = std::exchange(flight->task, {})();
    return flight;
  };
  const auto deliver = [&](Flight* flight) {
    const Baton::Carried in_turn(delivering);
    const Baton::Carried carried(flight->baton);
    std::exchange(flight->delivery, {})();
  };
  pool_->arena.execute([&] {
    tbb::parallel_pipeline(flights.size(),
                           tbb::make_filter<void, Flight*>(tbb::filter_mode::serial_in_order, take) &
                               tbb::make_filter<Flight*, Flight*>(tbb::filter_mode::parallel, run) &
                               tbb::make_filter<Flight*, void>(tbb::filter_mode::serial_in_order, deliver));
  });
}

}  // namespace tightmc
