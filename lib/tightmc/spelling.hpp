#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tightmc {

/// Whether two names differ only in letter case and in what separates their words: "Down-Out" is "down_out".
bool same_name(std::string_view one, std::string_view other);

/// Whether it is the same name as one of `names`.
bool is_among(std::string_view name, std::span<const std::string_view> names);

/// A key for looking names up: equal just for those that are the same.
std::string name_key(std::string_view name);

/// Advice for a name that is not among `known`: "did you mean <the nearest>?", or "use one of <them all>".
std::string suggest(std::string_view name, std::span<const std::string_view> known);

/// A user's text as a message shows it: in quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace tightmc
