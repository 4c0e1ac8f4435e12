#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tightmc/estimate/budget.hpp"
#include "tightmc/estimate/measurement.hpp"

namespace tightmc {

/// Evenly spread points do a little better than 1 / sqrt(paths): paths go as the error to about this power.
inline constexpr double kPathsPower = 1.7;

/// When to stop: at a half-width within either tolerance or, with neither, at so many paths.
struct Goal {
  std::optional<double> tolerance;
  std::optional<double> relative_tolerance;
  std::uint64_t paths = 0;

  [[nodiscard]] bool has_tolerance() const { return tolerance || relative_tolerance; }
  [[nodiscard]] double half_width(double value) const;
};

/// The sizes that a design can take, and what each costs.
struct Ladder {
  bool doubles = false;  ///< Whether the design is at its best at powers of 2.
  std::uint64_t first = 0;
  double work_a_point = 0;
  double paths_a_point = 0;  ///< 0 for work on paths that are already counted.

  double most = 0x1p31;  ///< Sobol's index has 32 bits.
  /// Whether the first size has been run already, so that the budget does not limit it.
  bool settled = false;

  /// Going on from a size that has been run.
  [[nodiscard]] Ladder from(std::uint64_t points) const {
    Ladder rest = *this;
    rest.first = points;
    rest.settled = true;
    return rest;
  }

  /// The size nearest to that many paths.
  [[nodiscard]] std::uint64_t points_for(std::uint64_t paths) const;
};

struct Outcome {
  enum class End { met, out_of_budget, biased };
  Measurement measurement;
  std::uint64_t points = 0;
  End end = End::met;
};

/// Measures on more and more points until the goal is met or the budget is spent. It ends as `biased` as soon
/// as the bias is clearly over `bias_share` of the tolerance; with a share of 1, only once the sampling error
/// is within it.
Outcome converge(const std::function<Measurement(std::uint64_t points)>& measure, const Goal& goal,
                 const Ladder& ladder, Budget& budget, double bias_share = 1);

}  // namespace tightmc
