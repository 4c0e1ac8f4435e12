#include "tightmc/io/row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tightmc/io/json_values.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

/// A number, a date or a truth value; nothing for other text.
std::optional<Json> plain_value(std::string_view text, const Notation& notation, std::string_view name,
                                Thousands thousands) {
  std::uint64_t whole = 0;  // A seed needs all 64 bits.
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error == std::errc() && end == text.data() + text.size()) return Json(whole);
  if (const auto number = read_number(text, notation, name, thousands)) return Json(*number);
  if (const auto date = read_date(text, notation.date_order, name)) return Json(to_string(*date));
  if (same_name(text, "true") || same_name(text, "yes")) return Json(true);
  if (same_name(text, "false") || same_name(text, "no")) return Json(false);
  return std::nullopt;
}

Json word_list(std::string_view cell) {
  if (same_name(cell, "auto")) return "auto";
  if (same_name(cell, "true") || same_name(cell, "all")) return true;
  Json words = Json::array();
  if (same_name(cell, "none") || same_name(cell, "plain") || same_name(cell, "false")) return words;
  for (const std::string_view word : split(cell, " ,;+")) words.emplace_back(word);
  return words;
}

Json value_list(std::string_view cell, const Notation& notation, std::string_view name) {
  Json items = Json::array();
  const std::vector<std::string_view> pieces = split(cell, " \t\n");
  // A word such as `continuous` stands for the whole list, and a date may have spaces in it.
  if (pieces.size() == 1 && cell.find_first_of("0123456789") == std::string_view::npos) return cell;
  if (const auto date = pieces.size() > 1 ? read_date(cell, notation.date_order, name) : std::nullopt) {
    return Json::array({to_string(*date)});
  }
  for (const std::string_view piece : pieces) {
    std::optional<Json> item = plain_value(piece, notation, name, Thousands::refused);
    if (!item) {
      throw InputError(
          fmt::format("{} has {}; use numbers or dates with spaces between, and no thousands separators",
                      name, quote(piece)));
    }
    items.push_back(std::move(*item));
  }
  return items;
}

Json cell_value(std::string_view cell, Column::Holds holds, const Notation& notation, std::string_view name) {
  using enum Column::Holds;
  if (holds == text) return cell;
  if (cell.front() == '[' || cell.front() == '{') {
    Json value;
    try {
      parse_json(cell, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
    return value;
  }
  if (holds == words) return word_list(cell);
  if (holds == one || holds == one_or_more) {
    if (std::optional<Json> value = plain_value(cell, notation, name, Thousands::allowed))
      return std::move(*value);
    if (holds == one || cell.find(' ') == std::string_view::npos) return cell;
  }
  Json items = value_list(cell, notation, name);
  const bool one_number = items.is_array() && items.size() == 1 && items[0].is_number();
  const bool is_count = holds == schedule && one_number && std::fmod(items[0].get<double>(), 1) == 0;
  return is_count ? items[0] : items;
}

/// Where the path leads, made if need be.
Json& place_for(const std::vector<std::string>& keys, Json& request, std::string_view name) {
  Json* place = &request;
  for (const std::string& key : keys) {
    if (place->is_null()) *place = object_for(10);
    if (!place->is_object()) break;
    place = &(*place)[key];
  }
  if (!place->is_null())
    throw InputError(fmt::format("{} gives what another column gives too; fill in one of them", name));
  return *place;
}

/// The value at section.key, or null.
Json* member(Json& request, const char* section, const char* key) {
  const auto outer = request.find(section);
  if (outer == request.end() || !outer->contains(key)) return nullptr;
  return &(*outer)[key];
}

/// `monitoring` may stand alone for a barrier's.
void nest_monitoring(Json& request) {
  const Json* barrier = member(request, "product", "barrier");
  const Json* monitoring = member(request, "product", "monitoring");
  if (barrier == nullptr || monitoring == nullptr || !barrier->is_object()) return;
  place_for({"product", "barrier", "monitoring"}, request, "monitoring") = *monitoring;
  request["product"].erase("monitoring");
}

/// Pairs the lists in dividends_time and dividends_amount.
void pair_dividends(Json& request) {
  Json* dividends = member(request, "market", "dividends");
  if (dividends == nullptr || !dividends->is_object()) return;
  const Json times = dividends->value("time", Json());
  const Json amounts = dividends->value("amount", Json());
  if (!times.is_array() || !amounts.is_array() || times.size() != amounts.size() || dividends->size() != 2) {
    throw InputError("dividends_time and dividends_amount do not match; give an amount for each time");
  }
  *dividends = Json::array();
  for (std::size_t i = 0; i < times.size(); ++i)
    dividends->push_back({{"time", times[i]}, {"amount", amounts[i]}});
}

/// Cuts a matrix that is written row after row into its rows.
void fold_correlation(Json& request) {
  Json* flat = member(request, "model", "correlation");
  if (flat == nullptr || !flat->is_array() || flat->empty() || !flat->front().is_number()) return;
  const auto size = static_cast<std::size_t>(std::sqrt(static_cast<double>(flat->size())));
  Json rows = Json::array();
  for (std::size_t i = 0; i < flat->size(); ++i) rows[i / size].push_back((*flat)[i]);
  *flat = std::move(rows);
}

[[noreturn]] void refuse_column(std::string_view name) {
  std::vector<std::string> known;
  for (const Column& column : book_columns()) known.push_back(column.name());
  const std::string advice = suggest(name, std::vector<std::string_view>(known.begin(), known.end()));
  throw InputError(fmt::format("unknown column {}; {}to pass a column of your own through, give --keep {}",
                               quote(name), advice.ends_with('?') ? advice + " Or, " : "", quote(name)));
}

}  // namespace

RowReader::RowReader(const std::vector<std::string>& names, const std::vector<std::string>& keep,
                     const Notation& notation)
    : notation_(notation) {
  for (const std::string& name : names) {
    Target target{.name = name, .column = find_column(name)};
    const auto is_this = [&](const std::string& other) { return same_name(other, name); };
    const auto kept = std::find_if(keep.begin(), keep.end(), is_this);
    if (name.size() > 5 && same_name(name.substr(0, 5), "tags")) target.tag = name.substr(5);
    if (kept != keep.end()) target.tag = *kept;
    if (target.column != nullptr) {
      for (const std::string_view key : split(target.column->path, ".")) target.keys.emplace_back(key);
    } else if (target.tag.empty() && !name.empty()) {
      refuse_column(name);
    }
    const auto is_same = [&](const Target& other) {
      return target.column != nullptr ? other.column == target.column
                                      : !name.empty() && other.tag == target.tag;
    };
    if (std::any_of(targets_.begin(), targets_.end(), is_same)) {
      throw InputError(fmt::format("the column {} is a duplicate; keep one", quote(name)));
    }
    targets_.push_back(std::move(target));
  }
}

void RowReader::read_cell(const Target& target, std::string_view cell, Json& request) const {
  if (target.name.empty()) {
    throw InputError(
        fmt::format("{} is in a column with no name; name the column or remove it", quote(cell)));
  }
  if (target.column != nullptr) {
    Json value = cell_value(cell, target.column->holds, notation_, target.name);
    place_for(target.keys, request, target.name) = std::move(value);
  }
}

void RowReader::to_json(std::span<const std::string> cells, Json& request) const {
  request = object_for(8);
  std::string first_error;
  const std::size_t count = std::min(cells.size(), targets_.size());
  for (std::size_t index = 0; index < count; ++index) {
    try {
      if (const std::string_view cell = trim(cells[index]); !cell.empty())
        read_cell(targets_[index], cell, request);
    } catch (const InputError& error) {
      if (first_error.empty()) first_error = error.what();
    }
  }
  for (std::size_t index = 0; index < count; ++index) {
    const Target& target = targets_[index];
    if (!target.tag.empty()) place_for({"tags", target.tag}, request, target.name) = trim(cells[index]);
  }
  if (!first_error.empty()) throw InputError(first_error);
  nest_monitoring(request);
  pair_dividends(request);
  fold_correlation(request);
}

Json cells_to_json(const NamedCells& cells) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [name, value] : cells) {
    names.push_back(name);
    values.push_back(value);
  }
  Json request;
  RowReader(names).to_json(values, request);
  return request;
}

}  // namespace tightmc
