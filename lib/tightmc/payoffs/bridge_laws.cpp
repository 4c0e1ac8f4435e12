#include "tightmc/payoffs/bridge_laws.hpp"

#include <algorithm>
#include <cmath>

namespace tightmc {
namespace {

constexpr double kNoVariance = 1e-140;  // Stands in for 0 as a divisor.

// From a single level, on the side where it has not been hit.
Real clearance(const Levels& levels, Real log_spot) {
  return max(levels.lower ? log_spot - levels.only() : levels.only() - log_spot, 0.0);
}

// -2 / the variance on the way to `level`.
Real decay_towards(const Segment& segment, double level) {
  if (segment.leverage == 0) return -2.0 / (segment.variance + kNoVariance);
  const Real local =
      segment.variance + (segment.from + segment.to) * (-segment.leverage / 4) + level * segment.leverage / 2;
  return -2.0 / max(local, segment.variance * 0.25 + kNoVariance);
}

// By the method of images. Each pair of reflections is smaller by exp(-2 k^2 width^2 / variance).
Real touch_chance_in_corridor(const Segment& segment, double lower, double upper) {
  const double width = upper - lower;
  const int images =
      segment.variance.fixed() ? static_cast<int>(std::sqrt(20 * segment.variance.value()) / width) + 1 : 2;
  const Real from = min(max(segment.from - lower, 0.0), width);
  const Real to = min(max(segment.to - lower, 0.0), width);
  const Real below = decay_towards(segment, lower);
  const Real above = decay_towards(segment, upper);
  const Real across = decay_towards(segment, (lower + upper) / 2);
  Real chance = 0.0;
  for (int image = std::min(images, 12); image >= 0; --image) {
    const double shift = image * width;
    const double next = shift + width;
    chance += exp((from + shift) * (to + shift) * (image == 0 ? below : across)) +
              exp((next - from) * (next - to) * (image == 0 ? above : across));
    if (image > 0)
      chance -= exp((to - from + shift) * shift * across) + exp((from - to + shift) * shift * across);
  }
  return min(chance, 1.0);
}

// Half of an exponential variable, which rises with the normal.
Real half_exponential(Real normal) { return log(normal_cdf(-normal) + 1e-300) * -0.5; }

// With a and b the ends' distances from a level above (`side` 1) or below, the test is 2 a b > E variance.
// That variance is taken halfway to the level, so it is linear in a + b, and `lean` completes the product.
Mask stays_short_of(const Segment& segment, double level, double side) {
  const Real half = half_exponential(side > 0 ? segment.noise : -segment.noise);
  const Real lean = half * (segment.leverage * side / 4);
  const Real a = (level - segment.from) * side;
  const Real b = (level - segment.to) * side;
  return b > 0.0 && max(b - lean, 0.0) * (a - lean) > half * segment.variance + lean * lean;
}

}  // namespace

Mask stays_clear(const Segment& segment, const Levels& levels) {
  return (levels.lower ? stays_short_of(segment, *levels.lower, -1) : Mask(true)) &&
         (levels.upper ? stays_short_of(segment, *levels.upper, 1) : Mask(true));
}

Real touch_chance(const Segment& segment, const Levels& levels) {
  if (levels.lower && levels.upper) return touch_chance_in_corridor(segment, *levels.lower, *levels.upper);
  return exp(clearance(levels, segment.from) * clearance(levels, segment.to) *
             decay_towards(segment, levels.only()));
}

// With a and b the ends' distances from the level, time / (time left) is inverse Gaussian with mean a / b and
// shape a^2 / variance. These are the two roots of Michael, Schucany and Haas's method, both kept, so that
// nothing jumps.
std::array<TouchTime, 2> touch_times(const Segment& segment, const Levels& levels) {
  const double level = levels.only();
  const Real a = clearance(levels, segment.from);  // 0 if a dividend has dropped the spot past the level.
  const Real b = abs(segment.to - level);
  const Real ab = a * b;
  const Real spread = segment.noise * segment.noise * (segment.variance * 0.5) + kNoVariance;
  const Real root = ab + spread + sqrt(spread * (spread + ab * 2.0));
  const Real early = root / (root + ab);
  return {{{a * a / (a * a + root), early}, {root / (root + b * b), 1.0 - early}}};
}

// The extreme m solves (m - from) (m - to) = variance * E / 2, with E exponential.
Real draw_extreme(const Segment& segment, double side) {
  const Real half = half_exponential(segment.noise);
  const Real half_move = (segment.to - segment.from) * 0.5;
  const Real square = half_move * half_move + half * segment.variance + kNoVariance;
  if (segment.leverage == 0) return segment.from + half_move + sqrt(square) * side;
  const Real lean = half * (segment.leverage / 4);
  const Real reach = max(lean * side + sqrt(square + lean * lean), abs(half_move));
  return segment.from + half_move + reach * side;
}

}  // namespace tightmc
