#include "tightmc/backend/cuda/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "tightmc/backend/cuda/loops.hpp"
#include "tightmc/backend/cuda/source.hpp"
#include "tightmc/backend/job.hpp"

namespace tightmc::cuda {
namespace {

// Each line has a variable `v` for its latest value, and `p` for the previous turn's if that is read. A value
// that is read later still is also stored in its slot, as the table-driven kernel would.
class Printer {
 public:
  explicit Printer(const Program& program)
      : statements_(statements_of(program)), loops_(find_loops(statements_)) {
    for (const Loop& loop : loops_) {
      lines_ += loop.length;
      loop_of_.resize(loop.end(), &loop);
    }
    for (const Statement& statement : statements_) is_stored_.push_back(statement.is_listed);
  }

  [[nodiscard]] std::size_t lines() const { return lines_; }

  // From last to first, because a line's readers decide whether it stores.
  std::string body() {
    std::vector<std::string> parts;
    for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop) parts.push_back(code(*loop));
    return fmt::format("{}{}", declarations_, fmt::join(parts.rbegin(), parts.rend(), ""));
  }

 private:
  using Turns = std::vector<std::size_t>;  // A number for each turn of a loop.
  using Carried = std::set<std::size_t>;   // Lines whose value the next turn reads.

  static Turns over(const Loop& loop, std::size_t line, const std::function<std::size_t(std::size_t)>& of) {
    Turns turns;
    for (std::size_t at = line; at < loop.end(); at += loop.length) turns.push_back(of(at));
    return turns;
  }

  std::string code(const Loop& loop) {
    Carried carried;
    std::vector<std::string> values;
    for (std::size_t line = loop.start; line < loop.start + loop.length; ++line) {
      OperandNames names;
      for (std::size_t which = 0; which < statements_[line].in.size(); ++which)
        names[which] = read(loop, line, which, carried);
      values.push_back(expression(statements_[line].op, names));
    }
    std::string lines;
    for (std::size_t i = 0; i < loop.length; ++i) lines += assignment(loop, loop.start + i, values[i]);
    if (loop.turns == 1) return lines;
    std::string before;
    for (const std::size_t line : carried) {
      before += fmt::format("  double p{} = {};\n", line, recall({line - loop.length}));
      lines += fmt::format("  p{0} = v{0};\n", line);
    }
    return fmt::format("{}#pragma unroll 1\n  for (int turn = 0; turn < {}; ++turn) {{\n{}  }}\n", before,
                       loop.turns, lines);
  }

  std::string assignment(const Loop& loop, std::size_t line, const std::string& value) {
    const Turns made = over(loop, line, std::identity());
    if (is_accumulation(statements_[line].op)) return fmt::format("  sums[{}] += {};\n", place(made), value);
    declarations_ += fmt::format("  double v{};\n", line);
    const bool stores = std::any_of(made.begin(), made.end(), [&](std::size_t at) { return is_stored_[at]; });
    return fmt::format("  {}v{} = {};\n", stores ? "slots[" + place(made) + "] = " : "", line, value);
  }

  std::string read(const Loop& loop, std::size_t line, std::size_t which, Carried& carried) {
    const Turns indices = over(loop, line, [&](std::size_t at) { return statements_[at].in[which].index; });
    const Operand first = statements_[line].in[which];
    if (first.kind == Operand::Kind::number) return by_turn(indices);
    if (first.kind == Operand::Kind::input) return "inputs[" + by_turn(indices) + "]";
    if (loop.turns == 1 || first.index + loop.length < loop.start) return recall(indices);
    if (first.index >= loop.start) return fmt::format("v{}", first.index);
    carried.insert(first.index + loop.length);
    return fmt::format("p{}", first.index + loop.length);
  }

  std::string recall(const Turns& values) {
    const Loop& loop = *loop_of_[values.front()];
    const bool is_one = std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
    if (is_one && values.front() + loop.length >= loop.end())
      return fmt::format("v{}", values.front() - (loop.turns - 1) * loop.length);
    for (const std::size_t value : values) is_stored_[value] = true;
    return "slots[" + place(values) + "]";
  }

  // In slots or in sums.
  std::string place(Turns statements) {
    for (std::size_t& at : statements) at = statements_[at].out * kReplicates;
    return by_turn(statements);
  }

  std::string by_turn(const Turns& numbers) {
    const std::size_t stride = numbers.size() > 1 ? numbers[1] - numbers[0] : 0;
    const auto is_uneven = [&](std::size_t a, std::size_t b) { return b - a != stride; };
    if (std::adjacent_find(numbers.begin(), numbers.end(), is_uneven) == numbers.end()) {
      return stride == 0 ? std::to_string(numbers[0])
                         : fmt::format("({} + {} * turn)", numbers[0], static_cast<std::ptrdiff_t>(stride));
    }
    declarations_ += fmt::format("  static const int t{}[] = {{{}}};\n", tables_, fmt::join(numbers, ", "));
    return fmt::format("t{}[turn]", tables_++);
  }

  std::vector<Statement> statements_;
  std::vector<Loop> loops_;
  std::vector<const Loop*> loop_of_;
  std::vector<bool> is_stored_;
  std::size_t lines_ = 0;
  std::size_t tables_ = 0;
  std::string declarations_;
};

}  // namespace

std::optional<Printed> print(const Program& program) {
  constexpr std::size_t kMostInstructions = 1 << 17;
  constexpr std::size_t kMostStatements = 4096;
  constexpr std::size_t kMostValues = 1024;  // Alive at once outside the slots.
  if (program.instructions.size() > kMostInstructions) return std::nullopt;
  Printer printer(program);
  Printed printed{.statements = printer.lines()};
  if (printed.statements > (program.slots <= kMostValues ? kMostStatements : kMostValues))
    return std::nullopt;
  const bool is_mostly_loops = 4 * printed.statements < program.instructions.size();
  printed.source = with_routines(printer.body(), printed.is_short() && is_mostly_loops);
  return printed;
}

}  // namespace tightmc::cuda
