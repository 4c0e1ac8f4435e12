#include "tightmc/io/typed_options.hpp"

#include <nlohmann/json.hpp>

#include "tightmc/io/history.hpp"
#include "tightmc/io/surface.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

Json typed_number(std::string_view text, const std::string& key) {
  return require_number(text, {.decimal_mark = DecimalMark::point}, key);
}

Json typed_stack(std::string_view text) {
  if (same_name(text, "auto")) return "auto";
  return same_name(text, "none") || same_name(text, "plain") ? Json::array() : Json(split(text, ",+ "));
}

Json history_file(const std::string& path, const std::string& column, const Notation& notation) {
  Json dates = Json::array();
  Json values = Json::array();
  for (const auto& [date, value] : read_history(Text::open(path), column, notation)) {
    dates.push_back(to_string(date));
    values.push_back(value);
  }
  return {{"dates", std::move(dates)}, {"values", std::move(values)}};
}

Json typed_model(const std::string& text, const std::string& key) {
  const std::string source =
      trim(text).starts_with('{') ? text : std::string(Text::open(text).head(kMostRecordBytes));
  Json value;
  try {
    parse_json(source, value);
  } catch (const InputError& error) {
    throw InputError(key + ": " + error.what());
  }
  return value.contains("model") ? value["model"] : value;
}

}  // namespace

std::shared_ptr<Json> read_options(const std::vector<TypedOption>& options, const Notation& notation) {
  using enum TypedOption::Holds;
  auto read = std::make_shared<Json>(Json::object());
  for (auto option = options.begin(); option != options.end(); ++option) {
    const std::string& key = option->key;
    for (const std::string& text : option->texts) {
      switch (option->holds) {
        case flag:
          (*read)[key] = true;
          break;
        case word:
          (*read)[key] = text;
          break;
        case number:
          (*read)[key] = typed_number(text, key);
          break;
        case numbers:
          for (const std::string_view item : split(text, ", "))
            (*read)[key].push_back(typed_number(item, key));
          break;
        case date:
          (*read)[key] = to_string(require_date(text, notation.date_order, key));
          break;
        case dates:
          for (const std::string_view item : split(text, ","))
            (*read)[key].push_back(to_string(require_date(trim(item), notation.date_order, key)));
          break;
        case stack:
          (*read)[key].push_back(typed_stack(text));
          break;
        case history: {
          const std::vector<std::string>& chosen = std::next(option)->texts;
          (*read)[key] = history_file(text, chosen.empty() ? "" : chosen.back(), notation);
          break;
        }
        case column:
          break;
        case model:
          (*read)[key] = typed_model(text, key);
          break;
        case quotes: {
          const auto rate =
              read->contains("rate") ? std::optional(read->at("rate").get<double>()) : std::nullopt;
          (*read)[key] = read_quotes(Text::open(text), rate, notation);
        }
      }
    }
  }
  return read;
}

}  // namespace tightmc
