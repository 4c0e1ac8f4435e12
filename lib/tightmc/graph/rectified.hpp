#pragma once

#include "tightmc/graph/octave_table.hpp"
#include "tightmc/graph/real.hpp"

// A variable that is never negative, has any mean and variance, and rises with one standard normal z.
namespace tightmc {

/// It brings the third moment near that of a non-central chi-square.
inline constexpr double kRectifiedOffset = 0.5;

/// size W (W + kRectifiedOffset), where size = variance / mean and W = max(a + b z, 0). Tables give a and b
/// by the dispersion, variance / mean^2. The mean holds to 1e-7 of itself for a dispersion from 2^-36 to
/// 2^28; past those, a and b stay as they are at the nearer end.
Real rectified(Real mean, Real variance, Real z);

/// The parts of rectified().
struct Rectified {
  Rectified(Real mean, Real variance);

  /// W, from the variable's value.
  [[nodiscard]] Real root(Real value) const;

  Real size;
  Real slope;      ///< b.
  Real intercept;  ///< a.
};

/// Each row holds a cubic for a, then one for b.
const OctaveTable& rectified_table();
/// The same for their derivatives by the dispersion.
const OctaveTable& rectified_slope_table();

/// a + b z from either table.
double line_from(const OctaveTable& table, double dispersion, double z);

}  // namespace tightmc
