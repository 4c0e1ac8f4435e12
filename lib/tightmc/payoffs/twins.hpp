#pragma once

#include <string>
#include <vector>

#include "tightmc/payoffs/payoff.hpp"

// Controls built from geometric averages. One description gives both the value on the path and its
// closed-form mean.
namespace tightmc {

inline constexpr double kWorkOfATransformDate = 5e4;  ///< In additions, for a mean by a Fourier integral.

inline Geometric spot_at(double time, double factor = 1) { return {factor, {{time, 1}}}; }
inline Geometric cash(double amount) { return {amount, {}}; }

/// max(underlying - strike, 0) for a call, and the reverse for a put.
inline Real exercise(Right right, Real underlying, Real strike) {
  return max(right == Right::call ? underlying - strike : strike - underlying, 0.0);
}

/// Gathers controls that are all paid at one time. Those that the model has no formula for are left out.
class Twins {
 public:
  Twins(const Path& path, double payment) : path_(&path), discount_(path.discount(payment)) {}

  /// `identical` says that it is the payoff itself, dividends aside.
  Twins& option(std::string name, Right right, const Geometric& underlying, const Geometric& strike,
                bool identical = false);

  /// Pays `amount` if `gate` is above 1.
  Twins& digital(std::string name, const Geometric& amount, const Geometric& gate, bool identical = false);

  /// The arithmetic average of `weights`, less the strike, where its geometric twin `gate` is in the money
  /// (Curran's control). Fixings are taken in a few groups, each by its geometric average, since each group
  /// costs a closed form.
  Twins& gated_average(std::string name, const std::vector<LogSum::Term>& weights, double strike,
                       const Geometric& gate);

  /// The sum of weight * spot(time), plus a constant. Its mean is known under any model.
  Twins& forwards(std::string name, const std::vector<LogSum::Term>& weights, double constant = 0,
                  bool identical = false);

  Twins& average(std::string name, const Geometric& average);

  /// An amount with a formula of its own, for its present value. If it is the payoff itself, the amount may
  /// be left at 0.
  Twins& other(std::string name, Real amount, double present_value, bool identical = false);

  [[nodiscard]] std::vector<Control> all() const { return controls_; }
  [[nodiscard]] std::optional<Control> first() const {
    return controls_.empty() ? std::nullopt : std::optional(controls_[0]);
  }

 private:
  Twins& add(std::string name, Real amount, std::function<Exact()> mean, bool identical);

  const Path* path_;
  double discount_;
  std::vector<Control> controls_;
};

/// The asymptote of a payoff that grows as `units` of the spot at expiry.
Control final_spot(const Path& path, double expiry, double payment, double units = 1);

}  // namespace tightmc
