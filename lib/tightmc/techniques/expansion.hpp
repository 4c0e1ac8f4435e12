#pragma once

#include <span>
#include <vector>

#include "tightmc/techniques/integrand.hpp"
#include "tightmc/techniques/piecewise.hpp"

namespace tightmc {

inline constexpr std::string_view kExpansion = "expansion_";  ///< How their names begin.

/// Controls for an option on a sum of lognormals once its leading normal is integrated out: the terms of that
/// mean's Taylor series in the summands, up to the second order, about their own means. None for any other
/// function. `normals` are the remaining coordinates, in which the exponents must be linear. The second order
/// costs far more to set up than the rest, so it comes only with `wants_square`.
std::vector<Control> expansion_controls(const Piecewise& function, std::span<const Real> normals,
                                        bool wants_square);

}  // namespace tightmc
