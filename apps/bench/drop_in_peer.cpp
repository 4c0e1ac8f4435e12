// Our own engines, as a QuantLib program calls them.
#include "peers.hpp"
#include "quantlib_terms.hpp"
#include "tightmc/quantlib.hpp"

namespace tightmc::bench {
namespace {

struct DropIn {
  const Request& request;

  template <class Option, class... Terms>
  [[nodiscard]] Pricer pricer(const Terms&... terms) const {
    ql::ext::shared_ptr<ql::StochasticProcess> process;
    if (std::holds_alternative<Heston>(request.model)) {
      process = heston_process(request);
    } else {
      process = gbm_process(request);
    }
    return [process, terms..., method = request.method, greeks = request.greeks] {
      Option option(terms...);
      option.setPricingEngine(ql::ext::make_shared<quantlib::Engine<Option>>(process, method, greeks));
      return option.NPV();
    };
  }

  Pricer operator()(const European& terms) const {
    return pricer<ql::VanillaOption>(payoff_of(terms), at_expiry(terms.expiry));
  }

  Pricer operator()(const Digital& terms) const {
    const auto payoff =
        ql::ext::make_shared<ql::CashOrNothingPayoff>(payoff_of(terms)->optionType(), terms.strike, 1);
    return pricer<ql::VanillaOption>(payoff, at_expiry(terms.expiry));
  }

  Pricer operator()(const Asian& terms) const {
    return pricer<ql::DiscreteAveragingAsianOption>(ql::Average::Arithmetic, 0.0, ql::Size{0},
                                                    dates_of(terms.fixings, terms.expiry), payoff_of(terms),
                                                    at_expiry(terms.expiry));
  }

  Pricer operator()(const Barrier& terms) const {
    return pricer<ql::BarrierOption>(ql::Barrier::DownOut, terms.barrier.level, terms.barrier.rebate,
                                     payoff_of(terms), at_expiry(terms.expiry));
  }

  Pricer operator()(const Bermudan& terms) const {
    return pricer<ql::VanillaOption>(
        payoff_of(terms), ql::ext::make_shared<ql::BermudanExercise>(dates_of(terms.exercise, terms.expiry)));
  }

  Pricer operator()(const American& terms) const {
    return pricer<ql::VanillaOption>(payoff_of(terms), until(terms.expiry));
  }

  Pricer operator()(const auto& /*other*/) const { return {}; }
};

}  // namespace

Pricer drop_in(const Request& request) {
  ql::Settings::instance().evaluationDate() = date_at(0);
  return std::visit(DropIn{request}, request.product);
}

}  // namespace tightmc::bench
