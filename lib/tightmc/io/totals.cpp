#include "tightmc/io/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tightmc/io/names.hpp"
#include "tightmc/io/result_json.hpp"

namespace tightmc {

Holding::Holding(const Request& request)
    : quantity(request.quantity.value_or(1)),
      draws(std::hash<std::string>{}(fmt::format("{} {}", request.method.seed, request.id))),
      currency(request.market.currency),
      underlying(request.market.underlying),
      all_greeks(std::find(request.greeks.begin(), request.greeks.end(), Greek::all) !=
                 request.greeks.end()) {
  if (underlying.empty() || request.market.spot.size() > 1) spots = request.market.spot;
}

void Sum::add(const Estimate& estimate, const Holding& holding) {
  const double size = std::abs(holding.quantity);
  value_ += holding.quantity * estimate.value;
  bias_ += size * estimate.bias;
  const Interval& interval = estimate.confidence_interval;
  const double reach = std::max(interval.high - estimate.value, estimate.value - interval.low);
  const Spread added{size * estimate.std_error, size * std::max(0.0, reach - estimate.bias)};
  if (added.std_error == 0 && added.half_width == 0) return;
  const auto grow = [](double& square, double& shared, double more) {
    square += more * (2 * shared + more);
    shared += more;
  };
  Spread& shared = by_draws_[holding.draws];
  grow(squares_.std_error, shared.std_error, added.std_error);
  grow(squares_.half_width, shared.half_width, added.half_width);
}

Estimate Sum::total() const {
  const double reach = std::sqrt(squares_.half_width) + bias_;
  return {value_, std::sqrt(squares_.std_error), bias_, {value_ - reach, value_ + reach}};
}

void Trades::add(Status status) {
  ++count;
  if (status == Status::error) ++failed;
  if (status == Status::tolerance_not_met) tolerance_not_met = true;
}

Json Trades::record(std::size_t unread, const std::string& currency) const {
  Result result{.id = "total", .status = Status::error};
  result.error =
      fmt::format("no total is given, since {} of the rows that it may cover failed", failed + unread);
  Json record = result_to_json(result);
  if (failed + unread == 0) {
    record.erase("error");
    record["status"] = name_of(tolerance_not_met ? Status::tolerance_not_met : Status::ok);
  }
  if (!currency.empty()) record["currency"] = currency;
  record["trades"] = count;
  return record;
}

void Totals::add(const Holding& holding, const Result& result) {
  Value& value = values_[holding.currency];
  value.trades.add(result.status);
  value.sum.add(result.estimate(), holding);

  Risk& risk = risks_[{holding.underlying, holding.spots, holding.currency}];
  risk.trades.add(result.status);
  if (holding.all_greeks) ++risk.with_all_greeks;
  for (const auto& [greek, entries] : result.greeks) {
    GreekSums& sums = risk.greeks[greek];
    if (!holding.all_greeks) ++sums.trades;
    for (const Sensitivity& entry : entries)
      sums.entries[{entry.asset, entry.other_asset, entry.time}].add(entry, holding);
  }
}

void Totals::add_greeks(Json& record, const Risk& risk) {
  std::map<Greek, std::vector<Sensitivity>> greeks;
  std::string partial;
  for (const auto& [greek, sums] : risk.greeks) {
    if (sums.trades + risk.with_all_greeks < risk.trades.count) {
      partial.append(partial.empty() ? "" : ", ").append(name_of(greek));
      continue;
    }
    for (const auto& [place, sum] : sums.entries) {
      greeks[greek].push_back({sum.total(), std::get<0>(place), std::get<1>(place), std::get<2>(place)});
    }
  }
  record["greeks"] = greeks_to_json(greeks);
  if (!partial.empty()) record["note"] = "left out, since only some of the trades asked for them: " + partial;
}

void Totals::write(const Sink& sink) const {
  if (values_.empty()) sink(Trades().record(unread_, ""));
  for (const auto& [currency, value] : values_) {
    Json record = value.trades.record(unread_, currency);
    if (!record.contains("error")) add_estimate(record, value.sum.total(), "value");
    sink(record);
  }
  if (std::all_of(risks_.begin(), risks_.end(), [](const auto& each) { return each.second.greeks.empty(); }))
    return;
  for (const auto& [key, risk] : risks_) {
    if (risk.greeks.empty() && risk.trades.failed == 0) continue;
    const auto& [underlying, spots, currency] = key;
    Json record = risk.trades.record(unread_, currency);
    if (!underlying.empty()) record["underlying"] = underlying;
    if (!spots.empty()) record["spot"] = spots.size() == 1 ? Json(spots[0]) : Json(spots);
    if (!record.contains("error")) add_greeks(record, risk);
    sink(record);
  }
}

}  // namespace tightmc
