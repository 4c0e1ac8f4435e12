#include "tightmc/backend/cuda/cohort.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace tightmc::cuda {
namespace {

class Cohort {
 public:
  Cohort(unsigned cores, std::size_t size, const std::function<void(std::size_t)>& work)
      : work_(&work), size_(size), free_cores_(cores) {}

  static Cohort*& current() {
    thread_local Cohort* cohort = nullptr;
    return cohort;
  }

  void run() {
    const std::size_t members = std::min(size_, kCohortSize);
    std::vector<std::thread> others;
    others.reserve(members);
    Lock lock(mutex_);
    try {
      while (others.size() + 1 < members) others.emplace_back([this] { take_part(); });
    } catch (const std::system_error&) {
      // Fewer threads do the same work.
    }
    moving_ = others.size() + 1;
    lock.unlock();
    take_part();
    for (std::thread& other : others) other.join();
    if (error_) std::rethrow_exception(error_);
  }

  void wait() {
    Lock lock(mutex_);
    const std::size_t round = round_;
    ++waiting_;
    stop();
    next_round_.wait(lock, [&] { return round_ != round; });
    start(lock);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void take_part() {
    Cohort* const outer = current();
    Lock lock(mutex_);
    start(lock);
    while (next_ < size_ && !error_) {
      const std::size_t index = next_++;
      lock.unlock();
      current() = this;
      try {
        (*work_)(index);
        lock.lock();
      } catch (...) {
        lock.lock();
        error_ = std::current_exception();
      }
    }
    stop();
    current() = outer;
  }

  void start(Lock& lock) {
    core_freed_.wait(lock, [&] { return free_cores_ > 0; });
    --free_cores_;
  }

  // The last to stop starts the next round.
  void stop() {
    ++free_cores_;
    core_freed_.notify_one();
    if (--moving_ > 0) return;
    moving_ = std::exchange(waiting_, 0);
    ++round_;
    next_round_.notify_all();
  }

  const std::function<void(std::size_t)>* work_;
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable core_freed_;
  std::condition_variable next_round_;
  unsigned free_cores_;
  std::size_t next_ = 0;
  std::size_t moving_ = 0;  // Members that run, or will once a core is free.
  std::size_t waiting_ = 0;
  std::size_t round_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_in_cohort(unsigned cores, std::size_t size, const std::function<void(std::size_t)>& work) {
  Cohort(cores, size, work).run();
}

void wait_for_cohort() {
  if (Cohort* cohort = Cohort::current()) cohort->wait();
}

void leave_cohort() { Cohort::current() = nullptr; }

}  // namespace tightmc::cuda
