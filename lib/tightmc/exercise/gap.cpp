#include "tightmc/exercise/gap.hpp"

#include <algorithm>

#include "tightmc/random/point_sets.hpp"
#include "tightmc/techniques/line.hpp"

namespace tightmc {
namespace {

constexpr std::size_t kInnerSobolDimensions = 12;

// Where each sum is among the outputs.
constexpr std::size_t kGap = 0;
constexpr std::size_t kDoubt = 1;
constexpr std::size_t kPlain = 2;
constexpr std::size_t kPlainSquare = 3;
constexpr std::size_t kInnerStarts = 4;
constexpr std::size_t kInnerSteps = 5;

// After the path's weight, each stage before expiry has these columns, and then its state.
constexpr std::size_t kPayoff = 0;
constexpr std::size_t kExercises = 1;
constexpr std::size_t kScale = 2;
constexpr std::size_t kState = 3;

}  // namespace

Gap::Gap(const Course& course, const Rule& rule, const Plan& plan, std::uint64_t points, double confidence,
         Budget& budget)
    : course_(&course),
      rule_(&rule),
      plan_(plan),
      points_(points),
      confidence_(confidence),
      budget_(&budget) {
  const Job job = record(false);
  Sums sums(job.program.outputs);
  budget.count_paths(points * kReplicates);
  budget.run(job, {0, points}, sums);
  const auto means = [&](std::size_t sum) { return sums[sum] * (1 / static_cast<double>(points)); };
  bound_ = measure(means(kGap), confidence);
  own_bound_ = bound_.value;
  doubt_ = mean(means(kDoubt));
  plain_mean_ = mean(means(kPlain));
  plain_square_ = mean(means(kPlainSquare));
  nested_paths_ = mean(sums[kInnerStarts]) * kReplicates;
  nested_work_ = mean(sums[kInnerSteps]) * point_work(job) / static_cast<double>(course.steps());
}

Job Gap::record(bool with_stages) {
  std::vector<Stage> stages;
  Ending ending;
  const auto keep_path = [&](std::span<const Stage> walked) {
    stages.assign(walked.begin(), walked.end());
    ending = rule_->follow(stages);
    return ending.gap;
  };
  Line line(course_->integrand(keep_path), plan_);
  const Graph::Recorder recorder(line.graph);
  state_size_ = stages.back().state.size();
  const Real weight = line.weight * line.spread;
  std::vector<Real> columns{weight};
  Real starts = 0.0;
  Real steps = 0.0;
  for (std::size_t place = 1; place < course_->steps(); ++place) {
    const Stage& stage = stages[place];
    columns.insert(columns.end(), {stage.payoff, ending.would_exercise[place].distance(), stage.scale});
    columns.insert(columns.end(), stage.state.begin(), stage.state.end());
    const Real nests = select(Mask(stage.payoff), 1.0, 0.0);
    starts += nests;
    steps += nests * static_cast<double>(course_->steps() - place);
  }
  if (with_stages) return line.job(plan_, columns);
  return line.job(plan_, std::vector{ending.gap * weight, ending.doubt * weight, ending.payoff * weight,
                                     ending.payoff * weight * ending.unweighted_payoff, starts, steps});
}

// Each replicate starts from a state of its own, and its points are the inner paths.
Job Gap::inner_job(std::size_t place) const {
  Graph graph;
  const Graph::Recorder recorder(graph);
  std::vector<Real> state;
  for (std::size_t i = 0; i < state_size_; ++i) state.push_back(graph.argument(i));
  const std::size_t steps = course_->steps() - place;
  const std::size_t drivers = course_->normals_a_step();
  std::vector<Real> normals(steps * drivers);
  for (std::size_t draw = 0; draw < normals.size(); ++draw)
    normals[draw % drivers * steps + draw / drivers] = inverse_normal(graph.draw(draw));
  const Ending ending = rule_->follow(course_->walk(place, state, normals));
  return {.program = compile(graph, std::vector{ending.payoff - ending.martingale}),
          .arguments = std::vector<double>(state_size_ * kReplicates)};
}

// The rule's value if it holds on at this place, for each path that is in the money there.
std::vector<double> Gap::holding_values(std::size_t place, std::span<const double> columns,
                                        std::uint64_t inner) const {
  const std::size_t paths = points_ * kReplicates;
  std::vector<std::size_t> chosen;
  for (std::size_t path = 0; path < paths; ++path) {
    if (columns[kPayoff * paths + path] > 0) chosen.push_back(path);
  }
  std::vector<double> values(paths);
  if (chosen.empty()) return values;
  Job job = inner_job(place);
  for (std::size_t first = 0; first < chosen.size(); first += kReplicates) {
    const auto path_in = [&](std::size_t lane) { return chosen[std::min(first + lane, chosen.size() - 1)]; };
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
      job.arguments[i] = columns[(kState + i / kReplicates) * paths + path_in(i % kReplicates)];
    job.draws = sobol_draws(split_mix(plan_.key, place * paths + first), kInnerSobolDimensions);
    Sums sums(1);
    budget_->run(job, {0, inner}, sums);
    for (std::size_t lane = 0; lane < kReplicates; ++lane)
      values[path_in(lane)] =
          columns[kScale * paths + path_in(lane)] * sums[0][lane] / static_cast<double>(inner);
  }
  budget_->count_paths(chosen.size() * inner);
  return values;
}

// Against the martingale part of the rule's own value, a stage leads by the payoff less that value, plus all
// that the rule gave up at the exercises before it.
void Gap::nest(std::uint64_t inner) {
  const std::size_t paths = points_ * kReplicates;
  const std::vector<double> table = budget_->evaluate(record(true), points_);
  std::vector<double> given_up(paths);
  std::vector<double> lead(paths);
  for (std::size_t place = 1; place < course_->steps(); ++place) {
    const auto columns = std::span(table).subspan((1 + (place - 1) * (kState + state_size_)) * paths);
    const std::vector<double> holding = holding_values(place, columns, inner);
    for (std::size_t path = 0; path < paths; ++path) {
      const double payoff = columns[kPayoff * paths + path];
      if (!(payoff > 0)) continue;
      const bool exercises = columns[kExercises * paths + path] > 0;
      lead[path] = std::max(lead[path], given_up[path] + (exercises ? 0 : payoff - holding[path]));
      if (exercises) given_up[path] += holding[path] - payoff;
    }
  }
  Replicates means{};
  for (std::size_t path = 0; path < paths; ++path)
    means[path % kReplicates] +=
        table[path] * std::max(lead[path], given_up[path]) / static_cast<double>(points_);
  const Measurement nested = measure(means, confidence_);
  if (nested.value < bound_.value) bound_ = nested;
}

}  // namespace tightmc
