#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tightmc/engine/bumps.hpp"
#include "tightmc/techniques/estimator.hpp"

namespace tightmc {

/// First derivatives of a line's mean by some bumps, all from one reverse sweep.
///
/// The sweep gives the derivative by each of the graph's inputs. The inputs' own derivatives by a bump are
/// central differences between recordings, which holds for any set-up (curves, step constants, control means)
/// and needs no paths.
struct Slopes {
  struct Slope {
    /// False where the value jumps as the input moves, so that no path's derivative sees it all.
    bool found = false;
    Roughness roughness = Roughness::jumps;
    double error = 0;  ///< Of the part that comes through the controls' means.
  };

  /// Appends the sweep to the line's graph.
  Slopes(const Problem& problem, const Plan& plan, std::span<const Bump* const> bumps, Line& line,
         Real residual);

  std::vector<Slope> slopes;
  Extras extras;  ///< They condense to one sum for each bump.
};

/// A problem's line, recorded as far as its residual.
struct Recording {
  Recording(const Problem& problem, const Plan& plan);

  /// Nothing if the move leaves the input's domain, or the recording differs from `shape` in more than its
  /// inputs.
  static std::optional<Recording> alike(const Graph& shape, const std::optional<Problem>& moved,
                                        const Plan& plan);

  Line line;
};

}  // namespace tightmc
