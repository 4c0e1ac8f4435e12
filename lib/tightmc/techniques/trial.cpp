#include "tightmc/techniques/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tightmc/techniques/control_variates.hpp"
#include "tightmc/techniques/importance.hpp"

namespace tightmc {
namespace {

constexpr std::uint64_t kLeastPilotPoints = 8;
constexpr std::uint64_t kMostPilotPoints = 256;
constexpr double kLeastUnit = 1e-65;  // A value that the pilot missed must have a finite fourth power in it.
constexpr double kPilotShare = 1.0 / 48;  // Of the run that it plans.

}  // namespace

void Trial::assess() {
  const std::vector<double> residuals = pilot->residuals(plan);
  mean = plan.centre = pilot->mean(residuals);
  for (const Correction& correction : plan.corrections)
    mean += correction.coefficient * correction.mean.value;
  deviation = pilot->deviation(residuals);
  doubt = 1 / std::sqrt(std::max(1.0, shape_of(residuals).effective_count()));
  path_work = pilot->path_work(plan);
  double largest = 0;
  for (const double value : pilot->values()) largest = std::max(largest, std::abs(value));
  if (largest > 0) plan.unit = std::max(largest, kLeastUnit);
}

// A pilot that has missed where much of the value lies shows a low mean along with its low deviation.
bool Trial::beats(const Trial& other, double margin) const {
  if (!pilot || mean == 0) return false;
  const double missed = std::max(1.0, other.mean / mean);
  return margin * missed * (1 + doubt) * deviation * std::sqrt(path_work) <
         0.85 * other.deviation * std::sqrt(other.path_work);
}

bool Trial::is_flat() const {
  if (!pilot || mean == 0) return false;
  const auto [low, high] = std::minmax_element(pilot->values().begin(), pilot->values().end());
  return *high - *low < 1e-10 * std::abs(mean);
}

TrialRunner::TrialRunner(const Integrand& integrand, const Sampling& sampling, Budget& budget)
    : integrand_(&integrand), sampling_(&sampling), budget_(&budget), points_(kLeastPilotPoints) {
  const Goal& goal = sampling.goal;
  const double paths = goal.has_tolerance() ? budget.paths_left() : static_cast<double>(goal.paths);
  most_paths_ = (goal.has_tolerance() ? static_cast<double>(budget.paths()) : 0) + paths / 2;
  if (goal.has_tolerance()) return;
  // A short run needs several small pilots more than one of the usual size.
  points_ = std::clamp<std::uint64_t>(std::bit_floor(goal.paths / (8 * kReplicates)), 2, kLeastPilotPoints);
  size_for(paths);
}

bool TrialRunner::can_afford(std::uint64_t points) const {
  return static_cast<double>(budget_->paths() + points * kReplicates) <= most_paths_ &&
         budget_->work_left() > (budget_->is_timed() ? 2 * budget_->work() : 0);
}

bool TrialRunner::size_for(double run_paths) {
  const double points = std::clamp<double>(run_paths * kPilotShare / kReplicates,
                                           static_cast<double>(points_), kMostPilotPoints);
  const std::uint64_t before = std::exchange(points_, std::bit_floor(static_cast<std::uint64_t>(points)));
  return points_ > before;
}

Trial TrialRunner::run(Plan plan, bool want_controls) {
  std::uint64_t points = points_;
  const std::uint64_t twins = plan.antithetic ? 2 : 1;
  while (points > 1 && !can_afford(points * twins)) points /= 2;
  if (!can_afford(points * twins)) return {std::move(plan)};
  auto pilot = std::make_shared<Pilot>(*integrand_, plan, points, want_controls, *budget_);
  Trial trial{std::move(plan), std::move(pilot)};
  trial.assess();
  return trial;
}

Trial TrialRunner::fit_shift(Plan plan, bool only_if_needed) {
  constexpr int kMostRounds = 12;
  constexpr double kFairShare = 0.2;
  constexpr double kEnoughPaths = 32;
  const bool is_regular = plan.is_regular();
  const bool antithetic = std::exchange(plan.antithetic, false);
  const std::size_t sobol_dimensions = std::exchange(plan.sobol_dimensions, plan.basis->size());
  Trial trial = run(plan, false);
  for (int round = 0; trial.pilot && round < kMostRounds; ++round) {
    plan = trial.plan;
    const double effective_share = trial.pilot->effective_share();
    const double move = refit(*trial.pilot, plan);
    const bool enough = effective_share * static_cast<double>(trial.pilot->paths()) > kEnoughPaths;
    const bool still = enough && move < 0.05 * (1 + round);  // Later rounds chase noise.
    if (only_if_needed && (still || (effective_share > kFairShare && move < 0.5))) break;
    if (effective_share == 0 && round >= 4) break;
    if (!enough && round % 2 == 1) points_ = std::min(2 * points_, kMostPilotPoints);
    // Only evenly spread points need a pilot at the final shift. One pilot's paths are kept back for
    // controls.
    const bool is_last = !can_afford(2 * points_);
    if (!is_regular && (still || is_last)) {
      trial.plan = plan;
      break;
    }
    if (is_last) break;
    Trial next = run(plan, false);
    // A round that lost most of its ground followed a few wild paths.
    const bool lost = next.pilot && enough && next.pilot->effective_share() < effective_share / 2;
    if (!lost) trial = std::move(next);
    if (still || lost) break;
  }
  trial.plan.antithetic = antithetic;
  trial.plan.sobol_dimensions = sobol_dimensions;
  return trial;
}

// The pilot that fits the controls also says how the same plan does without them.
Trial TrialRunner::with_controls(const Trial& bare) {
  Plan plan = bare.plan;
  const double expansion_work = 20 * std::pow(static_cast<double>(plan.basis->size()), 3);
  plan.expansion = plan.conditioning &&
                   (plan.expansion || !bare.pilot || paths_needed(bare) * bare.path_work > expansion_work);
  const Trial without = run(std::move(plan), true);
  return without.pilot ? controlled(without) : bare;
}

Trial TrialRunner::controlled(const Trial& without) const {
  Trial with = without;
  if (const auto* fixed = std::get_if<std::vector<double>>(&sampling_->coefficients)) {
    fix_controls(*with.pilot, *fixed, with.plan);
    with.assess();
    return with;
  }
  double slow_work = 0;
  for (const Control& control : with.pilot->controls()) slow_work += control.work;
  for (const bool allow_slow : {false, true}) {
    if (allow_slow && !(slow_work > 0 && paths_needed(with) * with.path_work > 2 * slow_work)) break;
    const bool automatic = sampling_->is_automatic();
    fit_controls(*with.pilot,
                 {.least_gain = automatic ? 0.08 : 0.02,
                  .enough = automatic ? sampling_->goal.half_width(without.mean) / 4 : 0,
                  .allow_exact = sampling_->allow_exact,
                  .allow_slow = allow_slow,
                  .allow_spare = automatic},
                 with.plan);
    with.assess();
  }
  return !sampling_->is_automatic() || with.beats(without) ? with : without;
}

// A first fit says how long the run will be, and a long run deserves a larger pilot.
Trial TrialRunner::with_best_fitted_controls(const Trial& bare) {
  const Trial first = with_controls(bare);
  return size_for(paths_needed(first)) ? with_controls(bare) : first;
}

double TrialRunner::paths_needed(const Trial& trial) const {
  if (!trial.pilot) return 0;
  if (!sampling_->goal.has_tolerance()) return static_cast<double>(sampling_->goal.paths);
  const auto seen = static_cast<double>(trial.pilot->paths());
  const double excess = 2 * trial.deviation / std::sqrt(seen) / sampling_->goal.half_width(trial.mean);
  const double power = !trial.plan.is_regular() ? 2 : trial.plan.basis->size() <= 2 ? 1.1 : kPathsPower;
  const double paths = seen * std::pow(excess, power);
  return std::min({std::isnan(paths) ? HUGE_VAL : paths, budget_->paths_left(),
                   std::min(kDefaultWorkCap, budget_->work_left()) / trial.path_work});
}

}  // namespace tightmc
