#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tightmc/graph/real.hpp"

namespace tightmc {

/// A run of independent standard normals.
struct Driver {
  std::size_t size = 0;
  /// If they are the scaled steps of a Brownian motion, the variance of each step. Otherwise empty.
  std::vector<double> variances;
  /// Whether the integrand's exponents are linear in them, so that conditioning may integrate along them.
  bool linear = true;
  /// The share of this motion's end in the terminal value, which stratified sampling follows.
  double terminal = 0;
  /// Whether the integrand often lies flat in them until a rare excursion, so that no gradient shows where it
  /// pays.
  bool stalls = false;
};

/// An orthogonal map from coordinates, the most important first, to each driver's normals in turn.
class Basis {
 public:
  enum class Kind { sequential, bridge, pca };

  /// With `first_apart`, a bridge splits off its first step before it does anything else.
  Basis(std::vector<Driver> drivers, Kind kind, bool first_apart = false);

  [[nodiscard]] std::size_t size() const { return is_linear_.size(); }
  /// Whether the coordinate belongs to a linear driver. The first does, if any does.
  [[nodiscard]] bool is_linear(std::size_t coordinate) const { return is_linear_[coordinate]; }
  /// Whether some Brownian motion acts nonlinearly, as a stochastic variance does.
  [[nodiscard]] bool is_rugged() const;
  [[nodiscard]] bool stalls() const;
  /// The direction of the terminal value in coordinates, not scaled to length 1.
  [[nodiscard]] std::vector<double> terminal() const;

  [[nodiscard]] std::vector<Real> normals(std::span<const Real> coordinates) const;

 private:
  // The normal of a run of steps is split between its halves by one new coordinate.
  struct Split {
    std::size_t left;  // The first step of each half.
    std::size_t right;
    double left_share;  // The root of each half's share of the variance.
    double right_share;
  };
  struct Motion {
    Driver driver;
    std::vector<std::size_t> coordinates;
    std::vector<Split> splits;
    std::size_t components = 0;
    // From principal components to the bridge's leading normals, column by column.
    std::vector<double> rotation;
  };

  static std::vector<Split> bridge(std::span<const double> variances, bool first_apart);
  static void find_components(Motion& motion);
  static void fill(const Motion& motion, std::span<const Real> ranked, std::span<Real> steps);

  std::vector<Motion> motions_;
  std::vector<bool> is_linear_;
};

}  // namespace tightmc
