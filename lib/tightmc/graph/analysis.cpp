#include "tightmc/graph/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace tightmc {
namespace {

// Fills `values` up to node `last`, each from its operands' values by `rule(node, operands)`.
template <class T, class FromInput, class Rule>
void propagate(const Graph& graph, Ref last, std::vector<T>& values, FromInput from_input, Rule rule) {
  std::vector<T> operands;
  if (values.empty()) values.reserve(last + 1);
  for (auto ref = static_cast<Ref>(values.size()); ref <= last; ++ref) {
    operands.clear();
    for (const Ref operand : graph.operands(ref)) {
      operands.push_back(is_input(operand) ? from_input(graph.inputs()[input_index(operand)])
                                           : values[operand]);
    }
    values.push_back(rule(ref, std::span<const T>(operands)));
  }
}

bool is_everywhere(Mask mask) { return mask.distance().fixed() && mask.distance().value() > 0; }

// Where a node is not 0, from where its operands are not.
Mask node_support(const Graph& graph, Ref ref, std::span<const Mask> in) {
  const Op op = graph[ref].op;
  const auto operand = [&](std::size_t which) { return graph.real(graph.operands(ref)[which]); };
  switch (op) {
    case Op::add:
    case Op::subtract:
      return in[0] || in[1];
    case Op::multiply:
      return in[0] && in[1];
    case Op::divide:
    case Op::negate:
    case Op::sqrt:
      return in[0];
    case Op::max:
    case Op::min:
      if (!operand(1).fixed() || operand(1).value() != 0) return in[0] || in[1];
      return in[0] && (op == Op::max ? operand(0) > 0.0 : operand(0) < 0.0);
    case Op::select:
    case Op::splice: {
      if (is_everywhere(in[1]) && is_everywhere(in[2])) return true;
      const Mask if_true = Mask(operand(0)) && in[1];
      return if_true || (!Mask(operand(0)) && in[2]);
    }
    default:
      return true;
  }
}

}  // namespace

PerRef<char> downstream(const Graph& graph, std::span<const Ref> sources) {
  PerRef<char> reached(graph);
  for (const Ref source : sources) reached[source] = 1;
  for (Ref ref = 0; ref < graph.size(); ++ref) {
    for (const Ref operand : graph.operands(ref)) reached[ref] = std::max(reached[ref], reached[operand]);
  }
  return reached;
}

PerRef<char> upstream(const Graph& graph, std::span<const Ref> outputs) {
  PerRef<char> needed(graph);
  for (const Ref output : outputs) needed[output] = 1;
  for (Ref ref = graph.size() - 1; ref >= 0; --ref) {
    if (needed[ref] == 0) continue;
    for (const Ref operand : graph.operands(ref)) needed[operand] = 1;
  }
  return needed;
}

Range Bounds::operator()(Real real) {
  const auto point = [](double value) { return Range{value, value}; };
  if (real.fixed()) return point(real.value());
  propagate(*graph_, real.node(), ranges_, point, [&](Ref ref, std::span<const Range> operands) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const Range bounds = define((*graph_)[ref].op).range(operands);
    return Range{std::isnan(bounds.low) ? -kInfinity : bounds.low,
                 std::isnan(bounds.high) ? kInfinity : bounds.high};
  });
  return ranges_[real.node()];
}

Roughness roughness(const Graph& graph, Ref output, std::span<const Ref> sources) {
  const PerRef<char> moves = downstream(graph, sources);
  const PerRef<char> needed = upstream(graph, {&output, 1});
  Roughness worst = Roughness::smooth;
  for (Ref ref = 0; ref <= output; ++ref) {
    if (moves[ref] == 0 || needed[ref] == 0) continue;
    const Op op = graph[ref].op;
    const bool switches = graph[ref].size > 0 && moves[graph.operands(ref)[0]] != 0;
    if ((op == Op::select && switches) || op == Op::lookup || op == Op::external) return Roughness::jumps;
    if ((op == Op::splice && switches) || op == Op::max || op == Op::min || op == Op::rectified)
      worst = Roughness::kinks;
  }
  return worst;
}

Mask support(Real amount) {
  if (amount.fixed()) return amount.value() != 0;
  const Graph& graph = Graph::current();
  std::vector<Mask> supports;
  propagate(
      graph, amount.node(), supports, [](double value) { return Mask(value != 0); },
      [&](Ref ref, std::span<const Mask> in) { return node_support(graph, ref, in); });
  return supports.back();
}

Real substitute(Real output, Real source, Real replacement) {
  if (output.fixed()) return output;
  Graph& graph = Graph::current();
  const Ref last = output.node();
  const PerRef<char> needed = upstream(graph, {&last, 1});
  PerRef<std::optional<Real>> copies(graph);
  copies[source.node()] = replacement;
  std::vector<Real> operands;
  for (Ref ref = source.node() + 1; ref <= last; ++ref) {
    const std::span<const Ref> in = graph.operands(ref);
    if (needed[ref] == 0 ||
        std::none_of(in.begin(), in.end(), [&](Ref operand) { return copies[operand].has_value(); }))
      continue;
    operands.clear();
    for (const Ref operand : in) operands.push_back(copies[operand].value_or(graph.real(operand)));
    copies[ref] = graph.append(graph[ref].op, operands, graph[ref].tag);
  }
  return copies[last].value_or(output);
}

double OnePath::operator()(Real real) {
  if (real.fixed()) return real.value();
  const auto same = [](double value) { return value; };
  propagate(*graph_, real.node(), values_, same, [&](Ref ref, std::span<const double> operands) {
    const Node& node = (*graph_)[ref];
    if (node.op == Op::draw) return uniform_;
    if (node.op == Op::argument) return 0.0;
    if (node.op != Op::external) return define(node.op).value(operands, node.tag);
    std::vector<const double*> columns;
    for (const double& operand : operands) columns.push_back(&operand);
    double value = 0;
    graph_->externals()[node.tag](columns, {&value, 1});
    return value;
  });
  return values_[real.node()];
}

}  // namespace tightmc
