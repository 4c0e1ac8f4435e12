#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tightmc/estimate/estimate.hpp"
#include "tightmc/graph/real.hpp"
#include "tightmc/random/basis.hpp"

namespace tightmc {

/// Something computed on the same path as the value, whose mean is known.
struct Control {
  std::string name;  ///< No two of a sample's controls share one.
  Real value;
  std::function<Exact()> mean;  ///< Called only if the control is tried.
  bool identical = false;  ///< Whether it equals the value on every path, so that its mean is the answer.
  double work = 0;         ///< Of finding the mean, in additions on one path, if that is slow.
  bool is_spare = false;   ///< Whether it is for `auto` alone to try.
};

/// What one path gives.
struct Sample {
  Real value;
  std::vector<Control> controls;
  /// The likelihood ratio of the path, if the function draws from a proposal of its own. It weights the
  /// controls too.
  Real weight = 1.0;
  /// Another estimate of the same thing, for conditioning to take in place of one that it cannot.
  std::optional<Real> sharp;
};

/// A function of standard normals, whose mean is wanted.
struct Integrand {
  std::vector<Driver> drivers;
  /// Takes each driver's normals in turn. Controls may be left out unless they are wanted.
  std::function<Sample(std::span<const Real> normals, bool want_controls)> sample;
  /// How large the value might be where no path has been, if its own range does not say.
  double scale = 1;
  /// Whether its exponents, though not linear in the normals, are near enough for conditioning to take their
  /// tangents.
  bool is_nearly_linear = false;
};

}  // namespace tightmc
