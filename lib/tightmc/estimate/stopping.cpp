#include "tightmc/estimate/stopping.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tightmc {
namespace {

constexpr double kMostPoints = Ladder().most;

// The points that the tolerance needs if the error falls as 1 / sqrt(points), with a little to spare.
double points_needed(const Outcome& so_far, const Goal& goal) {
  const Measurement& now = so_far.measurement;
  const double target = goal.half_width(now.value);
  const double room = std::max(target - now.sure_bias, target / 4);
  const double excess = (now.half_width() - now.sure_bias) / room;
  return now.judgeable && room > 0 ? 1.1 * excess * excess * static_cast<double>(so_far.points) : kMostPoints;
}

// Long runs of a doubling design may also stop halfway, where doubling would waste the most.
double next_size(double points, double needed, const Ladder& ladder) {
  if (!ladder.doubles) return std::clamp(needed, 1.2 * points, 8 * points);
  constexpr double kLongRun = 256;
  const auto power = static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(points)));
  return points == power && points >= kLongRun && needed <= 1.5 * points ? 1.5 * points : 2 * power;
}

// Fitted so that skewed integrands keep their coverage: 1.9 at 256 paths, 1.4 at 1,024 and 1.07 at 16,384.
double short_run_allowance(double points) { return 1 + 0.9 * std::pow(8 / std::max(points, 8.0), 0.6); }

constexpr double kErrorsShare = 0.2;  // Of that allowance, which a standard error gets.

std::optional<Outcome::End> verdict(const Measurement& now, const Goal& goal, double bias_share) {
  if (!now.judgeable) return std::nullopt;
  const double target = goal.half_width(now.value);
  if (now.half_width() <= target) return Outcome::End::met;
  // Once the sampling error is nearly done, a bias that is merely likely would cost more paths than a finer
  // grid.
  if (bias_share < 1 && now.margin <= 1.3 * target && now.bias > 1.8 * bias_share * target)
    return Outcome::End::biased;
  const double generous = goal.half_width(std::abs(now.value) + now.margin);
  if (now.sure_bias > bias_share * generous &&
      (bias_share < 1 || now.margin <= std::max(target, now.sure_bias / 10))) {
    return Outcome::End::biased;
  }
  return std::nullopt;
}

}  // namespace

double Goal::half_width(double value) const {
  return std::max(tolerance.value_or(0), relative_tolerance.value_or(0) * std::abs(value));
}

std::uint64_t Ladder::points_for(std::uint64_t paths) const {
  const double points = std::clamp(static_cast<double>(paths) / paths_a_point, 1.0, kMostPoints);
  return static_cast<std::uint64_t>(doubles ? std::exp2(std::round(std::log2(points))) : std::round(points));
}

// Stopping on a small error favours samples that understate it. So a margin is not allowed to fall faster
// than 1 / points, and a short run's is widened.
Outcome converge(const std::function<Measurement(std::uint64_t)>& measure, const Goal& goal,
                 const Ladder& ladder, Budget& budget, double bias_share) {
  const double wanted =
      goal.has_tolerance() ? ladder.most : static_cast<double>(ladder.points_for(goal.paths));
  const auto affordable = [&](double points) {
    const bool capped = goal.has_tolerance() && ladder.paths_a_point > 0;
    const double by_paths = capped ? budget.paths_left() / ladder.paths_a_point : kMostPoints;
    return std::floor(
        std::min(wanted, points + std::min(by_paths, budget.work_left() / ladder.work_a_point)));
  };
  const bool at_once = !goal.has_tolerance() && !budget.is_timed();
  double size =
      at_once ? wanted
              : std::clamp(ladder.settled ? wanted : affordable(0), 1.0, static_cast<double>(ladder.first));
  if (at_once) budget.expect(wanted * ladder.work_a_point);
  Outcome outcome;
  double least_margin_times_points = 0;
  for (;;) {
    outcome.points = static_cast<std::uint64_t>(size);
    Measurement& now = outcome.measurement = measure(outcome.points);
    double needed = wanted;
    std::optional<Outcome::End> end;
    if (goal.has_tolerance()) {
      const double own = now.judgeable ? now.margin * size : 0;
      now.margin = std::max(now.margin * short_run_allowance(size), least_margin_times_points / size);
      now.std_error *= 1 + kErrorsShare * (short_run_allowance(size) - 1);
      least_margin_times_points = own;
      end = verdict(now, goal, bias_share);
      needed = points_needed(outcome, goal);
    } else if (size == wanted) {
      end = Outcome::End::met;
    }
    const double most = affordable(size);
    const bool spent = most < (most == wanted ? size + 1 : 1.1 * size);
    if (spent || end) {
      outcome.end = end.value_or(Outcome::End::out_of_budget);
      return outcome;
    }
    const double next = std::min(std::ceil(next_size(size, needed, ladder)), most);
    budget.expect((std::clamp(needed, next, most) - size) * ladder.work_a_point);
    size = next;
  }
}

}  // namespace tightmc
