// Conditioning on payoffs that need more than a root of exponentials.
#include "checks.hpp"

namespace tightmc {
namespace {

const Method kConditioned{.paths = 1 << 14, .techniques = {{Technique::sobol, Technique::conditioning}}};
const Method kUnconditioned{.paths = 1 << 17, .seed = 2, .techniques = {{Technique::sobol}}};

// Conditioning must give the same mean, and be at least `factor` times as good for each path.
void expect_same_but_tighter(Request request, double factor) {
  request.method = kConditioned;
  const Result conditioned = price(request);
  request.method = kUnconditioned;
  const Result other = price(request);
  EXPECT_TRUE(agrees(combine(estimate_of(conditioned), -1, estimate_of(other)), 0));
  EXPECT_LT(conditioned.std_error * std::sqrt(factor / 8), other.std_error);
}

// With no correlation and no carry the smile is symmetric, so puts hedge the barrier exactly: Carr, Ellis and
// Gupta (1998).
TEST(Conditioning, a_continuous_heston_barrier_has_the_value_of_its_static_hedge) {
  Heston model = kHeston;
  model.rho = 0;
  const auto value = [&](const Product& product, const Method& method) {
    return price({.market = {.spot = 100.0}, .model = model, .product = product, .method = method});
  };
  const double hedge = value(European{Right::put, 90.0 * 90 / 105, 1.0}, {}).price * 105 / 90;
  const double call = value(European{Right::call, 105, 1.0}, {}).price;
  EXPECT_TRUE(
      agrees(value(Barrier{Right::call, 105, 1.0, {BarrierKind::down_in, 90, 0, Continuous{}}}, kConditioned),
             hedge));
  EXPECT_TRUE(agrees(
      value(Barrier{Right::call, 105, 1.0, {BarrierKind::down_out, 90, 0, Continuous{}}}, kConditioned),
      call - hedge));
}

TEST(Conditioning, drawn_touches_agree_with_their_chances_under_a_skew) {
  for (const Product& product :
       std::vector<Product>{Barrier{Right::call, 100, 1.0, {BarrierKind::up_out, 125, 0, Continuous{}}},
                            Barrier{Right::put, 100, 1.0, {BarrierKind::down_out, 80, 0, Continuous{}}},
                            DoubleBarrier{Right::call, 95, 1.0, {Knock::out, 80, 120, Continuous{}}}}) {
    expect_same_but_tighter({.market = kMarket, .model = kHeston, .product = product}, 1.5);
  }
}

TEST(Conditioning, mild_dividends_leave_the_mean_alone_and_ruinous_ones_are_refused) {
  Request request{.market = kMarket, .model = Gbm{.volatility = 0.4}};
  request.market.dividends = {{0.3, 3}, {0.7, 3}};
  for (const Product& product : std::vector<Product>{
           Barrier{Right::put, 94, 1.0, {BarrierKind::down_out, 66, 0, 12}}, Digital{Right::call, 94, 1.0},
           Asian{.right = Right::put, .strike = 97.0, .expiry = 1.0, .fixings = 12}}) {
    SCOPED_TRACE(product.index());
    request.product = product;
    expect_same_but_tighter(request, 2);
  }
  request.market.dividends = {{0.3, 35}, {0.7, 35}};
  request.method = kConditioned;
  EXPECT_TRUE(refuses([&] { return price(request); }, {"conditioning"}));
}

TEST(Conditioning, asking_for_a_greek_leaves_the_price_alone_when_dividends_can_ruin_the_spot) {
  std::vector<Dividend> yearly(10);
  for (int year = 0; year < 10; ++year) yearly[year] = {year + 0.5, 6};
  const std::vector<Request> requests{
      {.market = {.spot = 100.0, .dividends = yearly},
       .model = Gbm{.volatility = 0.4},
       .product = European{Right::call, 100, 10.0}},
      {.market = {.spot = 100.0, .dividends = {{0.5, 90}}},
       .model = kHeston,
       .product = European{Right::call, 20, 1.0}},
      {.market = {.spot = 100.0, .dividends = {{0.25, 40}, {0.5, 40}, {0.75, 40}}},
       .model = kGbm,
       .product = European{Right::call, 20, 1.0}}};
  for (Request request : requests) {
    request.method = {.paths = 1 << 18, .seed = 0, .techniques = {{Technique::sobol}}};
    const Estimate plain = estimate_of(price(request));
    request.greeks = {Greek::delta};
    for (const std::uint64_t seed : {1, 2, 3}) {
      request.method = {.paths = 8000, .seed = seed};
      const Result found = price(request);
      EXPECT_TRUE(agrees(combine(estimate_of(found), -1, plain), 0)) << seed;
      EXPECT_LT(found.std_error, plain.value / 10) << seed;
    }
  }
}

TEST(Conditioning, a_capped_call_is_a_spread_of_calls) {
  const auto capped = [](const Path& path) { return min(max(path.spot(1) - 100, 0.0), 15.0); };
  const auto call = [](double strike) { return black_formula(Right::call, 100 / kDiscount, strike, 0.2); };
  EXPECT_TRUE(agrees(price(paying(capped), kGbm, kConditioned), call(100) - call(115)));
}

TEST(Conditioning, a_tie_that_holds_on_a_whole_stretch_counts_for_at_least) {
  const auto hit = [](const Path& path) {
    return select(select(path.spot(1) > 100.0, 1.0, 0.0) >= 1.0, 1.0, 0.0);
  };
  EXPECT_TRUE(agrees(price(paying(hit)), big_phi(0.03 / 0.2)));
  const auto hinged = [](const Path& path) {
    return select(max(path.log_spot(1) - std::log(100), 0.0) * (path.log_spot(1) - 1) >= 0.0, 1.0, 0.0);
  };
  EXPECT_TRUE(agrees(price(paying(hinged)), 1));
}

TEST(Conditioning, auto_keeps_the_chance_of_a_touch_when_the_spot_is_beside_the_barrier) {
  const Heston flat{.v0 = 0.04, .kappa = 1.5, .theta = 0.04, .sigma = 0, .rho = 0};
  const Barrier close{Right::call, 100, 1.0, {BarrierKind::down_out, 99.999, 0, Continuous{}}};
  const double exact = price(close).price;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Result found = price(close, flat, {.paths = 1 << 14, .seed = seed});
    EXPECT_TRUE(agrees(found, exact)) << seed;
    EXPECT_LT(found.std_error, exact / 20) << seed;
  }
}

}  // namespace
}  // namespace tightmc
