#include "tightmc/analytic/smile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tightmc/analytic/heston_transform.hpp"
#include "tightmc/analytic/lognormal.hpp"
#include "tightmc/analytic/normal_tail.hpp"

// With M(z) = E[exp(z X)] and the log strike k, Lewis's integral gives
//
//   E[min(exp(X), exp(k))] exp(-k/2)
//       = 1/pi * the integral over u > 0 of Re[M(1/2 + iu) exp(-iuk)] / (u^2 + 1/4).
//
// By Poisson's formula, the trapezoid rule with the step 2 pi / period adds the same function at
// k + n * period for every n. So far out it is exp(-|k + n * period| / 2), less a negligible option, and
// can be taken off again.
namespace tightmc {
namespace {

using analytic::Complex;

constexpr double kLogTolerance = -31;          ///< Of the absolute error on the shared grid.
constexpr double kLeastSharedValue = 1e-7;     ///< A smaller time value gets a contour of its own.
constexpr std::size_t kNodesPerContour = 150;  ///< What such a contour costs, in nodes of the grid.

/// The log strike, on one `side` of the forward, past which options are negligible by Chernoff's bound.
double tail_reach(const Heston& model, const analytic::Exponent& spot, double side) {
  double reach = analytic::kInfinity;
  double power = 0.5;
  for (int attempt = 0; attempt < 30; ++attempt) {
    const double bound = (analytic::log_moment(model, spot, 0.5 + side * power) - kLogTolerance) / power;
    if (!(bound < reach)) break;
    reach = bound;
    power *= 1.6;
  }
  return reach;
}

/// The trapezoid rule's terms without their strike, or none if the transform outlasts `most_nodes`.
std::vector<Complex> grid_terms(const Heston& model, const analytic::Exponent& spot, double step,
                                std::size_t most_nodes) {
  const auto term = [&](std::size_t node) {
    const double u = static_cast<double>(node) * step;
    const Complex log = analytic::log_transform(model, spot, {0.5, u});
    return std::polar(std::exp(log.real()) * step * std::numbers::inv_pi / (u * u + 0.25), log.imag());
  };
  const auto matters = [](Complex value) { return std::norm(value) > std::exp(2 * kLogTolerance); };
  if (matters(term(most_nodes))) return {};
  std::vector<Complex> terms{term(0) / 2.0};
  while (terms.size() < most_nodes && matters(terms.back())) terms.push_back(term(terms.size()));
  return terms;
}

double shared_time_value(const std::vector<Complex>& terms, double period, double log_strike) {
  const Complex turn = std::polar(1.0, -2 * std::numbers::pi * log_strike / period);
  Complex sum = 0;
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) sum = sum * turn + *term;
  const double aliases = 2 * std::cosh(log_strike / 2) / std::expm1(period / 2);
  const double scaled = std::exp(-std::abs(log_strike) / 2) + aliases - sum.real();
  return scaled > kLeastSharedValue * (1 + aliases) ? scaled * std::exp(log_strike / 2) : 0;
}

}  // namespace

double implied_volatility(double time_value, double log_strike, double expiry) {
  if (time_value <= 0) return 0;
  const double distance = std::abs(log_strike);
  const double target = std::min(time_value / std::exp(std::min(log_strike, 0.0)), 1 - analytic::kEpsilon);
  // From the larger of two lower bounds. The log of the value is concave, so Newton's steps never overshoot.
  const double tail = std::sqrt(-2 * std::log(target));
  double deviation = std::max(target / analytic::scaled_density(0),
                              2 * distance / (std::sqrt(tail * tail + 2 * distance) + tail));
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double value = analytic::black_value(distance, -distance, deviation);
    const double vega = analytic::scaled_density(distance / deviation - deviation / 2);
    const double step = std::log(target / value) * value / vega;
    if (!std::isfinite(step)) break;
    deviation += step;
    if (step < 1e-8 * deviation) break;
  }
  return deviation / std::sqrt(expiry);
}

std::vector<double> heston_smile(const Heston& model, double expiry, std::span<const double> log_strikes) {
  const LogSum log_spot{.terms = {{expiry, 1}}};
  const analytic::Exponent spot = analytic::make_exponent({}, log_spot);
  double widest = 0;
  for (const double log_strike : log_strikes) widest = std::max(widest, std::abs(log_strike));
  const double period = widest + std::max(tail_reach(model, spot, 1), tail_reach(model, spot, -1));
  const std::vector<Complex> terms =
      grid_terms(model, spot, 2 * std::numbers::pi / period,
                 kNodesPerContour * std::min<std::size_t>(log_strikes.size(), 32));

  std::vector<double> vols;
  vols.reserve(log_strikes.size());
  for (const double log_strike : log_strikes) {
    double value = terms.empty() ? 0 : shared_time_value(terms, period, log_strike);
    if (value == 0) {
      const LogSum strike{.constant = log_strike};
      value =
          (log_strike > 0 ? exchange_value(model, log_spot, strike) : exchange_value(model, strike, log_spot))
              .value;
    }
    vols.push_back(implied_volatility(value, log_strike, expiry));
  }
  return vols;
}

}  // namespace tightmc
