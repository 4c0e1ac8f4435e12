#include "tightmc/techniques/signs.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace tightmc {
namespace {

constexpr double kFlat = 1e-10;  // Slopes this close count as equal.

// Fixed extremes are taken in plain doubles: ties among slopes are common, and must not count as a change of
// shape.
Real extreme_slope(std::span<const Exponential> terms, double sign) {
  Real extreme = terms.front().slope;
  for (const Exponential& term : terms.subspan(1)) {
    if (extreme.fixed() && term.slope.fixed()) {
      extreme = sign * std::max(sign * extreme.value(), sign * term.slope.value());
    } else {
      extreme = sign > 0 ? max(extreme, term.slope) : min(extreme, term.slope);
    }
  }
  return extreme;
}

}  // namespace

std::optional<Truth> Signs::where_positive(const Linear& line) {
  const Range slopes = bounds_(line.slope);
  if (std::max(-slopes.low, slopes.high) < kFlat)
    return Truth{{{.low = select(Mask(line.base), -kFarthestNormal, kFarthestNormal)}}};
  // A slope may be exactly 0 on some paths, and the root must then lie on the side that the base gives.
  const auto steepness = [](Real size) { return size + 1e-100; };
  if (Graph::decide(slopes.low >= 0)) return Truth{{{.low = line.base / -steepness(line.slope)}}};
  if (Graph::decide(slopes.high <= 0)) return Truth{{{.high = line.base / steepness(-line.slope)}}};
  const Mask rising(line.slope);
  const Real inside = min(max(line.base / steepness(abs(line.slope)), -kFarthestNormal), kFarthestNormal);
  return Truth{{{splice(rising, -inside, -kFarthestNormal), splice(rising, kFarthestNormal, inside)}}};
}

// If both lines rise, their product passes a level that is not negative just once while they are above 0.
std::optional<Truth> Signs::where_above(const Linear& hinged, const Linear& factor, Real level) {
  const Range first = bounds_(hinged.slope);
  const Range second = bounds_(factor.slope);
  const bool rising = Graph::decide(first.low >= 0 && second.low >= 0);
  if (first.low == 0 && first.is_point()) return std::nullopt;
  if (!rising && !Graph::decide(first.high <= 0 && second.high <= 0)) return std::nullopt;
  require_not_negative(level);
  const Real one_way = hinged.base * factor.slope;
  const Real other_way = factor.base * hinged.slope;
  const Real square = hinged.slope * factor.slope;
  const Real linear = rising ? one_way + other_way : -(one_way + other_way);
  const Real gap = one_way - other_way;
  const Real radical = sqrt(gap * gap + square * level * 4.0);
  // The larger root, in the form in which nothing cancels. The guards send it far off if a flat line is not
  // above 0.
  const Mask is_positive(linear);
  const Real half_root =
      splice(is_positive, level - hinged.base * factor.base, (radical - linear) * 0.25 + 1e-150) /
      splice(is_positive, linear + radical, square + 1e-200);
  return Truth{{rising ? Stretch{.low = half_root * 2.0} : Stretch{.high = half_root * -2.0}}};
}

// One piece that is everywhere and one that is not, as in an option less its cap. Their sum may be 0 on a
// whole stretch, so this is only for choices in which ties do not matter.
std::optional<Truth> Signs::where_positive(const Piece& first, const Piece& second) {
  const Piece& whole = first.where.is_whole() ? first : second;
  const Piece& part = first.where.is_whole() ? second : first;
  if (!whole.where.is_whole()) return std::nullopt;
  const std::optional<Truth> on = where_positive(add({whole}, {{.terms = part.terms}}));
  const std::optional<Truth> off = where_positive(Piecewise{whole});
  if (!on || !off) return std::nullopt;
  Region both = intersect(on->where_is(true), {part.where});
  for (const Stretch& stretch : intersect(off->where_is(true), complement({part.where})))
    both.push_back(stretch);
  return Truth{both};
}

// By Descartes' rule of signs, a sum of exponentials whose positive terms all grow faster than its negative
// ones, or all more slowly, changes sign once.
std::optional<Truth> Signs::where_positive(const Piecewise& function) {
  if (function.size() != 1 || !function[0].where.is_whole()) return std::nullopt;
  std::array<std::vector<Exponential>, 2> sides;  // Negative terms, then positive.
  std::array<Real, 2> last_exponents;
  for (const Term& term : function[0].terms) {
    const double factor = typical_(term.factor);
    if (factor == 0 && term.factor.fixed()) continue;
    const bool positive = Graph::decide(factor > 0);
    const Real size = positive ? term.factor : -term.factor;
    if (!size.fixed()) require_not_negative(size);
    sides[positive ? 1 : 0].push_back(
        term.growth ? Exponential{term.growth->at_zero * size, term.growth->slope} : Exponential{size, 0.0});
    last_exponents[positive ? 1 : 0] = term.growth ? term.growth->base + log(size) : log(size);
  }
  const auto& [negative, positive] = sides;
  if (negative.empty() || positive.empty()) return Truth{{Stretch{}}, positive.empty()};
  if (negative.size() + positive.size() == 2) {
    return where_positive(
        Linear{last_exponents[1] - last_exponents[0], positive[0].slope - negative[0].slope});
  }
  for (const bool rising : {true, false}) {
    const auto& fast = rising ? positive : negative;
    const auto& slow = rising ? negative : positive;
    const Real lead = extreme_slope(fast, -1) - extreme_slope(slow, 1);
    if (typical_(lead) < -kFlat || typical_(extreme_slope(fast, 1) - extreme_slope(slow, -1)) < kFlat)
      continue;
    if (!lead.fixed()) require_not_negative(lead);
    const Real root = crossing(fast, slow);
    return Truth{{rising ? Stretch{.low = root} : Stretch{.high = root}}};
  }
  return std::nullopt;
}

void Signs::require_not_negative(Real value) {
  if (bounds_(value).low >= 0) return;
  worst_ = worst_ ? (Mask(*worst_) && Mask(value)).distance() : value;
}

Real Signs::if_assumptions_hold(Real value) const {
  return worst_ ? splice(Mask(*worst_ + kFlat), value, std::numeric_limits<double>::quiet_NaN()) : value;
}

}  // namespace tightmc
