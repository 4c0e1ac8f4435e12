#include "tightmc/spelling.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tightmc {
namespace {

constexpr std::size_t kLongestQuote = 60;

bool separates_words(char letter) {
  return letter == ' ' || letter == '_' || letter == '-' || letter == '/' || letter == '.';
}

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}

/// The insertions, deletions, changes and swaps of neighbours that turn one text into the other.
std::size_t edit_distance(std::string_view one, std::string_view other) {
  const auto match = [&](std::size_t i, std::size_t j) {
    return lower_case(one[i - 1]) == lower_case(other[j - 1]);
  };
  std::vector<std::vector<std::size_t>> edits(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
  for (std::size_t i = 0; i <= one.size(); ++i) {
    for (std::size_t j = 0; j <= other.size(); ++j) {
      std::size_t& best = edits[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best =
          std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (match(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && match(i, j - 1) && match(i - 1, j))
        best = std::min(best, edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

}  // namespace

bool same_name(std::string_view one, std::string_view other) {
  for (std::size_t i = 0, j = 0;; ++i, ++j) {
    while (i < one.size() && separates_words(one[i])) ++i;
    while (j < other.size() && separates_words(other[j])) ++j;
    if (i == one.size() || j == other.size()) return i == one.size() && j == other.size();
    if (lower_case(one[i]) != lower_case(other[j])) return false;
  }
}

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::any_of(names.begin(), names.end(),
                     [&](std::string_view each) { return same_name(name, each); });
}

std::string name_key(std::string_view name) {
  std::string key;
  for (const char letter : name) {
    if (!separates_words(letter)) key += lower_case(letter);
  }
  return key;
}

std::string suggest(std::string_view name, std::span<const std::string_view> known) {
  name = name.substr(0, kLongestQuote);
  std::string_view nearest;
  std::size_t fewest = name.size() / 3 + 2;  // Anything further is no likely slip.
  std::string all;
  for (const std::string_view candidate : known) {
    const bool abbreviated = name.size() > 2 && name.size() < candidate.size() &&
                             (same_name(name, candidate.substr(0, name.size())) ||
                              same_name(name, candidate.substr(candidate.size() - name.size())));
    const std::size_t edits = std::min(edit_distance(name, candidate), abbreviated ? 2 : fewest);
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
    all.append(all.empty() ? "" : ", ").append(candidate);
  }
  return nearest.empty() ? "use one of " + all : "did you mean " + std::string(nearest) + "?";
}

std::string quote(std::string_view text) {
  std::string shown(text.substr(0, kLongestQuote));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return '"' + shown + (text.size() > kLongestQuote ? "...\"" : "\"");
}

}  // namespace tightmc
