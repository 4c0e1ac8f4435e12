#pragma once

#include <string_view>
#include <vector>

#include "tightmc/payoffs/payoff.hpp"

namespace tightmc {

/// Controls that serve any payoff. Their options' names begin with "vanilla".
struct CommonControls {
  /// The spots at the last time, and options on the first of them.
  void add_final_spots(std::vector<Control>& controls) const;
  /// Options on a geometric average of the grid's times, as spares.
  void add_average(std::vector<Control>& controls) const;

  const Path* path;
  const PathGenerator* model;
  const Grid* grid;
  bool may_use_calls;  ///< Not if the spot's variance may be infinite.

 private:
  [[nodiscard]] std::vector<Control> ladder(std::string_view name, const Geometric& underlying,
                                            double variance) const;
};

}  // namespace tightmc
