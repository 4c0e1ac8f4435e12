#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tightmc/market/market_state.hpp"
#include "tightmc/payoffs/underlying.hpp"

namespace tightmc {

/// What the holder of a Bermudan or an American may take, and when. Times are in years.
struct ExerciseRight {
  Right right;
  double strike;
  On on;
  Underlying underlying;
  bool is_spread;  ///< Whether a weight is negative.
  double expiry;
  double lag;                 ///< From an exercise to its payment.
  std::vector<double> dates;  ///< After today, rising. The last is expiry.
  bool any_time = false;
  bool around_dividends = false;  ///< Whether the holder may exercise just before and after each dividend.

  /// What an exercise brings, below 0 out of the money.
  [[nodiscard]] Real gain(std::span<const Real> spots) const;
};

/// Nothing for another product, or for one that is never worth exercising early in this market, such as a
/// call on an asset that pays nothing. Throws InputError.
std::optional<ExerciseRight> exercise_right(const Product& product, const Clock& clock,
                                            const MarketState& market);

}  // namespace tightmc
