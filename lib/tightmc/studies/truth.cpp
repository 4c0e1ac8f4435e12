#include "tightmc/studies/truth.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "tightmc/engine/bumps.hpp"
#include "tightmc/engine/formula.hpp"
#include "tightmc/payoffs/term_sheet.hpp"

namespace tightmc {
namespace {

// Pays today the square of another payoff's present value, less `centre` first.
class SquaredPayoff final : public Payoff {
 public:
  SquaredPayoff(PayoffPointer payoff, double centre) : payoff_(std::move(payoff)), centre_(centre) {}

  [[nodiscard]] Observations observations() const override { return payoff_->observations(); }

  void pay(const Path& path, CashFlows& flows) const override {
    CashFlows own = flows;
    payoff_->pay(path, own);
    const Real deviation = centre_ == 0 ? own.present_value() : own.present_value() - centre_;
    flows.pay(0, deviation * deviation);
  }

 private:
  PayoffPointer payoff_;
  double centre_;
};

// Plain paths may never reach a far strike, so the second moment is priced as a payoff of its own, under
// importance sampling. Where it is near the squared price, it is taken about the price, lest they cancel.
Estimate plain_variance(const PricingEngine& engine, Request request, double price,
                        const Progress& progress) {
  // With early exercise the payoff depends on a fitted rule, and not on the path alone.
  if (std::holds_alternative<Bermudan>(request.product) || std::holds_alternative<American>(request.product))
    return {};
  const Clock clock(request.market.date, request.market.day_count);
  const PayoffPointer payoff =
      std::visit([&](const auto& terms) { return make_payoff(terms, clock, request.market.spot.size()); },
                 request.product);
  request.method.techniques = {Technique::importance, Technique::sobol};
  request.method.relative_tolerance = 0.01;
  const auto second_moment = [&](double centre) {
    request.product = std::make_shared<const SquaredPayoff>(payoff, centre);
    return engine.price(request, progress);
  };
  const Result raw = second_moment(0);
  // A variance that is infinite, or carried by paths that no run meets, cannot be priced.
  if (raw.confidence_interval.half_width() > raw.price / 2) return {};
  if (raw.price > 2 * price * price) return {raw.price - price * price, raw.std_error + raw.bias};
  const Result central = second_moment(price);
  return {central.price, central.std_error + central.bias};
}

// The inputs that a Greek is a derivative by, one for each order.
std::vector<const Bump*> inputs_of(Greek greek, const Sensitivity& entry, const std::vector<Bump>& all) {
  std::vector<Greek> names{greek};
  if (greek == Greek::gamma) names = {Greek::delta, Greek::delta};
  if (greek == Greek::vanna) names = {Greek::delta, Greek::vega};
  if (greek == Greek::volga) names = {Greek::vega, Greek::vega};
  std::vector<const Bump*> inputs;
  for (const Greek name : names) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Bump& bump) {
      const Label& label = bump.label;
      return label.greek == name && label.asset == entry.asset && label.other_asset == entry.other_asset &&
             label.time == entry.time;
    });
    if (found == all.end()) return {};
    inputs.push_back(&*found);
  }
  return inputs;
}

// Central differences of the closed form by each input in turn; NaN where it gives out.
double central_difference(const std::optional<Problem>& problem, std::span<const Bump* const> inputs,
                          double share) {
  if (!problem) return NAN;
  if (inputs.empty()) return closed_form(*problem).value_or(NAN);
  const Bump& bump = *inputs.front();
  const double step = share * bump.scale * std::min(1.0, 20 * bump.reach);
  return (central_difference(bump.moved(*problem, step), inputs.subspan(1), share) -
          central_difference(bump.moved(*problem, -step), inputs.subspan(1), share)) /
         (2 * step);
}

// Richardson's extrapolation from two steps. What it takes off stands as the error.
std::optional<Estimate> differentiate(const Problem& problem, const std::vector<const Bump*>& inputs) {
  constexpr double kStep = 2e-3;  // Of an input's scale.
  if (inputs.empty()) return std::nullopt;
  const double fine = central_difference(problem, inputs, kStep);
  const double excess = (central_difference(problem, inputs, 2 * kStep) - fine) / 3;
  if (!std::isfinite(excess)) return std::nullopt;
  const double error = std::abs(excess);
  return Estimate{fine - excess, 0, error, {fine - excess - error, fine - excess + error}};
}

}  // namespace

Truth price_truth(const PricingEngine& engine, const Request& request, const Progress& progress) {
  Request price_only = request;
  price_only.greeks.clear();
  Truth truth;
  if (const std::optional<double> exact = closed_form(price_only)) {
    truth = {{*exact, 0, 0, {*exact, *exact}}, true};
  } else {
    truth.reference = engine.price(price_only, progress).estimate();
  }
  truth.plain_variance = plain_variance(engine, price_only, truth.reference.value, progress);
  return truth;
}

std::vector<GreekTruth> greek_truths(const PricingEngine& engine, const Request& request,
                                     const Progress& progress) {
  const bool has_formula = closed_form(request).has_value();
  std::vector<GreekTruth> truths;
  for (const auto& [greek, entries] : engine.price(request, progress).greeks) {
    for (std::size_t entry = 0; entry < entries.size(); ++entry)
      truths.push_back({greek, entry, entries[entry]});
  }
  if (!has_formula) return truths;
  const Problem problem(request);
  const std::vector<Bump> all = bumps(problem);
  for (GreekTruth& truth : truths) {
    const auto exact = differentiate(problem, inputs_of(truth.greek, truth.value, all));
    if (exact) static_cast<Estimate&>(truth.value) = *exact;
    truth.is_closed_form = exact.has_value();
  }
  return truths;
}

}  // namespace tightmc
