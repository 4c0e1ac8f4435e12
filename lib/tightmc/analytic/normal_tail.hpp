#pragma once

// Tails of the normal law, written as a density times Mills' ratio. A formula's huge factor and tiny
// probability then meet inside one exponent, where nothing overflows.
namespace tightmc::analytic {

/// exp(log_scale) times the standard normal density at x.
double scaled_density(double x, double log_scale = 0);

/// P(Z > x) over the density at x. For x from -30 to infinity.
double mills_ratio(double x);

/// scale * P(Z > x), given `density` = scale * (the density at x). Only a negative x needs the scale.
double scaled_tail(double x, double density, double log_scale);

/// density * (mills_ratio(centre - half) - mills_ratio(centre + half)) / (2 * half), for `half` from 0 up.
/// `density` and `log_scale` are those of scaled_tail at centre - half.
double tail_slope(double centre, double half, double density, double log_scale);

}  // namespace tightmc::analytic
