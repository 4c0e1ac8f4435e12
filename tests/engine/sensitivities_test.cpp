// Greeks beyond the reference cases, payoffs of the caller's own, and scenarios.
#include "checks.hpp"

namespace tightmc {
namespace {

// A call in kMarket, or in a market moved from it.
struct Terms {
  double spot = 100;
  double volatility = 0.2;
  double years = 1;
  double strike = 105;

  [[nodiscard]] double deviation() const { return volatility * std::sqrt(years); }
  [[nodiscard]] double d2() const {
    return (std::log(spot / strike) + 0.05 * years) / deviation() - deviation() / 2;
  }
  [[nodiscard]] double d1() const { return d2() + deviation(); }
  [[nodiscard]] double call() const {
    return black_formula(Right::call, spot, strike * std::exp(-0.05 * years), deviation());
  }
};

const European kCall{.strike = 105, .expiry = 1.0};

Product on_final_spot(Real (*amount)(Real)) {
  return paying([=](const Path& path) { return amount(path.spot(1)) * kDiscount; });
}

testing::AssertionResult is_sharp(const Estimate& found, double expected) {
  if (found.std_error + found.bias <= 0.05 * std::abs(expected)) return agrees(found, expected);
  return testing::AssertionFailure() << found.value << " +- " << found.std_error << " (bias " << found.bias
                                     << ") says little of " << expected;
}

TEST(Greeks, a_custom_payoff_with_a_jump_gets_the_right_delta_by_every_route) {
  const Product digital = on_final_spot([](Real spot) { return select(spot > 105.0, 1.0, 0.0); });
  const Product table = on_final_spot([](Real spot) { return lookup(std::vector{0.0, 1.0}, spot / 105); });
  const double delta = kDiscount * phi(Terms().d2()) / 20;
  for (const Product& product : {digital, table}) {
    for (const Method& method :
         {Method{}, Method{.allow_exact = false}, Method{.paths = 1 << 18, .techniques = kPlain},
          Method{.greek_method = GreekMethod::bump}}) {
      EXPECT_TRUE(is_sharp(price(product, kGbm, method, {Greek::delta}).greek(Greek::delta), delta));
    }
  }
}

TEST(Greeks, second_order_ones_match_black_scholes) {
  const Terms at{.strike = 130};
  for (const bool allow_exact : {true, false}) {
    const Result found = price(European{.strike = 130, .expiry = 1.0}, kGbm, {.allow_exact = allow_exact},
                               {Greek::gamma, Greek::vanna, Greek::volga});
    EXPECT_TRUE(is_sharp(found.greek(Greek::gamma), phi(at.d1()) / 20));
    EXPECT_TRUE(is_sharp(found.greek(Greek::vanna), -phi(at.d1()) * at.d2() / 0.2));
    EXPECT_TRUE(is_sharp(found.greek(Greek::volga), 100 * phi(at.d1()) * at.d1() * at.d2() / 0.2));
  }
}

TEST(Greeks, a_far_out_of_the_money_delta_has_a_small_relative_error) {
  const Result found =
      price(European{.strike = 400, .expiry = 1.0}, kGbm, {.allow_exact = false}, {Greek::delta});
  EXPECT_TRUE(is_sharp(found.greek(Greek::delta), big_phi(Terms{.strike = 400}.d1())));
}

TEST(Greeks, those_of_a_curves_nodes_add_up_to_the_parallel_one) {
  const Result found =
      price({.market = {.spot = 100.0, .rate = ZeroCurve{{0.3, 0.8, 2.0}, {0.01, 0.04, 0.05}}},
             .model = Gbm{.volatility = VolatilityCurve{{0.4, 0.9}, {0.3, 0.25}}},
             .product = Asian{.strike = 100.0, .expiry = 1.0, .fixings = 12},
             .greeks = {Greek::vega, Greek::vega_nodes, Greek::rho, Greek::rho_nodes}});
  for (const auto& [whole, nodes] :
       {std::pair{Greek::vega, Greek::vega_nodes}, {Greek::rho, Greek::rho_nodes}}) {
    Estimate left = found.greek(whole);
    for (const Sensitivity& node : found.greeks.at(nodes)) left = combine(left, -1, node);
    EXPECT_TRUE(agrees(left, 0));
    EXPECT_GT(found.greek(whole).value, 10);
  }
}

// Margrabe's option to exchange the second asset for the first.
TEST(Greeks, several_assets_get_a_delta_each_and_one_for_their_correlation) {
  const Result found = price({.market = {.spot = {100.0, 90.0}, .rate = 0.05},
                              .model = Gbm{.volatility = {0.2, 0.3}, .correlation = {{1, 0.5}, {0.5, 1}}},
                              .product = Basket{.expiry = 1.0, .weights = {1, -1}},
                              .method = {.allow_exact = false},
                              .greeks = {Greek::delta, Greek::correlation}});
  const double deviation = std::sqrt(0.07);
  const double d1 = std::log(100.0 / 90) / deviation + deviation / 2;
  EXPECT_TRUE(is_sharp(found.greek(Greek::delta, 0), big_phi(d1)));
  EXPECT_TRUE(is_sharp(found.greek(Greek::delta, 1), -big_phi(d1 - deviation)));
  EXPECT_TRUE(is_sharp(found.greek(Greek::correlation), -100 * phi(d1) * 0.06 / deviation));
}

TEST(Greeks, bumping_agrees_with_the_adjoint_under_heston) {
  const auto by = [](GreekMethod method) {
    return price(Asian{.strike = 100.0, .expiry = 1.0, .fixings = 3}, kHeston,
                 {.paths = 4096, .steps_per_year = 2, .greek_method = method},
                 {Greek::delta, Greek::d_sigma, Greek::d_rho, Greek::theta});
  };
  const Result bumped = by(GreekMethod::bump);
  for (const auto& [greek, found] : by(GreekMethod::adjoint).greeks) {
    EXPECT_TRUE(agrees(combine(found[0], -1, bumped.greek(greek)), 0)) << static_cast<int>(greek);
  }
}

TEST(Greeks, those_by_what_feeds_the_variance_hold_when_nothing_does) {
  const European put{Right::put, 100, 1.0};
  const Method simulated{.paths = 1 << 18, .techniques = {{Technique::sobol, Technique::conditioning}}};
  for (const auto& [member, greek] :
       {std::pair(&Heston::kappa, Greek::d_kappa), std::pair(&Heston::theta, Greek::d_theta)}) {
    Heston model = kHeston;
    model.*member = 0;
    const Result found = price(put, model, simulated, {greek});
    const double at_zero = price(put, model).price;
    model.*member = 1e-6;
    const double expected = (price(put, model).price - at_zero) / 1e-6;
    EXPECT_TRUE(agrees(found.greek(greek), expected));
    EXPECT_LT(found.greek(greek).std_error, expected / 4);
  }
}

TEST(Greeks, a_tolerance_on_one_is_met) {
  const Method method{.techniques = kPlain, .greek_relative_tolerance = {{Greek::vega, 0.005}}};
  Request request{
      .market = kMarket, .model = kGbm, .product = kCall, .method = method, .greeks = {Greek::vega}};
  request.method.relative_tolerance = 0.1;
  const Result found = price(request);
  EXPECT_TRUE(agrees(found.greek(Greek::vega), 100 * phi(Terms().d1())));
  EXPECT_LE(found.greek(Greek::vega).confidence_interval.half_width(),
            0.005 * found.greek(Greek::vega).value);
}

TEST(Greeks, at_expiry_they_are_those_of_the_intrinsic_value) {
  const Result found =
      price(European{.strike = 90, .expiry = 0.0}, kGbm, {}, {Greek::delta, Greek::gamma, Greek::vega});
  EXPECT_TRUE(is_sharp(found.greek(Greek::delta), 1));
  EXPECT_TRUE(agrees(found.greek(Greek::gamma), 0, 1e-9));
  EXPECT_TRUE(agrees(found.greek(Greek::vega), 0, 1e-9));
}

TEST(Greeks, one_that_the_model_does_not_have_is_refused) {
  EXPECT_TRUE(refuses([] { return price(kCall, kGbm, {}, {Greek::d_kappa}); }, {"d_kappa"}));
}

TEST(CustomPayoff, one_that_pays_in_both_tails_gets_both) {
  const Product strangle =
      on_final_spot([](Real spot) { return max(spot - 260, 0.0) + max(44 - spot, 0.0); });
  const double put = black_formula(Right::put, 100, 44 * kDiscount, 0.2);
  EXPECT_TRUE(is_sharp(estimate_of(price(strangle, kGbm, {.allow_exact = false})),
                       Terms{.strike = 260}.call() + put));
}

TEST(CustomPayoff, a_path_that_is_not_finite_is_an_error_and_is_never_dropped) {
  const Product broken = on_final_spot([](Real spot) { return max(sqrt(spot - 70), 1.0); });
  for (const Method& method : {Method{}, Method{.paths = 4096, .techniques = kPlain}}) {
    EXPECT_THROW(price(broken, kGbm, method, {Greek::delta}), NonFiniteError);
  }
}

Scenarios shifted(const Model& model, const Method& method, const std::vector<Shift>& shifts,
                  const Product& product = kCall) {
  return PricingEngine().scenarios({.market = kMarket, .model = model, .product = product, .method = method},
                                   shifts);
}

TEST(Scenarios, each_shift_gives_the_price_in_the_moved_market) {
  const std::vector<Shift> shifts{
      {}, {.spot = -0.4}, {.spot = 0.05}, {.volatility = 0.1}, {.time = 0.25}, {0.1, -0.05, 0.9}};
  const Heston flat{.v0 = 0.04, .kappa = 1, .theta = 0.04};
  for (const Model& model : {Model(kGbm), Model(flat)}) {
    for (const Method& method :
         {Method{}, Method{.allow_exact = false}, Method{.paths = 16384, .techniques = kPlain}}) {
      for (const Scenario& found : shifted(model, method, shifts).shifted) {
        const Terms moved{100 * (1 + found.shift.spot), 0.2 + found.shift.volatility, 1 - found.shift.time};
        EXPECT_TRUE(agrees(found.price, moved.call(), 1e-9));
        EXPECT_TRUE(agrees(found.change, moved.call() - Terms().call(), 1e-9));
      }
    }
  }
}

TEST(Scenarios, common_draws_make_a_small_change_far_sharper_than_the_price) {
  const Scenarios found = shifted(kGbm, {.paths = 8192, .techniques = kPlain}, {{.spot = 0.001}});
  EXPECT_LT(found.shifted[0].change.std_error, found.base.std_error / 50);
}

TEST(Scenarios, a_shift_across_the_barrier_knocks_the_trade_out) {
  const Barrier barrier{.strike = 100, .expiry = 1.0, .barrier = {.level = 95, .rebate = 2}};
  EXPECT_TRUE(
      agrees(shifted(kGbm, {.allow_exact = false}, {{.spot = -0.1}}, barrier).shifted[0].price, 2, 1e-9));
}

TEST(Scenarios, a_shift_out_of_the_models_domain_is_refused) {
  EXPECT_TRUE(refuses([] { return shifted(kGbm, {}, {{.volatility = -0.3}}); }, {"volatility"}));
  EXPECT_TRUE(refuses([] { return shifted(kGbm, {}, {{.spot = -1.5}}); }, {"spot"}));
}

}  // namespace
}  // namespace tightmc
