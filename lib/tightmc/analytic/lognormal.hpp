#pragma once

#include "tightmc/analytic/exponent.hpp"

namespace tightmc::analytic {

/// Black's value of the right to swap two lognormal amounts. `log_give` is the log of the mean that is given,
/// `moneyness` the log of the ratio of the means, and `deviation` (0 or more) that of the amounts' log ratio.
double black_value(double log_give, double moneyness, double deviation);

/// E[exp(Y(0))].
Exact mean_of_amount(Lognormal law, const Exponent& exponent);

/// E[the payout if the gate is above 0, else 0]. The constants are finite.
Exact gated_value(Lognormal law, const Exponent& exponent, Payout payout);

}  // namespace tightmc::analytic
