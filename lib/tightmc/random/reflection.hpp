#pragma once

#include <span>
#include <vector>

#include "tightmc/graph/real.hpp"

namespace tightmc {

double dot(std::span<const double> a, std::span<const double> b);

/// The Householder reflection that swaps the first axis with a direction. It is its own inverse.
class Reflection {
 public:
  Reflection() = default;
  /// Any length will do. A direction of zeros leaves the axes as they are.
  explicit Reflection(std::vector<double> direction);

  /// For doubles or Reals, in O(size).
  template <class Number>
  void apply(std::vector<Number>& point) const {
    if (mirror_.empty()) return;
    Number along = point[0] * mirror_[0];
    for (std::size_t i = 1; i < mirror_.size(); ++i) {
      if (mirror_[i] != 0) along += point[i] * mirror_[i];
    }
    for (std::size_t i = 0; i < mirror_.size(); ++i) {
      if (mirror_[i] != 0) point[i] -= along * mirror_[i];
    }
  }

  // The mirror's normal, of length sqrt(2).
 private:
  std::vector<double> mirror_;
};

}  // namespace tightmc
