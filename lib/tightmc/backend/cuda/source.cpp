#include "tightmc/backend/cuda/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tightmc/backend/cuda/routines.hpp"
#include "tightmc/backend/job.hpp"
#include "tightmc/graph/operations.hpp"
#include "tightmc/graph/rectified.hpp"

namespace tightmc::cuda {
namespace {

// This many blocks at once leave a thread 80 registers, and give each scheduler six warps to choose from.
constexpr int kBlocksAMultiprocessor = 6;

std::string_view pattern(Op op) {
  if (op == Op::draw) return "draw(path, {0})";
  if (op == Op::normal_draw) return "normcdfinv(draw(path, {0}))";
  if (op == Op::lookup) return "lookup({0}, &{1}, {2})";
  if (op == Op::root) return "root(Operands{{lists + {0}, inputs, slots}}, {1}, {2})";
  return define(op).cuda;
}

OperandNames names_in_table(Op op) {
  if (op == Op::lookup) return {"list()[0]", "inputs[~list().refs[1]]", "step[3] - 1"};
  const bool takes_numbers = op == Op::root || pattern(op).find("draw(") != std::string_view::npos;
  OperandNames names;
  for (std::size_t which = 0; which < kMostOperands; ++which) {
    names[which] = takes_numbers ? fmt::format("step[{}]", 2 + which) : fmt::format("in[{}]", which);
  }
  return names;
}

// The table is long, so only the kernels that read it get it.
std::string rectified_routines() {
  const OctaveTable& table = rectified_table();
  std::string rows;
  for (const OctaveTable::Row& row : table.rows)
    rows += fmt::format("{{{}}},\n", fmt::join(row.begin(), row.end(), ","));
  return fmt::format(R"(constexpr int kPieceBits = {}, kFirstOctave = {}, kRows = {};
constexpr double kRectifiedOffset = {};
alignas(64) __device__ const double kRectifiedRows[kRows][{}] = {{{}}};
{})",
                     OctaveTable::kPieceBits, table.first_octave, table.rows.size(), kRectifiedOffset,
                     OctaveTable::kCoefficients, rows, kRectifiedRoutines);
}

}  // namespace

std::string with_routines(const std::string& path_body, bool inlined) {
  return fmt::format(
      R"(#define ROUTINE __device__ {}
namespace tightmc {{
typedef unsigned long long u64;
typedef unsigned u32;
constexpr u32 kReplicates = {}, kSobolBits = {}, kScrambler0 = {}U, kScrambler1 = {}U, kScrambler2 = {}U;
constexpr u64 kGoldenGamma = {}ULL, kMixer0 = {}ULL, kMixer1 = {}ULL;
constexpr double kRootGuard = {}, kRootLastStep = {}, kFarthestNormal = {};
constexpr int kRootMostSteps = {}, kBlockThreads = {}, kBlocksAMultiprocessor = {};
{}{} {{
{}}}
}}
)",
      inlined ? "__forceinline__" : "__noinline__", kReplicates, kSobolBits, kScramblers[0], kScramblers[1],
      kScramblers[2], kGoldenGamma, kMixers[0], kMixers[1], kRootGuard, kRootLastStep, kFarthestNormal,
      kRootMostSteps, Driver::kBlockThreads, kBlocksAMultiprocessor,
      path_body.find("rectified") == std::string::npos ? "" : rectified_routines(), kRoutines, path_body);
}

std::string expression(Op op, const OperandNames& names) {
  const auto fill = [&](const auto&... name) { return fmt::format(fmt::runtime(pattern(op)), name...); };
  return std::apply(fill, names);
}

Ref operand(const Instruction& instruction, std::size_t which) {
  const std::uint32_t index = instruction.in[which];
  return which < instruction.size && (instruction.inputs >> which & 1) != 0 ? input_ref(index)
                                                                            : static_cast<Ref>(index);
}

std::string table_driven_source() {
  std::string cases;
  for (int code = 0; code < static_cast<int>(Op::count); ++code) {
    const auto op = static_cast<Op>(code);
    const std::string value = expression(op, names_in_table(op));
    if (value.empty()) continue;
    cases += fmt::format("      case {}: {} {}; break;\n", code,
                         is_accumulation(op) ? "sums[out] +=" : "slots[out] =", value);
  }
  return with_routines(
      fmt::format(
          R"(  for (const int *step = steps, *end = step + (u64)step_count * {0}; step != end; step += {0}) {{
    const Operands in = {{step + 2, inputs, slots}};
    const auto list = [&] {{ return Operands{{lists + step[2], inputs, slots}}; }};
    const u64 out = (u64)step[1] * kReplicates;
    switch (step[0]) {{
{1}      default: sums[0] = not_a_number();
    }}
  }}
)",
          2 + kMostOperands, cases),
      true);
}

std::vector<Ref> encode(const Program& program) {
  std::vector<Ref> table;
  table.reserve(program.instructions.size() * (2 + kMostOperands));
  for (const Instruction& instruction : program.instructions) {
    table.insert(table.end(), {static_cast<Ref>(instruction.op), static_cast<Ref>(instruction.out)});
    for (std::size_t which = 0; which < kMostOperands; ++which) table.push_back(operand(instruction, which));
  }
  return table;
}

}  // namespace tightmc::cuda
