#include "tightmc/techniques/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tightmc/techniques/pilot.hpp"

namespace tightmc {
namespace {

constexpr double kLeastEffectivePaths = 16;
constexpr double kLeastShare = 0.02;  // So that a region that the pilot undervalues is still visited.

// ln(component's density / standard density)
Real log_density_ratio(const Component& component, std::span<const Real> coordinates) {
  Real sum = 0.0;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    if (component.shift[i] != 0) sum += coordinates[i] * component.shift[i];
  }
  return sum - dot(component.shift, component.shift) / 2;
}

// When a few paths hold all the weight, their roots let more of them vote, and the shift moves in safe steps.
void temper(std::vector<double>& weights) {
  constexpr int kMostRoots = 8;
  for (int root = 0; root < kMostRoots && effective_size(weights) < kLeastEffectivePaths; ++root) {
    for (double& weight : weights) weight = std::sqrt(weight);
  }
}

// Gives the squared distance moved. Each move is shrunk by its own noise, which would otherwise add up.
double move_to_mean(const Pilot& pilot, std::vector<double> weights, std::size_t index, Plan& plan) {
  Component& component = plan.mixture[index];
  const std::size_t first = plan.first_drawn();
  temper(weights);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0)) return 0;
  const double noise = 1 / effective_size(weights);
  double moved = 0;
  for (std::size_t i = first; i < pilot.coordinates(); ++i) {
    const double target = dot(weights, pilot.coordinate(i)) / total;
    const double step = target - component.shift[i];
    component.shift[i] = i == first || target * target > 3 * noise ? target : 0;
    moved += std::max(0.0, step * step - 3 * noise);
  }
  // The fine detail keeps its shape, and only its size is fitted.
  const std::span<double> rest = std::span(component.shift).subspan(pilot.coordinates());
  if (const double square = dot(rest, rest); square > 0) {
    const double share = dot(weights, pilot.rest(index)) / total / square;
    const double kept = share > 0 && share * share * square > 3 * noise ? share : 0;
    for (double& part : rest) part *= kept;
    moved += std::max(0.0, (1 - kept) * (1 - kept) * square - 3 * noise);
  }
  return moved;
}

}  // namespace

Mixture::Mixture(std::span<const Component> components, Real& uniform)
    : components_(components), reached_{1.0} {
  if (components.size() < 2) return;
  double start = 0;
  Real within = uniform / components[0].share;
  for (std::size_t i = 1; i < components.size(); ++i) {
    start += components[i - 1].share;
    const Mask reached = uniform >= start;
    reached_.push_back(splice(reached, 1.0, 0.0));
    within = splice(reached, (uniform - start) / components[i].share, within);
  }
  uniform = min(max(within, 0x1p-53), 1 - 0x1p-53);
}

Mixture::Weights Mixture::shift(std::vector<Real>& coordinates) const {
  if (components_.empty()) return {};
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    for (std::size_t c = 0; c < components_.size(); ++c) {
      const double further = components_[c].shift[i] - (c == 0 ? 0 : components_[c - 1].shift[i]);
      if (further != 0) coordinates[i] += reached_[c] * further;
    }
  }
  if (components_.size() == 1) return {exp(-log_density_ratio(components_[0], coordinates)), {1.0}};
  constexpr double kNearOverflow = 700;
  Weights weights;
  Real density = 0.0;
  for (const Component& component : components_) {
    const Real exponent = log_density_ratio(component, coordinates) + std::log(component.share);
    density += weights.responsibilities.emplace_back(exp(min(exponent, kNearOverflow)));
  }
  weights.ratio = 1.0 / density;
  for (Real& responsibility : weights.responsibilities) responsibility *= weights.ratio;
  return weights;
}

void add_unshifted(std::vector<Component>& mixture) {
  constexpr double kShare = 0.25;
  if (mixture.empty()) return;
  for (Component& component : mixture) component.share *= 1 - kShare;
  mixture.push_back({kShare, std::vector<double>(mixture.front().shift.size())});
}

double refit(const Pilot& pilot, Plan& plan) {
  const std::vector<double> sizes = pilot.sizes();
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  if (!(total > 0)) return 0;
  const bool several = plan.mixture.size() > 1;
  if (plan.mixture.empty()) plan.mixture.push_back({1, std::vector<double>(plan.basis->size())});
  double shares = 0;
  double moved = 0;
  for (std::size_t c = 0; c < plan.mixture.size(); ++c) {
    std::vector<double> weights = sizes;
    for (std::size_t path = 0; several && path < sizes.size(); ++path)
      weights[path] *= pilot.responsibility(c)[path];
    const double share = std::accumulate(weights.begin(), weights.end(), 0.0) / total;
    moved += share * move_to_mean(pilot, std::move(weights), c, plan);
    shares += plan.mixture[c].share = std::max(share, kLeastShare);
  }
  for (Component& component : plan.mixture) component.share /= shares;
  return moved;
}

}  // namespace tightmc
