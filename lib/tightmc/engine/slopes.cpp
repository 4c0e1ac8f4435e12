#include "tightmc/engine/slopes.hpp"

#include <cmath>

#include "tightmc/graph/adjoint.hpp"

namespace tightmc {
namespace {

constexpr double kSetUpStep = 1e-4;  // Of a bump's scale: truncation and rounding are both near 1e-9 there.

// How the graph's inputs, and the offset, move with one bump.
struct Column {
  std::vector<Ref> inputs;
  std::vector<double> rates;
  Exact offset;
};

// Differences are taken from the unmoved line, whose own weight is then implied.
std::optional<Column> differentiate_set_up(const Problem& problem, const Plan& plan, const Bump& bump,
                                           const Line& line) {
  const double step = kSetUpStep * bump.scale * std::min(1.0, 100 * bump.reach);
  const auto record = [&](double multiple) {
    return Recording::alike(line.graph, bump.moved(problem, multiple * step), plan);
  };
  std::array<std::optional<Recording>, 2> moved{record(1), record(-1)};
  std::array weights{0.5 / step, -0.5 / step};
  if (!moved[0] || !moved[1]) {
    const double side = moved[0] ? 1 : -1;
    moved = {std::move(moved[moved[0] ? 0 : 1]), record(2 * side)};
    weights = {2 * side / step, -0.5 * side / step};
  }
  if (!moved[0] || !moved[1]) return std::nullopt;
  const Line& near = moved[0]->line;
  const Line& far = moved[1]->line;
  const auto rate = [&](double base, double first, double second) {
    return weights[0] * (first - base) + weights[1] * (second - base);
  };
  // A value that is certain may sit on a kink, which a little noise would straddle.
  if (plan.answer == Plan::Answer::certain && !range(near.graph, near.value).is_point()) return std::nullopt;
  Column column;
  const std::vector<double>& inputs = line.graph.inputs();
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const double first = near.graph.inputs()[input];
    const double second = far.graph.inputs()[input];
    const bool is_alarm = std::isnan(inputs[input]);  // What conditioning gives a path that it cannot take.
    if (is_alarm || (first == inputs[input] && second == inputs[input])) continue;
    column.inputs.push_back(input_ref(input));
    column.rates.push_back(rate(inputs[input], first, second));
  }
  const Exact offset = line.offset(plan)();
  // Neighbouring closed forms share most of their error.
  const double first = near.offset(plan)().value;
  const double second = far.offset(plan)().value;
  column.offset = {rate(offset.value, first, second), 100 * offset.error / bump.scale};
  // Far out of the money a price is nearly exponential in its inputs, which gives the difference's own error.
  const double growth =
      std::abs(column.offset.value) * step / std::max({std::abs(first), std::abs(second), 1e-300});
  column.offset.error += std::abs(column.offset.value) * growth * growth / 2;
  return column;
}

}  // namespace

Recording::Recording(const Problem& problem, const Plan& plan) : line(problem.integrand(), plan) {
  line.graph.ref(line.residual(plan));
}

std::optional<Recording> Recording::alike(const Graph& shape, const std::optional<Problem>& moved,
                                          const Plan& plan) {
  if (!moved) return std::nullopt;
  try {
    Recording recording(*moved, plan);
    if (recording.line.graph.same_shape(shape)) return recording;
  } catch (const NotConditionable&) {
    return std::nullopt;
  }
  return std::nullopt;
}

Slopes::Slopes(const Problem& problem, const Plan& plan, std::span<const Bump* const> bumps, Line& line,
               Real residual) {
  Graph& graph = line.graph;
  const Ref output = graph.ref(residual);
  const PerRef<char> needed = upstream(graph, {&output, 1});
  PerRef<int> places(graph, -1);
  std::vector<Ref> sources;
  std::vector<std::vector<std::pair<int, double>>> rows(bumps.size());
  for (std::size_t index = 0; index < bumps.size(); ++index) {
    const std::optional<Column> column =
        bumps[index]->is_pathwise ? differentiate_set_up(problem, plan, *bumps[index], line) : std::nullopt;
    const Roughness rough = column ? roughness(graph, output, column->inputs) : Roughness::jumps;
    // What is certain has no jump, except at a point.
    const bool found = column && (rough != Roughness::jumps || plan.answer == Plan::Answer::certain);
    const Exact offset = column ? column->offset : Exact{};
    slopes.push_back({found, rough, offset.error});
    extras.offsets.push_back(offset.value);
    for (std::size_t i = 0; column && found && i < column->inputs.size(); ++i) {
      const Ref input = column->inputs[i];
      if (needed[input] == 0) continue;
      if (places[input] < 0) {
        places[input] = static_cast<int>(sources.size());
        sources.push_back(input);
      }
      rows[index].emplace_back(places[input], column->rates[i] * plan.unit);
    }
  }
  const Graph::Recorder recorder(graph);
  extras.outputs = gradient(output, sources);
  extras.condense = [rows = std::move(rows)](std::span<const Replicates> by_input) {
    Sums by_bump(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      for (const auto& [place, rate] : rows[index]) {
        for (std::size_t replicate = 0; replicate < kReplicates; ++replicate)
          by_bump[index][replicate] += by_input[place][replicate] * rate;
      }
    }
    return by_bump;
  };
}

}  // namespace tightmc
