#include "tightmc/exercise/rule.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/graph/graph.hpp"

namespace tightmc {
namespace {

constexpr std::size_t kLeastPathsForThreeCubicAxes = 1 << 15;

// Each step's columns in the training table, after its regressors.
constexpr std::size_t kEuropeanAtStart = 0;
constexpr std::size_t kEuropeanMove = 1;
constexpr std::size_t kPayoffAtEnd = 2;
constexpr std::size_t kScaleAtStart = 3;
constexpr std::size_t kAmountColumns = 4;

std::vector<Real> regressors(const Stage& start, const Stage& end) {
  std::vector<Real> all = start.axes;
  all.insert(all.end(), start.extras.begin(), start.extras.end());
  all.insert(all.end(), end.shocks.begin(), end.shocks.end());
  return all;
}

// Cells grow in number more slowly than the paths, so that both of a fit's errors fall.
std::size_t slices_for(std::size_t paths, const Polynomials& polynomials) {
  const double cells =
      0.4 * std::pow(static_cast<double>(paths) / static_cast<double>(polynomials.size()), 0.75);
  return static_cast<std::size_t>(
      std::max(1.0, std::round(std::pow(cells, 1 / static_cast<double>(polynomials.axes())))));
}

}  // namespace

Rule::Rule(const Course& course, std::uint64_t points, std::uint64_t key, Budget& budget) : course_(&course) {
  const Job job = record_training(points * kReplicates, key);
  columns_ = job.program.outputs;
  budget.count_paths(points * kReplicates);
  fit_backwards(budget.evaluate(job, points), points * kReplicates);
  const auto terms = static_cast<double>(polynomials_->size());
  work_ = static_cast<double>(points) *
          (point_work(job) + static_cast<double>(kReplicates * course.steps()) * terms * (terms + 30));

  Graph graph;
  const Graph::Recorder recorder(graph);
  const Integrand today = course.integrand(
      [&](std::span<const Stage> stages) { return stages[0].european + fitted(stages, 0).holding; });
  estimate_ = today.sample(std::vector<Real>(course.steps() * course.normals_a_step()), false).value.value();
}

Job Rule::record_training(std::size_t paths, std::uint64_t key) {
  Graph graph;
  const Graph::Recorder recorder(graph);
  std::vector<Real> normals(course_->steps() * course_->normals_a_step());
  for (std::size_t i = 0; i < normals.size(); ++i) normals[i] = inverse_normal(graph.draw(i + 1));
  const std::vector<Stage> stages = course_->walk(0, course_->training_start(graph.draw(0)), normals);
  const Stage& last = stages.back();
  // A cubic through the few paths that leap can be so far out that the martingale adds noise.
  const bool is_sparse = course_->stalls() || (last.axes.size() > 2 && paths < kLeastPathsForThreeCubicAxes);
  polynomials_.emplace(last.axes.size(), last.extras.size(), last.shocks.size(), is_sparse ? 2 : 3);
  std::vector<Real> outputs;
  for (std::size_t step = 0; step < course_->steps(); ++step) {
    const Stage& end = stages[step + 1];
    for (const Real regressor : regressors(stages[step], end)) outputs.push_back(regressor);
    outputs.insert(outputs.end(), {stages[step].european, end.european_move, end.payoff, stages[step].scale});
  }
  return {compile(graph, outputs), {.key = key}};
}

// The regressions see only what the European leaves over, which has no kink at the strike.
void Rule::fit_backwards(std::span<const double> table, std::size_t paths) {
  const std::size_t steps = course_->steps();
  const std::size_t variables = columns_ / steps - kAmountColumns;
  const std::size_t slices = slices_for(paths, *polynomials_);
  std::vector<double> values(paths, -HUGE_VAL);
  std::vector<double> cash(paths);
  std::vector<double> holding(paths, -HUGE_VAL);
  for (std::size_t step = steps; step-- > 0;) {
    const auto column = [&](std::size_t index) {
      return table.subspan((step * columns_ / steps + index) * paths, paths);
    };
    const auto european = column(variables + kEuropeanAtStart);
    const auto move = column(variables + kEuropeanMove);
    const auto payoff = column(variables + kPayoffAtEnd);
    const auto scale = column(variables + kScaleAtStart);
    for (std::size_t path = 0; path < paths; ++path) {
      const bool stops = payoff[path] > std::max(holding[path], 0.0);
      const double european_at_end = european[path] + move[path];
      const double unscale = 1 / scale[path];
      cash[path] = ((stops ? payoff[path] : cash[path]) - european_at_end) * unscale;
      values[path] = (std::max(values[path], payoff[path]) - european_at_end) * unscale;
    }
    StepFit::Sample sample{{}, values, cash, holding};
    for (std::size_t variable = 0; variable < variables; ++variable)
      sample.variables.push_back(column(variable));
    fits_.emplace_back(*polynomials_, slices, sample);
    for (std::vector<double>* amounts : {&values, &cash, &holding}) {
      for (std::size_t path = 0; path < paths; ++path)
        (*amounts)[path] = (*amounts)[path] * scale[path] + european[path];
    }
  }
}

StepFit::Fitted Rule::fitted(std::span<const Stage> stages, std::size_t stage) const {
  const Stage& start = stages[stage];
  const auto fit = fits_[stages.size() - stage - 2](*polynomials_, regressors(start, stages[stage + 1]));
  return start.scale.fixed() ? fit : StepFit::Fitted{fit.holding * start.scale, fit.move * start.scale};
}

Ending Rule::follow(std::span<const Stage> stages) const {
  constexpr double kNever = -1e300;
  Ending ending{.would_exercise = {false}};
  Real martingale = fitted(stages, 0).move;
  Real best = kNever;
  Mask done = false;
  for (std::size_t index = 1; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    const bool is_last = index + 1 == stages.size();
    const StepFit::Fitted next = is_last ? StepFit::Fitted{} : fitted(stages, index);
    if (!stage.european_move.fixed()) martingale += stage.european_move;
    Mask exercises = is_last;
    if (is_last || course_->is_exercisable(course_->steps() + index + 1 - stages.size())) {
      if (!is_last) exercises = Mask(stage.payoff - max(stage.european + next.holding, 0.0));
      // No good rule stops early for nothing, so hindsight need not either.
      best = max(best, select(is_last ? Mask(true) : Mask(stage.payoff), stage.payoff - martingale, kNever));
      const auto keep = [&](Real& kept, Real now) {
        kept = kept.fixed() && now.fixed() && kept.value() == now.value() ? now : select(done, kept, now);
      };
      keep(ending.payoff, stage.payoff);
      keep(ending.unweighted_payoff, stage.unweighted_payoff);
      keep(ending.martingale, martingale);
      keep(ending.european, stage.european);
      keep(ending.missed, stage.missed);
      keep(ending.doubt, stage.doubt);
      done = done || exercises;
    }
    ending.would_exercise.push_back(exercises);
    if (!is_last) martingale += next.move;
  }
  ending.gap = best - (ending.payoff - ending.martingale);
  return ending;
}

}  // namespace tightmc
