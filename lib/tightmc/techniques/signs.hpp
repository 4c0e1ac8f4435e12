#pragma once

#include <optional>

#include "tightmc/graph/analysis.hpp"
#include "tightmc/techniques/piecewise.hpp"

namespace tightmc {

/// base + slope * z.
struct Linear {
  Real base;
  Real slope;
};

/// A condition holds on the region or, if `inverted`, off it. Putting off complements keeps long chains
/// short.
struct Truth {
  Region region;
  bool inverted = false;

  [[nodiscard]] Region where_is(bool holds) const { return holds == inverted ? complement(region) : region; }
};

/// Solves for where functions of z are above 0. Each gives nothing if it cannot.
///
/// Where slopes vary by path, their order may be known only on a typical one. It is then assumed.
class Signs {
 public:
  explicit Signs(const Graph& graph) : typical_(graph), bounds_(graph) {}

  std::optional<Truth> where_positive(const Linear& line);
  std::optional<Truth> where_positive(const Piecewise& function);
  std::optional<Truth> where_positive(const Piece& first, const Piece& second);
  /// Where max(hinged, 0) * factor is above `level`.
  std::optional<Truth> where_above(const Linear& hinged, const Linear& factor, Real level);

  [[nodiscard]] bool has_assumptions() const { return worst_.has_value(); }
  void forget_assumptions() { worst_.reset(); }
  /// NaN on a path where they do not.
  [[nodiscard]] Real if_assumptions_hold(Real value) const;

 private:
  void require_not_negative(Real value);

  OnePath typical_;
  Bounds bounds_;
  std::optional<Real> worst_;  // The least of all that is assumed not to be negative.
};

}  // namespace tightmc
