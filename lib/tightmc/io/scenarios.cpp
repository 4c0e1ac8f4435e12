#include <fmt/core.h>

#include <cmath>
#include <map>
#include <optional>

#include "tightmc/io/batches.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/io/entry.hpp"
#include "tightmc/io/json_values.hpp"
#include "tightmc/io/names.hpp"
#include "tightmc/io/result_json.hpp"
#include "tightmc/io/totals.hpp"
#include "tightmc/market/clock.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

constexpr std::size_t kMostShifts = 10'000;
constexpr Notation kTyped{.decimal_mark = DecimalMark::point};

double read_move(std::string_view text, std::string_view key) {
  const std::optional<double> move = read_number(text, kTyped, key);
  // 5 is likelier 5% than 500%.
  if (move && *move > -1 && (*move < 1 || text.ends_with('%'))) return *move;
  throw InputError(fmt::format(
      "the {} shift is {}; use a fraction between -1 and 1, or a percentage such as 5%", key, quote(text)));
}

double read_wait(std::string_view text, std::string_view key) {
  const bool in_days = text.ends_with('d');
  const double years =
      read_number(text.substr(0, text.size() - (in_days ? 1 : 0)), kTyped, key).value_or(NAN) /
      (in_days ? 365 : 1);
  if (years >= 0 && years <= kMostYears) return years;
  throw InputError(fmt::format("the {} shift is {}; use years from 0 to {}, or days such as 7d", key,
                               quote(text), kMostYears));
}

std::vector<double> read_rungs(std::string_view list, std::string_view key,
                               double (*read)(std::string_view, std::string_view)) {
  std::vector<double> rungs;
  for (const std::string_view text : split(list, ", ")) rungs.push_back(read(text, key));
  if (rungs.empty()) rungs.push_back(0);
  return rungs;
}

void add_shift(Json& record, const Shift& shift) {
  record["spot_shift"] = shift.spot;
  record["volatility_shift"] = shift.volatility;
  record["time_shift"] = shift.time;
}

/// The value of positions under one shift, and its change.
struct ShiftedValue {
  Sum value;
  Sum change;

  void add(const Scenario& scenario, const Holding& holding) {
    value.add(scenario.price, holding);
    change.add(scenario.change, holding);
  }

  void add_to(Json& record) const {
    add_estimate(record, value.total(), "value", "value_");
    add_estimate(record, change.total(), "value_change", "value_change_");
  }
};

std::vector<Json> records_of(const Scenarios& scenarios, const Request& request, const Entry& entry) {
  std::vector<Json> records;
  for (const Scenario& scenario : scenarios.shifted) {
    Json record = object_for(24);
    record["id"] = nullptr;
    record["status"] = name_of(scenarios.base.status);
    add_shift(record, scenario.shift);
    add_estimate(record, scenario.price, "price");
    add_estimate(record, scenario.change, "change", "change_");
    if (request.quantity) {
      ShiftedValue position;
      position.add(scenario, Holding(request));
      position.add_to(record);
    }
    records.push_back(entry.label(std::move(record)));
  }
  return records;
}

class LadderTotals {
 public:
  explicit LadderTotals(const std::vector<Shift>& shifts) : shifts_(shifts) {}

  void add(const std::optional<Holding>& holding, const Scenarios& scenarios) {
    if (!holding) {
      ++unread_;
      return;
    }
    Currency& currency = currencies_[holding->currency];
    currency.trades.add(scenarios.base.status);
    currency.values.resize(shifts_.size());
    for (std::size_t rung = 0; rung < scenarios.shifted.size(); ++rung) {
      currency.values[rung].add(scenarios.shifted[rung], *holding);
    }
  }

  void write(const Sink& sink) const {
    if (currencies_.empty()) sink(Trades().record(unread_, ""));
    for (const auto& [name, currency] : currencies_) {
      Json record = currency.trades.record(unread_, name);
      if (record.contains("error")) {
        sink(record);
        continue;
      }
      for (std::size_t rung = 0; rung < shifts_.size(); ++rung) {
        add_shift(record, shifts_[rung]);
        currency.values[rung].add_to(record);
        sink(record);
      }
    }
  }

 private:
  struct Currency {
    Trades trades;
    std::vector<ShiftedValue> values;
  };

  const std::vector<Shift>& shifts_;
  std::map<std::string, Currency> currencies_;
  std::size_t unread_ = 0;
};

}  // namespace

std::vector<Shift> shifts_of(const ShiftLadder& ladder) {
  const bool empty = ladder.spot.empty() && ladder.volatility.empty() && ladder.time.empty();
  const auto spots = read_rungs(empty ? "-10%,-5%,0,5%,10%" : ladder.spot, "spot", read_move);
  const auto volatilities = read_rungs(ladder.volatility, "volatility", read_move);
  const auto times = read_rungs(ladder.time, "time", read_wait);
  const std::size_t count = spots.size() * volatilities.size() * times.size();
  if (count > kMostShifts)
    throw InputError(fmt::format("the ladder has {} shifts; use at most {}", count, kMostShifts));
  std::vector<Shift> shifts;
  for (const double time : times) {
    for (const double volatility : volatilities) {
      for (const double spot : spots) shifts.push_back({spot, volatility, time});
    }
  }
  return shifts;
}

Tally run_scenarios(Book& book, const Invocation& invocation, const std::vector<Shift>& shifts, bool total) {
  LadderTotals totals(shifts);
  const auto reprice = [&](Entry& entry) -> Threads::Delivery {
    std::optional<Holding> holding;
    Scenarios scenarios;
    std::vector<Json> records;
    const bool priced = entry.attempt([&] {
      Request request = invocation.reader.read(entry.value);
      request.greeks.clear();
      holding.emplace(request);
      scenarios = invocation.engine.scenarios(request, shifts, entry.progress);
      records = records_of(scenarios, request, entry);
    });
    if (!priced) {
      records.push_back(entry.failure());
      scenarios = {.base = {.status = Status::error}};
    } else if (scenarios.base.status != Status::ok) {
      entry.warning = "tolerance not met: " + scenarios.base.note;
    }
    return [&, holding = std::move(holding), scenarios = std::move(scenarios), records = std::move(records)] {
      for (const Json& record : records) invocation.sink(record);
      totals.add(holding, scenarios);
    };
  };
  Tally tally = run_in_batches(book, invocation, reprice);
  if (total || tally.count > 1) totals.write(invocation.sink);
  return tally;
}

Layout scenarios_layout() {
  return {.columns = {"id", "status", "currency", "trades", "spot_shift", "volatility_shift", "time_shift",
                      "price", "std_error", "bias", "change", "change_std_error", "change_bias", "value",
                      "value_std_error", "value_bias", "value_change", "value_change_std_error",
                      "value_change_bias"}};
}

}  // namespace tightmc
