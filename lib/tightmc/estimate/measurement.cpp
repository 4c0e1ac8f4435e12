#include "tightmc/estimate/measurement.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "tightmc/graph/real.hpp"

namespace tightmc {
namespace {

double student_quantile(double confidence, double count) {
  constexpr double kNearlyNormal = 256;
  if (count >= kNearlyNormal) {
    const double z = -inverse_normal((1 - confidence) / 2).value();
    return z * (1 + (z * z + 1) / (4 * count));
  }
  // Small samples all take the replicates' degrees of freedom, whose quantile is worth remembering.
  thread_local std::pair<double, double> last{0, 0};
  if (last.first != confidence) {
    last = {confidence, -quantile(boost::math::students_t(kReplicates - 1), (1 - confidence) / 2)};
  }
  return last.second;
}

}  // namespace

Replicates operator+(Replicates a, const Replicates& b) {
  for (std::size_t i = 0; i < kReplicates; ++i) a[i] += b[i];
  return a;
}

Replicates operator-(Replicates a, const Replicates& b) { return a + b * -1; }

Replicates operator+(Replicates a, double offset) {
  for (double& value : a) value += offset;
  return a;
}

Replicates operator*(Replicates a, double factor) {
  for (double& value : a) value *= factor;
  return a;
}

double mean(const Replicates& values) {
  const Replicates beyond_first = values + -values[0];  // Exact when they are all alike.
  return values[0] + std::accumulate(beyond_first.begin(), beyond_first.end(), 0.0) / kReplicates;
}

double covariance_of_means(const Replicates& a, const Replicates& b) {
  const Replicates centred_a = a + -mean(a);
  const Replicates centred_b = b + -mean(b);
  return std::inner_product(centred_a.begin(), centred_a.end(), centred_b.begin(), 0.0) /
         (kReplicates * (kReplicates - 1));
}

void Measurement::allow_for_jump(double size, double paths, double confidence) {
  std_error = std::max(std_error, size / paths);
  margin = std::max(margin, -std::log(1 - confidence) * size / paths);
}

void Measurement::add_bias(const Replicates& differences, double factor) {
  const Measurement difference = measure(differences, 0.95);
  const double size = std::abs(difference.value);
  if (size == 0) return;
  const double doubt = std::hypot(margin, factor * difference.margin) - margin;
  bias += factor * size + doubt;
  sure_bias += factor * std::max(0.0, size - 2 * difference.margin);
}

Shape Shape::from_powers(double count, const std::array<double, 4>& sums) {
  const double m = sums[0] / count;
  const double square = sums[1] / count;
  const double cube = sums[2] / count;
  const double second = square - m * m;
  constexpr double kRounding = 1e-12;
  if (second <= kRounding * square) return {.count = count, .mean = m};
  const double fourth = sums[3] / count - 4 * m * cube + 6 * m * m * square - 3 * m * m * m * m;
  return {count, m, second, cube - 3 * m * square + 2 * m * m * m, std::max(fourth, second * second)};
}

Shape Shape::about(std::span<const double> values, double centre, double unit) {
  std::array<double, 4> sums{};
  for (const double value : values) {
    double power = 1;
    for (double& sum : sums) sum += power *= (value - centre) / unit;
  }
  return from_powers(static_cast<double>(values.size()), sums);
}

Shape shape_of(std::span<const double> values) {
  const double centre =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  Shape shape = Shape::about(values, centre);
  shape.mean += centre;
  return shape;
}

// In the Edgeworth expansion of a studentised mean, skewness g moves the two-sided 95% quantile out by a
// share 1.08 g^2 / n. A sample understates its own skewness, so the factor here is larger.
Measurement measure(const Shape& shape, double confidence) {
  constexpr double kSkewAllowance = 2;
  const double std_error = std::sqrt(shape.second / (shape.count - 1));
  const double skewness = shape.second > 0 ? shape.third / shape.second / std::sqrt(shape.second) : 0;
  const double widening = 1 + kSkewAllowance * std::min(1.0, skewness * skewness / shape.count);
  return {shape.mean, std_error, std_error * student_quantile(confidence, shape.count) * widening};
}

Measurement measure(const Replicates& means, double confidence) {
  const double centre = mean(means);
  double unit = 0;  // Powers of a tiny price would underflow.
  for (const double value : means) unit = std::max(unit, std::abs(value - centre));
  if (unit == 0) return {.value = centre};
  const Measurement scaled = measure(Shape::about(means, centre, unit), confidence);
  return {centre, scaled.std_error * unit, scaled.margin * unit};
}

}  // namespace tightmc
