#pragma once

#include <array>
#include <optional>

#include "tightmc/paths/path.hpp"

// What a path did inside a segment, given its ends. These are exact under GBM. Where the variance moves with
// the spot, it is taken halfway to the level in question, which removes the leading error.
namespace tightmc {

/// The levels of the log spot that count as a hit when touched.
struct Levels {
  std::optional<double> lower;
  std::optional<double> upper;

  /// Where there is only one.
  [[nodiscard]] double only() const { return lower.value_or(upper.value_or(0)); }

  [[nodiscard]] Mask spare(Real log_spot) const {
    return (lower ? log_spot > *lower : Mask(true)) && (upper ? log_spot < *upper : Mask(true));
  }
};

/// The chance that a level was touched: 1 if an end is past one, and continuous in the ends.
Real touch_chance(const Segment& segment, const Levels& levels);

/// Whether no level was touched after the start, drawn with the segment's noise. Of two levels, a path that
/// comes nearer to one stays further from the other.
Mask stays_clear(const Segment& segment, const Levels& levels);

/// Two fractions of the segment with their chances. Over the segment's noise, they have the law of the first
/// touch of a single level, given that there was one.
struct TouchTime {
  Real fraction;
  Real chance;
};
std::array<TouchTime, 2> touch_times(const Segment& segment, const Levels& levels);

/// The segment's highest log spot, or with a `side` of -1 its lowest, drawn with its noise.
Real draw_extreme(const Segment& segment, double side);

}  // namespace tightmc
