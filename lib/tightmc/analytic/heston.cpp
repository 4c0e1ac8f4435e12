#include "tightmc/analytic/heston.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tightmc/analytic/contour.hpp"
#include "tightmc/analytic/heston_transform.hpp"

// With M(z) = E[exp(Y(z))], a digital is the integral of M(z) / z and an exchange that of M(z) / (z (z - 1)),
// over 2 pi i, up a contour to the right of the poles. Further left, each pole passed adds its residue.
namespace tightmc::analytic {
namespace {

bool has_no_variance(const Heston& model) { return model.v0 == 0 && model.kappa * model.theta == 0; }

/// A bound on the rounding error of `log`, the value of ln M at z. The sizes are sums of absolute parts.
double log_rounding(const Exponent& exponent, Complex z, Complex log) {
  const auto size = [](Complex x) { return std::abs(x.real()) + std::abs(x.imag()); };
  const double constants = std::abs(exponent.amount) + size(z) * std::abs(exponent.gate);
  const double random = size(log - exponent.amount - z * exponent.gate);
  return kEpsilon * (4 * constants + (32 + static_cast<double>(exponent.periods.size())) * (1 + random));
}

Exact moment(const Heston& model, const Exponent& exponent, double z) {
  const double log =
      has_no_variance(model) ? exponent.amount + z * exponent.gate : log_moment(model, exponent, z);
  return from_log(log, log_rounding(exponent, z, log));
}

class Inversion {
 public:
  Inversion(const Heston& model, const Exponent& exponent, Payout payout)
      : model_(model), exponent_(exponent), last_pole_(payout == Payout::exchange ? 1 : 0) {}

  Exact value() const {
    const std::optional<Valley> valley = choose_valley();
    if (!valley) return {kInfinity, kInfinity};
    const Exact integral = integrate_contour([this](Complex z) { return integrand(z); }, *valley);
    const Exact passed = residues_right_of(valley->centre);
    return {std::max(integral.value + passed.value, 0.0), integral.error + passed.error};
  }

  /// The value if the gate is sure to be above 0, for a negative z.
  Exact residues_right_of(double z) const {
    if (z > last_pole_) return {};
    const Exact last = moment(model_, exponent_, last_pole_);
    if (z > 0 || last_pole_ == 0) return last;
    const Exact first = moment(model_, exponent_, 0);
    return {last.value - first.value, last.error + first.error};
  }

 private:
  template <class Number>
  Number poles(Number z) const {
    return last_pole_ == 0 ? z : z * (z - 1.0);
  }

  Integrand integrand(Complex z) const {
    const Complex log = log_transform(model_, exponent_, z);
    return {log, reciprocal(poles(z)), log_rounding(exponent_, z, log)};
  }

  /// The gate's mean and deviation if the variance followed its mean path. They only start the search.
  std::pair<double, double> rough_gate() const {
    double expiry = 0;
    for (const Exponent::Period& period : exponent_.periods) expiry += period.length;
    const double reverted = model_.kappa * expiry / (2 + model_.kappa * expiry);
    const double level = model_.v0 * (1 - reverted) + model_.theta * reverted;
    double mean = exponent_.gate;
    double variance = 0;
    for (const auto& [length, amount, gate] : exponent_.periods) {
      mean += level * length * gate * (amount + gate * last_pole_ / 2 - 0.5);
      variance += level * length * gate * gate;
    }
    return {mean, std::sqrt(variance)};
  }

  /// The side that is out of the money or, if an explosion pinches it, the one with the smallest integral.
  std::optional<Valley> choose_valley() const {
    const auto height = [this](double z) {
      return log_moment(model_, exponent_, z) - std::log(std::abs(poles(z)));
    };
    const auto [mean, deviation] = rough_gate();
    const double reach = std::min(2 / deviation, 1e30);
    const auto outer = [&](bool right) {
      return right ? find_valley(height, last_pole_, last_pole_ + reach) : find_valley(height, 0, -reach);
    };
    std::optional<Valley> best = outer(mean <= 0);
    if (best && (best->half_width > 0.5 || best->floor < kNegligibleLog)) return best;

    const auto consider = [&best](const std::optional<Valley>& valley) {
      const auto size = [](const Valley& of) { return of.floor + std::log(of.half_width); };
      if (valley && (!best || size(*valley) < size(*best))) best = valley;
    };
    consider(outer(mean > 0));
    if (last_pole_ == 1)
      consider(find_valley([&](double z) { return z < 1 ? height(z) : kInfinity; }, 0, 0.5));
    if (best) return best;
    // The amount has no mean, but the gate may still cut off its heavy tail: start where a weight is 0.
    const auto& heaviest = *std::ranges::max_element(
        exponent_.periods, {},
        [](const Exponent::Period& period) { return period.length * std::abs(period.gate); });
    const double start = -heaviest.amount / heaviest.gate;
    return start > last_pole_ ? find_valley(height, last_pole_, start) : std::nullopt;
  }

  Heston model_;
  const Exponent& exponent_;
  double last_pole_;
};

}  // namespace

Exact mean_of_amount(const Heston& model, const Exponent& exponent) { return moment(model, exponent, 0); }

Exact gated_value(const Heston& model, Exponent exponent, Payout payout) {
  const Inversion inversion(model, exponent, payout);
  const auto is_idle = [](const Exponent::Period& period) { return period.gate == 0; };
  if (has_no_variance(model) || std::ranges::all_of(exponent.periods, is_idle)) {
    return exponent.gate > 0 ? inversion.residues_right_of(-1) : Exact{};
  }
  // A variance that can die for good may leave the gate at its constant, and a gate of 0 must not pay.
  if (exponent.gate == 0 && model.kappa * model.theta == 0) exponent.gate = -1e-30;
  return inversion.value();
}

}  // namespace tightmc::analytic
