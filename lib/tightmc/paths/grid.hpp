#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace tightmc {

inline constexpr std::size_t kMostSteps = 40'000;

inline constexpr std::size_t kCoarsening = 4;

/// What a payoff needs of a path. Times are in years from today.
struct Observations {
  enum class Noise { none, one, each_segment, if_sharp };

  std::vector<double> times;  ///< At which it reads the spot, in any order. 0 is today's spot.
  bool extremes = false;      ///< Whether it watches the spot between times, through Path::segments().
  bool average = false;       ///< Whether it takes Path::integral().
  /// Normals of its own, for what happens inside a segment. `if_sharp` asks for one in each, to be used by
  /// Payoff::pay_sharply() alone, and gets none where that would not pay.
  Noise noise = Noise::none;
  double most_variance = std::numeric_limits<double>::infinity();  ///< That it can bear in one segment.
};

/// The times at which a path is built.
struct Grid {
  std::vector<double> times;  ///< After today, in order. The spot is wanted at each.
  /// Into which a model with no exact step cuts the interval up to each time.
  std::vector<std::size_t> substeps;
  /// Whether a payoff's times may be missing, to be read at the next time that is there. Only for measuring
  /// bias.
  bool thinned = false;
};

/// How finely the intervals between fixed times are cut. It stays the same while the market moves.
struct Timeline {
  std::vector<double> anchors;  ///< After today, rising.
  std::vector<std::size_t> divisions;
  bool watched = false;  ///< Whether the spot is wanted at each division, and not only at anchors.
  bool is_thinned = false;

  [[nodiscard]] std::size_t steps() const;
  [[nodiscard]] double longest_step() const;
  [[nodiscard]] double horizon() const { return anchors.empty() ? 0 : anchors.back(); }

  /// Divisions are spread evenly over what is left of each interval once `elapsed` years have passed.
  [[nodiscard]] Grid grid(double elapsed) const;

  /// Without anchors that lie under `steps` steps apart, so that it can be coarsened. It keeps every step.
  [[nodiscard]] Timeline thinned(std::size_t steps) const;
  /// With steps about that many times as long.
  [[nodiscard]] Timeline coarsened(std::size_t by) const;
};

}  // namespace tightmc
