#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "tightmc/errors.hpp"
#include "tightmc/io/cells.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

/// A date's three numbers in the order written, a month's name turned into its number and put in the middle.
struct DateParts {
  std::array<int, 3> numbers{};
  bool year_first = false;
  bool short_year = false;
  bool named_month = false;
  DateOrder order = DateOrder::unknown;  ///< When the year is last, what a number over 12 proves.
};

int month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                     "May",       "June",     "July",     "August",
                                                     "September", "October",  "November", "December"};
  for (std::size_t month = 0; month < kMonths.size() && word.size() >= 3; ++month) {
    if (same_name(word, kMonths.at(month).substr(0, word.size()))) return static_cast<int>(month) + 1;
  }
  return 0;
}

std::optional<DateParts> date_parts(std::string_view text) {
  take_suffix(text, "Z");
  for (const std::string_view midnight : {"T00:00:00", "T00:00:00.000", " 00:00:00", " 00:00", " 0:00"}) {
    take_suffix(text, midnight);
  }
  std::vector<std::string_view> pieces = split(text, "-/., ");
  if (pieces.size() != 3) return std::nullopt;
  if (month_named(pieces[0]) != 0) std::swap(pieces[0], pieces[1]);
  DateParts parts{.numbers = {0, month_named(pieces[1]), 0}, .year_first = pieces[0].size() == 4};
  const bool named = parts.named_month = parts.numbers[1] != 0;
  if (!named && text.find_first_of(", ") != std::string_view::npos) return std::nullopt;
  for (std::size_t i = 0; i < 3; ++i) {
    if (i == 1 && named) continue;
    if (pieces[i].size() > 4 || !all_digits(pieces[i])) return std::nullopt;
    std::from_chars(pieces[i].data(), pieces[i].data() + pieces[i].size(), parts.numbers.at(i));
  }
  if (std::max(parts.numbers[1], parts.numbers[parts.year_first ? 2 : 0]) > 99) return std::nullopt;
  parts.short_year = !parts.year_first && pieces[2].size() != 4;
  if (parts.year_first || named) return parts;
  if (parts.numbers[0] > 12) {
    parts.order = DateOrder::day_first;
  } else if (parts.numbers[1] > 12) {
    parts.order = DateOrder::month_first;
  }
  return parts;
}

}  // namespace

std::optional<Date> read_iso_date(std::string_view text, std::string_view key) {
  if (text.size() < 10 || text[4] != '-') return std::nullopt;
  return read_date(text, DateOrder::unknown, key);
}

std::optional<Date> read_date(std::string_view text, DateOrder order, std::string_view key) {
  const std::optional<DateParts> parts = date_parts(text);
  if (!parts) return std::nullopt;
  const auto refuse_date = [&](std::string_view cause) {
    throw InputError(fmt::format("{} is {}, {}", key, quote(text), cause));
  };
  auto [day, month, year] = parts->numbers;
  if (parts->short_year) refuse_date("whose year is ambiguous; write it as 2027-03-31");
  if (parts->year_first) {
    std::swap(day, year);
  } else if (!parts->named_month) {
    if (parts->order != DateOrder::unknown) order = parts->order;
    // Dots are a custom of those who put the day first.
    if (order == DateOrder::unknown && day != month && text.find('.') == std::string_view::npos) {
      refuse_date(
          "which is ambiguous: the day or the month may come first; write it as 2027-03-31 (year-month-day), "
          "or give --date-order");
    }
    if (order == DateOrder::month_first) std::swap(day, month);
  }
  const Date date = std::chrono::year{year} / month / day;
  if (!date.ok()) refuse_date("and there is no such date");
  return date;
}

Date require_date(std::string_view text, DateOrder order, std::string_view key) {
  if (const std::optional<Date> date = read_date(text, order, key)) return *date;
  throw InputError(fmt::format("{} is {}; use a date such as 2027-03-31", key, quote(text)));
}

DateOrder date_order_of(std::string_view text) {
  const std::optional<DateParts> parts = date_parts(text);
  return parts ? parts->order : DateOrder::unknown;
}

}  // namespace tightmc
