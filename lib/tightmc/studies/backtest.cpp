#include "tightmc/studies/backtest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tightmc/errors.hpp"
#include "tightmc/estimate/measurement.hpp"
#include "tightmc/studies/parallel.hpp"
#include "tightmc/studies/sold_option.hpp"

namespace tightmc {
namespace {

bool starts_period(Date date, Date before, Frequency roll) {
  const auto monday = [](std::chrono::sys_days day) {
    return day - (std::chrono::weekday(day) - std::chrono::Monday);
  };
  if (roll == Frequency::monthly) return date.year() != before.year() || date.month() != before.month();
  return roll == Frequency::daily || monday(date) != monday(before);
}

// The closes of each trade, from its sale to its expiry.
std::vector<std::span<const Close>> lives_of(const Request& request, const std::vector<Close>& closes,
                                             Frequency roll) {
  if (closes.empty()) throw InputError("the history holds no prices");
  std::vector<std::span<const Close>> lives;
  double marks = 0;
  for (auto sale = closes.begin(); sale != closes.end(); ++sale) {
    if (sale != closes.begin() && !starts_period(sale->date, std::prev(sale)->date, roll)) continue;
    const Date expiry = SoldOption(request, sale->date).expiry();
    const auto last =
        std::partition_point(sale, closes.end(), [&](const Close& close) { return close.date < expiry; });
    if (last == closes.end() && lives.empty()) {
      throw InputError(
          fmt::format("the history is too short: a trade sold on {} expires on {}, and it ends on {}",
                      to_string(sale->date), to_string(expiry), to_string(closes.back().date)));
    }
    if (last == closes.end()) break;
    marks += static_cast<double>(lives.emplace_back(sale, std::next(last)).size());
    if (marks > kMostMarks) {
      throw InputError(fmt::format(
          "the backtest would reprice over {} times; roll less often, or shorten it with --from and --to",
          kMostMarks));
    }
  }
  return lives;
}

std::vector<BookDay> days_of(const std::vector<HedgedTrade>& trades, const std::vector<Close>& closes) {
  std::map<Date, BookDay> by_date;
  for (const HedgedTrade& trade : trades) {
    for (const Mark& mark : trade.marks) {
      BookDay& day = by_date[mark.close.date];
      ++day.open_trades;
      day.pnl += mark.pnl;
      day.unhedged += mark.unhedged;
    }
  }
  std::vector<BookDay> days;
  for (const Close& close : closes) {
    if (close.date > by_date.rbegin()->first) break;
    BookDay day = by_date[close.date];
    day.close = close;
    if (!days.empty()) day.move = close.spot / days.back().close.spot - 1;
    days.push_back(day);
  }
  return days;
}

std::vector<FactorsAtAge> factors_of(const std::vector<HedgedTrade>& trades) {
  std::map<std::size_t, std::vector<double>> by_age;
  for (const HedgedTrade& trade : trades) {
    for (std::size_t age = 0; age < trade.marks.size(); ++age) {
      if (const std::optional<double>& factor = trade.marks[age].factor) by_age[age].push_back(*factor);
    }
  }
  std::vector<FactorsAtAge> factors;
  for (auto& [age, values] : by_age) {
    std::sort(values.begin(), values.end());
    const std::size_t count = values.size();
    factors.push_back({age, count, values[count / 10], values[count / 2], values[count * 9 / 10]});
  }
  return factors;
}

std::optional<double> explained_share(const std::vector<HedgedTrade>& trades) {
  std::vector<double> changes;
  std::vector<double> residuals;
  for (const HedgedTrade& trade : trades) {
    for (const Mark& mark : std::span(trade.marks).subspan(1)) {
      changes.push_back(mark.pnl.option());
      residuals.push_back(mark.pnl.residual);
    }
  }
  const double variance = changes.empty() ? 0 : shape_of(changes).second;
  return variance > 0 ? std::optional(1 - shape_of(residuals).second / variance) : std::nullopt;
}

// Trades whose lives overlap may be correlated, so their covariances count. Centring on the sample's own mean
// takes out the share of all pairs that they make up.
std::optional<double> error_of_hedged_mean(const Backtest& result) {
  const std::vector<HedgedTrade>& trades = result.trades;
  const auto deviation = [&](std::size_t index) { return trades[index].pnl.hedged() - result.hedged_mean; };
  const auto count = static_cast<double>(trades.size());
  double products = 0;
  double pairs = 0;
  for (std::size_t first = 0; first < trades.size(); ++first) {
    products += deviation(first) * deviation(first);
    ++pairs;
    const Date end = trades[first].marks.back().close.date;
    for (std::size_t later = first + 1; later < trades.size() && trades[later].marks[0].close.date < end;
         ++later) {
      products += 2 * deviation(first) * deviation(later);
      pairs += 2;
    }
  }
  if (!result.hedged_std || 2 * pairs > count * count) return std::nullopt;
  return std::sqrt(std::max(products / (count * count - pairs), std::pow(*result.hedged_std, 2) / count));
}

void summarise(Backtest& result) {
  std::vector<double> hedged;
  std::vector<double> unhedged;
  for (const HedgedTrade& trade : result.trades) {
    hedged.push_back(trade.pnl.hedged());
    unhedged.push_back(trade.unhedged);
    result.pnl += trade.pnl;
    result.premium_mean += trade.marks.front().value / static_cast<double>(result.trades.size());
  }
  const auto describe = [](const Shape& shape, double& mean, std::optional<double>& deviation) {
    mean = shape.mean;
    if (shape.count > 1) deviation = std::sqrt(shape.second * shape.count / (shape.count - 1));
  };
  describe(shape_of(hedged), result.hedged_mean, result.hedged_std);
  describe(shape_of(unhedged), result.unhedged_mean, result.unhedged_std);
  result.hedged_mean_std_error = error_of_hedged_mean(result);
  result.explained = explained_share(result.trades);
  result.factors = factors_of(result.trades);
}

// Faults in the request are told in its own terms, before any trade is made of it.
std::string checked_note(const Request& request) {
  check_can_be_sold(request);
  closed_form(request);
  const bool stands_in = SoldOption(request, std::chrono::year(2000) / 1 / 3).stands_in_for_continuous();
  return stands_in
             ? "a history shows closes alone, so the continuous schedule is priced and observed as daily"
             : "";
}

}  // namespace

void check_options(const BacktestOptions& options) {
  check_range("rebalance", options.hedging.rebalance, 1, 1e5);
  if (!(options.hedging.cost >= 0 && options.hedging.cost <= 0.1))
    refuse("cost", options.hedging.cost, "use a fraction from 0 to 0.1, such as 0.0005 for 5 basis points");
}

Backtest backtest(const PricingEngine& engine, const Request& request, const DatedFixings& prices,
                  const BacktestOptions& options, const Progress& progress) {
  check_options(options);
  Backtest result{.note = checked_note(request)};
  const std::vector<Close> closes = closes_of(prices, options.history);
  const std::vector<std::span<const Close>> lives = lives_of(request, closes, options.roll);
  result.trades.resize(lives.size());
  const auto trade = [&](std::size_t index, const Progress& goes_on) {
    result.trades[index] = sell_and_hedge(engine, request, lives[index], options.hedging, goes_on);
  };
  run_pieces(engine.threads(), lives.size(), trade, progress);
  result.days = days_of(result.trades, closes);
  summarise(result);
  return result;
}

Backtest backtest(const PricingEngine& engine, const Request& request, const Simulation& simulation,
                  BacktestOptions options, const Progress& progress) {
  checked_note(request);
  const Model model = simulation.model.value_or(request.model);
  SimulatedHistory history = simulate_history(request.market, model, simulation.years, request.method.seed);
  if (std::holds_alternative<Heston>(model) && std::holds_alternative<Heston>(request.model) &&
      !options.history.realised_days && options.history.volatilities.empty()) {
    options.history.volatilities = std::move(history.volatilities);
  }
  return backtest(engine, request, history.prices, options, progress);
}

std::vector<BookDay> worst_days(const Backtest& backtest, std::size_t count) {
  std::vector<BookDay> worst(std::min(count, backtest.days.size()));
  std::partial_sort_copy(backtest.days.begin(), backtest.days.end(), worst.begin(), worst.end(),
                         [](const BookDay& a, const BookDay& b) { return a.pnl.hedged() < b.pnl.hedged(); });
  return worst;
}

}  // namespace tightmc
