// All of QuantLib's Monte Carlo templates are here, so that they are compiled once.
#include <algorithm>
#include <ql/pricingengines/asian/mc_discr_arith_av_price.hpp>
#include <ql/pricingengines/asian/mc_discr_arith_av_price_heston.hpp>
#include <ql/pricingengines/barrier/mcbarrierengine.hpp>
#include <ql/pricingengines/basket/mceuropeanbasketengine.hpp>
#include <ql/pricingengines/vanilla/mcamericanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanhestonengine.hpp>
#include <ql/version.hpp>

#include "measure.hpp"
#include "peers.hpp"
#include "quantlib_terms.hpp"

namespace tightmc::bench {
namespace {

using Engine = ql::ext::shared_ptr<ql::PricingEngine>;

constexpr std::size_t kLeastHestonSteps = 52;
constexpr double kLeastHestonStepsAYear = 8;
constexpr std::size_t kAmericanSteps = 50;

// Prices each kind of product with the engine that QuantLib has for it.
struct Runner {
  const Request& request;
  const PeerSettings& settings;
  std::size_t steps = quantlib_steps(request);
  bool is_heston = std::holds_alternative<Heston>(request.model);

  template <class Maker>
  PeerRun run(ql::Instrument& option, Maker maker) const {
    const Engine engine = maker.withSamples(settings.samples)
                              .withAntitheticVariate(settings.antithetic)
                              .withSeed(settings.seed);
    option.setPricingEngine(engine);
    const Stopwatch watch;
    return {option.NPV(), settings.sobol ? 0 : option.errorEstimate(), watch.seconds()};
  }

  template <class Random>
  PeerRun run_asian(ql::Instrument& option) const {
    return run(option, ql::MakeMCDiscreteArithmeticAPEngine<Random>(gbm_process(request))
                           .withBrownianBridge(settings.sobol)
                           .withControlVariate(settings.control));
  }

  PeerRun operator()(const Asian& terms) const {
    ql::DiscreteAveragingAsianOption option(ql::Average::Arithmetic, 0.0, 0,
                                            dates_of(terms.fixings, terms.expiry), payoff_of(terms),
                                            at_expiry(terms.expiry));
    if (!is_heston)
      return settings.sobol ? run_asian<ql::LowDiscrepancy>(option) : run_asian<ql::PseudoRandom>(option);
    return run(option, ql::MakeMCDiscreteArithmeticAPHestonEngine<ql::PseudoRandom>(heston_process(request))
                           .withControlVariate(settings.control));
  }

  PeerRun operator()(const European& terms) const {
    ql::VanillaOption option(payoff_of(terms), at_expiry(terms.expiry));
    if (!is_heston) return run(option, ql::MakeMCEuropeanEngine<>(gbm_process(request)).withSteps(steps));
    return run(option, ql::MakeMCEuropeanHestonEngine<>(heston_process(request)).withSteps(steps));
  }

  // The engine's "bias" is to look at the barrier on its steps alone, which is this contract.
  PeerRun operator()(const Barrier& terms) const {
    if (terms.barrier.kind != BarrierKind::down_out) throw InputError("the peer's barrier is down_out");
    ql::BarrierOption option(ql::Barrier::DownOut, terms.barrier.level, terms.barrier.rebate,
                             payoff_of(terms), at_expiry(terms.expiry));
    return run(option, ql::MakeMCBarrierEngine<>(gbm_process(request)).withSteps(steps).withBias());
  }

  PeerRun operator()(const Basket& terms) const {
    const std::size_t assets = request.market.spot.size();
    std::vector<ql::ext::shared_ptr<ql::StochasticProcess1D>> processes;
    ql::Matrix correlation(assets, assets);
    for (std::size_t asset = 0; asset < assets; ++asset) {
      processes.emplace_back(gbm_process(request, asset));
      std::ranges::copy(std::get<Gbm>(request.model).correlation.at(asset), correlation.row_begin(asset));
    }
    ql::BasketOption option(ql::ext::make_shared<ql::AverageBasketPayoff>(payoff_of(terms), assets),
                            at_expiry(terms.expiry));
    const auto process = ql::ext::make_shared<ql::StochasticProcessArray>(processes, correlation);
    return run(option, ql::MakeMCEuropeanBasketEngine<>(process).withSteps(steps));
  }

  PeerRun operator()(const American& terms) const {
    ql::VanillaOption option(payoff_of(terms), until(terms.expiry));
    return run(option, ql::MakeMCAmericanEngine<>(gbm_process(request))
                           .withSteps(steps)
                           .withControlVariate(settings.control));
  }

  PeerRun operator()(const auto& /*other*/) const {
    throw InputError("the peer has no engine for this product");
  }
};

}  // namespace

std::string quantlib_version() { return QL_VERSION; }

std::size_t quantlib_steps(const Request& request) {
  const Product& product = request.product;
  if (const auto* asian = std::get_if<Asian>(&product)) return std::get<int>(asian->fixings);
  if (const auto* barrier = std::get_if<Barrier>(&product)) return std::get<int>(barrier->barrier.monitoring);
  if (std::holds_alternative<American>(product)) return kAmericanSteps;
  if (!std::holds_alternative<Heston>(request.model)) return 1;
  const double expiry = std::get<double>(std::get<European>(product).expiry);
  return std::max(kLeastHestonSteps, static_cast<std::size_t>(kLeastHestonStepsAYear * expiry));
}

PeerRun run_quantlib(const Request& request, const PeerSettings& settings) {
  ql::Settings::instance().evaluationDate() = date_at(0);
  return std::visit(Runner{request, settings}, request.product);
}

}  // namespace tightmc::bench
