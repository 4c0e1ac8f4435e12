#include "tightmc/techniques/control_variates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/estimate/regression.hpp"

namespace tightmc {
namespace {

constexpr std::string_view kMeanUnknown = "its mean is not known under this plan";

// Past this, further controls fit the pilot's middle ever better, and leave all the error in tails that it
// has not seen.
constexpr double kLeastShareLeft = 1e-7;

// The controls on offer, each as its weighted distance from its known mean, in the plan's unit.
class Candidates {
 public:
  Candidates(const Pilot& pilot, const Plan& plan, const Screening& screening)
      : pilot_(&pilot), unit_(plan.unit) {
    const auto is_long = [](const Component& component) { return dot(component.shift, component.shift) > 1; };
    const bool is_shifted = std::any_of(plan.mixture.begin(), plan.mixture.end(), is_long);
    const bool may_jump = plan.conditioning || pilot.roughness() == Roughness::jumps;
    columns_.push_back(centred(pilot.values(), pilot.mean(pilot.values())));
    for (const Control& control : pilot.controls()) {
      if (control.identical || (control.work > 0 && !screening.allow_slow) ||
          (control.is_spare && !screening.allow_spare))
        continue;
      // A jump that the value lacks would leave rare, large residuals, and hide from pathwise derivatives.
      if (!may_jump && pilot.roughness(control) == Roughness::jumps) continue;
      const Exact mean = control.mean ? control.mean() : Exact{};
      offered_.push_back({control.name, 0, mean});
      const bool usable = control.mean && std::isfinite(mean.value + mean.error);
      columns_.push_back(centred(pilot.control(control), usable ? mean.value : 0));
      excluded_.push_back(usable ? objection(columns_.back()) : kMeanUnknown);
      if (excluded_.back().empty() && is_shifted && !is_tame(pilot.control(control)))
        excluded_.back() = "much of its mean lies where the shifted paths seldom go";
    }
    sums_ = CrossSums(columns_);
  }

  [[nodiscard]] Regression regress(const Parsimony& parsimony) const {
    return tightmc::regress(sums_, parsimony, excluded_);
  }

  // A control that matches the value on all but a few paths leaves an error that no short run can judge.
  // Excludes the one that matches best if so. An exact linear relation among smooth controls is another
  // matter.
  bool exclude_if_rarely_wrong(const Regression& fit, bool allow_exact) {
    std::vector<double> residuals = columns_[0];
    for (std::size_t i = 0; i < offered_.size(); ++i) {
      for (std::size_t path = 0; path < residuals.size(); ++path)
        residuals[path] -= fit.coefficients[i] * columns_[i + 1][path];
    }
    const Shape left = shape_of(residuals);
    const Shape whole = shape_of(columns_[0]);
    // Large coefficients of opposite signs can magnify what each control's own check let pass.
    const bool strays = std::pow(left.mean - whole.mean, 2) * whole.count > 16 * whole.second;
    const bool vanishes = left.second < kRoundingShare * whole.second;
    if (!strays && (vanishes ? allow_exact && pilot_->roughness() == Roughness::smooth
                             : left.effective_count() >= kLeastPathsLeft))
      return false;
    const auto strength = [&](std::size_t i) {
      if (!fit.dropped[i].empty()) return -1.0;
      return std::abs(strays ? fit.coefficients[i] * shape_of(columns_[i + 1]).mean : fit.correlations[i]);
    };
    std::size_t closest = 0;
    for (std::size_t i = 1; i < offered_.size(); ++i) closest = strength(i) > strength(closest) ? i : closest;
    if (offered_.empty() || strength(closest) < 0) return false;
    excluded_[closest] = strays ? "it moves the pilot's mean by more than chance would"
                                : "it differs from the value on too few paths to judge";
    return true;
  }

  void adopt(const Regression& fit, Plan& plan) const {
    plan.corrections.clear();
    plan.controls.clear();
    for (std::size_t i = 0; i < offered_.size(); ++i) {
      const Correction correction{offered_[i].name, fit.coefficients[i], offered_[i].mean};
      plan.controls.push_back(
          {correction.name, correction.coefficient, fit.correlations[i], std::string(fit.dropped[i])});
      if (fit.dropped[i].empty()) plan.corrections.push_back(correction);
    }
  }

 private:
  static constexpr double kLeastPathsLeft = 3;
  static constexpr double kRoundingShare = 1e-20;

  [[nodiscard]] std::vector<double> centred(Pilot::Column column, double centre) const {
    std::vector<double> distances(column.size());
    for (std::size_t path = 0; path < column.size(); ++path)
      distances[path] = pilot_->spreads()[path] * (column[path] - centre) / unit_;
    return distances;
  }

  // Whether its weight is spread over the paths about as evenly as the value's.
  [[nodiscard]] bool is_tame(Pilot::Column column) const {
    std::vector<double> sizes(column.begin(), column.end());
    for (double& size : sizes) size = std::abs(size);
    return effective_size(sizes) > 0.4 * pilot_->effective_share() * static_cast<double>(sizes.size());
  }

  // Under a large shift a control's weight can sit where no path goes, and its sample mean then misses the
  // known one.
  static std::string_view objection(std::span<const double> distances) {
    constexpr double kMostErrors = 4;
    const Shape shape = shape_of(distances);
    if (shape.second == 0) return "it is constant";
    const bool strays = shape.mean * shape.mean * shape.count > kMostErrors * kMostErrors * shape.second;
    if (strays) return "its mean on the pilot is far from the known one";
    return shape.effective_count() < kLeastPathsLeft ? "it varies on too few paths to judge" : "";
  }

  const Pilot* pilot_;
  double unit_;
  std::vector<Correction> offered_;
  std::vector<std::vector<double>> columns_;  // The value's, then each control's.
  std::vector<std::string_view> excluded_;
  CrossSums sums_{1};
};

}  // namespace

void fit_controls(const Pilot& pilot, const Screening& screening, Plan& plan) {
  Candidates candidates(pilot, plan, screening);
  const Parsimony parsimony{screening.least_gain, std::pow(screening.enough / plan.unit, 2), kLeastShareLeft};
  Regression fit = candidates.regress(parsimony);
  while (candidates.exclude_if_rarely_wrong(fit, screening.allow_exact)) fit = candidates.regress(parsimony);
  candidates.adopt(fit, plan);
}

void fix_controls(const Pilot& pilot, std::span<const double> coefficients, Plan& plan) {
  const Candidates candidates(pilot, plan, {.allow_slow = true});
  Regression fit = candidates.regress({});
  if (coefficients.size() != fit.coefficients.size()) {
    throw InputError(
        fmt::format("method.coefficients has {} numbers; give {}, one for each of the result's controls",
                    coefficients.size(), fit.coefficients.size()));
  }
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    if (fit.dropped[i] == kMeanUnknown) continue;
    fit.coefficients[i] = coefficients[i];
    fit.dropped[i] = "";
  }
  candidates.adopt(fit, plan);
}

}  // namespace tightmc
