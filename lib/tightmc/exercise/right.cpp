#include "tightmc/exercise/right.hpp"

#include <algorithm>

#include "tightmc/payoffs/term_sheet.hpp"

namespace tightmc {
namespace {

template <class Terms>
ExerciseRight at_expiry(const Terms& terms, const Clock& clock, std::size_t assets) {
  const Tenor tenor(terms.expiry, terms.payment, clock);
  return {.right = terms.right,
          .strike = terms.strike,
          .on = assets > 1 ? terms.on : On::average,
          .underlying = Underlying(terms.on, terms.weights, assets),
          .is_spread = std::any_of(terms.weights.begin(), terms.weights.end(),
                                   [](double weight) { return weight < 0; }),
          .expiry = tenor.expiry,
          .lag = tenor.payment - tenor.expiry,
          .dates = {tenor.expiry}};
}

// By Jensen's inequality a convex payoff gains from waiting if it does so along the forward: for a call,
// while no rate is below 0 and no yield above it, and the reverse for a put.
bool waiting_always_pays(const ExerciseRight& right, const MarketState& market) {
  const bool is_call = right.right == Right::call;
  if (right.is_spread || right.lag > 0 || right.on == (is_call ? On::worst : On::best)) return false;
  std::vector<double> times = market.nodes(right.expiry);
  times.push_back(right.expiry);
  std::sort(times.begin(), times.end());
  const auto interest = [&](double time) { return market.accrued(market.rate, time); };
  double start = 0;
  for (const double end : times) {
    if (sign(right.right) * (interest(end) - interest(start)) < 0) return false;
    for (std::size_t asset = 0; asset < market.assets.size(); ++asset) {
      const auto income = [&](double time) { return interest(time) - market.carry(time, asset); };
      if (sign(right.right) * (income(end) - income(start)) > 0) return false;
    }
    start = end;
  }
  return true;
}

}  // namespace

Real ExerciseRight::gain(std::span<const Real> spots) const {
  const Real level = underlying.of(spots);
  return right == Right::call ? level - strike : strike - level;
}

std::optional<ExerciseRight> exercise_right(const Product& product, const Clock& clock,
                                            const MarketState& market) {
  std::optional<ExerciseRight> right;
  if (const auto* american = std::get_if<American>(&product)) {
    right = at_expiry(*american, clock, market.assets.size());
    right->any_time = right->around_dividends = true;
  } else if (const auto* bermudan = std::get_if<Bermudan>(&product)) {
    right = at_expiry(*bermudan, clock, market.assets.size());
    std::vector<double>& dates = right->dates;
    for (const Moment& moment : clock.expand(bermudan->exercise, right->expiry, "product.exercise")) {
      if (market.remaining(moment.years) > 0) dates.push_back(moment.years);
    }
    std::sort(dates.begin(), dates.end());
    dates.erase(std::unique(dates.begin(), dates.end()), dates.end());
  }
  if (!right || market.remaining(right->expiry) == 0) return std::nullopt;
  if (!right->any_time && right->dates.size() == 1) return std::nullopt;
  if (!waiting_always_pays(*right, market)) return right;
  right->any_time = false;
  const bool loses_dividends =
      right->right == Right::call &&
      std::any_of(market.dividends.begin(), market.dividends.end(), [&](const auto& dividend) {
        return dividend.time <= right->expiry && market.remaining(dividend.time) > 0;
      });
  return loses_dividends ? right : std::nullopt;
}

}  // namespace tightmc
