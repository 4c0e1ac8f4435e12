#include "tightmc/exercise/tilt.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>

#include "tightmc/analytic/normal_tail.hpp"

namespace tightmc {
namespace {

// Each is of logarithms of moments.
constexpr double kLeastGain = 0.7;
constexpr double kMostExcess = 6;       // Of the second moment over the square of the first.
constexpr double kLowestMoment = -220;  // Under it, the planner shows the price to be negligible.

double log_upper_tail(double x) {
  return x < -8 ? 0 : std::log(analytic::mills_ratio(x) * analytic::scaled_density(0)) - x * x / 2;
}

// In the money a put is taken to pay the strike, and a call the spot. This is the log of the mean of that
// payment's `power`, in strikes, times the likelihood ratio of a tilt towards the money.
double log_moment(const Prospect& at, Right right, double power, double tilt) {
  const double growth = right == Right::call ? power : 0;
  const double slope = (tilt - growth) * at.deviation;
  return power * std::log(at.discount) - growth * at.distance +
         (slope * slope + std::pow(tilt * at.deviation, 2)) / 2 +
         log_upper_tail(at.distance / at.deviation + slope);
}

}  // namespace

// It makes the largest second moment least. Each is convex in the tilt, and so then is the largest.
double best_tilt(std::span<const Prospect> prospects, Right right) {
  if (prospects.empty()) return 0;
  const auto largest = [&](double power, double tilt) {
    double most = -HUGE_VAL;
    for (const Prospect& at : prospects) most = std::max(most, log_moment(at, right, power, tilt));
    return most;
  };
  const Prospect& chief = *std::ranges::max_element(
      prospects, {}, [&](const Prospect& at) { return log_moment(at, right, 2, 0); });
  const double farthest = (std::max(chief.distance / chief.deviation, 0.0) + 2) / chief.deviation + 2;
  const auto [share, second] = boost::math::tools::brent_find_minima(
      [&](double part) { return largest(2, part * farthest); }, 0.0, 1.0, 14);
  const double first = largest(1, 0);
  const bool serves =
      second < largest(2, 0) - kLeastGain && second < 2 * first + kMostExcess && first > kLowestMoment;
  return serves ? sign(right) * share * farthest : 0;
}

}  // namespace tightmc
