#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tightmc/engine/problem.hpp"

namespace tightmc {

/// One input that a first-order Greek is the derivative by.
struct Bump {
  Label label;
  double scale = 1;  ///< A move that would change a price by a good part of itself.
  double reach = 1;  ///< The share of that scale over which the problem keeps its form.
  std::function<bool(Problem& problem, double by)> apply;  ///< False if that leaves the input's domain.
  bool is_pathwise = true;                                 ///< Whether the adjoint may serve.

  [[nodiscard]] std::optional<Problem> moved(Problem problem, double by) const {
    return apply(problem, by) ? std::optional(std::move(problem)) : std::nullopt;
  }
};

/// Every input of the market and the model.
std::vector<Bump> bumps(const Problem& problem);

/// Throws InputError for a shift that leaves no valid market.
Problem shifted(Problem problem, const Shift& shift);

}  // namespace tightmc
