#include "tightmc/techniques/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tightmc/graph/analysis.hpp"
#include "tightmc/random/point_sets.hpp"

namespace tightmc {

Pilot::Pilot(const Integrand& integrand, const Plan& plan, std::uint64_t points, bool want_controls,
             Budget& budget)
    : line_(integrand, plan, want_controls),
      paths_(points * kReplicates),
      coordinates_(std::min(kCoordinates, line_.coordinates.size())),
      unit_(plan.unit) {
  std::vector<Real> outputs{line_.value, line_.spread, line_.plain_square(plan), line_.first_uniform};
  for (const Control& control : controls()) outputs.push_back(control.value);
  for (std::size_t i = 0; i < coordinates_; ++i) outputs.push_back(line_.coordinates[i]);
  outputs.insert(outputs.end(), line_.responsibilities.begin(), line_.responsibilities.end());
  const Graph::Recorder recorder(line_.graph);
  for (const Component& component : plan.mixture) {
    Real along = 0.0;
    for (std::size_t i = coordinates_; i < component.shift.size(); ++i) {
      if (component.shift[i] != 0) along += line_.coordinates[i] * component.shift[i];
    }
    outputs.push_back(along);
  }
  const Job job{compile(line_.graph, outputs),
                sobol_draws(split_mix(plan.key, budget.paths()), plan.sobol_dimensions)};
  budget.count_paths(points * plan.paths_a_point());
  table_ = budget.evaluate(job, points);
}

double Pilot::mean(Column column) const {
  double total = 0;
  double weight = 0;
  for (std::size_t path = 0; path < paths_; ++path) {
    total += spreads()[path] * column[path];
    weight += spreads()[path];
  }
  return total / weight;
}

std::vector<double> Pilot::sizes() const {
  std::vector<double> sizes(paths_);
  for (std::size_t path = 0; path < paths_; ++path) sizes[path] = std::abs(values()[path]) * spreads()[path];
  return sizes;
}

std::size_t Pilot::paying_paths() const { return paths_ - std::count(values().begin(), values().end(), 0.0); }

double Pilot::effective_share() const { return effective_size(sizes()) / static_cast<double>(paths_); }

std::vector<double> Pilot::residuals(const Plan& plan) const {
  std::vector<double> left(values().begin(), values().end());
  for (const Correction& correction : plan.corrections) {
    const Column column = control(*line_.find(correction));
    for (std::size_t path = 0; path < paths_; ++path) left[path] -= correction.coefficient * column[path];
  }
  return left;
}

double Pilot::deviation(Column column) const {
  const double centre = mean(column);
  Replicates sums{};
  for (std::size_t path = 0; path < paths_; ++path)
    sums[path % kReplicates] += spreads()[path] * (column[path] - centre);
  const auto count = static_cast<double>(paths_);
  return measure(sums * (kReplicates / count), 0.95).std_error * std::sqrt(count);
}

double Pilot::plain_square(double unit) const {
  const double squares = std::accumulate(column(2).begin(), column(2).end(), 0.0);
  return squares / static_cast<double>(paths_) * (unit_ / unit) * (unit_ / unit);
}

double Pilot::path_work(const Plan& plan) {
  const Ref residual = line_.graph.ref(line_.residual(plan));
  const PerRef<char> needed = upstream(line_.graph, {&residual, 1});
  double work = 1;
  for (Ref ref = 0; ref <= residual; ++ref) {
    const Node& node = line_.graph[ref];
    if (needed[ref] != 0) work += cost(node.op, node.size);
  }
  return work;
}

double effective_size(std::span<const double> weights) {
  const double largest = *std::max_element(weights.begin(), weights.end());
  if (!(largest > 0)) return 0;
  double sum = 0;
  double squares = 0;
  for (const double weight : weights) {
    const double share = weight / largest;
    sum += share;
    squares += share * share;
  }
  return sum * sum / squares;
}

}  // namespace tightmc
