#include "tightmc/engine/pricing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tightmc {
namespace {

Estimator::Extend for_problem(const Pricing::Extend& extend, const Problem& problem) {
  if (!extend) return {};
  return [&extend, &problem](Line& line, Real residual) { return extend(problem, line, residual); };
}

std::uint64_t first_probe_size(std::uint64_t points) {
  return std::min(points, std::max<std::uint64_t>(8, std::bit_floor(points / 128)));
}

}  // namespace

Pricing::Pricing(Problem problem, const Integrand& integrand, const Plan& plan, const Sampling& sampling,
                 Budget& budget, const Extend& extend)
    : problem_(std::move(problem)),
      estimator_(integrand, plan, sampling, budget, for_problem(extend, problem_)) {
  const bool by_formula = plan.answer == Plan::Answer::exact && !plan.corrections.empty();
  const std::optional<Problem::Probe> probe =
      by_formula || plan.answer == Plan::Answer::negligible ? std::nullopt : problem_.probe();
  if (!probe) return;
  factor_ = probe->factor;
  shares_means_ = probe->shares_means;
  const auto start = [&](std::optional<Estimator>& arm, const Problem& on) {
    arm.emplace(on.integrand(), plan, sampling, budget, for_problem(extend, on)).repeats_paths();
  };
  start(other_, probe->other);
  if (probe->reference) start(reference_, *probe->reference);
}

Estimator& Pricing::estimator(Arm arm) {
  if (arm == Arm::other && other_) return *other_;
  return arm == Arm::reference && reference_ ? *reference_ : estimator_;
}

Replicates Pricing::comparable(Arm arm, std::uint64_t points) {
  return shares_means_ ? estimator(arm).residuals(points) : estimator(arm).levels(points);
}

Measurement Pricing::measure(std::uint64_t points) {
  // The probe's sizes are run before the rest, so that no point is run twice.
  for (std::uint64_t size = first_probe_size(points); other_ && size < points; size *= 2)
    estimator_.residuals(size);
  Measurement measurement = estimator_.measure(points);
  add_grid_bias([&](Arm arm, std::uint64_t size) { return comparable(arm, size); }, points, measurement);
  return measurement;
}

void Pricing::add_grid_bias(const std::function<Replicates(Arm, std::uint64_t)>& quantity,
                            std::uint64_t points, Measurement& measurement) const {
  if (!other_) return;
  // Of the standard error. Noise here widens the interval, and costs less to remove than the estimate's own.
  constexpr double kSharpEnough = 0.25;
  for (std::uint64_t size = first_probe_size(points);; size *= 2) {
    const Replicates differences = quantity(Arm::reference, size) - quantity(Arm::other, size);
    const Measurement found = tightmc::measure(differences, 0.95);
    const bool sharp = factor_ * found.std_error <= kSharpEnough * measurement.std_error ||
                       found.std_error <= std::abs(found.value) / 8;
    if (sharp || 2 * size > points || other_->is_too_late_for(2 * size))
      return measurement.add_bias(differences, factor_);
  }
}

}  // namespace tightmc
