#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tightmc/graph/graph.hpp"

// Functions of one standard normal z whose mean has a closed form: sums of exponentials over intervals.
// Every coefficient is a Real that does not depend on z.
namespace tightmc {

/// From `low` to `high`, which is not below it. A missing end is infinite.
struct Stretch {
  std::optional<Real> low;
  std::optional<Real> high;

  [[nodiscard]] bool is_whole() const { return !low && !high; }
};

/// Stretches that do not overlap.
using Region = std::vector<Stretch>;

Region intersect(const Region& a, const Region& b);
Region complement(const Region& region);

/// factor * exp(base + slope * z), or the factor alone.
struct Term {
  struct Growth {
    Ref identity;  ///< Terms with the same one are like terms.
    Real base;
    Real slope;
    Real at_zero;  ///< exp(base).
  };
  Real factor;
  std::optional<Growth> growth;
};

/// A sum of terms on a stretch, and 0 off it.
struct Piece {
  Stretch where;
  std::vector<Term> terms;
};

/// The sum of its pieces, which may overlap.
using Piecewise = std::vector<Piece>;

Piecewise add(Piecewise a, Piecewise b);
Piecewise scale(Piecewise function, Real factor);
Piecewise multiply(const Piecewise& a, const Piecewise& b);
/// The function on the region, and 0 off it.
Piecewise confine(const Piecewise& function, const Region& region);

Real mean_over_normal(const Piecewise& function);

/// The function's value at z. Derivatives see none of its jumps, so use it beside a value that shows them.
Real value_at(const Piecewise& function, Real z);

/// The value and the slope of the function's logarithm at z = 0, if it has just one exponential, as a spot
/// less a dividend does. Where its terms nearly cancel the slope is held back, so that its exponential stays
/// tame.
std::optional<std::pair<Real, Real>> log_tangent(const Piecewise& function);

/// A z near which the function's square has much of its mean.
Real heart(const Piecewise& function);

/// The mean of exp(slope * z) on the stretch, with 0 off it.
Real mean_of_growth(const Stretch& where, Real slope);

}  // namespace tightmc
