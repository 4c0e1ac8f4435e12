#include "tightmc/io/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "tightmc/io/names.hpp"
#include "tightmc/io/result_json.hpp"

namespace tightmc {
namespace {

void add_cells(FlatRecord& cells, const std::string& name, const Json& value) {
  if (value.is_object()) {
    for (const auto& [key, inner] : value.get_ref<const Json::object_t&>()) {
      const bool in_name = key == "asset" || key == "other_asset" || key == "time";
      if (!in_name) add_cells(cells, key == "value" ? name : fmt::format("{}_{}", name, key), inner);
    }
  } else if (value.is_array() && name.ends_with("confidence_interval")) {
    cells.emplace_back(name + "_low", value[0]);
    cells.emplace_back(name + "_high", value[1]);
  } else if (value.is_array() && !value.empty() && value[0].is_object()) {
    for (std::size_t index = 0; index < value.size(); ++index) {
      const std::string suffix = entry_suffix(value[index]);
      add_cells(cells, name + (suffix.empty() ? fmt::format("_{}", index) : suffix), value[index]);
    }
  } else {
    cells.emplace_back(name, value);
  }
}

/// Whether a result may have a column of this name, so that a tag must not take it.
bool is_reserved(const std::string& name, const Layout& layout) {
  const auto is_greek = [&](std::string_view greek) {
    return name == greek || name.starts_with(std::string(greek) + '_');
  };
  return is_listed(name, layout.columns) || name == "error" || name == "note" || name == "more" ||
         name.starts_with("tags_") || std::any_of(kNames<Greek>.begin(), kNames<Greek>.end(), is_greek);
}

}  // namespace

FlatRecord flatten(const Json& record, const Layout& layout) {
  FlatRecord cells;
  cells.reserve(32);
  for (const auto& [key, value] : record.get_ref<const Json::object_t&>()) {
    if (key == "tags") {
      for (const auto& [name, tag] : value.get_ref<const Json::object_t&>()) {
        cells.emplace_back(is_reserved(name, layout) ? "tags_" + name : name,
                           tag.is_structured() ? Json(to_text(tag)) : tag);
      }
    } else if (key == "greeks") {
      for (const auto& [name, greek] : value.get_ref<const Json::object_t&>()) add_cells(cells, name, greek);
    } else if (key != "controls") {
      add_cells(cells, key, value);
    }
  }
  return cells;
}

const Json& cell_at(const FlatRecord& record, std::string_view column) {
  static const Json kNothing;
  const auto found =
      std::find_if(record.begin(), record.end(), [&](const auto& cell) { return cell.first == column; });
  return found == record.end() ? kNothing : found->second;
}

bool is_listed(std::string_view column, const std::vector<std::string>& columns) {
  return std::find(columns.begin(), columns.end(), column) != columns.end();
}

std::vector<std::string> columns_of(std::span<const FlatRecord> records, const Layout& layout) {
  std::vector<std::string> columns = layout.columns;
  std::unordered_set<std::string_view> placed(layout.columns.begin(), layout.columns.end());
  std::unordered_set<std::string_view> present;
  placed.insert({"note", "error"});
  for (const FlatRecord& record : records) {
    for (const auto& cell : record) {
      if (present.insert(cell.first).second && !placed.contains(cell.first) &&
          columns.size() < kMostSheetColumns) {
        columns.push_back(cell.first);
      }
    }
  }
  std::erase_if(columns, [&](const std::string& name) {
    return is_listed(name, layout.optional) && !present.contains(name);
  });
  columns.insert(columns.end(), {"note", "error"});
  return columns;
}

std::string plain_text(const Json& cell) {
  if (cell.is_null()) return {};
  if (cell.is_string()) return cell.get<std::string>();
  if (cell.is_number_float()) return fmt::format("{}", cell.get<double>());
  if (!cell.is_array()) return to_text(cell);
  std::string items;
  for (const Json& item : cell) items.append(items.empty() ? "" : " ").append(plain_text(item));
  return items;
}

}  // namespace tightmc
