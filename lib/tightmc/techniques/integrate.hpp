#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tightmc/estimate/estimate.hpp"
#include "tightmc/techniques/choices.hpp"
#include "tightmc/techniques/integrand.hpp"

namespace tightmc {

enum class Domain { uniforms, normals };

/// The fields that a request's `method` also has mean the same here.
struct IntegrationOptions {
  std::size_t dimension = 1;
  Domain domain = Domain::uniforms;
  std::optional<double> tolerance;
  std::optional<double> relative_tolerance;
  std::optional<double> time_limit;
  std::optional<std::uint64_t> paths;
  double confidence = 0.95;
  std::uint64_t seed = 1;
  std::optional<std::vector<Technique>> techniques;
  bool allow_exact = true;
  Coefficients coefficients = Fit::pilot;
  std::size_t folds = 8;  ///< Of a cross-fit, from 2 to 32.
  Allocation allocation = Allocation::proportional;
  /// `bridge` and `pca` take the normals for the equal steps of one Brownian motion.
  Construction construction = Construction::automatic;
  std::vector<double> direction;  ///< Among the normals, to stratify or condition along.
  /// Divides by the mean weight, so that weights need only be right up to a factor.
  bool self_normalised = false;
  double scale = 1;  ///< How large the function might be where no point has been.
  unsigned threads = 0;
  Progress progress;
};

struct Integral : Estimate {
  Status status = Status::ok;
  std::string note;  ///< Why the tolerance was not met.
  std::uint64_t paths = 0;
  std::vector<Technique> techniques;
  bool exact = false;
  std::optional<double> variance_reduction_factor;
  std::optional<double> effective_sample_size;
  std::vector<ControlReport> controls;
};

/// The mean of a function of independent uniforms or normals. The function is called a few times, to be
/// recorded, and gives its value (`return {x[0] * x[0]};`) with any controls and weight. Throws InputError
/// and NonFiniteError.
Integral integrate(const std::function<Sample(std::span<const Real> point)>& function,
                   const IntegrationOptions& options = {});

/// Applies a function that cannot be written over Real: it takes a column of values for each argument and
/// fills a column of results, on any thread. No technique can see inside it, so conditioning and gradients
/// are lost.
Real opaque(std::function<void(std::span<const double* const> arguments, std::span<double> values)> function,
            std::span<const Real> arguments);

}  // namespace tightmc
