#include "tightmc/engine/greeks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

constexpr double kSetUpError = 1e-7;  // Relative, from differencing the set-up.

constexpr double kFirstGreekWork = 1e9;  // About a tenth of a second.

constexpr double kGreekBiasShare = 0.6;  // Of a tolerance: past it, steps or the grid are made finer.
constexpr double kStepBiasFactor =
    0.4;  // A second-order difference's bias is a third of its gap to a double step's.
constexpr double kPeakOverMean = 4;  // About how far one path's term rises above the mean, where it jumps.

// First steps of differences, as shares of a bump's scale.
constexpr double kTinyStep = 1e-4;
constexpr double kExactStep = 0.004;
constexpr double kJumpStep = 0.04;
constexpr double kSecondKinkStep = 0.1;
constexpr double kSecondJumpStep = 0.15;

void add_once(std::vector<const Bump*>& list, const Bump* bump) {
  if (std::find(list.begin(), list.end(), bump) == list.end()) list.push_back(bump);
}

}  // namespace

// One market at which paths are run.
struct Greeks::Site {
  Site(const Problem& problem, const Integrand& integrand, const Greeks& greeks, std::vector<const Bump*> by)
      : bumps(std::move(by)) {
    const auto extend = [&](const Problem& own, Line& line, Real residual) {
      Slopes found(own, *greeks.plan_, bumps, line, residual);
      if (slopes.empty()) slopes = std::move(found.slopes);
      return std::move(found.extras);
    };
    pricing = std::make_unique<Pricing>(problem, integrand, *greeks.plan_, *greeks.sampling_, *greeks.budget_,
                                        bumps.empty() ? Pricing::Extend() : extend);
  }

  [[nodiscard]] std::size_t place(const Bump* bump) const {
    return std::find(bumps.begin(), bumps.end(), bump) - bumps.begin();
  }
  [[nodiscard]] bool has_slope(const Bump* bump) const {
    return place(bump) < slopes.size() && slopes[place(bump)].found;
  }

  std::vector<const Bump*> bumps;
  std::vector<Slopes::Slope> slopes;
  std::unique_ptr<Pricing> pricing;
};

Greeks::Greeks(const Request& request, GreekMethod method, const Problem& problem, const Integrand& integrand,
               const Plan& plan, const Sampling& sampling, Budget& budget)
    : method_(&request.method), problem_(problem), plan_(&plan), sampling_(&sampling), budget_(&budget) {
  choose(request);
  const bool adjoint = method == GreekMethod::adjoint && plan.answer != Plan::Answer::negligible;
  sites_[{{}, true}] =
      std::make_unique<Site>(problem, integrand, *this, adjoint ? first_order_ : std::vector<const Bump*>{});
}

Greeks::~Greeks() = default;

Pricing& Greeks::pricing() { return *site({}, true).pricing; }

void Greeks::choose(const Request& request) {
  if (!asks_for_greeks(request)) return;
  bumps_ = bumps(problem_);
  wanted_ = wanted_greeks(request, bumps_);
  for (const Wanted& wanted : wanted_) {
    add_once(first_order_, wanted.first);
    if (wanted.second == nullptr) continue;
    add_once(first_order_, wanted.second);
    add_once(second_order_, wanted.first);
  }
}

Greeks::Site& Greeks::site(const Moves& moves, bool with_slopes) {
  std::unique_ptr<Site>& site = sites_[{moves, with_slopes || moves.empty()}];
  if (site) return *site;
  Problem moved = problem_;
  for (const auto& [bump, by] : moves) bump->apply(moved, by);
  site = std::make_unique<Site>(moved, moved.integrand(), *this,
                                with_slopes ? second_order_ : std::vector<const Bump*>{});
  site->pricing->estimator().repeats_paths();
  return *site;
}

// A difference must not reach past the input's domain, or across a kink in what is already known, such as a
// barrier just beside the spot. It shrinks to fit, and goes to one side if the market is on the edge itself.
std::pair<double, int> Greeks::step_and_side(const Bump& bump, double step) const {
  const Recording base(problem_, *plan_);
  const auto fits = [&](double by) {
    return Recording::alike(base.line.graph, bump.moved(problem_, by), *plan_).has_value();
  };
  for (const double shrink : {1.0, 0.25}) {
    if (fits(2 * shrink * step) && fits(-2 * shrink * step)) return {shrink * step, 0};
  }
  for (const double shrink : {0.5, 0.1, 0.01}) {
    for (const int side : {1, -1}) {
      if (fits(6 * side * shrink * step)) return {shrink * step, side};
    }
  }
  for (const int side : {1, -1}) {
    if (bump.moved(problem_, 6 * side * step)) return {step, side};
  }
  throw InputError("greeks has " + greek_name(bump.label.greek) +
                   ", but that input cannot move either way here");
}

// The Greek, and the same with steps twice as long (empty if it takes none worth measuring).
std::pair<Greeks::Formula, Greeks::Formula> Greeks::formulas(const Wanted& wanted, double shrink) {
  const Site& base = site({}, true);
  const bool pathwise =
      base.has_slope(wanted.first) && (wanted.second == nullptr || base.has_slope(wanted.second));
  if (pathwise && wanted.second == nullptr) return {{{{}, wanted.first, 1}}, {}};
  std::vector<std::pair<const Bump*, int>> differences{{pathwise ? wanted.second : wanted.first, 1}};
  if (!pathwise && wanted.second == wanted.first) differences[0].second = 2;
  if (!pathwise && wanted.second != nullptr && wanted.second != wanted.first)
    differences.emplace_back(wanted.second, 1);
  const bool sampled = plan_->answer == Plan::Answer::sampled;
  const auto is_smooth = [&](const Bump* bump) {
    return base.slopes[base.place(bump)].roughness == Roughness::smooth;
  };
  if (sampled && pathwise && is_smooth(wanted.first) && is_smooth(wanted.second)) {
    // Each path's slope is smooth, so one more run a tiny step away gives its derivative.
    const double step = kTinyStep * wanted.second->scale;
    return {{{{{wanted.second, step}}, wanted.first, 1 / step}, {{}, wanted.first, -1 / step}}, {}};
  }
  const double share = shrink * (!sampled                   ? kExactStep
                                 : wanted.second == nullptr ? kJumpStep
                                 : pathwise                 ? kSecondKinkStep
                                                            : kSecondJumpStep);
  std::array<Formula, 2> both;
  both.fill({{{}, pathwise ? wanted.first : nullptr, 1}});
  for (const auto& [bump, order] : differences) {
    const auto [step, side] = step_and_side(*bump, bump->scale * std::min(share, bump->reach * shrink / 3));
    for (const int length : {1, 2}) {
      Formula applied;
      for (const Part& part : both[length - 1]) {
        for (const auto& [multiple, weight] : stencil(order, side)) {
          Part& next = applied.emplace_back(
              Part{part.moves, part.slope, part.weight * weight / std::pow(length * step, order)});
          if (multiple != 0) next.moves.emplace_back(bump, multiple * length * step);
        }
      }
      both[length - 1] = std::move(applied);
    }
  }
  return {both[0], both[1]};
}

Replicates Greeks::evaluate(const Formula& formula, std::uint64_t points, Pricing::Arm arm) {
  Replicates total{};
  for (const Part& part : formula) {
    Site& at = site(part.moves, part.slope != nullptr);
    Estimator& estimator = at.pricing->estimator(arm);
    if (part.slope == nullptr) {
      total = total + estimator.levels(points) * part.weight;
      continue;
    }
    if (!at.has_slope(part.slope)) throw NonFiniteError("a derivative does not exist beside this market");
    total = total + estimator.extras(points)[at.place(part.slope)] * part.weight;
  }
  return total;
}

// How much one path's term can jump, or 0 if none does. A kink in the value is a jump in its slope.
double Greeks::jump_size(const Formula& formula, double price) {
  if (plan_->answer != Plan::Answer::sampled) return 0;
  const Site& base = site({}, true);
  double size = 0;
  for (const Part& part : formula) {
    if (part.slope == nullptr) {
      if (base.pricing->estimator().jumps()) size = std::max(size, price * std::abs(part.weight));
    } else if (base.slopes[base.place(part.slope)].roughness != Roughness::smooth) {
      size = std::max(size, price / part.slope->scale * std::abs(part.weight));
    }
  }
  return 3 * size;
}

// What differencing the set-up, and a tiny step, may be out by. `size` is the Greek's natural size.
double Greeks::numerical_error(const Wanted& wanted, const Formula& formula, double value, double size) {
  double error = kSetUpError * (std::abs(value) + size * (wanted.second != nullptr ? 10 : 0.1));
  if (formula.size() == 1) {
    const Site& base = site({}, true);
    error += base.slopes[base.place(wanted.first)].error;
  } else if (formula.back().moves.empty() && formula.back().slope != nullptr && formula.size() == 2 &&
             size > 0) {
    error += kTinyStep * std::max(std::abs(value), size) * (1 + std::sqrt(std::abs(value) / size)) / 2;
  }
  return error;
}

Measurement Greeks::measure(const Attempt& attempt, const Measurement& price, std::uint64_t points) {
  const auto& [wanted, formula, longer] = attempt;
  const double size = wanted.size(price.value);
  const Replicates values = evaluate(formula, points);
  Measurement measurement = tightmc::measure(values, sampling_->confidence);
  if (plan_->answer != Plan::Answer::sampled && measurement.std_error < kSetUpError * size) {
    measurement.std_error = measurement.margin = 0;
  }
  if (const double jump = jump_size(formula, std::abs(price.value)); jump > 0) {
    measurement.allow_for_jump(std::max(jump, kPeakOverMean * std::abs(measurement.value)),
                               static_cast<double>(points * kReplicates), sampling_->confidence);
  }
  if (!price.judgeable) {  // What the price has not seen, its Greeks have not either.
    measurement.std_error += wanted.size(price.std_error);
    measurement.margin += kPeakOverMean * wanted.size(price.margin);
  }
  if (!longer.empty()) measurement.add_bias(values - evaluate(longer, points), kStepBiasFactor);
  step_bias_ = measurement.sure_bias;
  const auto on_arm = [&](Pricing::Arm arm, std::uint64_t some) {
    return evaluate(attempt.formula, some, arm);
  };
  // Both grids' sweeps would cost more than the Greek's own, so in the price's pass they get a quarter of it.
  const std::uint64_t most =
      points > price_points_ ? points : std::max(std::min<std::uint64_t>(points, 16), points / 4);
  pricing().add_grid_bias(on_arm, most, measurement);
  measurement.bias += numerical_error(wanted, formula, measurement.value, size);
  if (!std::isfinite(measurement.value + measurement.half_width()))
    throw NonFiniteError("a Greek is not a finite number");
  return measurement;
}

// A difference costs several runs, so it starts smaller than the price and grows only if it must.
Ladder Greeks::ladder(const Attempt& attempt, std::uint64_t price_points) {
  const Ladder base = pricing().ladder();
  const std::uint64_t small =
      std::max(std::min<std::uint64_t>(price_points, 16), std::bit_floor(price_points / 16));
  Ladder ladder{.doubles = base.doubles,
                .first = attempt.formula.size() == 1 ? price_points : small,
                .work_a_point =
                    base.work_a_point * static_cast<double>(attempt.formula.size() + attempt.longer.size())};
  if (method_->paths) {
    ladder.most = std::max(static_cast<double>(price_points),
                           std::floor(static_cast<double>(*method_->paths) / base.paths_a_point));
  }
  ladder.settled = ladder.first == price_points;
  return ladder;
}

// A default tolerance gets a little work, and more only if the Greek matters and could then be had.
Outcome Greeks::pursue(const Attempt& attempt, const Outcome& price) {
  const Wanted& wanted = attempt.wanted;
  const bool is_set = wanted.goal.has_tolerance();
  const auto measure_on = [&](std::uint64_t points) { return measure(attempt, price.measurement, points); };
  if (!is_set && (!sampling_->goal.has_tolerance() || !price.measurement.judgeable))
    return {measure_on(price.points), price.points};
  const Ladder sizes = ladder(attempt, price.points);
  budget_->allow(is_set ? kDefaultWorkCap : kFirstGreekWork);
  const Goal goal = is_set ? wanted.goal : wanted.default_goal(price.measurement.value);
  const Outcome first = converge(measure_on, goal, sizes, *budget_, kGreekBiasShare);
  if (is_set || first.end != Outcome::End::out_of_budget) return first;
  const Measurement& so_far = first.measurement;
  const Goal enough = wanted.least_goal(price.measurement.value);
  const double excess = so_far.half_width() / enough.half_width(so_far.value);
  if (excess < 1 || std::pow(excess, kPathsPower) * static_cast<double>(first.points) * sizes.work_a_point >
                        kDefaultGreekWork)
    return first;
  budget_->allow(kDefaultGreekWork);
  return converge(measure_on, enough, sizes.from(first.points), *budget_, kGreekBiasShare);
}

// Steps shrink for as long as their own bias is what stands in the way.
Outcome Greeks::settle(const Wanted& wanted, const Outcome& price, Findings& findings) {
  Outcome outcome;
  for (const double shrink : {1.0, 0.4, 0.15, 0.05}) {
    auto [formula, longer] = formulas(wanted, shrink);
    outcome = pursue({wanted, std::move(formula), std::move(longer)}, price);
    if (outcome.end != Outcome::End::biased || step_bias_ <= outcome.measurement.sure_bias / 2) break;
  }
  if (outcome.end == Outcome::End::biased && pricing().has_probe()) {
    // A finer grid repeats all the work so far, several times over.
    const Measurement& found = outcome.measurement;
    const bool is_worth_it =
        found.sure_bias > 0 &&
        found.half_width() > wanted.least_goal(price.measurement.value).half_width(found.value) &&
        10 * budget_->work() < kDefaultGreekWork;
    findings.grid_too_coarse = findings.grid_too_coarse || wanted.goal.has_tolerance() || is_worth_it;
  }
  findings.met = findings.met && (!wanted.goal.has_tolerance() || outcome.end == Outcome::End::met);
  return outcome;
}

Greeks::Findings Greeks::find(const Outcome& price) {
  Findings findings;
  price_points_ = price.points;
  for (const Wanted& wanted : wanted_) {
    const Estimate estimate = plan_->answer == Plan::Answer::negligible
                                  ? Estimate{}
                                  : settle(wanted, price, findings).measurement.estimate();
    findings.greeks[wanted.label.greek].push_back(
        {estimate, wanted.label.asset, wanted.label.other_asset, wanted.label.time});
  }
  return findings;
}

}  // namespace tightmc
