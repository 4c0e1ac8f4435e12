#include "tightmc/paths/heston.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tightmc/errors.hpp"
#include "tightmc/paths/gbm.hpp"
#include "tightmc/paths/variance_scheme.hpp"

namespace tightmc {
namespace {

// The length of each of a grid's substeps, by a clock that says how much time there is up to a date.
template <class Remaining>
std::vector<double> substep_years(const Grid& grid, Remaining remaining) {
  std::vector<double> years;
  double before = 0;
  for (std::size_t i = 0; i < grid.times.size(); ++i) {
    const double until = remaining(grid.times[i]);
    years.insert(years.end(), grid.substeps[i],
                 (until - std::exchange(before, until)) / static_cast<double>(grid.substeps[i]));
  }
  return years;
}

std::vector<double> substep_years(const Grid& grid) {
  return substep_years(grid, [](double time) { return time; });
}

double total(std::span<const double> years) { return std::accumulate(years.begin(), years.end(), 0.0); }

// A Brownian motion's move over some steps.
Real motion(std::span<const double> years, std::span<const Real> normals) {
  Real sum = normals[0] * std::sqrt(years[0]);
  for (std::size_t i = 1; i < years.size(); ++i) sum += normals[i] * std::sqrt(years[i]);
  return sum;
}

// Given the variance path the log spot is Gaussian, so it takes one normal for each interval between wanted
// times, however many substeps the variance takes there. The spot's normals come first, then the variance's.
class HestonGenerator final : public PathGenerator {
 public:
  explicit HestonGenerator(const Heston& model, std::optional<Real> start = std::nullopt)
      : model_(model), start_(start.value_or(model.v0)) {}

  [[nodiscard]] std::vector<Driver> drivers(const Grid& grid) const override {
    std::vector<double> intervals(grid.times.size());
    std::adjacent_difference(grid.times.begin(), grid.times.end(), intervals.begin());
    std::vector<double> substeps = substep_years(grid);
    // With this much noise for its size, the variance is near 0 on most paths.
    const double horizon = grid.times.empty() ? 0 : grid.times.back();
    const bool stalls =
        model_.sigma * model_.sigma * horizon > 10 * (model_.v0 + model_.kappa * model_.theta * horizon);
    return {{intervals.size(), intervals, true, uncorrelated()},
            {substeps.size(), substeps, false, model_.rho, stalls}};
  }

  [[nodiscard]] std::vector<Excursion> simulate(const Grid& grid, const MarketState& market,
                                                std::span<const Real> normals) const override {
    const std::size_t intervals = grid.times.size();
    if (model_.v0 == 0 && model_.kappa * model_.theta == 0)
      return {{std::vector<Real>(intervals), std::vector<Real>(intervals)}};
    const std::vector<double> years =
        substep_years(grid, [&](double time) { return market.remaining(time); });
    Excursion excursion;
    VarianceRun run{start_, 0.0, 0.0, 0};
    for (std::size_t i = 0, step = 0; i < intervals; step += grid.substeps[i++]) {
      run = VarianceScheme(model_, years[step], {grid.times.back(), start_.fixed() ? start_.value() : 0})
                .advance(run, normals.subspan(intervals + step, grid.substeps[i]), normals[i]);
      excursion.log_ratios.push_back(run.log_ratio + run.drift);
      excursion.variances.push_back(run.integrated);
      excursion.states.push_back(run.variance);
    }
    return {excursion};
  }

  [[nodiscard]] double variance(double time, std::size_t /*asset*/) const override {
    return mean_integrated_variance(model_, time);
  }

  // Short against the time in which the variance reverts, and the time in which it can reach 0.
  [[nodiscard]] double steps_per_year(double horizon) const override {
    const double level = std::max(variance(horizon, 0) / horizon, 1e-4);
    return std::max({8 / horizon, 2 * model_.kappa, 8 * model_.sigma,
                     std::min(2 * model_.sigma * model_.sigma / level, 64 / horizon)});
  }

  // The scheme is of second order away from 0, and of first order within a step of it. The share of its time
  // that the variance spends there goes as the step to the power 2 kappa theta / sigma^2.
  [[nodiscard]] double order() const override {
    constexpr double kLeast = 0.7;  // Under 1, since there the bias also changes sign.
    constexpr double kMost = 1.6;
    const double noise = model_.sigma * model_.sigma;
    return noise > 0 ? std::min(kMost, kLeast + 1.5 * (2 * model_.kappa * model_.theta / noise)) : kMost;
  }

  [[nodiscard]] double leverage() const override { return model_.rho * model_.sigma; }
  [[nodiscard]] std::optional<Law> law() const override { return model_; }

  [[nodiscard]] std::optional<Companion> companion(const Grid& grid,
                                                   std::span<const Real> normals) const override {
    const std::vector<double> years = substep_years(grid);
    Companion companion{flat_gbm(variance(grid.times.back(), 0) / grid.times.back()), {}};
    for (std::size_t i = 0, at = 0; i < grid.times.size(); at += grid.substeps[i++]) {
      const auto within = std::span(years).subspan(at, grid.substeps[i]);
      const Real shared = motion(within, normals.subspan(grid.times.size() + at));
      companion.normals.push_back(total(within) > 0 ? shared * (model_.rho / std::sqrt(total(within))) +
                                                          normals[i] * uncorrelated()
                                                    : normals[i]);
    }
    return companion;
  }

  [[nodiscard]] Pointer restarted(std::optional<Real> state) const override {
    return std::make_shared<HestonGenerator>(model_, state);
  }

  [[nodiscard]] std::vector<Parameter> parameters(double horizon) const override {
    horizon = std::max(horizon, 1e-6);
    const double level = std::max(variance(horizon, 0) / horizon, 1e-4);
    // Where the variance sticks at 0, what feeds it acts by rare jumps, which are the rarer the smaller it
    // is.
    const bool sticks = model_.sigma * model_.sigma > 4 * model_.kappa * model_.theta;
    const auto field = [&](Greek greek, double Heston::*member, double scale, bool feeds = false) {
      return Parameter{{greek},
                       scale,
                       [model = model_, member](double by) {
                         Heston changed = model;
                         changed.*member += by;
                         return if_valid(changed);
                       },
                       !feeds || !sticks || model_.*member > scale / 50};
    };
    const auto volatility = [model = model_](double by) {
      Heston changed = model;
      return shift_root(changed.v0, by) ? if_valid(changed) : nullptr;
    };
    return {{{Greek::vega}, std::sqrt(level), volatility},
            field(Greek::d_v0, &Heston::v0, level, true),
            field(Greek::d_kappa, &Heston::kappa, std::max(model_.kappa, 0.1), true),
            field(Greek::d_theta, &Heston::theta, level, true),
            field(Greek::d_sigma, &Heston::sigma, std::max(model_.sigma, 0.1)),
            field(Greek::d_rho, &Heston::rho, 1)};
  }

  [[nodiscard]] Pointer with_volatility_shift(double shift) const override {
    Heston changed = model_;
    return shift_root(changed.v0, shift) && shift_root(changed.theta, shift) ? if_valid(changed) : nullptr;
  }

 private:
  static bool shift_root(double& variance, double by) {
    const double root = std::sqrt(variance) + by;
    variance = by == 0 ? variance : root * root;
    return root >= 0;
  }

  static Pointer if_valid(const Heston& model) {
    const bool valid =
        std::min({model.v0, model.kappa, model.theta, model.sigma, 1 - std::abs(model.rho)}) >= 0;
    return valid ? std::make_shared<HestonGenerator>(model) : nullptr;
  }

  [[nodiscard]] double uncorrelated() const { return std::sqrt(1 - model_.rho * model_.rho); }

  Heston model_;
  Real start_;
};

void check_variance(std::string_view key, double variance) {
  constexpr double kMostVariance = 9;
  if (variance > kMostVariance)
    refuse(key, variance, "use a variance up to 9, as a fraction: a volatility of 20% is 0.04");
  check_range(key, variance, 0, kMostVariance);
}

}  // namespace

PathGenerator::Pointer make_generator(const Heston& model, const Clock& /*clock*/, std::size_t assets) {
  if (assets > 1)
    throw InputError(fmt::format(
        "market.spot has {} prices, and the heston model takes one; use gbm for several assets", assets));
  check_variance("model.v0", model.v0);
  check_range("model.kappa", model.kappa, 0, 200);
  check_variance("model.theta", model.theta);
  if (model.sigma > 10)
    refuse("model.sigma", model.sigma, "use a number up to 10, as a fraction: 50% is 0.5");
  check_range("model.sigma", model.sigma, 0, 10);
  check_range("model.rho", model.rho, -1, 1);
  return std::make_shared<HestonGenerator>(model);
}

}  // namespace tightmc
