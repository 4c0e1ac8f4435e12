#include "checks.hpp"
#include "tightmc/paths/variance_scheme.hpp"

namespace tightmc {
namespace {

Result mean_under(const Market& market, const Model& model, Real (*function)(const Path&)) {
  return price({.market = market,
                .model = model,
                .product = paying(function),
                .method = {.paths = 1 << 17, .techniques = kPlain}});
}

struct Stretch {
  Heston model;  // v0 is the variance at its start.
  double years;
};

// The first two take the displaced square. The rest take the rectified one, on long steps and on short.
const std::vector<Stretch> kStretches{{{0.04, 2, 0.06, 0.3, -0.5}, 0.25}, {{0.5, 0, 0, 0.1, 0.9}, 1},
                                      {{0.04, 0.5, 0.04, 1, -0.9}, 0.02}, {{0.04, 0.5, 0.04, 1, -0.9}, 0.25},
                                      {{0.001, 0.5, 0.04, 1, -0.9}, 1},   {{0, 1.5, 0.04, 0.5, 0.7}, 0.02},
                                      {{0.09, 0, 0.04, 0.8, 0.5}, 0.1},   {{0.2, 50, 0.04, 3, -1}, 0.25}};

// The moments are those of the square-root process: Cox, Ingersoll and Ross (1985).
TEST(VarianceScheme, two_steps_have_the_exact_mean_and_variance_and_keep_the_spot_a_martingale) {
  for (const Stretch& step : kStretches) {
    const auto [v0, kappa, theta, sigma, rho] = step.model;
    SCOPED_TRACE(testing::Message() << "v0 " << v0 << ", kappa " << kappa);
    const double decay = std::exp(-kappa * step.years);
    const double span = kappa == 0 ? step.years : (1 - decay) / kappa;
    const double mean = theta + (v0 - theta) * decay;
    const auto means = means_of(
        [&](Graph& graph) {
          const auto normal = [&](std::size_t dimension) { return inverse_normal(graph.draw(dimension)); };
          const VarianceRun next =
              VarianceScheme(step.model, step.years / 2, {step.years, step.model.v0})
                  .advance({step.model.v0, 0.0, 0.0, 0}, std::vector{normal(0), normal(1)}, normal(2));
          return std::vector{next.variance, (next.variance - mean) * (next.variance - mean),
                             exp(next.log_ratio + next.drift), next.integrated,
                             min(min(next.variance, next.integrated), 0.0)};
        },
        1 << 14);
    EXPECT_TRUE(agrees(means[0], mean));
    EXPECT_TRUE(agrees(means[1], sigma * sigma * span * (v0 * decay + theta * (1 - decay) / 2)));
    EXPECT_TRUE(agrees(means[2], 1));
    EXPECT_TRUE(agrees(means[3], theta * step.years + (v0 - theta) * span));
    EXPECT_EQ(means[4].value, 0);
  }
}

TEST(Heston, the_forward_holds_on_long_steps_when_feller_fails) {
  const Heston hard{.v0 = 0.04, .kappa = 0.5, .theta = 0.04, .sigma = 1, .rho = -0.9};
  const Result found = price(European{.strike = 0, .expiry = 10.0}, hard,
                             {.paths = 1 << 17, .techniques = kPlain, .steps_per_year = 1});
  EXPECT_TRUE(agrees({found.price, found.std_error}, 100));
}

// At sigma^2 = 4 kappa theta.
TEST(Heston, the_price_does_not_jump_where_the_scheme_changes) {
  for (const double sigma : {0.3999, 0.4, 0.4001}) {
    const Heston model{.v0 = 0.04, .kappa = 1, .theta = 0.04, .sigma = sigma, .rho = -0.7};
    const European call{.strike = 100, .expiry = 2.0};
    const Method simulated{.paths = 1 << 14, .techniques = {{Technique::sobol, Technique::conditioning}}};
    EXPECT_TRUE(agrees(price(call, model, simulated), price(call, model).price)) << sigma;
  }
}

TEST(Heston, with_no_vol_of_vol_it_is_black_scholes_on_the_mean_variance) {
  for (const double sigma : {0.0, 1e-9}) {
    const Heston model{.v0 = 0.09, .kappa = 2, .theta = 0.01, .sigma = sigma, .rho = -0.7};
    const double deviation = std::sqrt(0.01 + 0.08 * (1 - std::exp(-2)) / 2);
    const Result found = price(European{.strike = 110, .expiry = 1.0}, model,
                               {.relative_tolerance = 1e-3, .techniques = {{Technique::sobol}}});
    EXPECT_TRUE(agrees(found, kDiscount * black_formula(Right::call, 100 / kDiscount, 110, deviation)))
        << sigma;
  }
}

TEST(Heston, a_correlation_of_one_with_next_to_no_reversion_is_priced) {
  const Heston model{.v0 = 0.04, .kappa = 1e-9, .theta = 0.04, .sigma = 0.3, .rho = -1};
  for (const double expiry : {0.1, 0.3, 1.0})
    EXPECT_TRUE(agrees(
        price(European{.strike = 0, .expiry = expiry}, model, {.paths = 4096, .techniques = kPlain}), 100));
}

TEST(Heston, the_log_spot_drifts_by_half_the_mean_variance) {
  const Heston model{.v0 = 0.09, .kappa = 1.5, .theta = 0.04, .sigma = 0.5, .rho = -0.7};
  EXPECT_TRUE(agrees(mean_under(kMarket, model, [](const Path& path) { return path.log_spot(1); }),
                     std::log(100) + 0.05 - (0.04 + 0.05 * (1 - std::exp(-1.5)) / 1.5) / 2));
}

TEST(Heston, the_bias_of_a_coarse_grid_is_in_the_interval) {
  const Heston hard{.v0 = 0.04, .kappa = 0.5, .theta = 0.04, .sigma = 1, .rho = -0.9};
  const Result found =
      price({.market = {.spot = 100.0},
             .model = hard,
             .product = European{.strike = 100, .expiry = 10.0},
             .method = {.paths = 1 << 17, .techniques = {{Technique::sobol}}, .steps_per_year = 1}});
  EXPECT_GT(found.bias, 0);
  EXPECT_TRUE(agrees(found, 13.0847, 1e-4));  // Andersen's (2008) first case.
}

TEST(Heston, the_bias_of_one_long_step_beside_many_short_ones_is_in_the_interval) {
  const Heston hard{.v0 = 0.04, .kappa = 0.5, .theta = 0.04, .sigma = 1, .rho = -0.9};
  std::vector<Time> fixings(600, 1.0);
  for (int i = 600; i > 0; --i) fixings.insert(fixings.begin(), 0.05 * i / 600);
  const Asian asian{.strike = 105.0, .expiry = 1.0, .fixings = fixings, .average = Average::geometric};
  const double exact = price(asian, hard).price;
  for (const double steps : {1, 2}) {
    const Method method{
        .paths = 4096, .techniques = {{Technique::sobol, Technique::conditioning}}, .steps_per_year = steps};
    EXPECT_TRUE(agrees(price(asian, hard, method), exact)) << steps;
  }
}

TEST(Gbm, the_spot_follows_the_forward_curve_and_the_term_structure) {
  const Market market{.spot = 100.0, .rate = 0.05, .forwards = ForwardCurve{{0.5, 1.0}, {90, 120}}};
  const Gbm model{.volatility = VolatilityCurve{{0.25, 0.75}, {0.2, 0.4}}};
  EXPECT_TRUE(agrees(mean_under(market, model, [](const Path& path) { return path.spot(0.5); }), 90));
  // The total variance is 0.01 at the first node, and then grows by 0.22 a year.
  EXPECT_TRUE(agrees(mean_under(market, model, [](const Path& path) { return path.log_spot(1); }),
                     std::log(120) - 0.175 / 2));
  EXPECT_TRUE(
      agrees(mean_under(market, model, [](const Path& path) { return path.spot(0.5) * path.spot(1); }),
             90 * 120 * std::exp(0.065)));
}

TEST(Gbm, assets_have_their_correlation_even_when_it_is_singular) {
  for (const double correlation : {-1.0, 0.6, 1.0}) {
    const Gbm model{.volatility = {0.2, 0.4}, .correlation = {{1, correlation}, {correlation, 1}}};
    const auto product = [](const Path& path) { return path.spot(1, 0) * path.spot(0.5, 1); };
    EXPECT_TRUE(agrees(mean_under({.spot = {1.0, 3.0}}, model, product),
                       3 * std::exp(correlation * 0.2 * 0.4 * 0.5)));
  }
}

TEST(Path, an_observation_at_a_dividend_sees_the_drop_and_the_spot_floors_at_zero) {
  const auto at_half = [](const Path& path) { return path.spot(0.5); };
  const Gbm still{.volatility = 0.0};
  EXPECT_TRUE(agrees(mean_under({.spot = 100.0, .dividends = {{0.0, 50}, {0.5, 7}}}, still, at_half), 93));
  EXPECT_TRUE(agrees(mean_under({.spot = 100.0, .dividends = {{0.5, 150}}}, still, at_half), 0, 1e-100));
}

TEST(Path, reading_a_time_that_was_not_listed_is_refused) {
  EXPECT_TRUE(refuses(
      [] { return mean_under(kMarket, kGbm, [](const Path& path) { return path.spot(0.7); }); }, {"0.7"}));
}

// The least that a model of the caller's own must give.
struct OwnModel final : PathGenerator {
  [[nodiscard]] std::vector<Driver> drivers(const Grid& grid) const override {
    return {{.size = grid.times.size()}};
  }
  [[nodiscard]] double variance(double time, std::size_t /*asset*/) const override { return 0.09 * time; }
  [[nodiscard]] std::vector<Excursion> simulate(const Grid& grid, const MarketState& market,
                                                std::span<const Real> normals) const override {
    Excursion path;
    Real level = 0.0;
    for (std::size_t i = 0; i < grid.times.size(); ++i) {
      const double step =
          0.09 * (market.remaining(grid.times[i]) - (i == 0 ? 0 : market.remaining(grid.times[i - 1])));
      path.log_ratios.push_back(level += normals[i] * std::sqrt(step) - step / 2);
      path.variances.emplace_back(step);
    }
    return {path};
  }
};

TEST(PathGenerator, a_model_of_the_callers_own_gets_prices_and_greeks) {
  const Result found = price(ForwardStart{.start = 0.5, .expiry = 1.0}, std::make_shared<OwnModel>(),
                             {.allow_exact = false}, {Greek::delta});
  const double expected = 100 * black_formula(Right::call, 1, std::sqrt(kDiscount), 0.3 * std::sqrt(0.5));
  EXPECT_TRUE(agrees(found, expected));
  EXPECT_TRUE(agrees(found.greek(Greek::delta), expected / 100));
}

}  // namespace
}  // namespace tightmc
