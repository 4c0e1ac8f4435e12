#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <vector>

#include "tightmc/backend/cuda/routines.hpp"
#include "tightmc/backend/job.hpp"

namespace tightmc::cuda {

/// A call for a job's sums, which ends with them or with an error.
struct Order {
  const Job* job = nullptr;
  Points points;
  const std::vector<Ref>* steps = nullptr;  ///< Those of one shape share them.
  Sums sums;
  std::exception_ptr error;

  [[nodiscard]] bool is_open() const { return sums.empty() && !error; }
  /// In additions.
  [[nodiscard]] double work() const {
    return static_cast<double>((points.end - points.begin) * kReplicates) *
           static_cast<double>(job->program.cost);
  }
};

using Orders = std::span<Order* const>;

/// As many from the front as one launch has memory and time for, and at least one.
Orders first_launch(Orders orders);

/// Where the data, results and working memory of a launch's orders lie. Each has warps and memory of its own,
/// whose number depends on that order alone, so its bits do not depend on the others.
class Launch {
 public:
  Launch(Orders orders, bool is_table_driven);

  /// Runs `simulate` and `fold` in `bytes()` of `memory`, fills in the sums, and gives the kernels' seconds.
  double run(const Driver& driver, const Driver::Module& module, Address memory);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  template <class Element>
  Address send(const std::vector<Element>& values);
  Address reserve(std::uint64_t rows);

  Orders orders_;
  std::vector<Task> tasks_;
  std::vector<std::byte> sent_;
  std::size_t bytes_ = 0;
};

}  // namespace tightmc::cuda
