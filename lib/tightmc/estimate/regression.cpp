#include "tightmc/estimate/regression.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace tightmc {
namespace {

constexpr double kCollinear = 1e-11;  // Of a control's variance: less than this is left only by rounding.

// The sweep operator. Once a control is swept in, the response's column holds its coefficient, and the
// entries among the rest are their covariances given it.
void sweep(Eigen::MatrixXd& table, Eigen::Index pivot) {
  const Eigen::RowVectorXd row = table.row(pivot) / table(pivot, pivot);
  const Eigen::VectorXd column = table.col(pivot);
  table -= column.lazyProduct(row);
  table.row(pivot) = row;
}

}  // namespace

CrossSums::CrossSums(std::span<const std::vector<double>> columns) : CrossSums(columns.size()) {
  const auto column = [&](std::size_t i) {
    return Eigen::VectorXd::Map(columns[i].data(), std::ssize(columns[i]));
  };
  count = static_cast<double>(columns.front().size());
  for (std::size_t a = 0; a < variables(); ++a) {
    sums[a] = column(a).sum();
    for (std::size_t b = 0; b <= a; ++b) products[a * variables() + b] = column(a).dot(column(b));
  }
}

void CrossSums::merge(const CrossSums& other, double sign) {
  count += sign * other.count;
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += sign * other.sums[i];
  for (std::size_t i = 0; i < products.size(); ++i) products[i] += sign * other.products[i];
}

double CrossSums::covariance(std::size_t a, std::size_t b) const {
  return (products[std::max(a, b) * variables() + std::min(a, b)] - sums[a] * sums[b] / count) / (count - 1);
}

double CrossSums::controlled_mean(std::span<const double> coefficients) const {
  double total = sums[0];
  for (std::size_t control = 0; control < coefficients.size(); ++control)
    total -= coefficients[control] * sums[control + 1];
  return total / count;
}

Regression regress(const CrossSums& sample, const Parsimony& parsimony,
                   std::vector<std::string_view> excluded) {
  const auto size = static_cast<Eigen::Index>(sample.variables());
  const std::size_t controls = sample.variables() - 1;
  Regression fit{std::vector<double>(controls), std::vector<double>(controls), std::move(excluded)};
  fit.dropped.resize(controls);
  Eigen::MatrixXd table = Eigen::MatrixXd::NullaryExpr(
      size, size, [&](Eigen::Index a, Eigen::Index b) { return sample.covariance(a, b); });
  const Eigen::VectorXd variances = table.diagonal();
  std::vector<Eigen::Index> waiting;
  for (Eigen::Index i = 1; i < size; ++i) {
    std::string_view& dropped = fit.dropped[i - 1];
    if (!dropped.empty()) continue;
    if (!std::isfinite(variances[i] + table(0, i) + variances[0])) {
      dropped = "the fit failed";
    } else if (variances[i] * sample.count <= kCollinear * sample.products[i * size + i]) {
      dropped = "it is constant";
    } else {
      if (variances[0] > 0) fit.correlations[i - 1] = table(0, i) / std::sqrt(variances[0] * variances[i]);
      waiting.push_back(i);
    }
  }
  const auto gain = [&](Eigen::Index i) {
    return table(i, i) > kCollinear * variances[i] ? table(0, i) * table(0, i) / table(i, i) : -1;
  };
  std::vector<Eigen::Index> kept;
  while (!waiting.empty()) {
    const auto best =
        std::max_element(waiting.begin(), waiting.end(), [&](auto a, auto b) { return gain(a) < gain(b); });
    const double left = std::max(table(0, 0), 0.0);
    const bool is_enough =
        !kept.empty() && left < std::max(parsimony.enough, parsimony.enough_share * variances[0]);
    if (is_enough || gain(*best) < parsimony.least_gain * left) break;
    sweep(table, *best);
    kept.push_back(*best);
    waiting.erase(best);
  }
  for (const Eigen::Index i : waiting)
    fit.dropped[i - 1] = gain(i) < 0 ? "it is collinear with the others" : "it adds too little";
  for (const Eigen::Index i : kept) fit.coefficients[i - 1] = table(i, 0);
  fit.residual_variance = std::max(table(0, 0), 0.0);
  return fit;
}

std::vector<std::vector<double>> cross_fit(std::span<const CrossSums> folds) {
  CrossSums whole(folds.front().variables());
  for (const CrossSums& fold : folds) whole.merge(fold);
  std::vector<std::vector<double>> coefficients;
  for (const CrossSums& fold : folds) {
    CrossSums others = whole;
    others.merge(fold, -1);
    coefficients.push_back(regress(others).coefficients);
  }
  return coefficients;
}

}  // namespace tightmc
