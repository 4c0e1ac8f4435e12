#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "tightmc/errors.hpp"
#include "tightmc/io/cells.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr auto kMissing = std::to_array<std::string_view>({"", "n/a", "#n/a", "null", "nan"});

/// Whether it is like 1,234,567.
bool is_in_thousands(std::string_view whole, char separator) {
  if (whole.size() % 4 == 0 || whole.front() == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole[i] == separator) != ((whole.size() - i) % 4 == 0)) return false;
  }
  return true;
}

/// With `separator` for the no-break spaces that some locales put between thousands.
std::string with_separator(std::string_view text, char separator) {
  std::string marked;
  while (!text.empty()) {
    const bool space = take_prefix(text, "\u00A0") || take_prefix(text, "\u202F");
    marked += space ? separator : text.front();
    if (!space) text.remove_prefix(1);
  }
  return marked;
}

/// The number that `text` is if its decimal mark is `mark`.
std::optional<double> number_with(char mark, std::string_view text, Thousands thousands) {
  const bool percent = take_suffix(text, "%");
  text = trim(text);
  const bool in_brackets = text.starts_with('(') && take_suffix(text, ")");
  const bool negative = take_prefix(text, in_brackets ? "(" : "-") || take_prefix(text, "\u2212");
  if (!negative) take_prefix(text, "+");
  const char separator = mark == '.' ? ',' : '.';
  const std::string marked = with_separator(text, separator);
  text = marked;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
  const std::string_view exponent = text.substr(digits.size());
  const std::string_view whole = digits.substr(0, digits.find(mark));
  const std::string_view fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
  const bool may_group = thousands == Thousands::allowed && exponent.empty();
  if (digits.find_first_of(kDigits) == std::string_view::npos || !all_digits(fraction)) return std::nullopt;
  if (!all_digits(whole) && !(may_group && is_in_thousands(whole, separator))) return std::nullopt;

  std::string plain(whole);
  std::erase(plain, separator);
  // A percentage is rounded once, so that 15.2% is the very number that 0.152 is.
  plain.append(".").append(fraction).append(percent && exponent.empty() ? "e-2" : exponent);
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc() || end != plain.data() + plain.size()) return std::nullopt;
  if (percent && !exponent.empty()) number /= 100;
  return negative ? -number : number;
}

}  // namespace

std::optional<double> read_number(std::string_view text, const Notation& notation, std::string_view key,
                                  Thousands thousands) {
  const std::optional<double> by_point = number_with('.', text, thousands);
  if (text.find_first_of(".,") == std::string_view::npos) return by_point;
  const bool file_has_points = notation.decimal_mark == DecimalMark::point;
  if (file_has_points && text.find(',') == std::string_view::npos) return by_point;
  const std::optional<double> by_comma = number_with(',', text, thousands);
  if (!by_point && !by_comma) return std::nullopt;

  const bool known = notation.decimal_mark != DecimalMark::unknown;
  const bool has_its_mark = text.find(file_has_points ? '.' : ',') != std::string_view::npos;
  if (by_point && by_comma && !(known && (has_its_mark || !notation.mark_is_inferred))) {
    throw InputError(
        fmt::format("{} is {}, which is ambiguous: {} or {}; write it without a thousands separator, or give "
                    "--decimal-mark",
                    key, quote(text), *by_point, *by_comma));
  }
  if (!known) return by_point ? by_point : by_comma;
  if (const std::optional<double> number = file_has_points ? by_point : by_comma) return number;
  throw InputError(fmt::format(
      "{} is {}, but the decimal mark here is a {}; use that, with spaces between the items of a list", key,
      quote(text), file_has_points ? "point" : "comma"));
}

double require_number(std::string_view text, const Notation& notation, std::string_view key,
                      std::string_view advice) {
  if (const std::optional<double> number = read_number(text, notation, key)) return *number;
  throw InputError(fmt::format("{} is {}; {}", key, quote(text), advice));
}

bool is_missing(std::string_view text) { return is_among(text, kMissing); }

DecimalMark decimal_mark_of(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return DecimalMark::unknown;
  const bool by_point = number_with('.', text, Thousands::allowed).has_value();
  const bool by_comma = number_with(',', text, Thousands::allowed).has_value();
  if (by_point == by_comma) return DecimalMark::unknown;
  return by_point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace tightmc
