#include "tightmc/paths/variance_scheme.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "tightmc/graph/rectified.hpp"

namespace tightmc {
namespace {

constexpr double kAboveZero = 1e-150;
constexpr double kLeastRoom = 0.05;
constexpr double kMostDrift =
    2e-4;  // That a cheaper correction may give the spot's mean. It counts as the grid's bias.

// (1 - exp(-kappa t)) / kappa
double decayed(double kappa, double years) {
  return kappa * years == 0 ? years : -std::expm1(-kappa * years) / kappa;
}

// (-ln(1 - x) - x) / x^2
double log_remainder(double x) {
  return std::abs(x) < 1e-3 ? 0.5 + x * (1.0 / 3 + x * (0.25 + x / 5)) : (-std::log1p(-x) - x) / (x * x);
}

bool nears_zero(const Heston& model, double years, VarianceScheme::Outlook outlook) {
  constexpr double kLeastReach = 0.1;        // The chance of reaching 0 is under exp(-2 / reach).
  constexpr double kLeastDispersion = 1e-9;  // Well inside what rectified() can take.
  const double noise = model.sigma * model.sigma;
  const double span = decayed(model.kappa, outlook.horizon);
  const double highest =
      std::max({model.v0, model.theta, 100 * noise * outlook.horizon});  // Of the variance.
  return noise > 4 * model.kappa * model.theta &&
         noise * span > kLeastReach * outlook.least_start * (1 - model.kappa * span) &&
         noise * years > kLeastDispersion * highest;
}

// About how far the mean of the spot is out, as a share of itself. With c = sigma^2 years / 4, the third
// cumulant of a step is out by up to 3 c^3 while the variance is well above c.
double linear_correction_error(const Heston& model, double years, double horizon) {
  const double c = model.sigma * model.sigma * years / 4;
  const double time_above = std::min(horizon, mean_integrated_variance(model, horizon) / (8 * c));
  return std::pow(std::abs(model.rho) * model.sigma * years / 4, 3) / 2 * time_above / years;
}

}  // namespace

// The log spot's move. It is linear in the variances, whose factors are gathered so that each is used once.
struct VarianceScheme::Sum {
  Real rest;
  double constant = 0;
  double of_start = 0;  // The factors of each step's first variance and of its last.
  double of_end = 0;
};

double mean_integrated_variance(const Heston& model, double years) {
  return model.theta * years + (model.v0 - model.theta) * decayed(model.kappa, years);
}

VarianceScheme::VarianceScheme(const Heston& model, double years, Outlook outlook)
    : model_(model),
      years_(years),
      span_(decayed(model.kappa, years)),
      decay_(1 - model.kappa * span_),
      inflow_(model.kappa * model.theta * span_),
      weight_(span_ / (1 + decay_)),
      explained_(years > 0 ? std::min(1.0, model.rho * model.rho * 2 * weight_ / years) : 0),
      loading_(model.rho * (1 + model.kappa * weight_) - explained_ * weight_ * model.sigma / 2),
      room_(std::max(kLeastRoom, 1 - loading_ * model.sigma * span_ / 2)),
      is_rectified_(nears_zero(model, years, outlook)),
      is_long_(is_rectified_ && linear_correction_error(model, years, outlook.horizon) > kMostDrift) {}

// With c = sigma^2 span / 4, the next variance is (a + sqrt(c) Z)^2 + floor.
Real VarianceScheme::displaced_step(Real variance, Real normal, Sum& log_ratio) const {
  const double sigma = model_.sigma;
  const double c = sigma * sigma * span_ / 4;
  const double floor = (inflow_ - c) / 2;
  Real a_squared = variance * decay_ + floor;
  if (floor < 0) a_squared = max(a_squared, 0.0);
  const Real noise = (sqrt(a_squared) * std::sqrt(span_) + normal * (sigma * span_ / 4)) * normal;
  const double curvature = loading_ * loading_ * span_ / (2 * room_);
  const double x = 1 - room_;
  log_ratio.rest = noise * loading_ + log_ratio.rest;
  log_ratio.of_start = -curvature * decay_;
  log_ratio.constant -= curvature * floor + (x + x * x * log_remainder(x)) / 2;
  constexpr double kOverRounding = 1 + 0x1p-46;  // Keeps a square that is written out from going below 0.
  const Real next = noise * sigma + a_squared * kOverRounding + floor;
  return floor < 0 ? max(next, 0.0) : next;
}

// The correction is that of the square-root process itself, which is linear in the variance. It is out by a
// third cumulant, so long steps take the scheme's own.
Real VarianceScheme::rectified_step(Real variance, Real normal, Sum& log_ratio) const {
  const double sigma = model_.sigma;
  const double noise = sigma * sigma * span_;
  const Real mean = variance * decay_ + (inflow_ + kAboveZero);
  const Real spread = variance * (decay_ * noise) + (inflow_ / 2 + kAboveZero) * noise;
  const double steepness = loading_ / sigma;
  log_ratio.of_end = steepness;
  log_ratio.of_start = -steepness * decay_;
  log_ratio.constant -= steepness * inflow_;
  if (is_long_) {
    const Rectified line(mean, spread);
    const Real depth = line.intercept / line.slope;
    const Real factor = line.size * steepness;
    const Real room = max(1.0 - factor * line.slope * line.slope * 2.0, kLeastRoom);
    const Real linear = factor * line.slope * (line.intercept * 2.0 + kRectifiedOffset);
    const Real level = factor * line.intercept * (line.intercept + kRectifiedOffset) - mean * steepness;
    const Real width = sqrt(room);
    const Real above =
        exp(level + linear * linear * 0.5 / room) * normal_cdf(depth * width + linear / width) / width;
    log_ratio.rest -= log(above + normal_cdf(-depth) * exp(min(mean * -steepness, 700.0)));
  } else {
    const double curvature = loading_ * loading_ * span_;
    log_ratio.of_start -= curvature * decay_ / (2 * room_);
    log_ratio.constant -= curvature * inflow_ * log_remainder(1 - room_) / 2;
  }
  return rectified(mean, spread, normal);
}

VarianceRun VarianceScheme::advance(const VarianceRun& from, std::span<const Real> normals,
                                    Real own_normal) const {
  Sum move{from.log_ratio, from.drift};
  Real variance = from.variance;
  std::optional<Real> between;  // The sum of the variances that end one step and start another.
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (i > 0) between = between ? *between + variance : variance;
    variance = is_rectified_ ? rectified_step(variance, normals[i], move)
                             : displaced_step(variance, normals[i], move);
  }
  const double middle =
      std::max(0.0, model_.theta * (years_ - 2 * weight_)) * static_cast<double>(normals.size()) + kAboveZero;
  const Real ends = between ? *between * 2.0 + (from.variance + variance) : from.variance + variance;
  const double unexplained = 1 - explained_;
  const double own_drift = -unexplained * weight_ / 2;
  Real log_ratio = from.variance * (move.of_start + own_drift) + move.rest;
  if (between) log_ratio = *between * (move.of_start + move.of_end + 2 * own_drift) + log_ratio;
  log_ratio = variance * (move.of_end + own_drift) + log_ratio;
  log_ratio = sqrt(ends * (weight_ * unexplained) + middle * unexplained) * own_normal + log_ratio;
  return {variance, ends * weight_ + middle, log_ratio, move.constant - middle * unexplained / 2};
}

}  // namespace tightmc
