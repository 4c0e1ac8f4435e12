#pragma once

#include <span>

#include "tightmc/techniques/pilot.hpp"

namespace tightmc {

struct Screening {
  double least_gain = 0;  ///< The share of the variance left that a control must take away.
  double enough = 0;      ///< A standard deviation for one path at which no further control is wanted.
  bool allow_exact = true;
  bool allow_slow = true;  ///< Whether to try controls whose means take work to find.
  bool allow_spare = false;
};

/// Sets the plan's corrections and its report on each control, by regression on a pilot. A control is also
/// dropped if the pilot shows too little of it, or of what it leaves.
void fit_controls(const Pilot& pilot, const Screening& screening, Plan& plan);

/// Sets them from the caller's own coefficients, one for each control that is not the value itself.
void fix_controls(const Pilot& pilot, std::span<const double> coefficients, Plan& plan);

}  // namespace tightmc
