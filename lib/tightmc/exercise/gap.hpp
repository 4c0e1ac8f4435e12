#pragma once

#include "tightmc/estimate/measurement.hpp"
#include "tightmc/exercise/rule.hpp"
#include "tightmc/techniques/plan.hpp"

namespace tightmc {

/// How far the true price may lie above a rule's: the lower of two bounds by duality, on paths of its own.
class Gap {
 public:
  /// Runs the paths, drawn as `plan` says. The course, the rule and the budget outlive it.
  Gap(const Course& course, const Rule& rule, const Plan& plan, std::uint64_t points, double confidence,
      Budget& budget);

  /// The lowest so far.
  [[nodiscard]] const Measurement& bound() const { return bound_; }
  /// The bound from the rule's own martingale.
  [[nodiscard]] double own_bound() const { return own_bound_; }

  /// Takes Andersen and Broadie's (2004) bound if it is lower. It values the rule by `inner` further paths
  /// from each stage in the money, so it holds the rule's errors and hardly the martingale's.
  void nest(std::uint64_t inner);
  /// What nesting takes for each inner path: in additions, and in paths.
  [[nodiscard]] double nested_work() const { return nested_work_; }
  [[nodiscard]] double nested_paths() const { return nested_paths_; }

  /// The mean of Stage::doubt at the exercise.
  [[nodiscard]] double doubt() const { return doubt_; }
  /// Of the plain payoff.
  [[nodiscard]] double plain_mean() const { return plain_mean_; }
  [[nodiscard]] double plain_square() const { return plain_square_; }

 private:
  [[nodiscard]] Job record(bool with_stages);
  [[nodiscard]] Job inner_job(std::size_t place) const;
  [[nodiscard]] std::vector<double> holding_values(std::size_t place, std::span<const double> columns,
                                                   std::uint64_t inner) const;

  const Course* course_;
  const Rule* rule_;
  Plan plan_;
  std::uint64_t points_;
  double confidence_;
  Budget* budget_;
  std::size_t state_size_ = 0;
  Measurement bound_;
  double own_bound_ = 0;
  double nested_work_ = 0;
  double nested_paths_ = 0;
  double doubt_ = 0;
  double plain_mean_ = 0;
  double plain_square_ = 0;
};

}  // namespace tightmc
