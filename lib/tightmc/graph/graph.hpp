#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "tightmc/graph/real.hpp"

namespace tightmc {

/// operations.cpp defines each.
enum class Op : std::uint8_t {
  draw,
  argument,
  add,
  subtract,
  multiply,
  divide,
  quotient,
  negate,
  max,
  min,
  sqrt,
  exp,
  log,
  normal_cdf,
  inverse_normal,
  rectified,
  rectified_slope,
  compare,
  both,
  either,
  flip,
  select,
  splice,
  lookup,
  root,
  external,
  // Only the compiler makes these.
  multiply_add,
  multiply_subtract,
  subtract_product,
  add_products,
  multiply_twice,
  exp_of_sum,
  normal_draw,
  root_times_add,
  sum_times_add,
  accumulate,
  accumulate_product,
  count
};

/// An operand: a node if 0 or more, else the complement of an input's index.
using Ref = std::int32_t;
constexpr bool is_input(Ref ref) { return ref < 0; }
constexpr std::size_t input_index(Ref ref) { return ~static_cast<std::uint32_t>(ref); }
constexpr Ref input_ref(std::size_t index) { return ~static_cast<Ref>(index); }

/// A function that the graph cannot see into: a column of values for each argument in, one column out.
using External = std::function<void(std::span<const double* const> arguments, std::span<double> values)>;

struct Node {
  Op op;
  std::uint32_t tag;    ///< A draw's dimension, a root's number of rising terms, or an index.
  std::uint32_t first;  ///< Its operands' place in the graph's pool.
  std::uint32_t size;
};

/// The recorded arithmetic of one path, in the order in which it ran. Each fixed number that meets a varying
/// one becomes an input, so that the nodes hold the shape of a calculation and none of its numbers.
class Graph {
 public:
  /// While one lives, arithmetic on Real in its thread goes into the graph.
  class Recorder {
   public:
    explicit Recorder(Graph& graph);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

   private:
    Graph* outer_;
  };

  Graph();

  /// The graph being recorded. Throws if there is none.
  static Graph& current();

  /// Notes which way a choice among fixed numbers went, as part of the shape.
  static bool decide(bool outcome);

  /// Appends a node. The result of an operation on fixed numbers alone should be computed instead.
  Real append(Op op, std::span<const Real> operands, std::uint32_t tag = 0);
  Real append(Op op, std::initializer_list<Real> operands) {
    return append(op, {operands.begin(), operands.size()}, 0);
  }

  /// The path's uniform in the given dimension.
  Real draw(std::size_t dimension) { return append(Op::draw, {}, static_cast<std::uint32_t>(dimension)); }

  /// A number that the job supplies for each path.
  Real argument(std::size_t index) { return append(Op::argument, {}, static_cast<std::uint32_t>(index)); }

  Real call(External function, std::span<const Real> arguments);

  /// The node of a varying number, or a new input for a fixed one.
  Ref ref(Real real);
  [[nodiscard]] Real real(Ref ref) const {
    return is_input(ref) ? inputs_[input_index(ref)] : Real::of_node(ref);
  }

  [[nodiscard]] Ref size() const { return static_cast<Ref>(nodes_.size()); }
  [[nodiscard]] const Node& operator[](Ref node) const { return nodes_[static_cast<std::size_t>(node)]; }
  /// Valid until the next append.
  [[nodiscard]] std::span<const Ref> operands(Ref node) const {
    return {pool_.data() + (*this)[node].first, (*this)[node].size};
  }
  [[nodiscard]] const std::vector<double>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<External>& externals() const { return externals_; }

  /// Whether the two differ in their inputs alone.
  [[nodiscard]] bool same_shape(const Graph& other) const;

 private:
  std::vector<Node> nodes_;
  std::vector<Ref> pool_;
  std::vector<double> inputs_;
  std::vector<External> externals_;
  std::vector<bool> decisions_;
};

/// One term size * exp(slope * z) of a sum of exponentials. The size is not negative.
struct Exponential {
  Real size;
  Real slope;
};

/// Beyond it, the normal density is 0 in double precision.
inline constexpr double kFarthestNormal = 40;

/// The z at which the sum of `rising` overtakes the sum of `falling`, held within kFarthestNormal.
/// No slope of `rising` may be below one of `falling`, which makes it unique.
Real crossing(std::span<const Exponential> rising, std::span<const Exponential> falling);

/// a / b, but 0 where a is 0: a branch that was not taken passes back no derivative, whatever its value.
Real quotient(Real a, Real b);

}  // namespace tightmc
