#include "tightmc/backend/cuda/loops.hpp"

#include <algorithm>
#include <span>

#include "tightmc/backend/cuda/source.hpp"

namespace tightmc::cuda {
namespace {

bool repeats(const std::vector<Statement>& statements, std::size_t start, std::size_t at,
             std::size_t length) {
  const Statement& now = statements[at];
  const Statement& before = statements[at - length];
  const std::size_t in_reach = (at - start) % length + length;
  // A value just out of reach would go through memory, where another start or a longer turn keeps it in
  // reach.
  const auto is_alike = [&](const Operand& later, const Operand& earlier) {
    if (later.kind != earlier.kind) return false;
    if (later.kind != Operand::Kind::value) return true;
    const std::size_t age = at - length - earlier.index;
    if (later.index == earlier.index + length) return age <= in_reach || age > 2 * length;
    return std::min(age, at - later.index) > in_reach;
  };
  return now.op == before.op && std::equal(now.in.begin(), now.in.end(), before.in.begin(), is_alike);
}

// The one that saves the most statements.
Loop loop_from(const std::vector<Statement>& statements, std::size_t start) {
  constexpr std::size_t kLongestTurn = 1024;
  std::size_t most_saved = 24;  // Fewer do not pay for the values that a loop may keep in memory.
  Loop best{start};
  for (std::size_t length = 1; length <= kLongestTurn && start + 2 * length <= statements.size(); ++length) {
    std::size_t end = start + length;
    while (end < statements.size() && repeats(statements, start, end, length)) ++end;
    const std::size_t turns = (end - start) / length;
    if ((turns - 1) * length <= most_saved) continue;
    most_saved = (turns - 1) * length;
    best = {start, length, turns};
  }
  return best;
}

}  // namespace

std::vector<Statement> statements_of(const Program& program) {
  std::vector<Statement> statements;
  std::vector<std::size_t> makers(program.slots);
  const auto read = [&](Ref ref) {
    return is_input(ref) ? Operand{Operand::Kind::input, input_index(ref)}
                         : Operand{Operand::Kind::value, makers[ref]};
  };
  for (const Instruction& instruction : program.instructions) {
    const auto& in = instruction.in;
    Statement statement{instruction.op, instruction.out};
    if (instruction.op == Op::lookup) {
      statement.in = {read(program.lists[in[0]]), read(program.lists[in[0] + 1]), {.index = in[1] - 1}};
    } else if (instruction.op == Op::root) {
      statement.in = {{.index = in[0]}, {.index = in[1]}, {.index = in[2]}};
      for (const Ref ref : std::span(program.lists).subspan(in[0], in[1])) {
        if (!is_input(ref)) statements[makers[ref]].is_listed = true;
      }
    } else if (instruction.size == 0) {
      statement.in = {{.index = in[0]}};
    }
    for (std::size_t which = 0; which < instruction.size; ++which)
      statement.in.push_back(read(operand(instruction, which)));
    if (!is_accumulation(instruction.op)) makers[instruction.out] = statements.size();
    statements.push_back(std::move(statement));
  }
  return statements;
}

std::vector<Loop> find_loops(const std::vector<Statement>& statements) {
  std::vector<Loop> loops;
  for (std::size_t start = 0; start < statements.size(); start = loops.back().end())
    loops.push_back(loop_from(statements, start));
  return loops;
}

}  // namespace tightmc::cuda
