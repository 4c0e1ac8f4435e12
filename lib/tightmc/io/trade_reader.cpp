#include "tightmc/io/trade_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tightmc/io/book.hpp"
#include "tightmc/io/entry.hpp"
#include "tightmc/io/field.hpp"
#include "tightmc/io/request_json.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

/// The text at section.key, or nothing.
std::string_view text_at(const Json& record, const char* section, const char* key) {
  const auto outer = record.find(section);
  if (outer == record.end()) return {};
  const auto inner = outer->find(key);
  return inner != outer->end() && inner->is_string() ? inner->get_ref<const std::string&>()
                                                     : std::string_view();
}

std::string_view underlying_of(const Json& record) { return text_at(record, "market", "underlying"); }

auto read_markets(const std::string& path, const Notation& notation) {
  std::map<std::string, std::shared_ptr<const Json>> markets;
  const auto add = [&](Entry& entry) -> Threads::Delivery {
    entry.attempt([&] {
      check_market(entry.value);
      if (markets.emplace(name_key(underlying_of(entry.value)), std::make_shared<Json>(entry.value)).second)
        return;
      throw InputError(
          "this market and an earlier one are for the same underlying; give each its own market.underlying");
    });
    return [] {};
  };
  const Tally tally = Book(open_files({path}), {}, notation).run(Threads(1), add);
  if (tally.not_ok > 0) throw InputError(tally.first_problem);
  return markets;
}

/// Gives `record` the keys of `shared[section]` that it lacks.
void fill_in(Json& record, const Json& shared, const char* section) {
  if (!shared.contains(section)) return;
  Json& own = record[section];
  if (!own.is_null() && !own.is_object()) return;
  for (const auto& item : shared[section].items()) {
    if (!own.contains(item.key())) own[item.key()] = item.value();
  }
}

void apply_overrides(Json& record, const Json& overrides) {
  if (overrides.contains("greeks")) record["greeks"] = overrides["greeks"];
  if (!overrides.contains("method")) return;
  const Json& flags = overrides["method"];
  Json& method = record["method"];
  if (!method.is_null() && !method.is_object()) return;
  // A run stops at either tolerance, so the file's looser one would defeat the flag's.
  if (method.is_object() && (flags.contains("tolerance") || flags.contains("relative_tolerance"))) {
    method.erase("tolerance");
    method.erase("relative_tolerance");
  }
  method.update(flags);
}

/// The first date of a schedule that has dates.
std::optional<Date> first_date(const Schedule& schedule) {
  if (const auto* rule = std::get_if<DateRule>(&schedule)) return rule->start;
  std::optional<Date> first;
  if (const auto* times = std::get_if<std::vector<Time>>(&schedule)) {
    for (const Time& time : *times) {
      if (const Date* date = std::get_if<Date>(&time)) first = std::min(first.value_or(*date), *date);
    }
  }
  return first;
}

}  // namespace

TradeReader::TradeReader(const BookSettings& settings)
    : keep_(settings.keep), overrides_(std::make_shared<Json>(cells_to_json(settings.overrides))) {
  check_settings(*overrides_);
  if (!settings.market_file.empty()) markets_ = read_markets(settings.market_file, settings.notation);
  if (!settings.fixings_file.empty()) {
    histories_ = read_histories(Text::open(settings.fixings_file), settings.column, settings.notation);
  }
}

void TradeReader::share_market(Json& record) const {
  const std::string name(underlying_of(record));
  auto found = name.empty() && markets_.size() == 1 ? markets_.begin() : markets_.find(name_key(name));
  if (found == markets_.end()) found = markets_.find("");
  if (found == markets_.end()) {
    if (record.contains("market") && record["market"].contains("spot")) return;
    throw InputError(
        fmt::format("market.underlying is {}, which the --market file does not have", quote(name)));
  }
  const Json& shared = *found->second;
  fill_in(record, shared, "market");
  const std::string_view type = text_at(record, "model", "type");
  if (type.empty() || same_name(type, text_at(shared, "model", "type"))) fill_in(record, shared, "model");
}

void TradeReader::share_history(Request& request) const {
  Asian* asian = std::get_if<Asian>(&request.product);
  const std::optional<Date> first = asian != nullptr ? first_date(asian->fixings) : std::nullopt;
  if (!first || !request.market.date || *first > *request.market.date) return;
  const std::string& underlying = request.market.underlying;
  for (const PriceHistory& history : histories_) {
    const bool only_one = underlying.empty() && histories_.size() == 1;
    if (history.underlying.empty() || only_one || same_name(history.underlying, underlying)) {
      asian->past_fixings = history.prices;
      return;
    }
  }
  if (*first == *request.market.date) return;
  throw InputError(
      fmt::format("market.underlying is {}, and the --fixings file has no such column; add one, or choose "
                  "one with --column",
                  quote(underlying)));
}

Request TradeReader::read(Json& record) const {
  if (!record.is_object()) Field(record).refuse("use an object, in braces");
  for (const std::string& name : keep_) {
    const bool is_own =
        record.contains(name) && find_column(name) == nullptr && name != "market" && name != "method";
    if (!is_own || !(record["tags"].is_null() || record["tags"].is_object())) continue;
    Json value = std::move(record[name]);
    record.erase(name);
    record["tags"][name] = std::move(value);
  }
  if (!markets_.empty()) share_market(record);
  apply_overrides(record, *overrides_);
  Request request = request_from_json(record);
  if (!histories_.empty() && !record["product"].contains("past_fixings")) share_history(request);
  return request;
}

}  // namespace tightmc
