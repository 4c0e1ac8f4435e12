#pragma once

#include <string_view>
#include <vector>

#include "tightmc/market/clock.hpp"
#include "tightmc/market/market.hpp"

namespace tightmc {

inline constexpr double kMostRate = 1;  ///< Of either sign, for yields too.
inline constexpr double kMostVolatility = 5;

/// A rate, yield or variance that accrues at a constant pace between nodes and beyond each end.
struct Curve {
  std::vector<double> times;     ///< Rising and above 0. Empty for a flat curve.
  std::vector<double> averages;  ///< The mean pace up to each time (a zero rate, a squared vol); one if flat.

  /// What has accrued from 0 to `time`. For a negative time, the first pace is extended backwards.
  [[nodiscard]] double integral(double time) const;
};

/// Each checks its input against the stated bounds and names `key` in its errors.
Curve rate_curve(const Rate& rate, const Clock& clock, std::string_view key);
Curve variance_curve(const Volatility& volatility, const Clock& clock, std::string_view key);
/// The carry ln(F(t) / spot) / t, which has no bounds: a prompt future may be far from the spot.
Curve carry_curve(const ForwardCurve& forwards, double spot, const Clock& clock, std::string_view key);

}  // namespace tightmc
