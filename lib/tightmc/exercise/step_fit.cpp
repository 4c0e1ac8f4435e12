#include "tightmc/exercise/step_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

namespace tightmc {
namespace {

constexpr double kFarthestOutside = 1.25;  // A polynomial is not followed further from its cell's centre.
constexpr double kRidge = 1e-8;

using Targets = Eigen::Matrix<double, Eigen::Dynamic, 2>;

// With several axes, the outer cells hold paths that lie far apart.
std::size_t least_paths(const Polynomials& polynomials) {
  return (polynomials.axes() > 1 ? 10 : 3) * polynomials.size();
}

// Dot products of columns, and not a blocked product, whose order of sums would depend on the CPU's caches.
Targets least_squares(const Eigen::ArrayXXd& terms, const Targets& targets) {
  const Eigen::Index size = terms.cols();
  Eigen::MatrixXd gram(size, size);
  Targets moments(size, 2);
  for (Eigen::Index a = 0; a < size; ++a) {
    for (Eigen::Index b = a; b < size; ++b) gram(b, a) = (terms.col(a) * terms.col(b)).sum();
    if (a > 0) gram(a, a) += kRidge * gram(a, a) + 1e-200;
    for (const int target : {0, 1}) moments(a, target) = (terms.col(a) * targets.col(target).array()).sum();
  }
  const Eigen::LDLT<Eigen::Ref<Eigen::MatrixXd>> factors(gram);
  for (const int target : {0, 1}) moments.col(target) = factors.solve(Eigen::VectorXd(moments.col(target)));
  return moments;
}

}  // namespace

StepFit::StepFit(const Polynomials& polynomials, std::size_t slices, const Sample& sample)
    : StepFit(polynomials, slices, sample, {}) {}

StepFit::StepFit(const Polynomials& polynomials, std::size_t slices, const Sample& sample,
                 std::vector<std::uint32_t> cell_of)
    : cells_(std::span(sample.variables).first(polynomials.axes()), slices, least_paths(polynomials),
             cell_of),
      scales_(polynomials.coordinates(), std::vector<double>(cells_.size())),
      offsets_(scales_),
      coefficients_(polynomials.size(), std::vector<double>(cells_.size())) {
  std::vector<std::uint32_t> starts(cells_.size() + 1);
  for (const std::uint32_t cell : cell_of) ++starts[cell];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> paths(cell_of.size());
  for (std::uint32_t path = 0; path < paths.size(); ++path) paths[--starts[cell_of[path]]] = path;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell)
    fit_cell(polynomials, sample, cell,
             std::span(paths).subspan(starts[cell], starts[cell + 1] - starts[cell]));
}

void StepFit::fit_cell(const Polynomials& polynomials, const Sample& sample, std::size_t cell,
                       std::span<const std::uint32_t> paths) {
  const auto index = [](std::size_t value) { return static_cast<Eigen::Index>(value); };
  const Eigen::Index rows = index(paths.size());
  const auto gather = [&](std::span<const double> from, double* to) {
    for (const std::uint32_t path : paths) *to++ = from[path];
  };
  Eigen::ArrayXXd variables(rows, index(sample.variables.size()));
  for (std::size_t i = 0; i < sample.variables.size(); ++i) {
    auto column = variables.col(index(i));
    gather(sample.variables[i], column.data());
    if (i >= polynomials.coordinates()) continue;
    const double low = column.minCoeff();
    const double high = column.maxCoeff();
    scales_[i][cell] = high - low > 1e-12 ? 2 / (high - low) : 0;
    offsets_[i][cell] = -scales_[i][cell] * (high + low) / 2;
    column = column * scales_[i][cell] + offsets_[i][cell];
  }
  // With too few paths for all the terms, the fit is a constant.
  const std::size_t size = paths.size() < 2 * polynomials.size() ? 1 : polynomials.size();
  const std::size_t shockless = std::min(size, polynomials.shockless());
  Eigen::ArrayXXd terms(rows, index(size));
  terms.col(0) = 1;
  polynomials.fill(
      size, [&](std::size_t term) { return terms.col(index(term)); },
      [&](std::size_t i) { return variables.col(index(i)); });
  Targets targets(rows, 2);
  gather(sample.cash, targets.col(0).data());
  gather(sample.values, targets.col(1).data());
  const Targets solution = least_squares(terms, targets);

  Eigen::ArrayXXd fitted = Eigen::ArrayXXd::Zero(rows, 3);  // The holding, the move and the value.
  for (std::size_t term = 0; term < size; ++term) {
    const int part = term < shockless ? 0 : 1;
    coefficients_[term][cell] = solution(index(term), part);
    fitted.col(part) += terms.col(index(term)) * coefficients_[term][cell];
    if (term < shockless) fitted.col(2) += terms.col(index(term)) * solution(index(term), 1);
  }
  for (Eigen::Index row = 0; row < rows; ++row) {
    const std::uint32_t path = paths[row];
    sample.holding[path] = fitted(row, 0);
    sample.cash[path] -= fitted(row, 1);
    sample.values[path] = fitted(row, 2);
  }
}

StepFit::Fitted StepFit::operator()(const Polynomials& polynomials, std::vector<Real> variables) const {
  const Real cell = cells_.size() == 1 ? 0.0 : cells_.locate(variables);
  for (std::size_t i = 0; i < polynomials.coordinates(); ++i) {
    const Real local = variables[i] * lookup(scales_[i], cell) + lookup(offsets_[i], cell);
    variables[i] = min(max(local, -kFarthestOutside), kFarthestOutside);
  }
  std::vector<Real> terms(polynomials.size(), 1.0);
  polynomials.fill(
      terms.size(), [&](std::size_t term) -> Real& { return terms[term]; },
      [&](std::size_t i) { return variables[i]; });
  const auto combine = [&](std::size_t begin, std::size_t end) {
    Real sum = terms[begin] * lookup(coefficients_[begin], cell);
    for (std::size_t term = begin + 1; term < end; ++term)
      sum += terms[term] * lookup(coefficients_[term], cell);
    return sum;
  };
  return {combine(0, polynomials.shockless()), combine(polynomials.shockless(), terms.size())};
}

}  // namespace tightmc
