#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tightmc/engine/request.hpp"
#include "tightmc/estimate/estimate.hpp"

namespace tightmc {

/// A Greek, or one entry of a Greek that has several.
struct Sensitivity : Estimate {
  std::optional<std::size_t> asset;        ///< From 0, when there are several.
  std::optional<std::size_t> other_asset;  ///< For a correlation.
  std::optional<double> time;              ///< For a node of a curve.
};

struct Result {
  std::string id;
  Status status = Status::ok;
  std::string error;
  double price = 0;
  double std_error = 0;
  std::optional<double> value;  ///< The price times the request's quantity.
  double bias = 0;
  Interval confidence_interval;
  std::uint64_t paths = 0;  ///< Twins, replicates and pilots included.
  std::size_t steps = 0;    ///< In each path.
  std::vector<Technique> techniques;
  bool exact = false;  ///< No variance was left.
  std::optional<double> variance_reduction_factor;
  std::optional<double> effective_sample_size;  ///< Under importance sampling.
  std::vector<ControlReport> controls;
  std::string note;  ///< Why the tolerance was not met.
  std::map<Greek, std::vector<Sensitivity>> greeks;
  std::uint64_t seed = 0;
  std::string version;
  std::string device;
  double seconds = 0;

  /// The price, with its errors.
  [[nodiscard]] Estimate estimate() const { return {price, std_error, bias, confidence_interval}; }

  /// Throws std::out_of_range for one that was not asked for.
  [[nodiscard]] const Sensitivity& greek(Greek name, std::size_t entry = 0) const {
    return greeks.at(name).at(entry);
  }
};

struct Scenario {
  Shift shift;
  Estimate price;
  Estimate change;             ///< From the unshifted price, on the same draws.
  Status status = Status::ok;  ///< Of the shifted price, if it had a run of its own. The base takes it on.
};

struct Scenarios {
  Result base;
  std::vector<Scenario> shifted;
};

}  // namespace tightmc
