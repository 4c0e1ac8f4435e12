#include "tightmc/engine/exercise_greeks.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

constexpr double kLeastFirstStep = 1e-4;  // Shares of a bump's scale.
constexpr double kLongestStep = 0.25;
constexpr std::uint64_t kFirstDifferencePoints = 64;  // Few paths differ, and they carry the noise.

class ExerciseDifferences {
 public:
  ExerciseDifferences(const ExerciseBounds& bounds, const Outcome& price, std::uint64_t most_points,
                      const Sampling& sampling, Budget& budget)
      : bounds_(&bounds),
        price_(price),
        most_points_(most_points),
        sampling_(&sampling),
        budget_(&budget),
        width_(price.measurement.half_width() == 0 ? 0 : bounds.width()) {}

  // Its bias has two parts: the distance to the same difference with steps twice as long, and the most that
  // errors between 0 and the bounds' width could add up to.
  Outcome settle(const Wanted& wanted, const Goal& goal) {
    const Formula near = formula(wanted, 1);
    const Formula far = formula(wanted, 2);
    double leverage = 0;
    for (const Part& part : near) leverage += std::max(part.weight, 0.0);
    const auto measure = [&](std::uint64_t points) {
      const Replicates values = evaluate(near, points);
      Measurement measurement = tightmc::measure(values, sampling_->confidence);
      measurement.add_bias(values - evaluate(far, points), 1);
      const double rounding = 1e-14 * price_.measurement.value;
      measurement.bias += leverage * (width_ + rounding);
      measurement.sure_bias += leverage * width_;
      return measurement;
    };
    const LowerBound* lower = bounds_->lower();
    if (lower == nullptr || width_ == 0 || !goal.has_tolerance())
      return {measure(price_.points), price_.points};
    Ladder ladder = lower->ladder();
    ladder.first = std::min(kFirstDifferencePoints, most_points_);
    ladder.most = static_cast<double>(most_points_);
    ladder.work_a_point *= static_cast<double>(near.size() + far.size());
    ladder.paths_a_point = 0;
    return converge(measure, goal, ladder, *budget_, 0.9);
  }

 private:
  using Moves = std::vector<std::pair<const Bump*, double>>;
  struct Part {
    Moves moves;
    double weight;
  };
  using Formula = std::vector<Part>;

  ExerciseBounds::Moved& site(const Moves& moves) {
    if (const auto found = sites_.find(moves); found != sites_.end()) return found->second;
    Problem problem = bounds_->held();
    for (const auto& [bump, by] : moves) bump->apply(problem, by);
    return sites_.try_emplace(moves, *bounds_, problem).first->second;
  }

  // Early exercise pays on one side of a rate of 0, or of a rate equal to the yield, so the value can bend
  // within a move of 1% in either.
  [[nodiscard]] double longest_step(const Label& label) const {
    constexpr double kLongestRateStep = 0.003;
    const MarketState& market = bounds_->held().market;
    switch (label.greek) {
      case Greek::theta:
        return 0.4 * (bounds_->first_fixed_time() - market.elapsed);
      case Greek::rho:
      case Greek::rho_nodes:
      case Greek::dividend_rho:
      case Greek::dividend_rho_nodes:
        return kLongestRateStep;
      case Greek::forward_deltas:
        return kLongestRateStep * label.time.value_or(1) * market.assets[0].spot;
      default:
        return HUGE_VAL;
    }
  }

  // The step that balances the two biases. A second derivative's is twice a first's, so that they share
  // markets. The value bends sharply where exercise today starts to pay, so a difference stays on its side.
  std::pair<double, int> step_and_side(const Bump& bump, bool second_order) {
    const double noise = width_ > 0 ? width_ / price_.measurement.value : 0;
    const double share =
        std::clamp((second_order ? 2.6 : 1.3) * std::cbrt(noise), kLeastFirstStep, kLongestStep);
    const double step = std::min(share * bump.scale, longest_step(bump.label));
    const auto is_valid = [&](double by) {
      const std::optional<Problem> moved = bump.moved(bounds_->held(), by);
      return moved && bounds_->reaches(*moved);
    };
    const bool is_exercised =
        bounds_->payoff_today() > 0 && price_.measurement.value == bounds_->payoff_today();
    const auto is_alike = [&](double by) { return site({{&bump, by}}).is_exercised_today() == is_exercised; };
    const double reach = second_order ? 6 : 4;
    for (const double shrink : {1.0, 0.5, 0.1, 0.01}) {
      const double by = shrink * step;
      if (is_valid(2 * by) && is_valid(-2 * by) && is_alike(2 * by) && is_alike(-2 * by)) return {by, 0};
      for (const int side : {1, -1}) {
        if (is_valid(reach * side * by / 2) && is_alike(reach * side * by / 2)) return {by / 2, side};
      }
    }
    for (const int side : {1, -1}) {
      if (is_valid(reach * side * step / 2)) return {step / 2, side};
    }
    throw InputError("greeks has " + greek_name(bump.label.greek) +
                     ", but that input cannot move either way here");
  }

  Formula formula(const Wanted& wanted, int length) {
    std::vector<std::pair<const Bump*, int>> differences{
        {wanted.first, wanted.second == wanted.first ? 2 : 1}};
    if (wanted.second != nullptr && wanted.second != wanted.first) differences.emplace_back(wanted.second, 1);
    Formula parts{{{}, 1}};
    for (const auto& [bump, order] : differences) {
      const auto [step, side] = step_and_side(*bump, wanted.second != nullptr);
      Formula applied;
      for (const Part& part : parts) {
        for (const auto& [multiple, weight] : stencil(order, side)) {
          Part& next =
              applied.emplace_back(Part{part.moves, part.weight * weight / std::pow(length * step, order)});
          if (multiple != 0) next.moves.emplace_back(bump, multiple * length * step);
        }
      }
      parts = std::move(applied);
    }
    return parts;
  }

  Replicates evaluate(const Formula& formula, std::uint64_t points) {
    Replicates total{};
    for (const Part& part : formula) total = total + site(part.moves).levels(points) * part.weight;
    return total;
  }

  const ExerciseBounds* bounds_;
  Outcome price_;
  std::uint64_t most_points_;
  const Sampling* sampling_;
  Budget* budget_;
  double width_;
  std::map<Moves, ExerciseBounds::Moved> sites_;
};

}  // namespace

Greeks::Findings exercise_greeks(const Request& request, const ExerciseBounds& bounds, const Outcome& price,
                                 const Sampling& sampling, Budget& budget) {
  Greeks::Findings findings;
  const std::uint64_t most_points =
      std::max(price.points, request.method.paths.value_or(std::uint64_t{1} << 35) / kReplicates);
  const std::vector<Bump> inputs = bumps(bounds.held());
  for (const Wanted& wanted : wanted_greeks(request, inputs)) {
    const bool is_set = wanted.goal.has_tolerance();
    const bool by_default = !is_set && sampling.goal.has_tolerance();
    budget.allow(is_set ? kDefaultWorkCap : kDefaultGreekWork);
    const Outcome outcome =
        ExerciseDifferences(bounds, price, most_points, sampling, budget)
            .settle(wanted, by_default ? wanted.default_goal(price.measurement.value) : wanted.goal);
    const Measurement& found = outcome.measurement;
    const bool missed = is_set && found.half_width() > wanted.goal.half_width(found.value);
    findings.met = findings.met && !missed;
    findings.grid_too_coarse = findings.grid_too_coarse || (missed && outcome.end == Outcome::End::biased);
    findings.greeks[wanted.label.greek].push_back(
        {found.estimate(), wanted.label.asset, wanted.label.other_asset, wanted.label.time});
  }
  return findings;
}

}  // namespace tightmc
