#include "tightmc/engine/valuation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/techniques/planner.hpp"
#include "tightmc/techniques/survey.hpp"

namespace tightmc {
namespace {

constexpr double kBiasShare = 0.35;  // Of the tolerance: a grid whose bias is surely more is refined.
constexpr int kMostRefinementsForGreeks = 2;

// A shift tuned to one market gives wild weights in another, and they may hide from any sample.
bool suits_other_markets(const Plan& plan) {
  constexpr double kLongestSafeShift = 1.5;
  const auto is_long = [&](const Component& component) {
    return dot(component.shift, component.shift) > kLongestSafeShift * kLongestSafeShift;
  };
  return plan.answer == Plan::Answer::sampled &&
         std::none_of(plan.mixture.begin(), plan.mixture.end(), is_long);
}

}  // namespace

// The closed forms of conditioning and the adjoint can each fail on a path that the plain value survives, so
// each is dropped in turn before the fault is laid at the payoff's door.
Valuation::Valuation(const Request& request, Problem problem, Sampling sampling, Budget& budget)
    : request_(&request), problem_(std::move(problem)), sampling_(std::move(sampling)), budget_(&budget) {
  for (GreekMethod method = request.method.greek_method;;) {
    try {
      while (!run_on_grid(method)) {
      }
      return;
    } catch (const NonFiniteError&) {
      if (sampling_.wants_derivatives && method == GreekMethod::adjoint) {
        method = GreekMethod::bump;
      } else if (!sampling_.techniques) {
        sampling_.techniques = {Technique::importance, Technique::sobol};
      } else {
        throw;
      }
    }
  }
}

// Starting again on a finer grid is worth it only while most of the budget is left.
bool Valuation::refine_for(const Measurement& measurement, double half_width) {
  const bool affordable = budget_->work_left() > 3 * budget_->work() &&
                          budget_->paths_left() > 4 * static_cast<double>(budget_->paths());
  return affordable && problem_.refine(measurement.sure_bias / (kBiasShare * half_width));
}

bool Valuation::run_on_grid(GreekMethod method) {
  greeks_.reset();
  const Integrand integrand = problem_.integrand();
  plan_ = make_plan(integrand, sampling_, *budget_);
  greeks_ = std::make_unique<Greeks>(*request_, method, problem_, integrand, plan_, sampling_, *budget_);
  Pricing& pricing = greeks_->pricing();
  const Goal& goal = sampling_.goal;
  const bool adapts = pricing.has_probe() && problem_.can_refine();
  if (adapts && !goal.has_tolerance() && plan_.answer == Plan::Answer::sampled) {
    // The first sixteenth of the paths says what their sampling error will be.
    const std::uint64_t points = std::bit_floor(pricing.ladder().points_for(goal.paths) / 16);
    const Measurement early = points >= 8 ? pricing.measure(points) : Measurement{};
    if (early.judgeable && early.sure_bias > early.margin / 8 && refine_for(early, early.margin / 4))
      return false;
  }
  const auto measure = [&](std::uint64_t points) { return pricing.measure(points); };
  outcome_ = pricing.estimator().run(measure, adapts ? kBiasShare : 1);
  if (adapts && outcome_.end == Outcome::End::biased) {
    // A tolerance that the budget cannot reach is no reason for a finer grid than the error that it can.
    const Measurement& so_far = outcome_.measurement;
    const double room = std::min(budget_->work_left() / budget_->work(),
                                 budget_->paths_left() / static_cast<double>(budget_->paths()));
    const double half_width =
        std::max(goal.half_width(so_far.value), so_far.margin / std::sqrt(1 + std::max(room, 0.0)));
    if (so_far.bias > kBiasShare * half_width && refine_for(so_far, half_width)) return false;
    outcome_ = pricing.estimator().run(measure, 1, outcome_.points);
  }
  Summary summary = pricing.estimator().summarise(outcome_);
  const std::uint64_t paths = budget_->paths();

  Greeks::Findings findings = greeks_->find(outcome_);
  const bool can_start_again = budget_->paths_left() > static_cast<double>(2 * paths) &&
                               (!budget_->is_timed() || budget_->work_left() > 8 * budget_->work());
  if (findings.grid_too_coarse && can_start_again && refinements_for_greeks_++ < kMostRefinementsForGreeks &&
      problem_.refine(8)) {
    budget_->allow(kDefaultWorkCap);
    return false;
  }
  if (summary.note.empty() && !findings.met) summary.note = "a Greek's tolerance was not met";
  if (problem_.has_infinite_variance() && plan_.answer == Plan::Answer::sampled) {
    summary.note = "the payoff's variance may be infinite under this model, so its error cannot be trusted";
  }
  result_ = {.status = summary.note.empty() ? Status::ok : Status::tolerance_not_met,
             .price = summary.estimate.value,
             .std_error = summary.estimate.std_error,
             .bias = summary.estimate.bias,
             .confidence_interval = summary.estimate.confidence_interval,
             .paths = paths,
             .steps = problem_.steps(),
             .techniques = plan_.techniques,
             .exact = summary.exact,
             .variance_reduction_factor = summary.variance_reduction_factor,
             .effective_sample_size = summary.effective_sample_size,
             .controls = std::move(summary.controls),
             .note = std::move(summary.note),
             .greeks = std::move(findings.greeks)};
  return true;
}

Scenario Valuation::scenario(const Shift& shift) {
  const Problem moved = shifted(problem_, shift);
  const Measurement& base = outcome_.measurement;
  if (shift.spot == 0 && shift.volatility == 0 && shift.time == 0) return {shift, base.estimate(), {}};
  budget_->allow(kDefaultWorkCap);
  try {
    const Integrand integrand = moved.integrand();
    if (suits_other_markets(plan_) && !Survey(integrand, *plan_.basis, false).range().is_point()) {
      Pricing& here = greeks_->pricing();
      Pricing there(moved, integrand, plan_, sampling_, *budget_);
      there.estimator().repeats_paths();
      const std::uint64_t points = outcome_.points;
      const Measurement price = there.measure(points);
      Measurement change =
          measure(there.estimator().levels(points) - here.estimator().levels(points), sampling_.confidence);
      const auto change_on = [&](Pricing::Arm arm, std::uint64_t some) {
        return there.comparable(arm, some) - here.comparable(arm, some);
      };
      here.add_grid_bias(change_on, points, change);
      constexpr double kMostWidening = 10;
      const double allowed =
          kMostWidening * std::max(base.half_width(), sampling_.goal.half_width(price.value));
      const bool is_possible = price.value >= 0 || plan_.range.low < 0;
      if (price.judgeable && price.half_width() <= allowed && is_possible)
        return {shift, price.estimate(), change.estimate()};
    }
  } catch (const NotConditionable&) {  // NOLINT(bugprone-empty-catch): it gets a plan of its own below
  }
  // On a plan of its own the errors may be correlated in any way, so they add.
  Budget own = budget_->fresh();
  const Request price_only{.method = {.steps_per_year = request_->method.steps_per_year}};
  const Result there = Valuation(price_only, moved, sampling_, own).result();
  const Measurement change{there.price - base.value, there.std_error + base.std_error,
                           there.confidence_interval.half_width() - there.bias + base.margin,
                           there.bias + base.bias};
  return {shift,
          {there.price, there.std_error, there.bias, there.confidence_interval},
          change.estimate(),
          there.status};
}

}  // namespace tightmc
