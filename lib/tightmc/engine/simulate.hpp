#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tightmc/market/market.hpp"
#include "tightmc/paths/models.hpp"

namespace tightmc {

inline constexpr double kMostSimulatedValues = 1e8;

struct SimulationOptions {
  std::size_t paths = 1000;
  std::uint64_t seed = 1;       ///< A path depends on it and on the path's index, not on the number of paths.
  double steps_per_year = 256;  ///< For a model that has no exact step.
  bool with_variances = false;
};

struct SpotPaths {
  std::vector<double> times;  ///< In years from today.
  std::size_t paths = 0;
  std::size_t assets = 0;
  std::vector<double> spots;  ///< [(path * times + time) * assets + asset], after any dividend then.
  /// If asked for, [path * times + time]: the first asset's variance a year, on average since the time
  /// before. It is 0 at today.
  std::vector<double> variances;

  [[nodiscard]] double spot(std::size_t path, std::size_t time, std::size_t asset = 0) const {
    return spots.at((path * times.size() + time) * assets + asset);
  }
};

/// Plain, independent risk-neutral paths at rising times from today on. Throws InputError.
SpotPaths simulate(const Market& market, const Model& model, const std::vector<Time>& times,
                   const SimulationOptions& options = {});

}  // namespace tightmc
