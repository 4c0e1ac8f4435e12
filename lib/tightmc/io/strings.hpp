#pragma once

#include <string_view>
#include <vector>

namespace tightmc {

/// True of empty text too.
bool all_digits(std::string_view text);

/// Each takes it off the text if it is there, and says whether it was.
bool take_prefix(std::string_view& text, std::string_view prefix);
bool take_suffix(std::string_view& text, std::string_view suffix);

/// Without spaces at either end, no-break spaces included.
std::string_view trim(std::string_view text);

/// The pieces between any of `separators`, empty ones left out.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

}  // namespace tightmc
