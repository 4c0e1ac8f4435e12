#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tightmc/graph/graph.hpp"

namespace tightmc {

/// Bounds on a value over all paths.
struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool is_point() const { return low == high; }
};

/// What reverse-mode differentiation knows at one node.
struct Reverse {
  Real adjoint;  ///< The output's derivative by the node.
  Real result;
  std::span<const Real> in;
  std::uint32_t tag;
  std::span<Real> out;  ///< To be filled with the output's derivative by each operand.
};

/// Everything about an operation but its SIMD kernel. Those that only the compiler makes have no range or
/// reverse, and no derivative passes through a lookup or an external function.
struct Operation {
  int cost;  ///< About the time of that many additions; for each operand of a root.
  double (*value)(std::span<const double> in, std::uint32_t tag);
  Range (*range)(std::span<const Range> in);
  void (*reverse)(const Reverse& at);
  /// An expression in the operands {0}, {1}, ...; empty where the printer has a routine.
  std::string_view cuda;
};

const Operation& define(Op op);

/// Of one use on one path, in additions.
inline int cost(Op op, std::size_t operands) {
  return define(op).cost * (op == Op::root ? static_cast<int>(operands) : 1);
}

/// A root is found by Halley's method on ln(rising / falling), from 0. It converges cubically, so a step this
/// small leaves an error under 1e-9. One that has not converged is NaN.
inline constexpr double kRootLastStep = 2e-3;
inline constexpr int kRootMostSteps = 40;
inline constexpr double kRootGuard = 1e-300;  ///< Keeps empty sums and flat slopes from dividing by 0.

}  // namespace tightmc
