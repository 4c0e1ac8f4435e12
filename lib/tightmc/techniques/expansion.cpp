#include "tightmc/techniques/expansion.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

#include "tightmc/graph/analysis.hpp"

namespace tightmc {
namespace {

constexpr std::size_t kMostSummands = 400;  // Their covariances take the cube of this.
// Past it, the square's own tail is heavier than what it removes.
constexpr double kMostVarianceForSquare = 0.12;
constexpr double kMostSwingForSquare = 0.07;  // Of the value's logarithm.
constexpr double kRounding = 1e-14;

// Values that are linear in some normals, each as its loadings on them and then its constant.
class LinearForms {
 public:
  LinearForms(Graph& graph, std::span<const Real> normals)
      : graph_(&graph),
        size_(std::ssize(normals)),
        columns_(size_ + 1, 2 * size_ + 8),
        places_(graph.size(), kNone) {
    for (Eigen::Index i = 0; i < size_; ++i) add_normal(normals[i].node(), i);
  }

  // A column for each value. Nothing unless all are linear.
  std::optional<Eigen::MatrixXd> of(std::span<const Real> values) && {
    std::vector<Ref> outputs;
    for (const Real value : values) outputs.push_back(graph_->ref(value));
    const PerRef<char> needed = upstream(*graph_, outputs);
    PerRef<int> readers(*graph_);
    for (const Ref output : outputs) ++readers[output];
    for (Ref ref = 0; ref < graph_->size(); ++ref) {
      for (const Ref operand : graph_->operands(ref)) readers[operand] += needed[ref];
    }
    for (Ref ref = 0; ref < graph_->size(); ++ref) {
      if (needed[ref] == 0 || places_[ref] != kNone || !add_node(ref)) continue;
      for (const Ref operand : graph_->operands(ref)) {
        if (!is_input(operand) && --readers[operand] == 0) free_.push_back(places_[operand]);
      }
    }
    if (!std::ranges::all_of(outputs, [&](Ref output) { return is_linear(output); })) return std::nullopt;
    Eigen::MatrixXd forms = Eigen::MatrixXd::Zero(size_ + 1, std::ssize(outputs));
    for (Eigen::Index i = 0; i < forms.cols(); ++i) add(outputs[i], 1, forms.col(i));
    return forms;
  }

 private:
  static constexpr Eigen::Index kNone = -1;

  [[nodiscard]] bool is_linear(Ref ref) const { return is_input(ref) || places_[ref] != kNone; }

  Eigen::MatrixXd::ColXpr fresh(Ref ref) {
    if (free_.empty()) free_.push_back(used_++);
    if (used_ > columns_.cols()) columns_.conservativeResize(Eigen::NoChange, 2 * used_);
    places_[ref] = free_.back();
    free_.pop_back();
    return columns_.col(places_[ref]).setZero();
  }

  void add(Ref ref, double factor, Eigen::MatrixXd::ColXpr to) const {
    if (is_input(ref)) {
      to[size_] += graph_->real(ref).value() * factor;
    } else {
      to += columns_.col(places_[ref]) * factor;
    }
  }

  // Later arithmetic may have merged with a normal's own last fixed factor or term, and so read what lies
  // under it.
  void add_normal(Ref ref, Eigen::Index index) {
    for (double loading = 1, constant = 0;; ref = graph_->operands(ref)[0]) {
      Eigen::MatrixXd::ColXpr form = fresh(ref);
      form[index] = loading;
      form[size_] = constant;
      const Op op = (*graph_)[ref].op;
      if (op != Op::negate && ((op != Op::add && op != Op::multiply) || !is_input(graph_->operands(ref)[1])))
        return;
      const double fixed = op == Op::negate ? -1 : graph_->real(graph_->operands(ref)[1]).value();
      if (op != Op::add) loading /= fixed;
      constant = op == Op::add ? constant - fixed : constant / fixed;
    }
  }

  // False if it is not linear.
  bool add_node(Ref ref) {
    const Op op = (*graph_)[ref].op;
    const std::span<const Ref> in = graph_->operands(ref);
    const bool sums = op == Op::add || op == Op::subtract;
    const bool scales = op == Op::negate || (op == Op::multiply && is_input(in.back()));
    if ((!sums && !scales) || !is_linear(in.front()) || !is_linear(in.back())) return false;
    const Eigen::MatrixXd::ColXpr form = fresh(ref);
    add(in.front(), sums ? 1 : op == Op::negate ? -1 : graph_->real(in.back()).value(), form);
    if (sums) add(in.back(), op == Op::add ? 1 : -1, form);
    return true;
  }

  Graph* graph_;
  Eigen::Index size_;
  Eigen::MatrixXd columns_;  // Each is used again once its node has been read for the last time.
  std::vector<Eigen::Index> places_;
  std::vector<Eigen::Index> free_;
  Eigen::Index used_ = 0;
};

// Of a sum of lognormals, from their means and the loadings of their logarithms.
double variance_of_sum(const Eigen::VectorXd& means, const Eigen::Ref<const Eigen::MatrixXd>& loadings) {
  double variance = 0;
  for (Eigen::Index i = 0; i < means.size(); ++i) {
    for (Eigen::Index j = 0; j <= i; ++j)
      variance += (i == j ? 1 : 2) * means[i] * means[j] * std::expm1(loadings.col(i).dot(loadings.col(j)));
  }
  return variance;
}

Control known(const char* name, Real value, double mean, double size) {
  return {std::string(kExpansion) + name, value, [=] { return Exact{mean, kRounding * size}; }};
}

}  // namespace

std::vector<Control> expansion_controls(const Piecewise& function, std::span<const Real> normals,
                                        bool wants_square) {
  if (function.size() != 1 || normals.size() > kMostSummands) return {};
  const auto& [where, terms] = function.front();
  if (where.low.has_value() == where.high.has_value() || terms.size() > kMostSummands) return {};
  std::vector<Term::Growth> growths;
  std::vector<Real> bases;
  for (const Term& term : terms) {
    growths.push_back(term.growth.value_or(Term::Growth{0, 0.0, 0.0, 1.0}));
    if (!term.factor.fixed() || !growths.back().slope.fixed()) return {};
    bases.push_back(growths.back().base);
  }
  const std::optional<Eigen::MatrixXd> forms = LinearForms(Graph::current(), normals).of(bases);
  if (!forms) return {};
  const auto loadings = forms->topRows(forms->rows() - 1);
  const Eigen::VectorXd variances = loadings.colwise().squaredNorm();
  const Eigen::VectorXd means =
      (forms->bottomRows<1>().transpose() + variances / 2).unaryExpr([](double x) { return std::exp(x); });

  // The sum's root with each summand at its mean. Any number would do as well for the controls' own means.
  std::array<std::vector<Exponential>, 2> sides;
  for (Eigen::Index i = 0; i < means.size(); ++i) {
    const double size = terms[i].factor.value() * means[i];
    sides[(size > 0) == where.low.has_value() ? 0 : 1].push_back({std::abs(size), growths[i].slope});
  }
  const double root = sides[0].empty() || sides[1].empty() ? NAN : crossing(sides[0], sides[1]).value();
  if (std::isnan(root)) return {};
  const Stretch frozen = where.low ? Stretch{.low = root} : Stretch{.high = root};

  Real linear = 0.0;
  Real excess = 0.0;     // Of the sum at that root.
  double steepness = 0;  // Of the sum there.
  Eigen::VectorXd linear_parts(means.size());
  Eigen::VectorXd excess_parts(means.size());
  for (Eigen::Index i = 0; i < means.size(); ++i) {
    const double weight = (terms[i].factor * mean_of_growth(frozen, growths[i].slope)).value();
    const double at_root = terms[i].factor.value() * std::exp(growths[i].slope.value() * root);
    linear += growths[i].at_zero * weight;
    excess += growths[i].at_zero * at_root;
    linear_parts[i] = weight * means[i];
    excess_parts[i] = at_root * means[i];
    steepness += excess_parts[i] * growths[i].slope.value();
  }
  excess -= excess_parts.sum();
  std::vector controls{known("linear", linear, linear_parts.sum(), linear_parts.cwiseAbs().sum()),
                       known("excess", excess, 0, excess_parts.cwiseAbs().sum())};
  if (!wants_square || variances.maxCoeff() >= kMostVarianceForSquare) return controls;
  // Far out of the money the value is exponential in the excess, and a square leaves only its tail.
  const double variance = variance_of_sum(excess_parts, loadings);
  if (std::abs(root / steepness) * std::sqrt(variance) < kMostSwingForSquare)
    controls.push_back(known("square", excess * excess, variance, 100 * variance));
  return controls;
}

}  // namespace tightmc
