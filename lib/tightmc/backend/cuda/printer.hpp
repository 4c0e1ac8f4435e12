#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tightmc/backend/program.hpp"

namespace tightmc::cuda {

/// A program's own kernel, with its repeated runs as loops and its values in registers. It holds none of the
/// program's numbers.
struct Printed {
  std::string source;
  std::size_t statements = 0;  ///< Compiling takes time in proportion.

  /// Such a kernel compiles in about the time that the table-driven one does.
  [[nodiscard]] bool is_short() const { return statements <= 320; }
};

/// Empty if it would not compile in seconds, or not fit in a thread's own memory.
std::optional<Printed> print(const Program& program);

}  // namespace tightmc::cuda
