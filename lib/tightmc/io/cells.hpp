#pragma once

#include <optional>
#include <string_view>

#include "tightmc/io/strings.hpp"
#include "tightmc/market/time.hpp"

// Numbers and dates as people and spreadsheets write them. Each reader gives nothing for text of another
// kind, and throws an InputError that names `key` for text that could mean two things.
namespace tightmc {

enum class DecimalMark { unknown, point, comma };
enum class DateOrder { unknown, day_first, month_first };

struct Notation {
  DecimalMark decimal_mark = DecimalMark::unknown;
  DateOrder date_order = DateOrder::unknown;
  bool mark_is_inferred = false;  ///< From other cells, which is too weak a reason to read 1,250 as 1250.
};

/// Thousands separators are refused in a list, where 100,101,102 is likelier three numbers than one.
enum class Thousands { allowed, refused };

/// 0.2, 2e-1, 20%, 0,2, 1,234.5 or an accountant's (25).
std::optional<double> read_number(std::string_view text, const Notation& notation, std::string_view key,
                                  Thousands thousands = Thousands::allowed);

/// 2027-03-31, with or without a time of midnight.
std::optional<Date> read_iso_date(std::string_view text, std::string_view key);

/// As above, or 2027/03/31, 31.03.2027, 31 Mar 2027, 31/03/2027 or 3/31/2027.
std::optional<Date> read_date(std::string_view text, DateOrder order, std::string_view key);

/// As the readers above, but they refuse text of another kind too.
double require_number(std::string_view text, const Notation& notation, std::string_view key,
                      std::string_view advice = "use a number");
Date require_date(std::string_view text, DateOrder order, std::string_view key);

/// Whether it is empty, or what data vendors write where they have no number.
bool is_missing(std::string_view text);

/// What the text proves about its file: 0,25 and 31/03/2027 prove something, and 1,250 and 03/04/2027 do not.
DecimalMark decimal_mark_of(std::string_view text);
DateOrder date_order_of(std::string_view text);

}  // namespace tightmc
