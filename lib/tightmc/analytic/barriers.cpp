#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "tightmc/analytic/extremes.hpp"
#include "tightmc/analytic/normal_tail.hpp"

// Everything here is in x = ln(final spot / spot). By reflection, the density of the paths that touch the
// level h and end on the spot's side of it is that of an image: a motion started at 2h, scaled by
// exp(2h drift / variance).
namespace tightmc {
namespace {

using analytic::mills_ratio;
using analytic::scaled_density;
using analytic::scaled_tail;

struct Band {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// The mean and standard deviation of x.
struct Motion {
  double drift;
  double deviation;
};

Motion motion_of(const BlackScholes& market) {
  const double deviation = market.volatility * std::sqrt(market.expiry);
  return {(market.rate - market.dividend_yield) * market.expiry - deviation * deviation / 2, deviation};
}

Band side_of(double level, bool above) { return above ? Band{.low = level} : Band{.high = level}; }

/// The mass in `band` of the image that starts at `source`. A source of 0 is the free motion.
double image_mass(const Motion& motion, double source, const Band& band) {
  const double variance = motion.deviation * motion.deviation;
  const double peak = source + motion.drift;
  const double side = band.high <= peak ? -1 : 1;  // Work with the tails that are small.
  const auto beyond = [&](double x) {
    const double log_scale = motion.drift * source / variance;
    const double density = std::isinf(x) ? 0
                                         : scaled_density((x - motion.drift) / motion.deviation,
                                                          source * (x - source / 2) / variance);
    return scaled_tail(side * (x - peak) / motion.deviation, density, log_scale);
  };
  return side * (beyond(band.low) - beyond(band.high));
}

/// The probability of touching an edge of `corridor` and ending in `band`, inside it, by images. For a
/// deviation under 0.7 widths.
double touch_by_images(const Motion& motion, const Band& corridor, const Band& band) {
  const double period = 2 * (corridor.high - corridor.low);
  double mass = 0;
  for (int n = -4; n <= 4; ++n) {
    mass += image_mass(motion, 2 * corridor.high + n * period, band) -
            (n == 0 ? 0 : image_mass(motion, n * period, band));
  }
  return mass;
}

/// For larger deviations, that of not touching, by sine modes, which do not cancel when few paths survive.
double survival_by_modes(const Motion& motion, const Band& corridor, const Band& band) {
  const double width = corridor.high - corridor.low;
  const double variance = motion.deviation * motion.deviation;
  const double growth = motion.drift / variance;
  double mass = 0;
  for (int mode = 1; mode <= 5; ++mode) {
    const double frequency = mode * std::numbers::pi / width;
    const auto primitive = [&](double x) {
      const double phase = frequency * (x - corridor.low);
      return std::exp(growth * (x - motion.drift / 2) - frequency * frequency * variance / 2) *
             (growth * std::sin(phase) - frequency * std::cos(phase)) /
             (growth * growth + frequency * frequency);
    };
    mass += std::sin(-frequency * corridor.low) * (primitive(band.high) - primitive(band.low));
  }
  return 2 * mass / width;
}

/// A call or put on the paths that end in `band`, of which `mass(motion, band)` gives the probability.
template <class Mass>
double vanilla_over(const BlackScholes& market, Right right, double strike, Band band, const Mass& mass) {
  const double log_strike = std::log(strike / market.spot);
  if (right == Right::call) {
    band.low = std::max(band.low, log_strike);
  } else {
    band.high = std::min(band.high, log_strike);
  }
  if (band.low >= band.high) return 0;
  const Motion cash = motion_of(market);
  const Motion share{cash.drift + cash.deviation * cash.deviation, cash.deviation};
  return sign(right) * (market.spot * std::exp(-market.dividend_yield * market.expiry) * mass(share, band) -
                        strike * std::exp(-market.rate * market.expiry) * mass(cash, band));
}

/// E[exp(growth * t) if t < 1], for the time t at which a standard Brownian motion first reaches `distance`,
/// over the normal density at `distance`. It sums the moments of t, which follow from one another by parts.
double growing_hit_ratio(double distance, double growth) {
  double moment = 2 * mills_ratio(distance);
  double sum = moment;
  double coefficient = 1;
  for (int n = 1; coefficient > 1e-17; ++n) {
    // The moments fall and stay positive, which stops rounding from growing where the distance is large.
    moment = std::clamp(distance * (1 - distance * moment / 2) / (n - 0.5), 0.0, moment);
    coefficient *= growth / n;
    sum += coefficient * moment;
  }
  return sum;
}

/// 1 paid at the hit, if there is one. `distance` and `approach` (the drift towards the level) are in
/// deviations, and `interest` is the rate times the expiry.
double paid_at_hit(double distance, double approach, double interest) {
  const double density = scaled_density(distance - approach, -interest);
  const double square = approach * approach + 2 * interest;
  // A negative rate can put the usual formula's root off the real axis.
  if (square < 0) return density * std::exp(square / 2) * growing_hit_ratio(distance, -square / 2);
  const double speed = std::sqrt(square);
  const double lag = approach > 0 ? -2 * interest / (approach + speed) : approach - speed;
  return scaled_tail(distance - speed, density, lag * distance) + density * mills_ratio(distance + speed);
}

}  // namespace

double barrier_value(const BlackScholes& market, Right right, double strike, BarrierKind kind, double level) {
  const double log_level = std::log(level / market.spot);
  const auto image = [&](double source, bool above) {
    return vanilla_over(
        market, right, strike, side_of(log_level, above),
        [&](const Motion& motion, const Band& band) { return image_mass(motion, source, band); });
  };
  const bool down = is_down(kind);
  const double returned = image(2 * log_level, down);
  return std::max(is_out(kind) ? image(0, down) - returned : image(0, !down) + returned, 0.0);
}

double rebate_value(const BlackScholes& market, BarrierKind kind, double level) {
  const Motion motion = motion_of(market);
  const double log_level = std::log(level / market.spot);
  const double interest = market.rate * market.expiry;
  if (is_out(kind)) {
    const double towards = (is_down(kind) ? -1 : 1) / motion.deviation;
    return paid_at_hit(towards * log_level, towards * motion.drift, interest);
  }
  const Band alive = side_of(log_level, is_down(kind));
  return std::exp(-interest) *
         std::max(image_mass(motion, 0, alive) - image_mass(motion, 2 * log_level, alive), 0.0);
}

double double_barrier_value(const BlackScholes& market, Right right, double strike, Knock kind, double lower,
                            double upper) {
  const Band corridor{std::log(lower / market.spot), std::log(upper / market.spot)};
  const auto free = [](const Motion& motion, const Band& band) { return image_mass(motion, 0, band); };
  const auto paid_inside = [&](const Motion& motion, const Band& band) {
    const bool by_images = motion.deviation < 0.7 * (corridor.high - corridor.low);
    const double found = (by_images ? touch_by_images : survival_by_modes)(motion, corridor, band);
    return by_images == (kind == Knock::in) ? found : free(motion, band) - found;
  };
  const double inside = std::max(vanilla_over(market, right, strike, corridor, paid_inside), 0.0);
  if (kind == Knock::out) return inside;
  return inside + vanilla_over(market, right, strike, {.high = corridor.low}, free) +
         vanilla_over(market, right, strike, {.low = corridor.high}, free);
}

}  // namespace tightmc
