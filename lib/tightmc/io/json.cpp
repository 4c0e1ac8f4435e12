#include "tightmc/io/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

/// Builds a value from the parser's events. The stock builder lets a repeated key win, in quadratic time.
class Builder {
 public:
  Builder(std::string_view text, Json& root) : text_(text), root_(root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }

  bool start_object(std::size_t /*size*/) {
    open(Json::value_t::object);
    members().reserve(8);  // Growing copies every member.
    return true;
  }

  bool key(std::string& name) {
    members().emplace_back(name, nullptr);
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool end_object() {
    keys_.clear();
    for (const auto& member : members()) keys_.emplace_back(member.first);
    std::sort(keys_.begin(), keys_.end());
    const auto repeated = std::adjacent_find(keys_.begin(), keys_.end());
    open_.pop_back();
    if (repeated == keys_.end()) return true;
    throw InputError(fmt::format("{} is a duplicate key; give it once", quote(path().append(*repeated))));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) {
    // The parser's own words follow its position, which is of no use in a file of many records.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash == std::string_view::npos ? cause.find("] ") + 2 : dash + 3);
    cause = cause.substr(0, std::min(cause.find("; last read"), cause.find(" parsing '")));
    const std::string_view before = text_.substr(0, position > 0 ? position - 1 : 0);
    const std::string_view seen = text_.substr(before.size() - std::min<std::size_t>(before.size(), 24), 30);
    throw SyntaxError(fmt::format("not valid JSON near {}: {}", quote(seen), cause),
                      std::count(before.begin(), before.end(), '\n'));
  }

 private:
  Json::object_t& members() { return open_.back()->get_ref<Json::object_t&>(); }

  Json& slot() {
    if (open_.empty()) return root_;
    return open_.back()->is_array() ? open_.back()->emplace_back() : members().back().second;
  }

  bool add(Json value) {
    slot() = std::move(value);
    return true;
  }

  bool open(Json::value_t type) {
    if (open_.size() == kMostNesting) {
      throw InputError(fmt::format("the nesting is over {} levels deep; use fewer", kMostNesting));
    }
    open_.push_back(&(slot() = Json(type)));
    return true;
  }

  [[nodiscard]] std::string path() const {
    std::string keys;
    for (const Json* outer : open_) {
      if (outer->is_object()) keys += outer->get_ref<const Json::object_t&>().back().first + '.';
    }
    return keys;
  }

  std::string_view text_;
  Json& root_;
  std::vector<Json*> open_;
  std::vector<std::string_view> keys_;
};

}  // namespace

void parse_json(std::string_view text, Json& value) {
  // The parser would take a NUL for the end, and drop what follows.
  if (text.find('\0') != std::string_view::npos) throw SyntaxError("not valid JSON: it holds a NUL byte", 0);
  Builder builder(text, value);
  Json::sax_parse(text, &builder);
}

std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace tightmc
