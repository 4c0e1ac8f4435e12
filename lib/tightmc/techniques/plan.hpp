#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tightmc/backend/job.hpp"
#include "tightmc/estimate/stopping.hpp"
#include "tightmc/graph/operations.hpp"
#include "tightmc/random/basis.hpp"
#include "tightmc/random/reflection.hpp"
#include "tightmc/techniques/choices.hpp"

namespace tightmc {

/// A mean under this share of the integrand's scale is reported as an interval from 0 to that bound.
inline constexpr double kNegligible = 1e-100;

/// What the caller asks of the planner.
struct Sampling {
  Goal goal;
  double confidence = 0.95;
  std::uint64_t key = 0;
  std::optional<std::vector<Technique>> techniques;
  bool allow_exact = true;
  Coefficients coefficients = Fit::pilot;
  std::size_t folds = 8;  ///< Of a cross-fit.
  Allocation allocation = Allocation::proportional;
  Construction construction = Construction::automatic;
  std::vector<double> direction;  ///< To lead with, in place of the planner's own.
  bool self_normalised = false;
  bool wants_derivatives = false;  ///< Then a plan without jumps is worth more than a faster one.
  /// Whether some derivative rests on each motion's first step, as theta does. That step then comes early.
  bool stresses_first_step = false;

  [[nodiscard]] bool is_automatic() const { return !techniques; }
  [[nodiscard]] bool lists(Technique technique) const {
    return techniques && std::ranges::count(*techniques, technique) > 0;
  }
  [[nodiscard]] bool wants(Technique technique) const { return is_automatic() || lists(technique); }

  /// Strata follow the terminal value, unless there is a shift to follow.
  [[nodiscard]] bool follows_gradient() const {
    if (construction != Construction::automatic) return construction == Construction::gradient;
    return lists(Technique::importance) || (wants(Technique::sobol) && !lists(Technique::stratified));
  }
  [[nodiscard]] bool needs_terrain() const {
    return follows_gradient() || wants(Technique::importance) || wants(Technique::conditioning);
  }
};

/// One normal proposal of a mixture.
struct Component {
  double share = 1;
  std::vector<double> shift;  ///< Of each coordinate, before the reflection.
};

/// A control in use.
struct Correction {
  std::string name;
  double coefficient = 0;
  Exact mean;
};

/// Every stage of the line from uniforms to a value, with its numbers settled. Scenarios and derivatives
/// reuse it.
struct Plan {
  enum class Answer {
    sampled,
    certain,    ///< The value is the same on every path.
    exact,      ///< A stage leaves no variance.
    negligible  ///< Everything that pays lies so far out that the mean is under kNegligible.
  };
  Answer answer = Answer::sampled;
  std::vector<Technique> techniques;

  std::uint64_t key = 0;
  std::size_t sobol_dimensions = 0;  ///< 1 for stratified sampling.
  std::uint32_t latin_bits = 0;
  /// Neyman allocation: how many equal cells of the first uniform each stratum gets.
  std::vector<int> cells;
  std::vector<double> widths;  ///< Standard deviations of the leading coordinates.
  bool antithetic = false;
  std::vector<Component> mixture;  ///< Empty for no shift.
  Reflection reflection;
  std::shared_ptr<const Basis> basis;
  bool conditioning = false;  ///< Whether the first coordinate is integrated out.
  bool approximates = false;  ///< Whether that may be done to an approximation, whose error is then sampled.
  bool expansion = false;     ///< Whether the controls include the conditioned value's own expansion.
  std::vector<Correction> corrections;
  std::vector<ControlReport> controls;

  /// Paths are measured from `centre` in units of `unit`, so that sums of powers neither cancel nor
  /// underflow.
  double centre = 0;
  double unit = 1;
  double typical = 0;  ///< The plain value on the path whose normals are 0.
  Range range;         ///< Of the plain value.
  /// The mean of a line's, from a pilot: a conditioned run cannot see it.
  std::optional<double> plain_square;

  [[nodiscard]] bool is_regular() const { return sobol_dimensions > 0 || latin_bits > 0; }
  [[nodiscard]] std::size_t first_drawn() const { return conditioning ? 1 : 0; }
  [[nodiscard]] std::uint64_t paths_a_point() const { return kReplicates * (antithetic ? 2 : 1); }
};

}  // namespace tightmc
