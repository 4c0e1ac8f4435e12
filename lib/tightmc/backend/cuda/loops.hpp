#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tightmc/backend/program.hpp"

// A graph's time loop is unrolled. This finds it again, and any other run of instructions that repeats.
namespace tightmc::cuda {

struct Operand {
  enum class Kind { value, input, number };

  Kind kind = Kind::number;
  std::size_t index = 0;  ///< For a value, of the statement that made it.
};

/// An instruction whose operands name the statements that made them, and not slots.
struct Statement {
  Op op = Op::draw;
  std::size_t out = 0;  ///< As in the instruction.
  std::vector<Operand> in;
  bool is_listed = false;  ///< A root reads its value from its slot.
};

std::vector<Statement> statements_of(const Program& program);

/// `turns` runs of `length` statements each. They have the same operations, and where one turn reads a value
/// of its own or of the `length` statements before it, every turn does so alike.
struct Loop {
  std::size_t start = 0;
  std::size_t length = 1;
  std::size_t turns = 1;

  [[nodiscard]] std::size_t end() const { return start + length * turns; }
};

/// Covers the statements in order. One that does not repeat is a loop of one turn.
std::vector<Loop> find_loops(const std::vector<Statement>& statements);

}  // namespace tightmc::cuda
