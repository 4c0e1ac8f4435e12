#include "tightmc/exercise/stops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

// The allowance for exercise between stops holds for a path that has diffused for many steps, and has many
// left. Its error falls as the root of each count.
constexpr double kDoubtAtOneStep = 0.4;

// Each with whether the holder may exercise then.
std::map<double, bool> fixed_times(const ExerciseRight& right, const MarketState& market,
                                   const PathGenerator& model) {
  std::map<double, bool> times;
  for (const double node : market.assets.size() > 1 ? model.nodes() : std::vector<double>{})
    times[node] = right.any_time;
  for (const auto& dividend : market.dividends) times[dividend.time] = right.around_dividends;
  for (const double date : right.dates) times[date] = true;
  std::erase_if(times, [&](const auto& entry) {
    return market.remaining(entry.first) == 0 || entry.first > right.expiry;
  });
  return times;
}

// Once the drift has outrun the noise, a path that drifts out of the money is gone for good. Where that
// happens early, all of an American's worth lies before it, and the time to `end` is halved this often.
int halvings_near_today(const MarketState& market, const PathGenerator& model, double end) {
  constexpr double kMostHalvings = 16;
  double halvings = 0;
  for (std::size_t asset = 0; asset < market.assets.size(); ++asset) {
    const double variance = model.variance(end, asset) - model.variance(market.elapsed, asset);
    if (variance > 0)
      halvings = std::max(halvings, std::log2(std::pow(market.carry(end, asset), 2) / variance));
  }
  return static_cast<int>(std::min(std::ceil(halvings), kMostHalvings));
}

std::vector<double> cut(double parts, int halvings, double least_parts_a_half) {
  std::vector<double> fractions;
  double start = 0;
  for (int half = halvings; half >= 0; --half) {
    const double end = std::exp2(-half);
    const auto count = static_cast<int>(
        std::ceil(std::max(parts * (end - start) - 1e-9, halvings > 0 ? least_parts_a_half : 1)));
    for (int part = 1; part <= count; ++part)
      fractions.push_back(std::lerp(start, end, static_cast<double>(part) / count));
    start = end;
  }
  return fractions;
}

}  // namespace

Stops::Stops(const ExerciseRight& right, const MarketState& market, const PathGenerator& model, double steps)
    : any_time_(right.any_time) {
  double start = market.elapsed;
  steps = std::min<double>(steps, 2 * kMostStops);
  for (const auto& [end, exercisable] : fixed_times(right, market, model)) {
    const int halvings = any_time_ && pieces_.empty() ? halvings_near_today(market, model, end) : 0;
    const double parts = steps * (end - start) / market.remaining(right.expiry);
    pieces_.push_back({end, exercisable, cut(parts, halvings, std::clamp(steps / 4, 1.0, 128.0))});
    steps_ += pieces_.back().fractions.size();
    start = end;
  }
  if (steps_ > kMostStops) {
    throw InputError(
        fmt::format("early exercise takes paths of at most {} steps; use fewer times in product.exercise or "
                    "market.dividends, or lower method.steps_per_year",
                    kMostStops));
  }
}

std::vector<Stop> Stops::after(double elapsed) const {
  std::vector<Stop> stops{{elapsed, any_time_}};
  for (const Piece& piece : pieces_) {
    const double start = std::max(stops.back().time, 0.0);  // A market has no times before its first today.
    const std::size_t parts = piece.fractions.size();
    for (std::size_t part = 1; part < parts; ++part) {
      const double doubt = kDoubtAtOneStep * (1 / std::sqrt(part) + 1 / std::sqrt(parts - part));
      stops.push_back(
          {std::lerp(start, piece.end, piece.fractions[part - 1]), any_time_, part == 1 ? 1 : doubt});
    }
    stops.push_back({piece.end, piece.exercisable, 1});
  }
  return stops;
}

}  // namespace tightmc
