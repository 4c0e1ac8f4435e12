#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "tightmc/io/json.hpp"
#include "tightmc/techniques/choices.hpp"

namespace tightmc {

/// One record of a book, on its way through a command.
struct Entry {
  std::string_view file;
  std::size_t line = 0;      ///< 0 for flags.
  std::size_t position = 0;  ///< In the book, from 1.
  Json value;                ///< As much of it as could be read.
  std::string error;         ///< Why it gave no result.
  std::string warning;       ///< Why its result is not `ok`.
  Progress progress;         ///< To hand to the engine.

  /// Runs `work` if there is no error yet, and keeps what it throws as the error. True if all is well.
  bool attempt(const std::function<void()>& work);

  /// The message after the file and line.
  [[nodiscard]] std::string locate(std::string_view message) const;

  /// Gives a record the entry's `id`, or else its position, and its `tags`.
  [[nodiscard]] Json label(Json record) const;

  /// The labelled record of its error.
  [[nodiscard]] Json failure() const;
};

}  // namespace tightmc
