#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tightmc/graph/real.hpp"

namespace tightmc {

/// Cuts space into boxes that each hold about as many of a sample's points: along the first axis, then each
/// slice along the next.
class Cells {
 public:
  /// Up to `slices` along each axis, with about `least` points or more a cell. `cell_of` gets each point's.
  Cells(std::span<const std::span<const double>> axes, std::size_t slices, std::size_t least,
        std::vector<std::uint32_t>& cell_of);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// The cell of any point, inside the sample's range or not.
  [[nodiscard]] Real locate(std::span<const Real> axes) const;

 private:
  // An axis is cut into equal bins, and runs of them make its slices.
  struct Axis {
    double low;
    double bins_a_unit;
    std::vector<double> cells;  // [cell so far * bins_ + bin]
  };

  std::vector<Axis> axes_;
  std::size_t bins_;
  std::size_t size_ = 1;
};

}  // namespace tightmc
