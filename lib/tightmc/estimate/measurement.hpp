#pragma once

#include <array>
#include <span>

#include "tightmc/backend/job.hpp"
#include "tightmc/estimate/estimate.hpp"

namespace tightmc {

Replicates operator+(Replicates a, const Replicates& b);
Replicates operator-(Replicates a, const Replicates& b);
Replicates operator+(Replicates a, double offset);
Replicates operator*(Replicates a, double factor);
double mean(const Replicates& values);
/// Of the two means.
double covariance_of_means(const Replicates& a, const Replicates& b);

/// An estimate on its way: what a stopping rule needs to know.
struct Measurement {
  double value = 0;
  double std_error = 0;
  double margin = 0;  ///< The interval's half-width, bias aside.
  double bias = 0;
  /// The part of the bias that is not noise in its own estimate, and that no more paths remove.
  double sure_bias = 0;
  bool judgeable = true;  ///< Whether enough paths differed from the rest for the margin to be trusted.

  /// A jump of that size can fall between evenly spread points in every replicate alike, and so stay out of
  /// their spread.
  void allow_for_jump(double size, double paths, double confidence);

  /// Adds a bias that is `factor` times the mean of `differences`, and what that mean's noise adds to the
  /// margin.
  void add_bias(const Replicates& differences, double factor);

  [[nodiscard]] double half_width() const { return margin + bias; }
  [[nodiscard]] Estimate estimate() const {
    return {value, std_error, bias, {value - half_width(), value + half_width()}};
  }
};

/// The mean of a sample and its second to fourth central moments.
struct Shape {
  double count = 0;
  double mean = 0;
  double second = 0;
  double third = 0;
  double fourth = 0;

  /// From the sums of the first four powers, which should be taken about a point near the mean.
  static Shape from_powers(double count, const std::array<double, 4>& sums);

  /// Of (value - centre) / unit.
  static Shape about(std::span<const double> values, double centre, double unit = 1);

  /// How many draws carry the variance: the number of hits, for a rare event.
  [[nodiscard]] double effective_count() const { return fourth > 0 ? count * second / fourth * second : 0; }
};

Shape shape_of(std::span<const double> values);

/// For the mean of independent draws. The margin is Student's, widened for skewness.
Measurement measure(const Shape& shape, double confidence);

/// For the mean of independent replicates' own means.
Measurement measure(const Replicates& means, double confidence);

}  // namespace tightmc
