#pragma once

#include <optional>

#include "tightmc/analytic/terms.hpp"

// Closed forms for continuously watched extremes under constant Black-Scholes parameters. Values are
// discounted from expiry. They are sound from tiny volatilities to large ones, and for any strike from 0 up.
namespace tightmc {

struct BlackScholes {
  double spot = 0;
  double rate = 0;
  double dividend_yield = 0;
  double volatility = 0;  ///< Above 0.
  double expiry = 0;      ///< Above 0.
};

/// Without its rebate. The spot has not reached `level`.
double barrier_value(const BlackScholes& market, Right right, double strike, BarrierKind kind, double level);

/// For each unit of rebate. A knock-out's is paid at the hit, a knock-in's at expiry if there was none.
double rebate_value(const BlackScholes& market, BarrierKind kind, double level);

/// The spot is between `lower` and `upper`; the strike need not be.
double double_barrier_value(const BlackScholes& market, Right right, double strike, Knock kind, double lower,
                            double upper);

/// A floating strike if there is no `strike`. `extreme` is the minimum or maximum so far, the spot included.
double lookback_value(const BlackScholes& market, Right right, std::optional<double> strike, double extreme);

}  // namespace tightmc
