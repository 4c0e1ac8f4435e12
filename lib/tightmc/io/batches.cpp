#include "tightmc/io/batches.hpp"

#include <atomic>
#include <utility>

#include "tightmc/backend/cuda/cohort.hpp"
#include "tightmc/errors.hpp"
#include "tightmc/io/entry.hpp"

namespace tightmc {
namespace {

class Batch {
 public:
  Batch(const Invocation& invocation, const Book::Job& job) : invocation_(&invocation), job_(&job) {}

  Tally run(Book& book) {
    const auto hold = [&](Entry& entry) -> Threads::Delivery {
      entries_.push_back(std::move(entry));
      entry = {};
      return [&] {
        if (entries_.size() == cuda::kCohortSize) work();
      };
    };
    const auto note = [&](double fraction) {
      read_ = fraction;
      return goes_on();
    };
    try {
      tally_.unreadable = book.run(Threads(1), hold, note).unreadable;
    } catch (const InputError&) {
      work();
      throw;
    }
    work();
    return tally_;
  }

 private:
  bool goes_on() {
    if (invocation_->progress && !invocation_->progress(done_)) cancelled_ = true;
    return !cancelled_;
  }

  // As in Book::run, cancelling keeps the entries before the first unfinished one.
  void work() {
    std::vector<Entry> entries = std::exchange(entries_, {});
    std::vector<Threads::Delivery> deliveries(entries.size());
    try {
      invocation_->engine.together(entries.size(), [&](std::size_t index) {
        if (!goes_on()) throw Cancelled();
        entries[index].progress = [&](double /*fraction*/) { return goes_on(); };
        deliveries[index] = (*job_)(entries[index]);
      });
    } catch (const Cancelled&) {
      cancelled_ = true;
    }
    for (std::size_t index = 0; index < entries.size() && deliveries[index]; ++index) {
      deliveries[index]();
      count(entries[index]);
    }
    if (cancelled_) throw Cancelled();
    done_ = read_;
  }

  void count(const Entry& entry) {
    ++tally_.count;
    const std::string& problem = entry.error.empty() ? entry.warning : entry.error;
    if (!problem.empty() && tally_.not_ok++ == 0) tally_.first_problem = entry.locate(problem);
  }

  const Invocation* invocation_;
  const Book::Job* job_;
  std::vector<Entry> entries_;
  Tally tally_;
  double read_ = 0;  // Fractions of the book.
  double done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace

Tally run_in_batches(Book& book, const Invocation& invocation, const Book::Job& job) {
  if (invocation.engine.device() == Device::cuda) return Batch(invocation, job).run(book);
  return book.run(invocation.engine.threads(), job, invocation.progress);
}

}  // namespace tightmc
