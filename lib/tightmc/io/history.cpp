#include "tightmc/io/history.hpp"

#include <fmt/core.h>

#include <span>

#include "tightmc/errors.hpp"
#include "tightmc/io/names.hpp"
#include "tightmc/io/table.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

// Each in order of preference.
constexpr auto kDateNames = name_list("date", "fixing_date", "observation_date", "day", "timestamp", "time");
constexpr auto kPriceNames =
    name_list("fixing", "close", "price", "settle", "settlement", "value", "spot", "last", "adj_close");

std::optional<std::size_t> first_column(const Table& table, std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto found = table.column(name)) return found;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_header(const Table& table, std::string_view name) {
  const std::vector<std::string_view> columns(table.columns().begin(), table.columns().end());
  throw InputError(located(table.text().name(), table.header_line(),
                           fmt::format("there is no column {}; {}", quote(name), suggest(name, columns))));
}

/// One date such as 1/13/1999 settles the order for its whole column, unless another contradicts it.
DateOrder shown_order(const std::vector<TableRow>& rows, std::size_t dates) {
  DateOrder shown = DateOrder::unknown;
  for (const TableRow& row : rows) {
    const DateOrder order = date_order_of(row.cells[dates]);
    if (order == DateOrder::unknown) continue;
    if (shown != DateOrder::unknown && shown != order) return DateOrder::unknown;
    shown = order;
  }
  return shown;
}

void add_price(DatedFixings& prices, const TableRow& row, std::size_t dates, std::size_t column,
               const Table& table, DateOrder order) {
  if (!row.error.empty()) throw InputError(row.error);
  const std::string& cell = row.cells[column];
  if (is_missing(cell)) return;
  const Date date = require_date(row.cells[dates], order, table.columns()[dates]);
  const double price = require_number(cell, table.notation(), table.columns()[column]);
  if (prices.emplace(date, price).first->second != price) {
    throw InputError(fmt::format(
        "{} has a second price; give one a day, and each underlying a column of its own", to_string(date)));
  }
}

}  // namespace

std::vector<PriceHistory> read_histories(Text text, const std::string& column, const Notation& stated) {
  const auto known = [&](std::string_view name) {
    return is_among(name, kDateNames) || is_among(name, kPriceNames) ||
           (!name.empty() && same_name(name, column));
  };
  Table table(std::move(text), known, "date,price", stated);
  const std::optional<std::size_t> dates = first_column(table, kDateNames);
  const std::optional<std::size_t> chosen =
      column.empty() ? first_column(table, kPriceNames) : table.column(column);
  if (!dates) refuse_header(table, "date");
  if (!chosen && !column.empty()) refuse_header(table, column);

  std::vector<TableRow> rows;
  while (std::optional<TableRow> row = table.next()) rows.push_back(std::move(*row));
  const DateOrder order =
      stated.date_order == DateOrder::unknown ? shown_order(rows, *dates) : stated.date_order;

  std::vector<PriceHistory> histories;
  for (std::size_t index = 0; index < table.columns().size(); ++index) {
    const std::string& name = table.columns()[index];
    if (chosen ? index != *chosen : index == *dates || name.empty() || table.column(name) != index) continue;
    auto prices = std::make_shared<DatedFixings>();
    for (const TableRow& row : rows) {
      try {
        add_price(*prices, row, *dates, index, table, order);
      } catch (const InputError& error) {
        throw InputError(located(table.text().name(), row.line, error.what()));
      }
    }
    if (!prices->empty()) histories.push_back({chosen ? "" : name, std::move(prices)});
  }
  if (histories.empty()) throw InputError(table.text().name() + " holds no prices");
  return histories;
}

DatedFixings read_history(Text text, const std::string& column, const Notation& stated) {
  const std::string name = text.name();
  const std::vector<PriceHistory> histories = read_histories(std::move(text), column, stated);
  if (histories.size() > 1) {
    throw InputError(fmt::format("{} has several columns of prices; choose one, as in --column {}", name,
                                 quote(histories[0].underlying)));
  }
  return *histories[0].prices;
}

}  // namespace tightmc
