#include "tightmc/engine/exercise_valuation.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/engine/exercise_greeks.hpp"
#include "tightmc/engine/valuation.hpp"

namespace tightmc {
namespace {

constexpr double kDefaultExerciseTolerance = 5e-3;
constexpr double kToleranceForGreeks = 5e-4;  // Differences need closer bounds than a price does.
constexpr double kWorkForGreeks = 3e8;        // The most for a rule that each moved market must fit again.
constexpr int kMostNarrowingsForGreeks = 2;

std::optional<ExerciseRight> right_in(const Request& request, const Problem& held) {
  return exercise_right(request.product, Clock(request.market.date, request.market.day_count), held.market);
}

Outcome find_price(ExerciseBounds& bounds, Goal goal, Budget& budget) {
  if (bounds.lower() == nullptr) {
    const Measurement only = bounds.measure(1);
    const bool biased = goal.has_tolerance() && only.bias > goal.half_width(only.value);
    return {only, kReplicates, biased ? Outcome::End::biased : Outcome::End::met};
  }
  // The paths that fitted and bounded the rule count towards those asked for.
  if (!goal.has_tolerance()) goal.paths -= std::min(budget.paths(), goal.paths / 2);
  return converge([&](std::uint64_t points) { return bounds.measure(points); }, goal,
                  bounds.lower()->ladder(), budget);
}

Result report(const ExerciseBounds& bounds, const Outcome& outcome, const Budget& budget) {
  const Measurement& price = outcome.measurement;
  Result result{
      .price = price.value,
      .std_error = price.std_error,
      .bias = price.bias,
      .confidence_interval = price.estimate().confidence_interval,
      .paths = budget.paths(),
      .steps = bounds.steps(),
      .techniques = bounds.lower() != nullptr ? bounds.lower()->techniques() : std::vector<Technique>{},
      .exact = price.half_width() == 0};
  const double factor = bounds.plain_variance(price.value) / price.std_error / price.std_error /
                        static_cast<double>(result.paths);
  if (std::isfinite(factor) && factor > 0) result.variance_reduction_factor = factor;
  Interval& interval = result.confidence_interval;
  interval.low = std::max(interval.low, 0.0);
  const double vanishing = kNegligible * bounds.held().market.assets[0].spot;
  if (interval.high < vanishing && (bounds.is_negligible() || bounds.lower() != nullptr)) {
    interval = {0, vanishing};
    result.exact = false;
  } else if (!price.judgeable) {
    result.note = "too few paths differed from the rest to judge the error";
  } else if (outcome.end != Outcome::End::met) {
    result.note = outcome.end == Outcome::End::biased
                      ? "the bounds on early exercise are further apart than the tolerance"
                      : budget.limit_reached();
  }
  return result;
}

Result value_in(const Request& request, const Problem& held, Sampling sampling, Budget& budget) {
  std::optional<ExerciseRight> right = right_in(request, held);
  if (!right) return Valuation(request, held, std::move(sampling), budget).result();
  Goal& goal = sampling.goal;
  if (goal.has_tolerance())
    goal.tolerance = std::max(goal.tolerance.value_or(0), kNegligible / 2 * held.market.assets[0].spot);
  ExerciseBounds bounds(request, held, std::move(*right), sampling, budget);
  if (goal.has_tolerance()) bounds.narrow(goal, HUGE_VAL);
  if (goal.has_tolerance() && asks_for_greeks(request))
    bounds.narrow({.relative_tolerance = kToleranceForGreeks}, kWorkForGreeks);
  for (int narrowings = 0;; ++narrowings) {
    const Outcome price = find_price(bounds, goal, budget);
    Result result = report(bounds, price, budget);
    Greeks::Findings findings = asks_for_greeks(request)
                                    ? exercise_greeks(request, bounds, price, sampling, budget)
                                    : Greeks::Findings{};
    if (const double width = bounds.width();
        findings.grid_too_coarse && narrowings < kMostNarrowingsForGreeks) {
      budget.allow(kDefaultWorkCap);
      bounds.narrow({.tolerance = width / 6}, kDefaultWorkCap / 16);
      if (bounds.width() != width) continue;
    }
    result.greeks = std::move(findings.greeks);
    if (result.note.empty() && !findings.met) result.note = "a Greek's tolerance was not met";
    result.status = result.note.empty() ? Status::ok : Status::tolerance_not_met;
    return result;
  }
}

}  // namespace

bool exercises_early(const Request& request, const Problem& held) {
  return right_in(request, held).has_value();
}

// Each market has a rule and bounds of its own, so a change's errors are the sums of its ends'.
Scenarios value_with_exercise(const Request& request, const Problem& held, const std::vector<Shift>& shifts,
                              Sampling sampling, Budget& budget) {
  const Method& method = request.method;
  if (!method.tolerance && !method.relative_tolerance && !method.paths)
    sampling.goal.relative_tolerance = kDefaultExerciseTolerance;
  Scenarios scenarios{value_in(request, held, sampling, budget), {}};
  const Estimate base = scenarios.base.estimate();
  const Request price_only{.market = request.market,
                           .model = request.model,
                           .product = request.product,
                           .method = {.steps_per_year = method.steps_per_year}};
  for (const Shift& shift : shifts) {
    const Problem moved = shifted(held, shift);
    if (shift.spot == 0 && shift.volatility == 0 && shift.time == 0) {
      scenarios.shifted.push_back({shift, base, {}});
      continue;
    }
    Budget own = budget.fresh();
    const Result result = value_in(price_only, moved, sampling, own);
    const Estimate there = result.estimate();
    const Interval& after = there.confidence_interval;
    const Interval& before = base.confidence_interval;
    scenarios.shifted.push_back({shift,
                                 there,
                                 {there.value - base.value,
                                  there.std_error + base.std_error,
                                  there.bias + base.bias,
                                  {after.low - before.high, after.high - before.low}}});
    scenarios.shifted.back().status = result.status;
  }
  return scenarios;
}

}  // namespace tightmc
