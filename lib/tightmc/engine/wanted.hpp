#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tightmc/engine/bumps.hpp"
#include "tightmc/estimate/stopping.hpp"

namespace tightmc {

/// The most work that a Greek with no tolerance of its own may take.
inline constexpr double kDefaultGreekWork = 5e10;

/// One entry of a Greek that a request asks for.
struct Wanted {
  Label label;
  const Bump* first;
  const Bump* second;  ///< Null for a first derivative.
  Goal goal;           ///< The tolerances that the request sets on it, if any.

  /// What it would be if moves of its inputs' scales changed the price by all of itself.
  [[nodiscard]] double size(double price) const;
  /// What it aims for if the request sets none, and what it settles for if that takes long.
  [[nodiscard]] Goal default_goal(double price) const;
  [[nodiscard]] Goal least_goal(double price) const;
};

bool asks_for_greeks(const Request& request);
bool asks_for(Greek greek, const Request& request);

/// They point into `bumps`. Throws InputError for a Greek that none of those gives.
std::vector<Wanted> wanted_greeks(const Request& request, const std::vector<Bump>& bumps);

std::string greek_name(Greek greek);

/// Multiples of a difference's step and their weights, accurate to its square. A side of 0 is central.
std::vector<std::pair<double, double>> stencil(int order, int side);

}  // namespace tightmc
