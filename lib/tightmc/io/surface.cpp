#include "tightmc/io/surface.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tightmc/io/names.hpp"
#include "tightmc/io/table.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

constexpr auto kQuoteKeys = name_list("days", "expiry", "strike", "implied_vol", "zero_rate");
constexpr std::string_view kSurfaceHeader = "days,strike,implied_vol,zero_rate";

using QuoteColumns = std::map<std::string, std::size_t>;

// With days, a column named expiry is most likely the date, and is not needed.
QuoteColumns quote_columns(const Table& table, bool has_rate) {
  QuoteColumns columns;
  for (const std::string_view key : kQuoteKeys) {
    const bool needless = key == "expiry" && columns.contains("days");
    if (const auto found = table.column(key); found && !needless) columns.emplace(key, *found);
  }
  const auto require = [&](bool met, std::string_view problem) {
    if (!met) throw InputError(located(table.text().name(), table.header_line(), problem));
  };
  const auto missing = [](std::string_view name) {
    return fmt::format("there is no column {}; a surface has the columns {}", name, kSurfaceHeader);
  };
  require(columns.contains("days") || columns.contains("expiry"), missing("days or expiry"));
  require(columns.contains("strike"), missing("strike"));
  require(columns.contains("implied_vol"), missing("implied_vol"));
  require(columns.contains("zero_rate") || has_rate, "there is no column zero_rate; add it, or give --rate");
  require(!table.column("dividend_yield"),
          "a column dividend_yield is not read; remove it, and give --dividend-yield");
  return columns;
}

Json row_to_quote(const TableRow& row, const QuoteColumns& columns, const Notation& notation) {
  Json quoted = Json::object();
  for (const auto& [key, column] : columns) {
    const std::string& cell = row.cells[column];
    if (cell.empty() && key == "zero_rate") continue;
    quoted[key] = require_number(
        cell, notation, key, key == "expiry" ? "use a number of years, or a column of days" : "use a number");
  }
  return quoted;
}

}  // namespace

Json read_quotes(Text text, std::optional<double> rate, const Notation& stated) {
  const auto known = [](std::string_view name) { return is_among(name, kQuoteKeys); };
  Table table(std::move(text), known, kSurfaceHeader, stated);
  const QuoteColumns columns = quote_columns(table, rate.has_value());
  Json quotes = Json::array();
  while (const std::optional<TableRow> row = table.next()) {
    try {
      if (!row->error.empty()) throw InputError(row->error);
      if (is_missing(row->cells[columns.at("implied_vol")])) continue;
      if (quotes.size() == kMostQuotes)
        throw InputError(fmt::format("there are over {} quotes; use fewer", kMostQuotes));
      quotes.push_back(row_to_quote(*row, columns, table.notation()));
      quote_from_json(quotes.back(), rate);
    } catch (const InputError& error) {
      throw InputError(located(table.text().name(), row->line, error.what()));
    }
  }
  return quotes;
}

}  // namespace tightmc
