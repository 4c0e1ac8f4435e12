#pragma once

#include <complex>

#include "tightmc/analytic/exponent.hpp"

namespace tightmc::analytic {

using Complex = std::complex<double>;

/// 1 / z, without the library's slow guards against overflow.
inline Complex reciprocal(Complex z) { return std::conj(z) * (1 / std::norm(z)); }

/// ln E[exp(Y(z))], which is infinite past a moment explosion.
double log_moment(const Heston& model, const Exponent& exponent, double z);

/// Its analytic continuation off the real axis. That axis holds all the singularities, because Y is a limit
/// of quadratic forms in normal variables, so a contour may lean out of the strip of finite moments.
Complex log_transform(const Heston& model, const Exponent& exponent, Complex z);

}  // namespace tightmc::analytic
