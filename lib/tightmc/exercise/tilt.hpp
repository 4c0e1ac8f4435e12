#pragma once

#include <span>

#include "tightmc/analytic/terms.hpp"

namespace tightmc {

/// How an option on a lognormal spot stands at a time when it may be exercised.
struct Prospect {
  double distance = 0;   ///< From the mean log spot to the log strike; below 0 in the money.
  double deviation = 0;  ///< Of the log spot, above 0.
  double discount = 1;
};

/// The multiple of its variance by which the log spot should drift, so that no prospect is left to rare
/// paths. Where its own drift leads away from the strike, this about reverses it. It is 0 if there is little
/// to gain, or if no one drift serves every prospect.
double best_tilt(std::span<const Prospect> prospects, Right right);

}  // namespace tightmc
