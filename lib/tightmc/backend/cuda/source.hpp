#pragma once

#include <array>
#include <string>
#include <vector>

#include "tightmc/backend/program.hpp"

// CUDA source with the kernels `simulate` and `fold`. Both forms do the same arithmetic in the same order.
namespace tightmc::cuda {

inline constexpr std::size_t kMostOperands = std::tuple_size_v<decltype(Instruction::in)>;
using OperandNames = std::array<std::string, kMostOperands>;

/// The whole source around the body of the function that runs one path.
std::string with_routines(const std::string& path_body, bool inlined);

/// Empty for an operation that stays on the CPU. A draw takes its dimension; a lookup its index, first entry
/// and size; and a root its list's start and length, and its tag.
std::string expression(Op op, const OperandNames& names);

/// A slot or an input, as in a graph. Past the instruction's operands, the number that stands there.
Ref operand(const Instruction& instruction, std::size_t which);

/// One kernel for every program, which reads its instructions from a table and keeps values in memory.
std::string table_driven_source();

/// That table: for each instruction its operation, its result's place and its operands.
std::vector<Ref> encode(const Program& program);

}  // namespace tightmc::cuda
