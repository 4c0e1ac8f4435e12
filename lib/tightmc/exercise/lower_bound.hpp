#pragma once

#include <optional>

#include "tightmc/exercise/design.hpp"
#include "tightmc/exercise/rule.hpp"
#include "tightmc/techniques/estimator.hpp"

namespace tightmc {

/// The value of holding on today and then following a fitted rule, allowing for exercise between stops.
class LowerBound {
 public:
  /// Fits the rule on so many points. The sampling and the budget outlive it.
  LowerBound(Course course, const Design& design, std::uint64_t training_points, const Sampling& sampling,
             Budget& budget);
  LowerBound(const LowerBound&) = delete;
  LowerBound& operator=(const LowerBound&) = delete;
  ~LowerBound() = default;

  [[nodiscard]] const Course& course() const { return course_; }
  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] std::vector<Technique> techniques() const;
  [[nodiscard]] Ladder ladder() const;

  Measurement measure(std::uint64_t points);
  /// Each replicate's estimate.
  Replicates levels(std::uint64_t points) { return estimator_.levels(points) + origin_; }

 private:
  Integrand controlled_integrand(bool controlled);

  Course course_;
  Rule rule_;
  std::uint64_t least_points_;
  Plan plan_;
  double origin_ = 0;  // The estimator sees what is left of the value after it.
  Estimator estimator_;
};

}  // namespace tightmc
