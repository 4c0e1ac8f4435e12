#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "tightmc/techniques/signs.hpp"

namespace tightmc {

/// Integrates one standard normal z out of a recorded value, in closed form, given all the other draws.
///
/// It reads the graph, not the product: each node is rewritten as a line in z, as exponentials over stretches
/// of z, or (for a condition) as a region of z. That covers sums, products and options on exponentials of
/// Gaussians, under any conditions on them. What is left has no jumps, which suits both Sobol points and
/// pathwise derivatives.
class Conditioner {
 public:
  /// `normal` is a node of the graph being recorded. With `may_approximate`, the logarithm of a spot less a
  /// dividend is replaced by its tangent at z = 0.
  Conditioner(Real normal, bool may_approximate);

  /// Nothing if the value is not of such a form. Where its slopes vary by path, their order may be known only
  /// on a typical one. With `on_trust` that will do, and a path that differs gives NaN.
  std::optional<Real> mean(Real value, bool on_trust);

  /// Whether what mean() took was an approximation to the value.
  [[nodiscard]] bool is_approximate(Real value) const {
    return !value.fixed() && approximate_[value.node()] != 0;
  }

  /// The form of a value that mean() has taken.
  Piecewise pieces(Real value);

 private:
  struct Unread {};
  struct Free {};  // Of z.
  struct Unsupported {};
  // max(line, 0), times `factor` if there is one.
  struct Hinge {
    Linear line;
    std::optional<Linear> factor;
  };
  using Form = std::variant<Unread, Free, Unsupported, Linear, Hinge, Piecewise, Truth>;

  void read(Ref output);
  Form rewrite(Ref ref);
  Form rewrite_linear(Op op, Ref a, Ref b, Ref ref);
  Form rewrite_piecewise(Op op, Ref a, Ref b, Ref ref);
  Form rewrite_choice(std::optional<Truth> truth, std::optional<Piecewise> if_true,
                      std::optional<Piecewise> if_false);

  [[nodiscard]] bool is_free(Ref ref) const {
    return is_input(ref) || std::holds_alternative<Free>(forms_[ref]);
  }
  [[nodiscard]] std::optional<Linear> linear(Ref ref) const;
  std::optional<Piecewise> piecewise(Ref ref);
  std::optional<Truth> truth(Ref ref);
  std::optional<Truth> above(Ref a, Ref b, double tie);  // A tie counts if `tie` is above 0.

  Graph* graph_;
  Signs signs_;
  bool may_approximate_;
  std::vector<Form> forms_;
  std::vector<char> approximate_;
  std::vector<int> readers_;  // How many nodes have yet to read each form. The last may take it.
};

}  // namespace tightmc
