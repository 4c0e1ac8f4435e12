#include <rapidcheck.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "checks.hpp"
#include "tightmc/io/request_json.hpp"

namespace tightmc {
namespace {

const American kAmericanPut{.right = Right::put, .strike = 100, .expiry = 1.0};
constexpr double kAmericanPutPrice = 6.09037059;  // In kMarket and kGbm, from data/reference.
const Bermudan kQuarterlyPut{.right = Right::put, .strike = 100, .expiry = 1.0, .exercise = 4};

// An American by Cox, Ross and Rubinstein's tree, good to 5e-4 of a price near the money.
double by_tree(Right right, double spot, double strike, double rate, double yield, double volatility,
               double years) {
  const auto with = [&](int steps) {
    const double up = std::exp(volatility * std::sqrt(years / steps));
    const double chance = (std::exp((rate - yield) * years / steps) - 1 / up) / (up - 1 / up);
    const double discount = std::exp(-rate * years / steps);
    std::vector<double> values(steps + 2);
    for (int step = steps; step >= 0; --step) {
      double level = spot * std::pow(up, -step);
      for (int node = 0; node <= step; ++node, level *= up * up)
        values[node] = std::max(discount * std::lerp(values[node], values[node + 1], chance),
                                sign(right) * (level - strike));
    }
    return values[0];
  };
  return (with(500) + with(501)) / 2;
}

testing::AssertionResult settles_on(const Result& found, double expected, double accuracy = 0,
                                    double tolerance = 5e-3) {
  if (found.status != Status::ok || found.confidence_interval.half_width() > 1.001 * tolerance * found.price)
    return testing::AssertionFailure()
           << found.price << " +- " << found.confidence_interval.half_width() << ": " << found.note;
  return agrees(found, expected, accuracy);
}

std::vector<std::string> exercise_cases() {
  std::vector<std::string> lines;
  std::size_t count = 0;
  for (const char* name : {"early_exercise", "dividends", "pitfalls"}) {
    std::ifstream in(std::string(TIGHTMC_DATA "/reference/") + name + ".jsonl");
    for (std::string line; std::getline(in, line);) {
      const bool exercises = mentions(line, {R"("american")"}) || mentions(line, {R"("bermudan")"});
      if (exercises && (!is_light() || count++ % 4 == 1)) lines.push_back(line);
    }
  }
  return lines;
}

class ExerciseReference : public testing::TestWithParam<std::string> {};

TEST_P(ExerciseReference, is_met_with_the_defaults) {
  const Json each = Json::parse(GetParam());
  const Json& expected = each["expected"];
  Request request = request_from_json(each["request"]);
  request.id = each["id"];
  const Json greeks = expected.value("greeks", Json::object());
  for (const auto& greek : greeks.items())
    request.greeks.push_back(static_cast<Greek>(
        std::find(kGreekNames.begin(), kGreekNames.end(), greek.key()) - kGreekNames.begin()));
  const Result found = price(request);
  EXPECT_TRUE(settles_on(found, expected["price"], expected["accuracy"]));
  for (const Greek greek : request.greeks) {
    const std::string name(kGreekNames.at(static_cast<std::size_t>(greek)));
    EXPECT_TRUE(agrees(found.greek(greek), greeks[name])) << name;
    EXPECT_LT(found.greek(greek).confidence_interval.half_width(),
              0.05 * std::abs(greeks[name].get<double>()))
        << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, ExerciseReference, testing::ValuesIn(exercise_cases()));

TEST(EarlyExercise, intervals_hold_the_price_as_often_as_they_claim) {
  const int runs = is_light() ? 4 : 40;
  int misses = 0;
  for (int run = 0; run < runs; ++run) {
    const Method method{.seed = static_cast<std::uint64_t>(run)};
    misses += price(kAmericanPut, kGbm, method).confidence_interval.contains(kAmericanPutPrice) ? 0 : 1;
    const Result loose = price(kAmericanPut, kGbm, {.relative_tolerance = 0.02, .seed = method.seed});
    misses += loose.confidence_interval.contains(kAmericanPutPrice) ? 0 : 1;
    const Result bermudan = price(Bermudan{Right::put, 105, 2.0, 8}, Gbm{.volatility = 0.25}, method);
    misses += bermudan.confidence_interval.contains(12.68709421) ? 0 : 1;  // From data/reference.
  }
  EXPECT_LE(misses, 6);
}

TEST(EarlyExercise, an_american_agrees_with_a_tree_in_any_market) {
  rc::check([] {
    const auto between = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high)) / 100.0;
    };
    if (between(0, 100) > (is_light() ? 0.03 : 0.15)) return;
    const Right right = between(0, 100) < 0.5 ? Right::call : Right::put;
    const double strike = 100 * between(85, 115);
    const double rate = between(-2, 10);
    const double yield = between(-2, 10);
    const double volatility = between(15, 60);
    const double years = between(50, 300);
    const double expected = by_tree(right, 100, strike, rate, yield, volatility, years);
    const Result found = price(Request{.market = {.spot = 100.0, .rate = rate, .dividend_yield = yield},
                                       .model = Gbm{.volatility = volatility},
                                       .product = American{right, strike, years}});
    EXPECT_TRUE(settles_on(found, expected, 5e-4 * expected));
  });
}

// The values are QuantLib 1.29's FdHestonVanillaEngine on 400 times, 300 spots and 100 variances.
// Each accuracy is the distance to the same on half as many.
TEST(EarlyExercise, heston_puts_agree_with_finite_differences) {
  const Result mild =
      price(Request{.market = {.spot = 10.0, .rate = 0.1},
                    .model = Heston{.v0 = 0.0625, .kappa = 5, .theta = 0.16, .sigma = 0.9, .rho = 0.1},
                    .product = American{Right::put, 10, 0.25}});
  EXPECT_TRUE(settles_on(mild, 0.519917, 2e-4));
  if (is_light()) return;
  const Heston without_feller{.v0 = 0.04, .kappa = 1.5, .theta = 0.04, .sigma = 0.8, .rho = -0.7};
  EXPECT_TRUE(settles_on(price(kAmericanPut, without_feller), 5.11635, 1e-2));
}

// With a correlation of 1 they are one asset.
TEST(EarlyExercise, three_like_assets_are_worth_one) {
  const Result one = price(kQuarterlyPut);
  for (const On on : {On::average, On::worst}) {
    Bermudan basket = kQuarterlyPut;
    basket.on = on;
    const Result three = price(
        Request{.market = {.spot = std::vector<double>(3, 100), .rate = 0.05},
                .model = Gbm{std::vector<Volatility>(3, 0.2), std::vector(3, std::vector<double>(3, 1))},
                .product = basket});
    EXPECT_TRUE(agrees(combine(estimate_of(three), -1, estimate_of(one)), 0));
  }
}

// Counted in units of the second asset, it is a call struck at 1 whose rate is that asset's yield.
TEST(EarlyExercise, an_exchange_option_is_a_call_on_the_ratio) {
  const Result found =
      price(Request{.market = {.spot = std::vector<double>{100, 100},
                               .rate = 0.05,
                               .dividend_yield = std::vector<Rate>{0.08, 0.02}},
                    .model = Gbm{std::vector<Volatility>(2, 0.2), {{1, 0.5}, {0.5, 1}}},
                    .product = American{.right = Right::call, .expiry = 1.0, .weights = {1, -1}}});
  EXPECT_TRUE(settles_on(found, by_tree(Right::call, 100, 100, 0.02, 0.08, 0.2, 1), 3e-3));
}

TEST(EarlyExercise, a_tighter_tolerance_adds_stops) {
  const Result found = price(kAmericanPut, kGbm, {.relative_tolerance = 5e-4});
  EXPECT_TRUE(settles_on(found, kAmericanPutPrice, 0, 5e-4));
  EXPECT_GT(found.steps, price(kAmericanPut).steps);
}

TEST(EarlyExercise, a_tolerance_out_of_reach_is_reported_with_a_true_interval) {
  const Result found = price(kAmericanPut, kGbm, {.relative_tolerance = 1e-6, .paths = 10'000});
  EXPECT_EQ(found.status, Status::tolerance_not_met);
  EXPECT_LE(found.paths, 10'000);
  EXPECT_TRUE(agrees(found, kAmericanPutPrice));
}

TEST(EarlyExercise, paths_alone_count_the_training_too) {
  for (const std::uint64_t paths : {256, 20'000}) {
    const Result found = price(kAmericanPut, kGbm, {.paths = paths});
    EXPECT_TRUE(found.paths >= paths / 2 && found.paths <= 2 * paths) << found.paths;
    EXPECT_TRUE(agrees(found, kAmericanPutPrice));
  }
}

TEST(EarlyExercise, a_list_of_techniques_is_applied_as_given_or_refused) {
  using enum Technique;
  for (const std::vector<Technique>& list :
       {kPlain, {antithetic}, {control_variates}, {stratified}, {latin_hypercube}, {importance, sobol}}) {
    const Result found = price(kAmericanPut, kGbm, {.paths = 8192, .techniques = list});
    EXPECT_EQ(found.techniques, list);
    EXPECT_TRUE(agrees(found, kAmericanPutPrice));
  }
  EXPECT_TRUE(
      refuses([] { return price(kAmericanPut, kGbm, {.techniques = {{conditioning}}}); }, {"conditioning"}));
}

TEST(EarlyExercise, results_depend_on_the_seed_and_not_on_the_threads) {
  Request request{
      .market = kMarket, .model = kGbm, .product = kQuarterlyPut, .method = {.relative_tolerance = 3e-4}};
  const Result alone = PricingEngine({.threads = 1}).price(request);
  const Result shared = PricingEngine({.threads = 3}).price(request);
  EXPECT_EQ(alone.price, shared.price);
  EXPECT_EQ(alone.bias, shared.bias);
  request.method.seed = 2;
  EXPECT_NE(price(request).price, alone.price);
}

TEST(EarlyExercise, an_americans_greeks_agree_with_a_tree) {
  if (is_light()) GTEST_SKIP();
  const Result found = price(kAmericanPut, kGbm, {}, {Greek::delta, Greek::gamma, Greek::theta});
  // The tree's nodes fall on the same spots after a move of two steps.
  const double up = std::exp(2 * 0.2 * std::sqrt(1 / 500.0));
  const auto at = [](double spot) { return by_tree(Right::put, spot, 100, 0.05, 0, 0.2, 1); };
  const double above = (at(100 * up) - at(100)) / (100 * up - 100);
  const double below = (at(100) - at(100 / up)) / (100 - 100 / up);
  const double delta = (above + below) / 2;
  const double gamma = (above - below) / (50 * (up - 1 / up));
  EXPECT_TRUE(agrees(found.greek(Greek::delta), delta, 1e-3));
  EXPECT_TRUE(agrees(found.greek(Greek::gamma), gamma, 1e-4));
  EXPECT_TRUE(
      agrees(found.greek(Greek::theta), 0.05 * (kAmericanPutPrice - 100 * delta) - 200 * gamma, 0.02));
}

// A little above this rate the call would never be exercised early.
TEST(EarlyExercise, rho_holds_where_the_value_bends_with_the_rate) {
  const Result found = price(Request{.market = {.spot = 100.0, .rate = 0.1, .dividend_yield = 0.1},
                                     .model = Gbm{.volatility = 0.3},
                                     .product = American{Right::call, 93, 0.05},
                                     .greeks = {Greek::rho}});
  const auto at = [](double rate) { return by_tree(Right::call, 100, 93, rate, 0.1, 0.3, 0.05); };
  EXPECT_TRUE(agrees(found.greek(Greek::rho), (at(0.1005) - at(0.0995)) / 0.001, 0.01));
}

TEST(EarlyExercise, exercise_today_is_exact_and_so_are_its_greeks) {
  const Result found = price(American{Right::put, 150, 1.0}, kGbm, {}, {Greek::delta, Greek::vega});
  EXPECT_EQ(found.price, 50);
  EXPECT_EQ(found.confidence_interval.half_width(), 0);
  EXPECT_NEAR(found.greek(Greek::delta).value, -1, 1e-9);
  EXPECT_EQ(found.greek(Greek::vega).value, 0);
}

TEST(EarlyExercise, a_bermudan_waits_for_its_first_date_after_today) {
  const Result found =
      price(Bermudan{Right::put, 150, 1.0, std::vector<Time>{-0.5, 0.0, 0.5}}, Gbm{.volatility = 0.0});
  EXPECT_NEAR(found.price, 150 * std::exp(-0.025) - 100, 1e-12);
  EXPECT_EQ(found.std_error, 0);
}

TEST(EarlyExercise, with_no_volatility_the_best_time_may_lie_anywhere) {
  const Result found = price(Request{.market = {.spot = 100.0, .rate = 0.02, .dividend_yield = 0.08},
                                     .model = Gbm{.volatility = 0.0},
                                     .product = American{Right::put, 120, 30.0}});
  const double best = std::log(0.08 * 100 / (0.02 * 120)) / 0.06;
  EXPECT_TRUE(settles_on(found, 120 * std::exp(-0.02 * best) - 100 * std::exp(-0.08 * best)));
  EXPECT_EQ(found.std_error, 0);
}

// The drift takes the spot away within days, so the option is as good as perpetual.
TEST(EarlyExercise, a_put_that_lives_for_days_of_its_ten_years_is_found) {
  if (is_light()) GTEST_SKIP();
  const double power = 2 * 0.05 / (0.005 * 0.005);
  const double boundary = 100 * power / (1 + power);
  const Result found =
      price(American{Right::put, 100, 10.0}, Gbm{.volatility = 0.005}, {.relative_tolerance = 0.02});
  EXPECT_TRUE(settles_on(found, (100 - boundary) * std::pow(boundary / 100, power), 0, 0.02));
}

TEST(EarlyExercise, an_option_never_worth_exercising_early_has_the_europeans_formula) {
  const Request call{.market = kMarket, .model = kGbm, .product = American{Right::call, 100, 1.0}};
  const double european = kDiscount * black_formula(Right::call, 100 / kDiscount, 100, 0.2);
  EXPECT_NEAR(price(call).price, european, 1e-12);
  EXPECT_NEAR(closed_form(call).value_or(0), european, 1e-12);
  EXPECT_FALSE(closed_form({.market = kMarket, .model = kGbm, .product = kAmericanPut}));
}

// Its boundary is at ten times the strike, so the premium is tiny, but it is not 0.
TEST(EarlyExercise, an_exercise_that_no_path_reaches_leaves_a_bias) {
  const Result found = price(Request{.market = {.spot = 100.0, .rate = 0.05, .dividend_yield = 0.005},
                                     .model = kGbm,
                                     .product = American{Right::call, 100, 1.0}});
  EXPECT_TRUE(settles_on(found, kDiscount * black_formula(Right::call, 100 * std::exp(0.045), 100, 0.2)));
  EXPECT_GT(found.bias, 1e-6);
}

TEST(EarlyExercise, expiry_today_pays_the_intrinsic_value) {
  EXPECT_EQ(price(American{Right::put, 120, 0.0}).price, 20);
  EXPECT_EQ(price(Bermudan{Right::put, 120, 0.0, 4}).price, 20);
}

TEST(EarlyExercise, a_late_payment_delays_each_exercise_alike) {
  American late = kAmericanPut;
  late.payment = 1.5;
  EXPECT_TRUE(settles_on(price(late), kAmericanPutPrice * std::exp(-0.025)));
}

TEST(EarlyExercise, far_out_of_the_money_it_is_small_and_never_a_certain_zero) {
  Request request{.market = kMarket, .model = kGbm};
  for (const double dividend : {0.0, 2.0}) {
    request.market.dividends = {{0.5, dividend}};
    request.product = European{Right::put, 40, 1.0};
    const double european = price(request).price;
    request.product = Bermudan{Right::put, 40, 1.0, 12};
    const Result found = price(request);
    EXPECT_TRUE(settles_on(found, european, 0.02 * european));
    EXPECT_GT(found.std_error, 0);
  }
  const Result plain = price(American{Right::put, 30, 1.0}, kGbm, {.paths = 4096, .techniques = kPlain});
  EXPECT_GT(plain.confidence_interval.high, 1e-6);
  const Result beyond = price(American{Right::put, 50, 1.0}, Gbm{.volatility = 0.01});
  EXPECT_EQ(beyond.status, Status::ok);
  EXPECT_GT(beyond.confidence_interval.high, 0);
}

// The drift leads away from the strike, so the option is as good as perpetual, and few plain paths would pay.
TEST(EarlyExercise, a_put_that_the_drift_leaves_behind_takes_few_paths) {
  const double power = 2 * 0.1 / (0.04 * 0.04);
  const double boundary = 92 * power / (1 + power);
  const double expected = (92 - boundary) * std::pow(boundary / 100, power);
  const Result found = price(Request{.market = {.spot = 100.0, .rate = 0.1},
                                     .model = Gbm{.volatility = 0.04},
                                     .product = American{Right::put, 92, 8.0},
                                     .method = {.relative_tolerance = 0.02}});
  EXPECT_TRUE(settles_on(found, expected, 0, 0.02));
  EXPECT_LT(found.paths, 50'000);
  EXPECT_NE(std::ranges::find(found.techniques, Technique::importance), found.techniques.end());
}

// After the dividend it is 15 deviations out of the money, so all its worth lies just before.
TEST(EarlyExercise, a_call_that_a_dividend_ends_is_a_european_up_to_it) {
  const Result found = price(Request{.market = {.spot = 100.0, .dividends = {{0.01, 8}}},
                                     .model = Gbm{.volatility = 0.04},
                                     .product = American{Right::call, 101, 0.02}});
  EXPECT_TRUE(settles_on(found, black_formula(Right::call, 100, 101, 0.004)));
}

// By finite differences. Where the put pays, the dividends may take the whole spot.
TEST(EarlyExercise, a_put_struck_near_its_dividends_takes_few_paths) {
  const Result found =
      price(Request{.market = {.spot = 100.0, .rate = 0.106, .dividends = {{3.838, 1.494}, {7.616, 1.166}}},
                    .model = Gbm{.volatility = 0.6727},
                    .product = American{Right::put, 4.9787, 15.37}});
  EXPECT_TRUE(settles_on(found, 0.45876, 1e-4));
  EXPECT_LT(found.paths, 50'000);
}

TEST(EarlyExercise, each_scenario_gets_a_rule_of_its_own) {
  const Scenarios found =
      PricingEngine().scenarios({.market = kMarket, .model = kGbm, .product = kAmericanPut},
                                {{.spot = -0.1, .volatility = 0.1, .time = 0.25}, {.spot = -0.1, .time = 2}});
  const double expected = by_tree(Right::put, 90, 100, 0.05, 0, 0.3, 0.75);
  EXPECT_TRUE(agrees(found.shifted[0].price, expected, 5e-3));
  EXPECT_TRUE(agrees(found.shifted[0].change, expected - kAmericanPutPrice, 5e-3));
  EXPECT_NEAR(found.shifted[1].price.value, 10, 1e-12);
}

TEST(EarlyExercise, bad_terms_are_refused_by_name) {
  EXPECT_TRUE(refuses(
      [] {
        return price(Bermudan{Right::put, 100, 1.0, std::vector<Time>{2.0}});
      },
      {"product.exercise", "expiry"}));
  EXPECT_TRUE(refuses(
      [] {
        return price(Bermudan{Right::put, 100, 1.0, Continuous{}});
      },
      {"product.exercise"}));
  EXPECT_TRUE(refuses(
      [] {
        return price(Bermudan{Right::put, 100, 1.0, 10'000});
      },
      {"product.exercise", "5000"}));
  EXPECT_TRUE(refuses([] { return price(American{Right::put, -1, 1.0}); }, {"product.strike"}));
  EXPECT_TRUE(refuses([] { return price(American{Right::put, 100, -1.0}); }, {"product.expiry"}));
}

}  // namespace
}  // namespace tightmc
