#include "tightmc/payoffs/common_controls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tightmc/payoffs/twins.hpp"

namespace tightmc {

// Options out of the money at a ladder of strikes span any function of their underlying. Fat tails need the
// ladder longer, and skew needs it finer.
std::vector<Control> CommonControls::ladder(std::string_view name, const Geometric& underlying,
                                            double variance) const {
  double forward = 1;
  for (const auto& [time, power] : underlying.powers) forward *= std::pow(path->forward(time), power);
  const bool is_lognormal = model->steps_per_year(grid->times.back()) == 0;
  const int rungs = is_lognormal ? 4 : 9;
  Twins options(*path, 0);
  for (int rung = -rungs; rung < rungs; ++rung) {
    const double deviations = std::sinh((rung + 0.5) * (is_lognormal ? 0.48 : 0.3));
    options.option(fmt::format("{}_{:+.2f}_sd", name, deviations),
                   deviations > 0 && may_use_calls ? Right::call : Right::put, underlying,
                   cash(forward * std::exp(deviations * std::sqrt(variance))));
  }
  return options.all();
}

void CommonControls::add_final_spots(std::vector<Control>& controls) const {
  const double horizon = grid->times.back();
  const auto mean = [] { return Exact{1, 0}; };
  for (std::size_t asset = 0; asset < path->assets(); ++asset) {
    controls.push_back({path->assets() > 1 ? fmt::format("final_spot_{}", asset + 1) : "final_spot",
                        exp(path->log_ratio(horizon, asset)), mean});
  }
  for (Control& control : ladder("vanilla", spot_at(horizon), model->variance(horizon, 0)))
    controls.push_back(std::move(control));
}

// Each time costs the mean a step of its transform, so runs of them are read at their middles.
void CommonControls::add_average(std::vector<Control>& controls) const {
  constexpr std::size_t kMostRuns = 32;
  const std::size_t times = grid->times.size();
  if (times < 3 || path->assets() > 1) return;
  const std::size_t runs = std::min(times, kMostRuns);
  const double weight = 1 / static_cast<double>(runs);
  Geometric average;
  double variance = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    const double time = grid->times[(2 * run + 1) * times / (2 * runs)];
    average.powers.push_back({time, weight});
    variance += model->variance(time, 0) * static_cast<double>(2 * (runs - run) - 1) * weight * weight;
  }
  for (Control& control : ladder("vanilla_on_average", average, variance)) {
    control.work = kWorkOfATransformDate * static_cast<double>(runs);
    control.is_spare = true;
    controls.push_back(std::move(control));
  }
}

}  // namespace tightmc
