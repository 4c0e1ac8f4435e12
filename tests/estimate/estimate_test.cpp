#include <array>

#include "checks.hpp"
#include "tightmc/estimate/measurement.hpp"
#include "tightmc/estimate/regression.hpp"

// The exact values are for U uniform, the response Y = U^2 and the control Z = U, whose mean is 1/2.
namespace tightmc {
namespace {

using Row = std::vector<double>;

Row square_and_control(double u) { return {u * u, u - 0.5}; }

CrossSums sums_of(const Row& sample, Row (*observe)(double) = square_and_control) {
  std::vector<Row> columns(observe(0).size());
  for (const double u : sample) {
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(observe(u)[i]);
  }
  return CrossSums(columns);
}

// Midpoints, on which a mean is right to the square of their spacing.
Row midpoints(int count) {
  Row points;
  for (int i = 0; i < count; ++i) points.push_back((i + 0.5) / count);
  return points;
}

// The mean of a function of two uniforms, exact up to degree 5 in the first and 3 in the second. The two
// Gauss rules share no node.
double over_pairs(const std::function<double(double, double)>& function) {
  const double outer = std::sqrt(0.15);
  const double inner = std::sqrt(1.0 / 12);
  double mean = 0;
  for (const auto& [a, weight] :
       {std::pair{0.5 - outer, 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + outer, 5.0 / 18}}) {
    mean += weight * (function(a, 0.5 - inner) + function(a, 0.5 + inner)) / 2;
  }
  return mean;
}

double fitted(double a, double b) { return regress(sums_of({a, b})).coefficients[0]; }

double variance_with(double coefficient) {
  const CrossSums sums = sums_of(midpoints(2000));
  const double unbiased = sums.covariance(0, 0) - 2 * coefficient * sums.covariance(0, 1) +
                          coefficient * coefficient * sums.covariance(1, 1);
  return unbiased * (sums.count - 1) / sums.count;
}

TEST(Regression, the_best_coefficient_is_1_and_the_variance_falls_from_4_45ths_to_1_180th) {
  const Regression fit = regress(sums_of(midpoints(2000)));
  EXPECT_NEAR(fit.coefficients[0], 1, 1e-12);
  EXPECT_NEAR(fit.correlations[0], std::sqrt(15.0 / 16), 1e-6);
  EXPECT_NEAR(fit.residual_variance, 1.0 / 180, 1e-5);
  EXPECT_NEAR(variance_with(0), 4.0 / 45, 1e-7);
  EXPECT_NEAR(variance_with(1), 1.0 / 180, 1e-7);
  EXPECT_NEAR(variance_with(3), 61.0 / 180, 1e-6);
}

TEST(Regression, a_small_sample_gives_its_exact_means) {
  const CrossSums sums = sums_of({0.1, 0.4, 0.7, 0.9});
  EXPECT_NEAR(sums.controlled_mean(Row{0}), 147.0 / 400, 1e-15);
  EXPECT_NEAR(sums.controlled_mean(Row{1}), 137.0 / 400, 1e-15);
}

TEST(Regression, a_same_sample_fit_on_two_points_has_mean_a_quarter_and_not_a_third) {
  EXPECT_NEAR(over_pairs([](double a, double b) {
                return sums_of({a, b}).controlled_mean(Row{fitted(a, b)});
              }),
              0.25, 1e-12);
}

TEST(Regression, a_two_point_pilot_leaves_a_variance_of_7_360ths) {
  EXPECT_NEAR(over_pairs([](double a, double b) { return variance_with(fitted(a, b)); }), 7.0 / 360, 1e-6);
}

TEST(Regression, cross_fitting_is_unbiased) {
  const auto estimate = [](const std::array<CrossSums, 2>& folds) {
    const auto coefficients = cross_fit(folds);
    return (folds[0].controlled_mean(coefficients[0]) + folds[1].controlled_mean(coefficients[1])) / 2;
  };
  const auto given_one_fold = [&](double a, double b) {
    return over_pairs([&](double c, double d) { return estimate({sums_of({a, b}), sums_of({c, d})}); });
  };
  EXPECT_NEAR(over_pairs(given_one_fold), 1.0 / 3, 1e-12);
}

TEST(Regression, several_controls_recover_an_exact_relation) {
  const Regression fit = regress(sums_of(midpoints(50), [](double u) {
    return Row{2 * u - 3 * std::exp(u) + 7, u, std::exp(u)};
  }));
  EXPECT_NEAR(fit.coefficients[0], 2, 1e-8);
  EXPECT_NEAR(fit.coefficients[1], -3, 1e-8);
  EXPECT_NEAR(fit.residual_variance, 0, 1e-12);
}

TEST(Regression, constant_collinear_and_non_finite_controls_are_dropped_with_the_reason) {
  const Regression fit = regress(sums_of(midpoints(50), [](double u) {
    return Row{u * u, 0.1, u, 3 - 2 * u, HUGE_VAL};
  }));
  EXPECT_TRUE(mentions(fit.dropped[0], {"constant"}));
  EXPECT_TRUE(mentions(fit.dropped[fit.dropped[1].empty() ? 2 : 1], {"collinear"}));
  EXPECT_TRUE(mentions(fit.dropped[3], {"failed"}));
  EXPECT_EQ(fit.coefficients[0], 0);
  EXPECT_EQ(fit.coefficients[3], 0);
  EXPECT_NEAR(fit.coefficients[1] - 2 * fit.coefficients[2], 1, 1e-12);
}

Replicates alternating(double centre, double size) {
  Replicates values{};
  for (std::size_t i = 0; i < kReplicates; ++i) values[i] = centre + (i % 2 == 0 ? size : -size);
  return values;
}

// Student's quantiles for 31 degrees of freedom are from tables.
TEST(Measurement, replicates_give_students_interval) {
  const Measurement found = measure(alternating(5, 1), 0.95);
  EXPECT_DOUBLE_EQ(found.value, 5);
  EXPECT_NEAR(found.std_error, 1 / std::sqrt(31), 1e-14);
  EXPECT_NEAR(found.margin / found.std_error, 2.0395, 1e-4);
  EXPECT_NEAR(measure(alternating(5, 1), 0.99).margin / found.std_error, 2.7440, 1e-4);
}

TEST(Measurement, an_error_neither_underflows_nor_cancels) {
  EXPECT_NEAR(measure(alternating(1e-200, 1e-203), 0.95).std_error * 1e203, 1 / std::sqrt(31), 1e-9);
  EXPECT_NEAR(measure(alternating(1e9, 1e-3), 0.95).std_error * 1e3, 1 / std::sqrt(31), 1e-4);
  EXPECT_EQ(measure(alternating(0.1, 0), 0.95).std_error, 0);
}

TEST(Measurement, skewness_widens_the_interval_and_leaves_the_error) {
  const Measurement even = measure(Shape{.count = 1000, .second = 1, .fourth = 200}, 0.95);
  const Measurement skewed = measure(Shape{.count = 1000, .second = 1, .third = 12, .fourth = 200}, 0.95);
  EXPECT_NEAR(even.margin / even.std_error, 1.9623, 1e-3);
  EXPECT_EQ(skewed.std_error, even.std_error);
  EXPECT_GT(skewed.margin, 1.05 * even.margin);
}

TEST(Measurement, the_interval_covers_bias_as_well) {
  const Interval interval =
      Measurement{.value = 10, .std_error = 1, .margin = 2, .bias = 0.5}.estimate().confidence_interval;
  EXPECT_EQ(interval.low, 7.5);
  EXPECT_EQ(interval.high, 12.5);
}

}  // namespace
}  // namespace tightmc
