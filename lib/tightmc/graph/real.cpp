#include "tightmc/graph/real.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "tightmc/graph/graph.hpp"
#include "tightmc/graph/operations.hpp"
#include "tightmc/graph/rectified.hpp"

// Rewrites here look at the shape of their operands and never at the values, so that a small change in the
// market records the same nodes.
namespace tightmc {
namespace {

// Added to a difference to settle ties, so that no distance is 0 and negation is exact.
constexpr double kTieBreak = 1e-300;

template <class... Reals>
Real apply(Op op, Reals... operands) {
  if (!(operands.fixed() && ...)) return Graph::current().append(op, {operands...});
  const std::array values{operands.value()...};
  return define(op).value(values, 0);
}

Real apply_to_list(Op op, std::span<const Real> operands, std::size_t tag = 0) {
  std::vector<double> values;
  for (const Real operand : operands) {
    if (!operand.fixed()) return Graph::current().append(op, operands, static_cast<std::uint32_t>(tag));
    values.push_back(operand.value());
  }
  return define(op).value(values, static_cast<std::uint32_t>(tag));
}

// A fixed operand goes second.
Real commute(Op op, Real a, Real b) { return a.fixed() ? apply(op, b, a) : apply(op, a, b); }

// One operand of `result`, if `op` made it.
std::optional<Real> operand_of(Op op, Real result, std::size_t which = 0) {
  if (result.fixed()) return std::nullopt;
  const Graph& graph = Graph::current();
  if (graph[result.node()].op != op) return std::nullopt;
  return graph.real(graph.operands(result.node())[which]);
}

// Two fixed terms or factors in a row become one.
Real merge_or_commute(Op op, Real a, Real b) {
  if (a.fixed()) std::swap(a, b);
  if (b.fixed()) {
    const auto first = operand_of(op, a);
    const auto second = operand_of(op, a, 1);
    if (first && second && second->fixed()) return apply(op, *first, apply(op, *second, b));
  }
  return apply(op, a, b);
}

bool is_settled(Mask mask) { return mask.distance().fixed() && !std::isnan(mask.distance().value()); }
bool holds(Mask settled) { return Graph::decide(settled.distance().value() > 0); }

Real extreme(Op op, Real a, Real b) {
  if (a.fixed() && b.fixed()) Graph::decide(a.value() > b.value());
  return commute(op, a, b);
}

Real choose(Op op, Mask condition, Real if_true, Real if_false) {
  if (!is_settled(condition)) return apply(op, condition.distance(), if_true, if_false);
  return holds(condition) ? if_true : if_false;
}

}  // namespace

Real operator+(Real a, Real b) {
  if (a.fixed() && b.fixed()) return a.value() + b.value();
  if (const auto negated = operand_of(Op::negate, b)) return a - *negated;
  if (const auto negated = operand_of(Op::negate, a)) return b - *negated;
  return merge_or_commute(Op::add, a, b);
}

Real operator-(Real a, Real b) { return b.fixed() ? a + Real(-b.value()) : apply(Op::subtract, a, b); }

Real operator*(Real a, Real b) {
  if (a.fixed()) std::swap(a, b);
  if (a.fixed()) return a.value() * b.value();
  if (const auto negated = operand_of(Op::negate, a); negated && b.fixed()) return *negated * -b.value();
  return merge_or_commute(Op::multiply, a, b);
}

Real operator/(Real a, Real b) {
  return b.fixed() && !a.fixed() ? a * (1 / b.value()) : apply(Op::divide, a, b);
}

Real operator-(Real a) {
  const auto negated = operand_of(Op::negate, a);
  return negated ? *negated : apply(Op::negate, a);
}

Real quotient(Real a, Real b) { return apply(Op::quotient, a, b); }
Real max(Real a, Real b) { return extreme(Op::max, a, b); }
Real min(Real a, Real b) { return extreme(Op::min, a, b); }
Real abs(Real a) { return max(a, -a); }
Real sqrt(Real a) { return apply(Op::sqrt, a); }
Real exp(Real a) { return apply(Op::exp, a); }
Real inverse_normal(Real probability) { return apply(Op::inverse_normal, probability); }

Real rectified(Real mean, Real variance, Real z) { return apply(Op::rectified, mean, variance, z); }

Real log(Real a) {
  const auto exponent = operand_of(Op::exp, a);
  return exponent ? *exponent : apply(Op::log, a);
}

Real normal_cdf(Real z) {
  if (const auto negated = operand_of(Op::negate, z)) {
    const auto uniform = operand_of(Op::inverse_normal, *negated);
    if (uniform) return 1.0 - *uniform;
  }
  const auto uniform = operand_of(Op::inverse_normal, z);
  return uniform ? *uniform : apply(Op::normal_cdf, z);
}

Mask operator>(Real a, Real b) { return Mask(apply(Op::compare, a, b, Real(-kTieBreak))); }
Mask operator>=(Real a, Real b) { return Mask(apply(Op::compare, a, b, Real(kTieBreak))); }
Mask operator!(Mask a) { return Mask(apply(Op::flip, a.distance())); }

Mask operator&&(Mask a, Mask b) {
  if (is_settled(b)) std::swap(a, b);
  if (is_settled(a)) return holds(a) ? b : a;
  return Mask(apply(Op::both, a.distance(), b.distance()));
}

Mask operator||(Mask a, Mask b) {
  if (is_settled(b)) std::swap(a, b);
  if (is_settled(a)) return holds(a) ? a : b;
  return Mask(apply(Op::either, a.distance(), b.distance()));
}

Real select(Mask condition, Real if_true, Real if_false) {
  return choose(Op::select, condition, if_true, if_false);
}
Real splice(Mask condition, Real if_true, Real if_false) {
  return choose(Op::splice, condition, if_true, if_false);
}

Real lookup(std::span<const double> table, Real index) {
  std::vector<Real> operands{index};
  operands.insert(operands.end(), table.begin(), table.end());
  return apply_to_list(Op::lookup, operands);
}

Real crossing(std::span<const Exponential> rising, std::span<const Exponential> falling) {
  std::vector<Real> operands;
  for (const auto side : {rising, falling}) {
    for (const Exponential& term : side) operands.insert(operands.end(), {term.size, term.slope});
  }
  return apply_to_list(Op::root, operands, rising.size());
}

}  // namespace tightmc
