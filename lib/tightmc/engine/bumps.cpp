#include "tightmc/engine/bumps.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

// A bump of the whole curve, then one of each node.
template <class CurveOf>
void add_curve(std::vector<Bump>& all, const Curve& curve, Label whole, Greek nodes, double scale,
               CurveOf curve_of) {
  all.push_back({whole, scale, 1, [curve_of](Problem& problem, double by) {
                   for (double& average : curve_of(problem).averages) average += by;
                   return true;
                 }});
  for (std::size_t node = 0; node < curve.times.size(); ++node) {
    all.push_back({{nodes, whole.asset, std::nullopt, curve.times[node]},
                   scale,
                   1,
                   [curve_of, node](Problem& problem, double by) {
                     curve_of(problem).averages[node] += by;
                     return true;
                   }});
  }
}

// The curve holds ln(forward / spot) / time, so a higher yield lowers it.
void add_forwards(std::vector<Bump>& all, const MarketState::Asset& asset, double deviation,
                  double rate_scale) {
  all.push_back({{Greek::dividend_rho}, rate_scale, 1, [](Problem& problem, double by) {
                   for (double& carry : problem.market.assets[0].yield.averages) carry -= by;
                   return true;
                 }});
  for (std::size_t node = 0; node < asset.yield.times.size(); ++node) {
    const double time = asset.yield.times[node];
    const double forward = asset.spot * std::exp(asset.yield.averages[node] * time);
    all.push_back({{.greek = Greek::forward_deltas, .time = time},
                   forward * deviation,
                   1,
                   [=](Problem& problem, double by) {
                     problem.market.assets[0].yield.averages[node] += std::log1p(by / forward) / time;
                     return true;
                   }});
  }
}

}  // namespace

std::vector<Bump> bumps(const Problem& problem) {
  const MarketState& market = problem.market;
  const double horizon = problem.timeline().horizon();
  const auto deviation = [&](std::size_t asset) {
    const double root = std::sqrt(problem.model->variance(horizon, asset));
    return root > 0 ? std::clamp(root, 1e-5, 0.5) : 0.1;
  };
  const double rate_scale = std::min(1.0, deviation(0) / horizon);
  std::vector<Bump> all;
  for (std::size_t asset = 0; asset < market.assets.size(); ++asset) {
    const auto which = market.assets.size() > 1 ? std::optional(asset) : std::nullopt;
    all.push_back(
        {{Greek::delta, which},
         market.assets[asset].spot * deviation(asset),
         1,
         [asset](Problem& moved, double by) { return (moved.market.assets[asset].spot += by) > 0; }});
    if (market.quoted_forwards) {
      add_forwards(all, market.assets[asset], deviation(asset), rate_scale);
    } else {
      add_curve(all, market.assets[asset].yield, {Greek::dividend_rho, which}, Greek::dividend_rho_nodes,
                rate_scale, [asset](Problem& moved) -> Curve& { return moved.market.assets[asset].yield; });
    }
  }
  add_curve(all, market.rate, {Greek::rho}, Greek::rho_nodes, rate_scale,
            [](Problem& moved) -> Curve& { return moved.market.rate; });

  // Today must not pass the first time on the grid, nor go back so far that the next one would.
  const Timeline& timeline = problem.timeline();
  const double first =
      horizon > 0 ? timeline.anchors[0] / static_cast<double>(timeline.watched ? timeline.divisions[0] : 1)
                  : 0.01;
  const double theta_scale = std::max(horizon, first);
  all.push_back({{Greek::theta}, theta_scale, first / theta_scale, [](Problem& moved, double by) {
                   moved.market.elapsed += by;
                   return true;
                 }});

  const std::vector<PathGenerator::Parameter> parameters = problem.model->parameters(horizon);
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    all.push_back({parameters[index].label, parameters[index].scale, 1,
                   [index, horizon](Problem& moved, double by) {
                     moved.model = moved.model->parameters(horizon)[index].moved(by);
                     return moved.model != nullptr;
                   },
                   parameters[index].is_pathwise});
  }
  return all;
}

Problem shifted(Problem problem, const Shift& shift) {
  if (!(shift.spot > -1 && std::isfinite(shift.spot)))
    refuse("a spot shift", shift.spot, "use a fraction above -1, such as -0.05 for a fall of 5%");
  check_range("a volatility shift", shift.volatility, -5, 5);
  check_range("a time shift", shift.time, 0, kMostYears);
  for (MarketState::Asset& asset : problem.market.assets) asset.spot *= 1 + shift.spot;
  problem.market.elapsed += shift.time;
  if (shift.volatility != 0) problem.model = problem.model->with_volatility_shift(shift.volatility);
  if (!problem.model)
    refuse("a volatility shift", shift.volatility,
           "it would make a volatility negative, or a total variance fall");
  return problem;
}

}  // namespace tightmc
