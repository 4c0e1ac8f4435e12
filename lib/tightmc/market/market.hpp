#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tightmc/market/time.hpp"

namespace tightmc {

/// One value for each asset. A single asset's is written without braces.
template <class T>
struct PerAsset : std::vector<T> {
  PerAsset() = default;
  template <std::convertible_to<T> One>
  PerAsset(One one) : std::vector<T>{T(std::move(one))} {}
  PerAsset(std::initializer_list<T> each) : std::vector<T>(each) {}
  PerAsset(std::vector<T> each) : std::vector<T>(std::move(each)) {}
};

/// Continuously compounded zero rates. The forward rate is flat between times and beyond each end.
struct ZeroCurve {
  std::vector<Time> times;
  std::vector<double> zero_rates;
};
using Rate = std::variant<double, ZeroCurve>;

/// Implied volatilities. Total variance is linear between times.
struct VolatilityCurve {
  std::vector<Time> times;
  std::vector<double> vols;
};
using Volatility = std::variant<double, VolatilityCurve>;

/// Futures or forward prices, which stand in for the yield curve that reproduces them.
struct ForwardCurve {
  std::vector<Time> times;
  std::vector<double> prices;
};

/// The spot drops by `amount` at `time`, and floors at 0.
struct Dividend {
  Time time;
  double amount = 0;
};

struct Market {
  PerAsset<double> spot;
  Rate rate = 0.0;
  PerAsset<Rate> dividend_yield;  ///< 0 if left out. For FX, the foreign rate.
  std::optional<ForwardCurve> forwards;
  std::vector<Dividend> dividends;
  std::string underlying;  ///< Totals of Greeks are grouped by it.
  std::string currency;    ///< Totals of value are grouped by it.
  std::optional<Date> date;
  DayCount day_count = DayCount::act_365_fixed;
};

}  // namespace tightmc
