#include "tightmc/exercise/features.hpp"

#include <cmath>
#include <numeric>

namespace tightmc {
namespace {

constexpr std::size_t kLeaders = 3;
constexpr std::size_t kMostNamedAssets = 12;  // Past it, no asset has a regressor of its own.
constexpr double kLowestLogRatio = -7;        // Dividends can take the spot to 0.

Real inner_product_of(std::span<const Real> a, std::span<const Real> b) {
  return std::inner_product(a.begin() + 1, a.end(), b.begin() + 1, a[0] * b[0]);
}

// By Gram and Schmidt. Each is nudged first, since a singular correlation can leave two alike.
void make_orthonormal(std::vector<std::vector<Real>>& vectors) {
  constexpr double kNudge = 1e-7;
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    std::vector<Real>& vector = vectors[index];
    vector[index] += kNudge;
    for (const std::vector<Real>& earlier : std::span(vectors).first(index)) {
      const Real overlap = inner_product_of(vector, earlier);
      for (std::size_t i = 0; i < vector.size(); ++i) vector[i] -= overlap * earlier[i];
    }
    const Real inverse_length = 1.0 / sqrt(inner_product_of(vector, vector));
    for (Real& part : vector) part *= inverse_length;
  }
}

}  // namespace

std::vector<Real> exponentials(std::span<const Real> logarithms) {
  std::vector<Real> values;
  for (const Real logarithm : logarithms) values.push_back(exp(logarithm));
  return values;
}

// The best few in order, or the worst. Each asset is its log spot and then whatever should go with it.
std::vector<Features::Vector> Features::leaders(std::vector<Vector> assets) const {
  std::vector<Vector> ranked;
  for (Vector& runner : assets) {
    for (Vector& held : ranked) {
      const Mask overtakes(right_->on == On::best ? runner[0] - held[0] : held[0] - runner[0]);
      for (std::size_t i = 0; i < held.size(); ++i) {
        const Real ahead = select(overtakes, runner[i], held[i]);
        runner[i] = select(overtakes, std::exchange(held[i], ahead), runner[i]);
      }
    }
    if (ranked.size() < kLeaders) ranked.push_back(runner);
  }
  return ranked;
}

void Features::describe(Stage& stage) const {
  const std::size_t assets = market_->assets.size();
  const auto logs = std::span<const Real>(stage.state).first(assets);
  const std::size_t named = assets > 2 && assets <= kMostNamedAssets ? assets : 0;
  if (assets == 1) {
    const double lowest = std::log(market_->assets[0].spot) + kLowestLogRatio;
    stage.axes = {market_->dividends.empty() ? logs[0] : max(logs[0], lowest)};
    if (model_has_state_) stage.axes.push_back(stage.state.size() > 1 ? sqrt(stage.state[1]) : 0.0);
  } else if (right_->on == On::average) {
    const Real level = right_->underlying.of(exponentials(logs));
    stage.axes = {right_->is_spread ? level : log(level + 1e-300)};
    if (assets == 2) stage.axes.push_back(right_->is_spread ? logs[0] + logs[1] : logs[0] - logs[1]);
    for (std::size_t asset = 1; asset < named; ++asset) stage.extras.push_back(logs[asset] - logs[0]);
  } else if (assets == 2) {
    stage.axes = {logs[0] - logs[1], logs[0] + logs[1]};
  } else {
    std::vector<Vector> alone;
    for (const Real logarithm : logs) alone.push_back({logarithm});
    const std::vector<Vector> ranked = leaders(alone);
    const Real first = ranked[0][0];
    stage.axes = {first, first - ranked[1][0], first - ranked[2][0]};
    if (assets > kLeaders) stage.extras = {std::accumulate(logs.begin(), logs.end(), Real())};
    for (std::size_t asset = 1; asset < named; ++asset)
      stage.extras.push_back(select(Mask(abs(logs[asset] - first)), 0.0, 1.0));
  }
}

std::vector<Real> Features::project(const Stage& before, const Loadings& loadings,
                                    std::span<const Real> normals) const {
  std::vector<Vector> assets;
  for (std::size_t asset = 0; asset < market_->assets.size(); ++asset) {
    assets.push_back({right_->on == On::average ? exp(before.state[asset]) : before.state[asset]});
    for (const std::vector<double>& driver : loadings) assets.back().emplace_back(driver[asset]);
  }
  std::vector<Vector> directions;
  if (right_->on == On::average) {
    directions.emplace_back();
    for (std::size_t driver = 1; driver <= loadings.size(); ++driver) {
      Vector moves;
      for (const Vector& asset : assets) moves.push_back(asset[0] * asset[driver]);
      directions[0].push_back(right_->underlying.of(moves));
    }
  } else {
    for (const Vector& leader : leaders(std::move(assets)))
      directions.emplace_back(leader.begin() + 1, leader.end());
  }
  make_orthonormal(directions);
  Vector shocks;
  for (const Vector& direction : directions) shocks.push_back(inner_product_of(direction, normals));
  return shocks;
}

}  // namespace tightmc
