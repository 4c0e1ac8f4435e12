#include "tightmc/analytic/heston_transform.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

// Given the variance v at the start of a period, the transform of all that follows is exp(A + B v). Going
// back through a period in which X has the weight w,
//
//   B' = a - b B + s B^2,   A' = kappa theta B,
//   where a = (w^2 - w) / 2,   b = kappa - rho sigma w,   s = sigma^2 / 2.
//
// With d^2 = b^2 - 4 a s, the stable root r = (b - d) / 2s and h = (1 - exp(-d t)) / d, the solution is
//
//   D = 1 + s (r - B0) h,   B = (B0 (exp(-d t) - s r h) + a h) / D,   the integral of B = r t - ln(D) / s.
//
// The code arranges these so that none divides by sigma, kappa or d where it is small.
namespace tightmc::analytic {
namespace {

/// The series of (exp(-x) - 1 + x) / x^2, good to rounding for |x| under 1/2.
constexpr auto kDecaySeries = [] {
  std::array<double, 13> series{0.5};
  for (std::size_t k = 1; k < series.size(); ++k) series[k] = -series[k - 1] / static_cast<double>(k + 2);
  return series;
}();

/// The series of (ln(1 + x) - x) / x^2, good to rounding for |x| under 1/10.
constexpr auto kLogSeries = [] {
  std::array<double, 15> series{};
  for (std::size_t k = 0; k < series.size(); ++k)
    series[k] = (k % 2 == 0 ? -1 : 1) / static_cast<double>(k + 2);
  return series;
}();

/// A real polynomial at a complex point, as its remainder by the point's quadratic: half of Horner's work.
template <std::size_t N>
Complex sum_series(const std::array<double, N>& series, Complex x) {
  const double trace = 2 * x.real();
  const double norm = std::norm(x);
  double linear = series[N - 1];
  double constant = series[N - 2];
  for (std::size_t k = N - 2; k-- > 0;) {
    const double next = constant + trace * linear;
    constant = series[k] - norm * linear;
    linear = next;
  }
  return linear * x + constant;
}

/// As std::sqrt, without its slow guards against overflow.
Complex principal_root(Complex x) {
  const double large = std::sqrt((std::sqrt(std::norm(x)) + std::abs(x.real())) / 2);
  if (large == 0) return 0;
  const double small = x.imag() / (2 * large);
  return x.real() >= 0 ? Complex(large, small) : Complex(std::abs(small), std::copysign(large, x.imag()));
}

struct Decay {
  Complex left;       ///< exp(-d t)
  Complex h;          ///< (1 - exp(-d t)) / d
  Complex shortfall;  ///< t - h
};

Decay decay_over(Complex d, double time) {
  const Complex x = d * time;
  if (std::norm(x) < 0.25) {
    const Complex shortfall = time * x * sum_series(kDecaySeries, x);
    const Complex h = time - shortfall;
    return {1.0 - d * h, h, shortfall};
  }
  const Complex left = std::polar(std::exp(-x.real()), -x.imag());
  const Complex h = (1.0 - left) * reciprocal(d);
  return {left, h, time - h};
}

/// The continuous argument of D(t) = (1 - q) + q exp(-d t), which ends at `end`. While either term is the
/// larger, D stays within a right angle of it, so D can wind round 0 only while the second term leads.
double winding_angle(Complex q, Complex d, double time, Complex end) {
  if (q.real() <= 0.5) return std::arg(end);
  const double lead = std::log(std::norm(q) / std::norm(1.0 - q)) / 2;
  if (lead >= d.real() * time) return std::arg(end * std::polar(1.0, d.imag() * time)) - d.imag() * time;
  const double turn = d.imag() * lead / d.real();
  const Complex middle = 1.0 - q + q * std::polar(std::exp(-lead), -turn);
  return std::arg(middle * std::polar(1.0, turn)) - turn + std::arg(end * std::conj(middle));
}

/// B and its integral, carried back from the last date.
class Riccati {
 public:
  explicit Riccati(const Heston& model) : model_(model) {}

  void step_back(Complex w, double time) {
    const auto& [v0, kappa, theta, sigma, rho] = model_;
    const Complex a = w * (w - 1.0) * 0.5;
    if (a == 0.0 && loading_ == 0.0) return;
    const Complex b = kappa - rho * sigma * w;
    const double s = sigma * sigma / 2;
    const Complex d = principal_root(
        kappa * kappa + sigma * w * (sigma - 2 * kappa * rho - sigma * (1 - rho) * (1 + rho) * w));
    const Decay decay = decay_over(d, time);

    // Of b + d and b - d, only the one that does not cancel is used.
    const bool aligned = b.real() * d.real() + b.imag() * d.imag() >= 0;
    const Complex larger = aligned ? b + d : b - d;
    const Complex small_root = std::norm(larger) > 1e-290 ? 2.0 * a * reciprocal(larger) : 0.0;
    const Complex root = aligned || s == 0 ? small_root : larger / (2 * s);
    const Complex gap = (root - loading_) * decay.h;
    const Complex excess = s * gap;
    const Complex denominator = aligned ? 1.0 + excess : decay.left + s * (small_root - loading_) * decay.h;

    if (std::norm(excess) < 0.01 && std::abs(d.imag()) * time < 1) {
      integral_ +=
          root * decay.shortfall + loading_ * decay.h - gap * excess * sum_series(kLogSeries, excess);
    } else if (w.imag() == 0 && loading_.imag() == 0 && explodes(d, time, denominator)) {
      exploded_ = true;
    } else if (s > 0) {
      integral_ += root * time - log_of(denominator, excess, s * (loading_ - root), d, time) / s;
    }
    loading_ = (loading_ * (decay.left - s * root * decay.h) + a * decay.h) * reciprocal(denominator);
  }

  /// For real weights, where rounding alone leaves an imaginary part.
  void keep_real() { loading_ = loading_.real(); }

  bool exploded() const { return exploded_; }

  Complex log_value() const { return model_.kappa * model_.theta * integral_ + model_.v0 * loading_; }

 private:
  /// For real weights D exp(d t / 2) is real, and B is infinite at its first zero.
  static bool explodes(Complex d, double time, Complex denominator) {
    const double angle = d.imag() * time / 2;
    return std::abs(angle) >= std::numbers::pi || !((denominator * std::polar(1.0, angle)).real() > 0);
  }

  /// The continuous logarithm of D = 1 + excess = 1 - pull * h.
  static Complex log_of(Complex denominator, Complex excess, Complex pull, Complex d, double time) {
    const bool near_one = std::norm(excess) < 0.25;
    const double log_norm =
        near_one ? std::log1p(2 * excess.real() + std::norm(excess)) : std::log(std::norm(denominator));
    const bool may_wind = d != 0.0 && !(near_one && std::abs(d.imag()) * time < 1);
    return {log_norm / 2,
            may_wind ? winding_angle(pull * reciprocal(d), d, time, denominator) : std::arg(denominator)};
  }

  Heston model_;
  Complex loading_ = 0;  ///< B
  Complex integral_ = 0;
  bool exploded_ = false;
};

}  // namespace

double log_moment(const Heston& model, const Exponent& exponent, double z) {
  Riccati riccati(model);
  for (const auto& [length, amount, gate] : exponent.periods) {
    riccati.step_back(amount + z * gate, length);
    if (riccati.exploded()) return kInfinity;
    riccati.keep_real();
  }
  return exponent.amount + z * exponent.gate + riccati.log_value().real();
}

Complex log_transform(const Heston& model, const Exponent& exponent, Complex z) {
  Riccati riccati(model);
  for (const auto& [length, amount, gate] : exponent.periods) riccati.step_back(amount + z * gate, length);
  return exponent.amount + z * exponent.gate + riccati.log_value();
}

}  // namespace tightmc::analytic
