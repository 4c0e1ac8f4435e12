#include "tightmc/exercise/course.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/exercise/features.hpp"
#include "tightmc/exercise/tilt.hpp"

namespace tightmc {
namespace {

constexpr double kLeastShareLeft = 1e-3;  // Of the forward, after dividends.
constexpr double kMostLogScale = 30;

}  // namespace

Course::Course(MarketState market, PathGenerator::Pointer model, ExerciseRight right, const Stops& stops,
               double tilt)
    : market_(std::move(market)),
      model_(std::move(model)),
      right_(std::move(right)),
      stops_(stops.after(market_.elapsed)),
      tilt_(tilt) {
  if (!model_->restarted(std::nullopt))
    throw InputError(
        "model cannot restart a path from its middle, which early exercise needs; override restarted()");
  normals_a_step_ = model_->drivers(grid(steps() - 1)).size();
  const std::optional<Law> law = model_->law();
  is_lognormal_ = law && std::holds_alternative<Lognormal>(*law) && right_.strike > 0 &&
                  right_.underlying.of(std::vector<Real>{1.0}).value() == 1;
  for (const Stop& stop : stops_) {
    discounts_.push_back(market_.discount(stop.time + right_.lag));
    std::vector<double>& carries = carries_.emplace_back();
    for (std::size_t asset = 0; asset < market_.assets.size(); ++asset)
      carries.push_back(market_.carry(stop.time, asset));
  }
  if (is_tilted() || market_.assets.size() > 2) find_loadings();
  find_falls();
}

void Course::find_falls() {
  double left = 1;
  auto dividend = market_.dividends.begin();
  for (const Stop& stop : stops_) {
    for (; dividend != market_.dividends.end() && dividend->time <= stop.time; ++dividend) {
      if (market_.remaining(dividend->time) > 0)
        left -= dividend->amount * std::exp(-market_.carry(dividend->time)) / spot();
    }
    falls_.push_back(std::log(std::max(left, kLeastShareLeft)));
  }
}

double Course::mean_log_spot(std::size_t place) const {
  return std::log(spot()) + carries_[place][0] + falls_[place] - variance(place) / 2;
}

double Course::suitable_tilt() const {
  if (!is_lognormal_) return 0;
  const bool takes_dividends = right_.around_dividends && right_.right == Right::call;
  std::vector<Prospect> prospects;
  for (std::size_t place = 1; place <= steps(); ++place) {
    if (!is_exercisable(place)) continue;
    const double mean = mean_log_spot(place) + (takes_dividends ? falls_[place - 1] - falls_[place] : 0);
    const double distance = sign(right_.right) * (std::log(right_.strike) - mean);
    if (variance(place) > 0) prospects.push_back({distance, std::sqrt(variance(place)), discounts_[place]});
  }
  const double tilt = best_tilt(prospects, right_.right);
  // Cash dividends are shares of the forward only near it, so the aim may be out by this many deviations.
  return std::abs(tilt * std::sqrt(variance(steps())) * falls_.back()) < 1 ? tilt : 0;
}

// With no dividends, the log of the likelihood ratio is this function of the spot. With them it is near it,
// unless the spot is as low as the dividends.
Real Course::log_weight(std::size_t place, Real log_spot) const {
  if (falls_.back() < 0) log_spot = max(log_spot, std::log(-spot() * std::expm1(falls_.back())));
  return (mean_log_spot(place) + tilt_ * variance(place) / 2 - log_spot) * tilt_;
}

// Each amount takes the likelihood ratio up to its own stop. They then make another option on the tilted
// path, which is fitted and bounded like any, and no step after an exercise adds noise to it.
void Course::weigh(std::size_t from, const Path& path, std::span<Stage> stages) const {
  const Real start = log_weight(from, stages[0].state[0]);
  for (std::size_t place = from; place <= steps(); ++place) {
    Stage& stage = stages[place - from];
    Real logarithm = log_weight(place, stage.state[0]);
    if (falls_.back() < 0 && place > from) {
      const double accrued = variance(place) - variance(from);
      const Real whole = start + (accrued * (tilt_ - 1) / 2 - path.log_ratio(stops_[place].time)) * tilt_;
      stage.scale = exp(min(max(whole - logarithm, -kMostLogScale), kMostLogScale));
      logarithm = whole;
    }
    const Real weight = exp(logarithm);
    for (Real* amount : {&stage.payoff, &stage.european, &stage.european_move, &stage.missed, &stage.doubt}) {
      if (!amount->fixed() || amount->value() != 0) *amount *= weight;
    }
  }
}

// The model is asked what a 1 from each driver in turn does.
void Course::find_loadings() {
  const std::size_t assets = market_.assets.size();
  const Grid whole = grid(0);
  const std::vector<Excursion> still =
      model_->simulate(whole, market_, std::vector<Real>(normals_a_step_ * steps()));
  loadings_.assign(steps(), Loadings(normals_a_step_, std::vector<double>(assets)));
  for (std::size_t driver = 0; driver < normals_a_step_; ++driver) {
    std::vector<Real> normals(normals_a_step_ * steps());
    std::fill_n(&normals[driver * steps()], steps(), 1.0);
    const std::vector<Excursion> moved = model_->simulate(whole, market_, normals);
    for (std::size_t asset = 0; asset < assets; ++asset) {
      double before = 0;
      for (std::size_t step = 0; step < steps(); ++step) {
        const double total = (moved[asset].log_ratios[step] - still[asset].log_ratios[step]).value();
        loadings_[step][driver][asset] = total - std::exchange(before, total);
      }
    }
  }
}

Grid Course::grid(std::size_t from) const {
  Grid grid{.substeps = std::vector<std::size_t>(steps() - from, 1)};
  for (std::size_t place = from + 1; place <= steps(); ++place) grid.times.push_back(stops_[place].time);
  return grid;
}

bool Course::stalls() const { return std::ranges::any_of(model_->drivers(grid(0)), &Driver::stalls); }

std::vector<Real> Course::log_spots_today() const {
  std::vector<Real> logs;
  for (const MarketState::Asset& asset : market_.assets) logs.emplace_back(std::log(asset.spot));
  return logs;
}

double Course::payoff_today() const {
  std::vector<Real> spots;
  for (const MarketState::Asset& asset : market_.assets) spots.emplace_back(asset.spot);
  return is_exercisable(0) ? std::max(0.0, right_.gain(spots).value()) * discounts_[0] : 0;
}

std::optional<double> Course::european() const {
  const bool drops = std::any_of(market_.dividends.begin(), market_.dividends.end(),
                                 [&](const auto& dividend) { return dividend.time <= right_.expiry; });
  return is_lognormal_ && !drops ? std::optional(black_scholes(0, log_spots_today()[0]).value())
                                 : std::nullopt;
}

Real Course::black_scholes(std::size_t place, Real log_spot) const {
  if (!is_lognormal_) return 0.0;
  const double variance_left = variance(steps()) - variance(place);
  const Real moneyness = log_spot + (carries_.back()[0] - carries_[place][0] + falls_.back() - falls_[place] -
                                     std::log(right_.strike));
  const double size = sign(right_.right) * right_.strike * discounts_.back();
  if (!(variance_left > 0)) return max((exp(moneyness) - 1.0) * size, 0.0);
  const double deviation = sign(right_.right) * std::sqrt(variance_left);
  const Real lower = moneyness / deviation - deviation / 2;
  return (exp(moneyness) * normal_cdf(lower + deviation) - normal_cdf(lower)) * size;
}

Real Course::gain_along_forward(std::size_t place, std::span<const Real> spots, std::size_t to) const {
  std::vector<Real> moved(spots.begin(), spots.end());
  for (std::size_t asset = 0; asset < moved.size() && to != place; ++asset)
    moved[asset] *= std::exp(carries_[to][asset] - carries_[place][asset]);
  return right_.gain(moved) * discounts_[to];
}

// Near its boundary an American is worth its payoff plus g x^2, where g is the rate at which waiting loses
// money along the forward and x is the distance in units of the Brownian motion. A holder who looks every dt
// does best to stop 0.58 sqrt(dt) early, and then x^2 has a mean of dt / 4 at the stop. So a quarter of a
// step's loss is missed.
void Course::add_amounts(std::size_t place, const Path* path, Stage& stage) const {
  const double time = stops_[place].time;
  const bool drops = path != nullptr && path->drops_at(time);
  stage.european = black_scholes(place, stage.state[0]);
  stage.european_move =
      drops ? black_scholes(place, path->log_spot_before(time) + (falls_[place] - falls_[place - 1]))
            : stage.european;
  if (path == nullptr || !is_exercisable(place)) return;

  std::vector<Real> spots = exponentials(std::span(stage.state).first(market_.assets.size()));
  Real gain = gain_along_forward(place, spots, place);
  Real best = gain;
  if (drops && right_.around_dividends) {
    spots[0] = exp(path->log_spot_before(time));
    gain = gain_along_forward(place, spots, place);
    best = max(best, gain);
  }
  stage.payoff = stage.unweighted_payoff = max(best, 0.0);
  if (!right_.any_time) return;
  const Real loss = gain_along_forward(place, spots, place - 1) - gain;
  const Mask in_the_money(gain);
  const Real missed = select(in_the_money, max(loss, 0.0) * 0.25, 0.0);
  stage.missed = drops ? 0.0 : missed;  // Most who exercise at a dividend do so for its sake.
  stage.doubt = missed * stops_[place].doubt;
  if (place == steps()) return;
  // With little noise it is best to stop where the gain along the forward peaks, which may be between stops.
  const double stretch = (stops_[place + 1].time - time) / (time - stops_[place - 1].time);
  const Real next_loss = gain - gain_along_forward(place, spots, place + 1);
  if (stretch < 4) stage.doubt += select(in_the_money, max(next_loss - loss * stretch, 0.0) * 0.125, 0.0);
}

std::vector<Stage> Course::walk(std::size_t from, std::span<const Real> state,
                                std::span<const Real> normals) const {
  const std::size_t assets = market_.assets.size();
  MarketState market = market_;
  market.elapsed = stops_[from].time;
  const PathGenerator::Pointer model = state.size() > assets ? model_->restarted(state.back()) : model_;
  const Grid ahead = grid(from);
  std::vector<Real> tilted(normals.begin(), normals.end());
  for (std::size_t i = 0; is_tilted() && i < tilted.size(); ++i)
    tilted[i] += tilt_ * loadings_[from + i % ahead.times.size()][i / ahead.times.size()][0];
  const Path path(market, *model, ahead, tilted, {}, state.first(assets));
  const Features features(right_, market_, path.state(ahead.times[0]).has_value());

  std::vector<Stage> stages(ahead.times.size() + 1);
  stages[0].state.assign(state.begin(), state.end());
  add_amounts(from, nullptr, stages[0]);
  features.describe(stages[0]);
  for (std::size_t step = 0; step < ahead.times.size(); ++step) {
    const double time = ahead.times[step];
    const Stage& before = stages[step];
    Stage& stage = stages[step + 1];
    for (std::size_t asset = 0; asset < assets; ++asset) stage.state.push_back(path.log_spot(time, asset));
    if (const std::optional<Real> own = path.state(time)) stage.state.push_back(*own);
    add_amounts(from + step + 1, &path, stage);

    features.describe(stage);
    for (std::size_t driver = 0; driver < normals_a_step_; ++driver)
      stage.shocks.push_back(normals[driver * ahead.times.size() + step]);
    if (assets > 2) stage.shocks = features.project(before, loadings_[from + step], stage.shocks);
  }
  if (is_tilted()) weigh(from, path, stages);
  for (std::size_t index = 1; index < stages.size(); ++index)
    stages[index].european_move -= stages[index - 1].european;
  return stages;
}

Integrand Course::integrand(std::function<Real(std::span<const Stage>)> value) const {
  const auto sample = [this, value = std::move(value)](std::span<const Real> normals,
                                                       bool /*want_controls*/) {
    return Sample{value(walk(0, log_spots_today(), normals))};
  };
  return {model_->drivers(grid(0)), sample, spot()};
}

std::vector<Real> Course::training_start(Real uniform) const {
  constexpr double kSpread = 0.5;  // In deviations of the log spot, a quarter of the way through the stops.
  std::vector<Real> logs = log_spots_today();
  const std::vector<Real> spots = exponentials(logs);
  const double level = right_.underlying.of(spots).value();
  const bool is_out = !right_.is_spread && level > 0 && right_.strike > 0 && right_.gain(spots).value() < 0;
  const double to_strike = is_out && !is_tilted() ? std::log(right_.strike / level) : 0;
  const double early_variance =
      model_->variance(stops_[(steps() + 3) / 4].time, 0) - model_->variance(market_.elapsed, 0);
  const Real shift =
      uniform * to_strike +
      inverse_normal(uniform) * std::copysign(kSpread * std::sqrt(std::max(early_variance, 0.0)), to_strike);
  for (Real& logarithm : logs) logarithm += shift;
  return logs;
}

}  // namespace tightmc
