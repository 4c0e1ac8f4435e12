#include "tightmc/graph/rectified.hpp"

#include <algorithm>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace tightmc {
namespace {

constexpr std::size_t kCubic = OctaveTable::kCoefficients / 2;
constexpr double kFar =
    8;  // In standard deviations: no W is 0 this far up, and no chance this far out counts.

// W = slope * max(z + depth, 0).
struct Fit {
  double depth;
  double slope;
};

// The slope that gives the mean at that depth, and the logarithm of the mean square that comes with it.
std::pair<double, double> slope_and_log_square(double mean, double depth) {
  std::array<double, 5> powers{std::erfc(-depth / std::numbers::sqrt2) / 2};  // Means, of max(z + depth, 0).
  powers[1] =
      depth * powers[0] + std::exp(-depth * depth / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  for (std::size_t k = 2; k < powers.size(); ++k)
    powers[k] = depth * powers[k - 1] + static_cast<double>(k - 1) * powers[k - 2];
  constexpr double kOffset = kRectifiedOffset;
  const double linear = kOffset * powers[1];
  const double b = 2 * mean / (linear + std::sqrt(linear * linear + 4 * mean * powers[2]));
  return {
      b, std::log(b * b * (b * b * powers[4] + 2 * kOffset * b * powers[3] + kOffset * kOffset * powers[2]))};
}

// While W is never 0, W + offset / 2 is a normal whose square has two known moments. After that the secant
// method takes over, from the depth for a mean nearby.
Fit fit(double mean, double depth) {
  if (depth > kFar) {
    const double square = mean + kRectifiedOffset * kRectifiedOffset / 4;
    const double centre_squared = std::sqrt(square * square - mean / 2);
    const double slope = std::sqrt(mean / 2 / (square + centre_squared));
    return {(std::sqrt(centre_squared) - kRectifiedOffset / 2) / slope, slope};
  }
  const double wanted = std::log(mean + mean * mean);
  double last_miss = slope_and_log_square(mean, depth).second - wanted;
  double step = -0.01;
  for (int turn = 0; turn < 50; ++turn) {
    depth += step;
    const auto [slope, log_square] = slope_and_log_square(mean, depth);
    const double miss = log_square - wanted;
    if (std::abs(miss) < 1e-9) return {depth, slope};
    step *= miss / (std::exchange(last_miss, miss) - miss);
  }
  throw std::logic_error("the table of a rectified normal did not converge");
}

// At Gauss and Legendre's nodes the error has mean 0 over each piece, so it does not build up along a path.
OctaveTable tabulate_lines() {
  constexpr double kHalf = 0.5 / OctaveTable::kPieces;
  constexpr std::array kNodes{-0.8611363115940526 * kHalf, -0.3399810435848563 * kHalf,
                              0.3399810435848563 * kHalf, 0.8611363115940526 * kHalf};
  OctaveTable table{-36, 64};
  Fit line{2 * kFar, 0};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    std::array<std::array<double, kCubic>, 2> values{};
    for (std::size_t i = 0; i < kCubic; ++i) {
      line = fit(1 / table.argument(row, kNodes[i]), line.depth);
      values[0][i] = line.depth * line.slope;
      values[1][i] = line.slope;
    }
    for (const std::size_t half : {0, 1})
      std::ranges::copy(interpolate(kNodes, values[half]), &table.rows[row][half * kCubic]);
  }
  return table;
}

OctaveTable differentiate(const OctaveTable& table) {
  OctaveTable slopes{table.first_octave, table.octaves};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const double scale = table.argument(row, 1) - table.argument(row, 0);
    for (std::size_t i = 1; i < OctaveTable::kCoefficients; ++i)
      slopes.rows[row][i - 1] = static_cast<double>(i % kCubic) * table.rows[row][i] / scale;
  }
  slopes.rows.front() = slopes.rows.back() = {};  // The ends stand for all that lies past them.
  return slopes;
}

}  // namespace

// From two points on the line.
Rectified::Rectified(Real mean, Real variance) : size(variance / mean) {
  const Real high = root(rectified(mean, variance, kFar));
  slope = (root(rectified(mean, variance, 2 * kFar)) - high) / kFar;
  intercept = high - slope * kFar;
}

Real Rectified::root(Real value) const {
  return sqrt(value / size + kRectifiedOffset * kRectifiedOffset / 4) - kRectifiedOffset / 2;
}

const OctaveTable& rectified_table() {
  static const OctaveTable table = tabulate_lines();
  return table;
}

const OctaveTable& rectified_slope_table() {
  static const OctaveTable table = differentiate(rectified_table());
  return table;
}

double line_from(const OctaveTable& table, double dispersion, double z) {
  if (std::isnan(dispersion)) return dispersion;
  const double low = std::ldexp(1.0, table.first_octave);
  int exponent = 0;
  const double place =
      (2 * std::frexp(std::clamp(dispersion, low, std::nextafter(std::ldexp(low, table.octaves), 0)),
                      &exponent) -
       1) *
      OctaveTable::kPieces;
  const auto& row =
      table.rows[(exponent - 1 - table.first_octave) * OctaveTable::kPieces + static_cast<int>(place)];
  const double offset = (place - std::floor(place) - 0.5) / OctaveTable::kPieces;
  double sum = 0;
  for (std::size_t power = kCubic; power-- > 0;) sum = sum * offset + (row[power] + row[kCubic + power] * z);
  return sum;
}

}  // namespace tightmc
