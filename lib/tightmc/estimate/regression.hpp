#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace tightmc {

/// Sums over a sample of a response, its controls and their products. Variable 0 is the response.
/// The controls are measured from their known means, and the response from somewhere near its own.
struct CrossSums {
  explicit CrossSums(std::size_t variables) : sums(variables), products(variables * variables) {}

  /// From a column of observations for each variable.
  explicit CrossSums(std::span<const std::vector<double>> columns);

  /// Adds another sample, or with a `sign` of -1 takes one out.
  void merge(const CrossSums& other, double sign = 1);

  [[nodiscard]] std::size_t variables() const { return sums.size(); }
  [[nodiscard]] double covariance(std::size_t a, std::size_t b) const;
  /// The mean of the response less the controls times their coefficients.
  [[nodiscard]] double controlled_mean(std::span<const double> coefficients) const;

  double count = 0;
  std::vector<double> sums;
  std::vector<double> products;  ///< [a * variables + b] for b up to a.
};

struct Regression {
  std::vector<double> coefficients;  ///< 0 for a control that was dropped.
  std::vector<double> correlations;
  std::vector<std::string_view> dropped;  ///< Why; empty for a control that was kept.
  double residual_variance = 0;
};

/// When to stop adding controls.
struct Parsimony {
  double least_gain = 0;    ///< The share of the variance left that one must take away.
  double enough = 0;        ///< A variance left that is small enough, once any control is in.
  double enough_share = 0;  ///< The same, as a share of the response's.
};

/// Least squares. Controls come in best first, and one is dropped if it is constant, is collinear with those
/// already in, or adds too little. A fit that fails gives coefficients of 0. A control with a reason in
/// `excluded` is left out for that reason.
Regression regress(const CrossSums& sample, const Parsimony& parsimony = {},
                   std::vector<std::string_view> excluded = {});

/// For each fold, the coefficients fitted on all the others. Their use on that fold has no bias.
std::vector<std::vector<double>> cross_fit(std::span<const CrossSums> folds);

}  // namespace tightmc
