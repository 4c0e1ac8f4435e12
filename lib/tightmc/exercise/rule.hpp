#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tightmc/estimate/budget.hpp"
#include "tightmc/exercise/course.hpp"
#include "tightmc/exercise/step_fit.hpp"

namespace tightmc {

/// What comes of following a rule along a path.
struct Ending {
  Real payoff;
  Real unweighted_payoff;
  Real martingale;  ///< Its move up to the exercise.
  Real european;    ///< At the exercise.
  Real missed;      ///< See Stage.
  Real doubt;
  /// The most that hindsight could add to the payoff less the martingale. By the duality of Rogers (2002) and
  /// of Haugh and Kogan (2004), its mean bounds what the rule loses to the best one.
  Real gap;
  std::vector<Mask> would_exercise;  ///< At each stage, had it not done so before. Never at the first.
};

/// When to exercise, and a martingale that follows the option's value. Both are fitted on paths of their own.
class Rule {
 public:
  /// The course outlives it.
  Rule(const Course& course, std::uint64_t points, std::uint64_t key, Budget& budget);

  /// The stages run from some place to expiry.
  [[nodiscard]] Ending follow(std::span<const Stage> stages) const;

  /// The regression's own value of holding on today.
  [[nodiscard]] double estimate() const { return estimate_; }
  /// What the fit took, in additions.
  [[nodiscard]] double work() const { return work_; }
  /// The numbers that it stored for each training path.
  [[nodiscard]] std::size_t columns() const { return columns_; }

 private:
  Job record_training(std::size_t paths, std::uint64_t key);
  void fit_backwards(std::span<const double> table, std::size_t paths);
  [[nodiscard]] StepFit::Fitted fitted(std::span<const Stage> stages, std::size_t stage) const;

  const Course* course_;
  std::optional<Polynomials> polynomials_;
  std::vector<StepFit> fits_;  // From the last step to the first.
  double estimate_ = 0;
  double work_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace tightmc
