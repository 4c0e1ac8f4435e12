#include "tightmc/exercise/lower_bound.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace tightmc {

LowerBound::LowerBound(Course course, const Design& design, std::uint64_t training_points,
                       const Sampling& sampling, Budget& budget)
    : course_(std::move(course)),
      rule_(course_, training_points, design.training_key, budget),
      least_points_(std::min<std::uint64_t>(training_points / 2, 32)),
      plan_(design.plan),
      estimator_(controlled_integrand(design.controlled), plan_, sampling, budget) {}

// The martingale is the stronger control. But its errors come on every path, paying or not, and the weights
// of shifted paths would blow them up, so those take the European alone.
Integrand LowerBound::controlled_integrand(bool controlled) {
  const bool is_shifted =
      std::count(plan_.techniques.begin(), plan_.techniques.end(), Technique::importance) > 0;
  const bool by_martingale = controlled && !is_shifted;
  const std::optional<double> european = controlled && is_shifted ? course_.european() : std::nullopt;
  origin_ = by_martingale ? rule_.estimate() : european.value_or(0);
  Integrand integrand = course_.integrand([this, by_martingale, european](std::span<const Stage> stages) {
    const Ending ending = rule_.follow(stages);
    const Real paid = ending.payoff + ending.missed;
    return by_martingale ? paid - ending.martingale - origin_ : european ? paid - ending.european : paid;
  });
  if (!by_martingale && !european) {
    std::erase(plan_.techniques, Technique::control_variates);
    return integrand;
  }
  plan_.centre = 0;
  plan_.range = {-HUGE_VAL, HUGE_VAL};
  integrand.scale = std::max(std::abs(origin_), 1e-290);
  if (by_martingale) {
    plan_.widths.clear();
    plan_.unit = integrand.scale;
  }
  return integrand;
}

std::vector<Technique> LowerBound::techniques() const {
  std::set<Technique> applied(plan_.techniques.begin(), plan_.techniques.end());
  if (course_.is_tilted()) applied.insert(Technique::importance);
  return {applied.begin(), applied.end()};
}

// What a good control leaves has heavy tails, which few paths would misjudge.
Ladder LowerBound::ladder() const {
  Ladder ladder = estimator_.ladder();
  ladder.first = std::max(ladder.first, least_points_);
  return ladder;
}

Measurement LowerBound::measure(std::uint64_t points) {
  Measurement measurement = estimator_.measure(points);
  measurement.value += origin_;
  measurement.judgeable = measurement.judgeable || measurement.value > 10 * measurement.margin;
  return measurement;
}

}  // namespace tightmc
