#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace tightmc {

/// Polynomials on [2^first_octave, ...), in 16 pieces to each octave. The argument's exponent and top four
/// mantissa bits choose a row. Its coefficients are for the powers of the rest of the mantissa, centred on 0.
struct OctaveTable {
  static constexpr int kPieceBits = 4;
  static constexpr int kPieces = 1 << kPieceBits;
  static constexpr std::size_t kCoefficients = 8;
  struct alignas(64) Row : std::array<double, kCoefficients> {};

  /// The argument at `offset`, from -1/32 to 1/32, in a row's piece.
  [[nodiscard]] double argument(std::size_t row, double offset) const {
    return std::ldexp(1 + (static_cast<double>(row % kPieces) + 0.5) / kPieces + offset,
                      first_octave + static_cast<int>(row / kPieces));
  }

  int first_octave = 0;
  int octaves = 0;
  std::vector<Row> rows = std::vector<Row>(static_cast<std::size_t>(octaves) * kPieces);
};

/// The coefficients of the polynomial through the points, by Newton's divided differences.
template <std::size_t kSize>
std::array<double, kSize> interpolate(const std::array<double, kSize>& nodes,
                                      std::array<double, kSize> values) {
  for (std::size_t order = 1; order < kSize; ++order) {
    for (std::size_t i = kSize - 1; i >= order; --i) {
      values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  std::array<double, kSize> coefficients{};
  for (std::size_t i = kSize; i-- > 0;) {
    for (std::size_t power = kSize - 1; power > 0; --power)
      coefficients[power] = coefficients[power - 1] - nodes[i] * coefficients[power];
    coefficients[0] = values[i] - nodes[i] * coefficients[0];
  }
  return coefficients;
}

}  // namespace tightmc
