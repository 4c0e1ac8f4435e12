#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tightmc/graph/real.hpp"

namespace tightmc {

/// A checked correlation matrix and its symmetric square root, which exists for a singular matrix too and,
/// unlike a pivoted Cholesky factor, moves smoothly with it.
class Correlation {
 public:
  /// One asset needs no matrix. Throws InputError.
  Correlation(const std::vector<std::vector<double>>& matrix, std::size_t assets);

  /// The asset's normal, from the independent ones that lie `stride` apart.
  [[nodiscard]] Real mix(std::size_t asset, std::span<const Real> normals, std::size_t stride) const;

  /// With one pair's correlation changed, if that is still a correlation matrix.
  [[nodiscard]] std::optional<Correlation> moved(std::size_t first, std::size_t second, double by) const;

  // Gives the least eigenvalue.
 private:
  double take_root();

  std::size_t assets_;
  std::vector<double> matrix_;
  std::vector<double> root_;
};

}  // namespace tightmc
