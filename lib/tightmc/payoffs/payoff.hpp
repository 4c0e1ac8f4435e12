#pragma once

#include <optional>
#include <vector>

#include "tightmc/paths/path.hpp"
#include "tightmc/techniques/integrand.hpp"

namespace tightmc {

/// Collects what a path pays, and discounts it.
class CashFlows {
 public:
  explicit CashFlows(const MarketState& market) : market_(&market) {}

  void pay(double time, Real amount) { add(amount * market_->discount(time)); }

  /// At that fraction of the way through a segment.
  void pay(const Segment& segment, Real fraction, Real amount);

  [[nodiscard]] Real present_value() const { return total_.value_or(0.0); }

 private:
  void add(Real value) { total_ = total_ ? *total_ + value : value; }

  const MarketState* market_;
  std::optional<Real> total_;
};

/// A term sheet: when it looks at the spot, and what it pays. It knows nothing of models, random numbers or
/// threads. Only the first two functions are needed; the rest are hints.
class Payoff {
 public:
  virtual ~Payoff() = default;

  [[nodiscard]] virtual Observations observations() const = 0;

  /// Called a few times, to be recorded. Use select() where you would use `if` on the path.
  virtual void pay(const Path& path, CashFlows& flows) const = 0;

  /// As pay(), but with what happens inside segments drawn where pay() takes its chance, so that conditioning
  /// can integrate it. The two means must meet as the steps shrink. It is called only for Noise::if_sharp.
  virtual void pay_sharply(const Path& path, CashFlows& flows) const { pay(path, flows); }

  /// Present values like its own whose means are known: see twins.hpp.
  [[nodiscard]] virtual std::vector<Control> controls(const Path& /*path*/) const { return {}; }

  /// A present value with a known mean that stays within a bound of its own, however high the spot goes.
  /// Where the spot's variance is infinite, only the difference is sampled.
  [[nodiscard]] virtual std::optional<Control> asymptote(const Path& /*path*/) const { return std::nullopt; }
};

}  // namespace tightmc
