#pragma once

#include "tightmc/graph/octave_table.hpp"
#include "tightmc/graph/real.hpp"

// A variable that is never negative, has any mean and variance, and rises with one standard normal z.
namespace tightmc {

/// It brings the third moment near that of a non-central chi-square.
inline constexpr double kRectifiedOffset = 0.5;

/// W = max(a + b z, 0), with a and b such that W (W + kRectifiedOffset) has mean and variance 1 / dispersion.
/// The mean holds to 1e-7 of itself for a dispersion from 2^-36 to 2^28. Past those, a and b stay as they are
/// at the nearer end.
Real rectified(Real dispersion, Real z);

/// The line a + b z of rectified().
struct RectifiedLine {
  explicit RectifiedLine(Real dispersion);
  Real slope;
  Real intercept;
};

/// Each row holds a cubic for a, then one for b.
const OctaveTable& rectified_table();
/// The same for their derivatives by the dispersion.
const OctaveTable& rectified_slope_table();

/// a + b z from either table.
double line_from(const OctaveTable& table, double dispersion, double z);

}  // namespace tightmc
