#include "tightmc/backend/normal_tables.hpp"

#include <cmath>
#include <numbers>

#include "tightmc/graph/real.hpp"

namespace tightmc {
namespace {

constexpr std::size_t kNodes = OctaveTable::kCoefficients;

template <class Function>
OctaveTable tabulate(int first_octave, int octaves, Function function) {
  // Chebyshev nodes, rounded so that each argument below is exact.
  std::array<double, kNodes> nodes{};
  for (std::size_t i = 0; i < kNodes; ++i) {
    const double cosine = std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / kNodes);
    nodes[i] = std::round(cosine * 1024) / (2048 * OctaveTable::kPieces);
  }
  OctaveTable table{first_octave, octaves};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    std::array<double, kNodes> values{};
    for (std::size_t i = 0; i < kNodes; ++i) values[i] = function(table.argument(row, nodes[i]));
    table.rows[row] = {interpolate(nodes, values)};
  }
  return table;
}

double scaled_tail(double x) {
  constexpr double kNearUnderflow = 30;
  if (x < kNearUnderflow) {
    const long double argument = x / std::numbers::sqrt2_v<long double>;
    return static_cast<double>(std::erfc(argument) / 2) * std::exp(x * x / 2);
  }
  double fraction = x;  // Laplace's continued fraction.
  for (int depth = 12; depth > 0; --depth) fraction = x + depth / fraction;
  return std::numbers::inv_sqrtpi / std::numbers::sqrt2 / fraction;
}

}  // namespace

const OctaveTable& quantile_table() {
  static const OctaveTable table =
      tabulate(-54, 54, [](double p) { return p < 0.6 ? -inverse_normal(p).value() : 0; });
  return table;
}

const OctaveTable& tail_table() {
  static const OctaveTable table = tabulate(1, 5, [](double shifted) { return scaled_tail(shifted - 2); });
  return table;
}

}  // namespace tightmc
