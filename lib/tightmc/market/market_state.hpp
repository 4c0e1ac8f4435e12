#pragma once

#include <cstddef>
#include <vector>

#include "tightmc/market/curve.hpp"

namespace tightmc {

inline constexpr std::size_t kMostAssets = 100;

/// A checked market in plain numbers. Greeks and scenarios are changes to a copy of it.
struct MarketState {
  struct Asset {
    double spot = 0;
    /// The dividend yield or, when `quoted_forwards`, the carry ln(F(t) / spot) / t at each quoted time.
    Curve yield;
  };
  struct CashDividend {
    double time = 0;
    double amount = 0;
  };

  std::vector<Asset> assets;
  Curve rate;
  bool quoted_forwards = false;
  std::vector<CashDividend> dividends;  ///< Those after today, in order, one for each time. One asset only.
  /// Years by which today has advanced with the spot standing still. Times still count from the first today.
  double elapsed = 0;

  /// What `curve` accrues between the advanced today and `time`: 0 for a time that is not after both todays.
  [[nodiscard]] double accrued(const Curve& curve, double time) const;
  /// The years between the advanced today and `time`, by the same rule.
  [[nodiscard]] double remaining(double time) const;
  [[nodiscard]] double discount(double time) const;
  /// ln(forward / spot), cash dividends aside.
  [[nodiscard]] double carry(double time, std::size_t asset = 0) const;
  /// The times before `horizon` at which the rate or a yield changes pace, in no order.
  [[nodiscard]] std::vector<double> nodes(double horizon) const;
};

MarketState resolve(const Market& market, const Clock& clock);

}  // namespace tightmc
