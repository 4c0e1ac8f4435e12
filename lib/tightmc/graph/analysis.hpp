#pragma once

#include <span>
#include <vector>

#include "tightmc/graph/graph.hpp"
#include "tightmc/graph/operations.hpp"

// What can be learnt about a graph without sampling it.
namespace tightmc {

/// A value for each node and each input that a graph has now.
template <class T>
class PerRef {
 public:
  explicit PerRef(const Graph& graph, const T& initial = T())
      : inputs_(static_cast<std::ptrdiff_t>(graph.inputs().size())),
        values_(inputs_ + graph.size(), initial) {}

  T& operator[](Ref ref) { return values_[inputs_ + ref]; }
  const T& operator[](Ref ref) const { return values_[inputs_ + ref]; }

 private:
  std::ptrdiff_t inputs_;
  std::vector<T> values_;
};

/// 1 for the sources and all that depends on them.
PerRef<char> downstream(const Graph& graph, std::span<const Ref> sources);

/// 1 for the outputs and all that they depend on.
PerRef<char> upstream(const Graph& graph, std::span<const Ref> outputs);

/// Bounds that hold on every path. If they meet, the value is certain, which no sample could show.
class Bounds {
 public:
  explicit Bounds(const Graph& graph) : graph_(&graph) {}

  /// The graph may have grown since the last call.
  Range operator()(Real real);

 private:
  const Graph* graph_;
  std::vector<Range> ranges_;
};

inline Range range(const Graph& graph, Real real) { return Bounds(graph)(real); }

enum class Roughness { smooth, kinks, jumps };

/// The worst that `output` can do as the sources move.
Roughness roughness(const Graph& graph, Ref output, std::span<const Ref> sources);

/// Appends a condition that holds wherever `amount` is not 0. It is fixed and true if nothing better is
/// known.
Mask support(Real amount);

/// Appends `output` again, with `replacement` wherever it read the node `source`.
Real substitute(Real output, Real source, Real replacement);

/// The values on one path, whose uniforms are all the same and whose arguments are 0, by each operation's
/// scalar definition.
class OnePath {
 public:
  explicit OnePath(const Graph& graph, double uniform = 0.5) : graph_(&graph), uniform_(uniform) {}

  /// The graph may have grown since the last call.
  double operator()(Real real);

 private:
  const Graph* graph_;
  double uniform_;
  std::vector<double> values_;
};

}  // namespace tightmc
