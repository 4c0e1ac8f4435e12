#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "tightmc/errors.hpp"

namespace tightmc {

using Json = nlohmann::ordered_json;

/// Takes a command's records, one at a time and in order.
using Sink = std::function<void(const Json&)>;

inline constexpr std::size_t kMostNesting = 32;

/// Text that is not JSON.
struct SyntaxError : InputError {
  SyntaxError(const std::string& message, std::size_t lines) : InputError(message), lines_before(lines) {}
  std::size_t lines_before;  ///< How many lines of the text come before the fault.
};

/// Also refuses a repeated key and nesting past kMostNesting. After an error, `value` holds what was read.
void parse_json(std::string_view text, Json& value);

/// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value);

}  // namespace tightmc
