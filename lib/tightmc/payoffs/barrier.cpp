#include <fmt/core.h>

#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/payoffs/bridge_laws.hpp"
#include "tightmc/payoffs/term_sheet.hpp"
#include "tightmc/payoffs/twins.hpp"

namespace tightmc {
namespace {

// A single barrier is a corridor with one side.
struct BarrierTerms {
  Right right;
  double strike;
  Tenor tenor;
  std::optional<double> lower;
  std::optional<double> upper;
  bool out;
  double rebate;
  Monitoring monitoring;
  std::optional<bool> hit;
};

// Whether a barrier was hit.
struct Fate {
  // Given the path at its times. Each is kept apart, so that a tiny one is not lost in 1 minus the other.
  struct Chances {
    Real hit = 0.0;
    Real spared = 1.0;
  };
  Mask clear = true;               // At every time.
  std::optional<Chances> chances;  // If there may have been a hit between times as well.

  // The chances reach 0 or 1 by the time `clear` changes, so with them nothing jumps there.
  [[nodiscard]] Real if_hit(Real amount) const {
    return chances ? amount * chances->hit : select(clear, 0.0, amount);
  }
  [[nodiscard]] Real if_spared(Real amount) const {
    return chances ? amount * splice(clear, chances->spared, 0.0) : select(clear, amount, 0.0);
  }
};

// A European that a hit ends (out) or starts (in). A knock-out pays its rebate at the hit, and a knock-in
// pays its own at expiry if there was none.
class BarrierPayoff final : public Payoff {
 public:
  explicit BarrierPayoff(BarrierTerms terms) : terms_(std::move(terms)) {
    if (terms_.monitoring.has_past && !terms_.hit) {
      throw InputError(
          "product.barrier.monitoring has times in the past; set product.barrier.hit to true or false");
    }
    if (was_hit() != terms_.out) terms_.tenor.require_alive();
  }

  [[nodiscard]] Observations observations() const override {
    if (terms_.tenor.expiry < 0 || (was_hit() && terms_.out)) return {};
    Observations observations{.times = was_hit() ? std::vector<double>{} : terms_.monitoring.times};
    observations.times.push_back(terms_.tenor.expiry);
    observations.extremes = terms_.monitoring.continuous && !was_hit();
    if (observations.extremes)
      observations.noise = pays_at_hit() ? Observations::Noise::one : Observations::Noise::if_sharp;
    if (observations.extremes && terms_.lower && terms_.upper)
      observations.most_variance = 3 * std::pow(std::log(*terms_.upper / *terms_.lower), 2);
    return observations;
  }

  void pay(const Path& path, CashFlows& flows) const override {
    const auto [expiry, payment] = terms_.tenor;
    if (expiry < 0 || (was_hit() && terms_.out)) return;
    if (was_hit()) return flows.pay(payment, vanilla(path));
    if (!terms_.monitoring.continuous) return settle(path, watch_at_times(path, flows), flows);
    settle(path, watch_always(path, levels(0), &flows), flows);
  }

  // Never with a rebate at the hit, which takes the noise for its time.
  void pay_sharply(const Path& path, CashFlows& flows) const override {
    Mask clear = levels(0).spare(path.log_spot(0));
    for (const Segment& segment : path.segments()) {
      clear = clear && stays_clear(segment, levels(0));
      if (path.drops_at(segment.end)) clear = clear && levels(0).spare(path.log_spot(segment.end));
    }
    settle(path, {.clear = clear}, flows);
  }

  [[nodiscard]] std::vector<Control> controls(const Path& path) const override {
    const auto [expiry, payment] = terms_.tenor;
    if (expiry <= 0 || (was_hit() && terms_.out)) return {};
    const bool continuous = terms_.monitoring.continuous;
    const bool is_european =
        !terms_.out && (was_hit() || (continuous && !holds(levels(0).spare(path.log_spot(0)))));
    Twins twins(path, payment);
    twins.option("european", terms_.right, spot_at(expiry), cash(terms_.strike), is_european);
    // With these the European hedges a barrier statically, as far as the model is symmetric about the level.
    for (const auto& [side, level] :
         {std::pair(Right::put, terms_.lower), std::pair(Right::call, terms_.upper)}) {
      if (!level || was_hit()) continue;
      const std::string name = side == Right::put ? "lower_level" : "upper_level";
      twins.option("european_at_" + name, side, spot_at(expiry), cash(*level));
      twins.digital("digital_at_" + name, cash(1), {std::pow(*level, -sign(side)), {{expiry, sign(side)}}});
    }
    const std::optional<BlackScholes> market = path.black_scholes(expiry);
    if (!market || was_hit()) return twins.all();
    // For a schedule, the continuous barrier at the level that matches it best.
    const double step =
        continuous
            ? 0
            : market->expiry / static_cast<double>(std::max<std::size_t>(1, terms_.monitoring.times.size()));
    const Levels moved = levels(kContinuityCorrection * market->volatility * std::sqrt(step));
    if (!holds(moved.spare(path.log_spot(0)))) return twins.all();
    const double delay = path.discount(payment) / path.discount(expiry);
    const double price = formula(*market, moved) * delay;
    if (continuous && terms_.rebate > 0) {
      return twins.other("barrier", 0.0, price + terms_.rebate * rebate_value(*market, kind(), level()), true)
          .all();
    }
    const Real value = knocked(watch_always(path, moved, nullptr), vanilla(path));
    return twins.other("continuous_barrier", value, price, continuous).all();
  }

  // An upper knock-out that is watched at expiry bounds a call.
  [[nodiscard]] std::optional<Control> asymptote(const Path& path) const override {
    if (!terms_.upper || !watches_expiry() || terms_.right == Right::put) return std::nullopt;
    return final_spot(path, terms_.tenor.expiry, terms_.tenor.payment, terms_.out ? 0 : 1);
  }

 private:
  static bool holds(Mask today) { return today.distance().value() > 0; }

  [[nodiscard]] bool was_hit() const { return terms_.hit.value_or(false); }
  [[nodiscard]] bool pays_at_hit() const { return terms_.out && terms_.rebate > 0; }
  [[nodiscard]] double level() const { return terms_.lower.value_or(terms_.upper.value_or(0)); }
  [[nodiscard]] Real vanilla(const Path& path) const {
    return exercise(terms_.right, path.spot(terms_.tenor.expiry), terms_.strike);
  }

  [[nodiscard]] BarrierKind kind() const {
    if (terms_.lower) return terms_.out ? BarrierKind::down_out : BarrierKind::down_in;
    return terms_.out ? BarrierKind::up_out : BarrierKind::up_in;
  }

  // Moved outwards by `margin`.
  [[nodiscard]] Levels levels(double margin) const {
    return {terms_.lower ? std::optional(std::log(*terms_.lower) - margin) : std::nullopt,
            terms_.upper ? std::optional(std::log(*terms_.upper) + margin) : std::nullopt};
  }

  [[nodiscard]] bool watches_expiry() const {
    const Monitoring& monitoring = terms_.monitoring;
    return monitoring.continuous ||
           (!monitoring.times.empty() && monitoring.times.back() == terms_.tenor.expiry);
  }

  [[nodiscard]] bool is_worthless_if_spared() const {
    return watches_expiry() && (terms_.right == Right::call ? terms_.upper && terms_.strike >= *terms_.upper
                                                            : terms_.lower && terms_.strike <= *terms_.lower);
  }

  [[nodiscard]] bool is_worthless_if_hit() const {
    const Monitoring& monitoring = terms_.monitoring;
    if (monitoring.continuous ||
        (!monitoring.times.empty() && monitoring.times.front() < terms_.tenor.expiry))
      return false;
    return terms_.right == Right::call ? !terms_.upper && terms_.strike >= level()
                                       : !terms_.lower && terms_.strike <= level();
  }

  [[nodiscard]] Real knocked(const Fate& fate, Real amount) const {
    return terms_.out ? fate.if_spared(amount) : fate.if_hit(amount);
  }

  void settle(const Path& path, const Fate& fate, CashFlows& flows) const {
    const bool worthless = terms_.out ? is_worthless_if_spared() : is_worthless_if_hit();
    flows.pay(terms_.tenor.payment, knocked(fate, worthless ? 0.0 : vanilla(path)));
    if (!terms_.out && terms_.rebate > 0) flows.pay(terms_.tenor.expiry, fate.if_spared(terms_.rebate));
  }

  Fate watch_at_times(const Path& path, CashFlows& flows) const {
    Fate fate;
    for (const double time : terms_.monitoring.times) {
      const Mask spared = levels(0).spare(path.log_spot(time));
      if (pays_at_hit()) flows.pay(time, select(fate.clear && !spared, terms_.rebate, 0.0));
      fate.clear = fate.clear && spared;
    }
    return fate;
  }

  // Pays any rebate at the hit into `flows`, if there are any.
  Fate watch_always(const Path& path, const Levels& levels, CashFlows* flows) const {
    const bool rebates = flows != nullptr && pays_at_hit();
    Mask clear = true;
    Fate::Chances chances;
    const auto look = [&](double time) {
      const Mask spared = levels.spare(path.log_spot(time));
      const Real touched = select(spared, 0.0, chances.spared);
      if (rebates) flows->pay(time, touched * terms_.rebate);
      chances = {chances.hit + touched, chances.spared - touched};
      clear = clear && spared;
    };
    look(0);
    if (!holds(clear)) return {clear, chances};
    for (const Segment& segment : path.segments()) {
      const Real chance = touch_chance(segment, levels);
      const Real touched = chances.spared * chance;
      if (rebates) {
        for (const auto& [fraction, share] : touch_times(segment, levels))
          flows->pay(segment, fraction, touched * share * terms_.rebate);
      }
      chances = {chances.hit + touched, chances.spared * (1.0 - chance)};
      clear = clear && levels.spare(segment.to);
    }
    if (path.drops_at(terms_.tenor.expiry)) look(terms_.tenor.expiry);
    return {clear, chances};
  }

  // Without the rebate, and paid at expiry.
  [[nodiscard]] double formula(const BlackScholes& market, const Levels& levels) const {
    const double lower = std::exp(levels.lower.value_or(0));
    const double upper = std::exp(levels.upper.value_or(0));
    if (!levels.lower || !levels.upper)
      return barrier_value(market, terms_.right, terms_.strike, kind(), levels.lower ? lower : upper);
    return double_barrier_value(market, terms_.right, terms_.strike, terms_.out ? Knock::out : Knock::in,
                                lower, upper);
  }

  BarrierTerms terms_;
};

template <class Terms>
BarrierTerms common_terms(const Terms& terms, const Clock& clock, std::size_t assets) {
  check_one_asset(assets);
  const Tenor tenor(terms.expiry, terms.payment, clock);
  return {
      .right = terms.right,
      .strike = checked_amount("product.strike", terms.strike),
      .tenor = tenor,
      .monitoring = Monitoring(terms.barrier.monitoring, tenor.expiry, clock, "product.barrier.monitoring"),
      .hit = terms.barrier.hit};
}

}  // namespace

PayoffPointer make_payoff(const Barrier& terms, const Clock& clock, std::size_t assets) {
  BarrierTerms resolved = common_terms(terms, clock, assets);
  check_positive("product.barrier.level", terms.barrier.level);
  (is_down(terms.barrier.kind) ? resolved.lower : resolved.upper) = terms.barrier.level;
  resolved.out = is_out(terms.barrier.kind);
  resolved.rebate = checked_amount("product.barrier.rebate", terms.barrier.rebate);
  return std::make_shared<BarrierPayoff>(std::move(resolved));
}

PayoffPointer make_payoff(const DoubleBarrier& terms, const Clock& clock, std::size_t assets) {
  BarrierTerms resolved = common_terms(terms, clock, assets);
  check_positive("product.barrier.lower", terms.barrier.lower);
  check_positive("product.barrier.upper", terms.barrier.upper);
  if (terms.barrier.upper <= terms.barrier.lower) {
    refuse("product.barrier.upper", terms.barrier.upper,
           fmt::format("use a level above product.barrier.lower, {}", terms.barrier.lower));
  }
  resolved.lower = terms.barrier.lower;
  resolved.upper = terms.barrier.upper;
  resolved.out = terms.barrier.kind == Knock::out;
  return std::make_shared<BarrierPayoff>(std::move(resolved));
}

}  // namespace tightmc
