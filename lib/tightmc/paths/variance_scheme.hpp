#pragma once

#include <span>

#include "tightmc/analytic/terms.hpp"
#include "tightmc/graph/real.hpp"

namespace tightmc {

/// Heston's variance over a run of steps, and what it means for the log spot.
struct VarianceRun {
  Real variance;    ///< At the end.
  Real integrated;  ///< Over the run.
  Real log_ratio;   ///< The log spot, less `drift`, against its forward.
  double drift;
};

/// Steps of one length for Heston's variance. As in Andersen's (2008) quadratic-exponential scheme, each is a
/// function of one normal with the exact mean and variance, and the log spot gets a martingale correction.
/// His two branches give way to cheaper forms:
/// - a displaced square where the variance stays off 0, as when sigma^2 <= 4 kappa theta;
/// - otherwise a rectified one, which rises with its normal and has no jump where branches would meet.
///
/// The integrated variance is its exact conditional mean plus its regression on the step's surprise, where he
/// takes the trapezoid. What that leaves out of the correlated noise goes to the spot's own normal. So sigma
/// may be 0 and kappa large.
class VarianceScheme {
 public:
  /// What is known of the whole path.
  struct Outlook {
    double horizon;
    double least_start;  ///< Of the variance.
  };

  VarianceScheme(const Heston& model, double years, Outlook outlook);

  /// One step for each of `normals`. `own_normal` is the spot's, for them all.
  [[nodiscard]] VarianceRun advance(const VarianceRun& from, std::span<const Real> normals,
                                    Real own_normal) const;

 private:
  struct Sum;
  Real displaced_step(Real variance, Real normal, Sum& log_ratio) const;
  Real rectified_step(Real variance, Real normal, Sum& log_ratio) const;

  Heston model_;
  double years_;
  double span_;       // The integral of exp(-kappa t) over a step.
  double decay_;      // exp(-kappa t) at its end.
  double inflow_;     // The mean of a step from 0.
  double weight_;     // Of each end in the integrated variance: about half a step.
  double explained_;  // The share of that which the variance's own noise gives the log spot.
  double loading_;    // In the log spot, of the surprise (next variance - its mean) / sigma.
  double room_;       // The mean of the exponential of that term is finite while this is above 0.
  bool is_rectified_;
  bool is_long_;  // Whether the exact law's correction would leave the spot's mean visibly off.
};

/// The mean of the variance integrated from today over that many years.
double mean_integrated_variance(const Heston& model, double years);

}  // namespace tightmc
