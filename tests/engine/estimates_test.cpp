// Techniques, intervals and what the engine says when it cannot know. Prices are from data/reference.
#include <algorithm>
#include <thread>

#include "checks.hpp"

namespace tightmc {
namespace {

using Techniques = std::vector<Technique>;
using enum Technique;

struct Priced {
  Product product;
  Model model;
  double value;
};

const Priced kWeeklyAsian{Asian{.strike = 100.0, .expiry = 1.0, .fixings = 52}, kGbm, 5.85386338218619};
const Priced kFarAsian{Asian{.strike = 160.0, .expiry = 1.0, .fixings = 52}, kGbm, 0.000518084423094963};
const Priced kHestonAsian{Asian{.strike = 100.0, .expiry = 1.0, .fixings = 52, .average = Average::geometric},
                          kHeston, 5.57379889266367};
const Priced kHestonCall{European{.strike = 100, .expiry = 1.0}, kHeston, 10.0554829677358};
const Priced kFarCall{European{.strike = 250, .expiry = 1.0}, kGbm,
                      kDiscount* black_formula(Right::call, 100 / kDiscount, 250, 0.2)};
const Priced kDigital{Digital{.strike = 110, .expiry = 1.0}, kGbm,
                      kDiscount* big_phi((std::log(100.0 / 110) + 0.03) / 0.2)};

Result run(const Priced& trade, Method method) {
  method.allow_exact = false;
  return price(trade.product, trade.model, method);
}

TEST(Techniques, each_alone_and_every_pair_is_applied_as_given_and_keeps_the_price) {
  const Techniques all{antithetic, control_variates, stratified, importance, latin_hypercube,
                       sobol,      conditioning};
  std::vector<Techniques> lists{{},
                                {antithetic, control_variates, stratified, importance},
                                {antithetic, control_variates, importance, sobol, conditioning}};
  for (auto first = all.begin(); first != all.end(); ++first) {
    lists.push_back({*first});
    for (auto second = first + 1; second != all.end() && !is_light(); ++second)
      lists.push_back({*first, *second});
  }
  std::erase(lists, Techniques{latin_hypercube, sobol});
  for (const Priced& trade : {kWeeklyAsian, kHestonAsian}) {
    for (const Techniques& list : lists) {
      SCOPED_TRACE(testing::PrintToString(list) +
                   (trade.model.index() == 0 ? " under gbm" : " under heston"));
      const Result found = run(trade, {.paths = 8192, .techniques = list});
      EXPECT_TRUE(agrees(found, trade.value));
      EXPECT_EQ(found.techniques, list);
      EXPECT_NEAR(std::log2(static_cast<double>(found.paths) / 8192), 0, 1);
    }
  }
}

TEST(Techniques, a_list_that_cannot_be_applied_is_refused_with_the_reason) {
  EXPECT_TRUE(refuses(
      [] {
        return run(kWeeklyAsian, {.techniques = {{sobol, latin_hypercube}}});
      },
      {"sobol", "latin_hypercube"}));
}

TEST(Techniques, every_choice_of_coefficients_allocation_and_construction_keeps_the_price) {
  for (const Priced& trade : {kWeeklyAsian, kHestonCall}) {
    for (const Fit fit : {Fit::same_sample, Fit::cross_fit}) {
      EXPECT_TRUE(agrees(run(trade, {.paths = 8192, .techniques = {{control_variates}}, .coefficients = fit}),
                         trade.value));
    }
    EXPECT_TRUE(
        agrees(run(trade, {.paths = 8192, .techniques = {{stratified}}, .allocation = Allocation::neyman}),
               trade.value));
    for (const auto way :
         {Construction::sequential, Construction::bridge, Construction::pca, Construction::gradient}) {
      EXPECT_TRUE(agrees(run(trade, {.paths = 8192, .construction = way}), trade.value))
          << static_cast<int>(way);
    }
  }
}

TEST(Techniques, the_reported_factor_is_plain_samplings_variance_over_the_runs_own) {
  const Result plain = run(kWeeklyAsian, {.paths = 1 << 15, .techniques = kPlain});
  for (const Method& method :
       {Method{.paths = 1 << 15, .techniques = {{antithetic}}}, Method{.paths = 1 << 15}}) {
    const Result found = run(kWeeklyAsian, method);
    const double factor = std::pow(plain.std_error / found.std_error, 2) * static_cast<double>(plain.paths) /
                          static_cast<double>(found.paths);
    EXPECT_NEAR(found.variance_reduction_factor.value_or(0) / factor, 1, 0.4);
  }
}

// With true 95% intervals, 15 or more misses in 100 have a chance of 1e-4.
TEST(Intervals, hold_the_price_over_seeds_and_are_not_padded) {
  if (is_light()) GTEST_SKIP() << "not in the light selection";
  constexpr int kSeeds = 100;
  const std::vector<std::pair<Priced, Method>> studies{
      {kWeeklyAsian, {}},
      {kWeeklyAsian, {.paths = 4096}},
      {kWeeklyAsian, {.relative_tolerance = 0.03, .techniques = kPlain}},
      {kWeeklyAsian, {.paths = 2048, .techniques = {{control_variates}}}},
      {kWeeklyAsian, {.paths = 2048, .techniques = {{stratified}}}},
      {kWeeklyAsian, {.paths = 2048, .techniques = {{antithetic, latin_hypercube}}}},
      {kFarAsian, {}},
      {kFarAsian, {.paths = 4096}},
      {kFarCall, {}},
      {kFarCall, {.paths = 4096, .techniques = {{importance}}}},
      {kDigital, {.paths = 4096, .techniques = {{sobol}}}},
      {kHestonCall, {.relative_tolerance = 5e-3}}};
  int all_misses = 0;
  for (std::size_t study = 0; study < studies.size(); ++study) {
    auto [trade, method] = studies[study];
    int misses = 0;
    double true_square = 0;
    double reported_square = 0;
    for (method.seed = 1; method.seed <= kSeeds; ++method.seed) {
      const Result found = run(trade, method);
      misses += found.confidence_interval.contains(trade.value) ? 0 : 1;
      true_square += std::pow(found.price - trade.value, 2);
      reported_square += std::pow(found.std_error, 2);
    }
    EXPECT_LT(misses, 15) << "study " << study;
    if (trade.model.index() == 0) {
      EXPECT_NEAR(std::log(reported_square / true_square) / 2, 0, std::log(1.7)) << "study " << study;
    }
    all_misses += misses;
  }
  EXPECT_LT(all_misses, 0.075 * kSeeds * static_cast<double>(studies.size()));
}

TEST(Intervals, a_payoff_that_no_path_saw_is_never_zero_with_no_error) {
  for (const Techniques& list : {kPlain, Techniques{antithetic}, Techniques{sobol}, Techniques{stratified}}) {
    for (const std::optional<double> tolerance : {std::optional<double>(), std::optional(1e-3)}) {
      const Result found =
          run(kFarCall, {.relative_tolerance = tolerance, .paths = 2048, .techniques = list});
      EXPECT_TRUE(found.confidence_interval.contains(kFarCall.value)) << testing::PrintToString(list);
      if (found.price == 0) {
        EXPECT_EQ(found.status, Status::tolerance_not_met);
        EXPECT_FALSE(found.exact);
      }
    }
  }
}

TEST(Intervals, a_grid_that_the_budget_cannot_refine_keeps_the_paths_it_has_run) {
  const Heston hard{.v0 = 0.04, .kappa = 0.5, .theta = 0.04, .sigma = 1, .rho = -0.9};
  for (const std::uint64_t paths : {1 << 12, 1 << 13, 1 << 14, 1 << 15}) {
    const Result found = price(Lookback{.strike = 100.0, .expiry = 10.0, .monitoring = Continuous{}}, hard,
                               {.relative_tolerance = 2e-3, .paths = paths, .techniques = {{sobol}}});
    EXPECT_LT(found.std_error, 2 * found.price / std::sqrt(static_cast<double>(paths))) << paths;
  }
}

TEST(Intervals, a_knock_in_that_can_only_start_out_of_the_money_is_certainly_worthless) {
  for (const Product& product :
       std::vector<Product>{Barrier{Right::call, 100, 1.0, {BarrierKind::down_in, 90, 0, 1}},
                            Barrier{Right::put, 110, 1.0, {BarrierKind::up_in, 110, 0, 1}}}) {
    const Result found = price(product, kHeston);
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_EQ(found.confidence_interval.high, 0);
  }
}

// The rebate is lost on about one path in 700, so many a first round sees only rounding noise.
TEST(Intervals, rounding_noise_does_not_pass_for_an_error) {
  Request request{
      .market = {.spot = 100.0, .rate = 0.085, .dividends = {{0.02165, 0.1844}, {0.05773, 2.709}}},
      .model = Heston{.v0 = 6.7e-4, .kappa = 0.7, .theta = 6.5e-4, .sigma = 1.76, .rho = -0.92},
      .product = Barrier{Right::call, 103.3, 0.072, {BarrierKind::up_in, 101.9, 0.57, Continuous{}}}};
  for (request.method.seed = 1; request.method.seed <= (is_light() ? 2 : 12); ++request.method.seed)
    EXPECT_GT(price(request).confidence_interval.half_width(), 1e-5) << request.method.seed;
}

TEST(Intervals, a_price_of_1e_minus_15_has_a_small_relative_error) {
  const Result found = price(European{.strike = 540, .expiry = 1.0}, kGbm, {.allow_exact = false});
  EXPECT_TRUE(agrees(found, kDiscount * black_formula(Right::call, 100 / kDiscount, 540, 0.2)));
  EXPECT_LE(found.confidence_interval.half_width(), 1e-3 * found.price);
}

TEST(Intervals, a_price_shown_to_be_under_1e_minus_100_of_the_spot_is_ok_with_that_bound) {
  for (const bool allow_exact : {true, false}) {
    const Result found = price(European{.strike = 1e6, .expiry = 1.0}, kGbm, {.allow_exact = allow_exact});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_EQ(found.confidence_interval.low, 0);
    EXPECT_DOUBLE_EQ(found.confidence_interval.high, 1e-98);
  }
}

std::vector<double> bits_of(const Result& result) {
  std::vector<double> numbers{result.price, result.std_error, result.bias, static_cast<double>(result.paths)};
  for (const auto& greek : result.greeks)
    numbers.insert(numbers.end(), {greek.second[0].value, greek.second[0].std_error});
  return numbers;
}

TEST(Reproducibility, bits_do_not_depend_on_threads_or_on_other_callers) {
  const std::vector<Request> book{
      {"a", kMarket, kGbm, kWeeklyAsian.product, {.relative_tolerance = 1e-5}, {Greek::delta, Greek::gamma}},
      {"b", kMarket, kGbm, kWeeklyAsian.product, {.paths = 50'000, .techniques = kPlain}},
      {"c", kMarket, kHeston, kHestonAsian.product, {.paths = 8192, .allow_exact = false}, {Greek::vega}}};
  std::vector<std::vector<double>> alone;
  alone.reserve(book.size());
  for (const Request& request : book) alone.push_back(bits_of(PricingEngine({.threads = 1}).price(request)));
  for (const unsigned threads : {2, 7}) {
    const PricingEngine engine({.threads = threads});
    std::vector<std::thread> callers;
    for (std::size_t i = 0; i < book.size(); ++i)
      callers.emplace_back([&, i] { EXPECT_EQ(bits_of(engine.price(book[i])), alone[i]); });
    for (std::thread& caller : callers) caller.join();
  }
}

TEST(Reproducibility, the_seed_and_the_id_each_change_the_draws) {
  const auto with = [](const std::string& id, std::uint64_t seed) {
    return price({id, kMarket, kGbm, kWeeklyAsian.product, {.seed = seed}}).price;
  };
  EXPECT_NE(with("a", 0), with("a", 1));
  EXPECT_NE(with("a", 1), with("b", 1));
}

TEST(Progress, runs_from_0_to_1_on_the_calling_thread_and_can_cancel) {
  const PricingEngine engine({.threads = 2});
  const Request endless{"", kMarket, kGbm, kWeeklyAsian.product, {.paths = 1ULL << 35, .techniques = kPlain}};
  int calls = 0;
  const auto progress = [&, caller = std::this_thread::get_id()](double fraction) {
    EXPECT_TRUE(fraction >= 0 && fraction <= 1 && std::this_thread::get_id() == caller);
    return ++calls < 2;
  };
  EXPECT_THROW(static_cast<void>(engine.price(endless, progress)), Cancelled);
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(agrees(engine.price({"", kMarket, kGbm, kWeeklyAsian.product}), kWeeklyAsian.value));
}

TEST(Result, a_quantity_sizes_the_value_and_leaves_the_price) {
  const Result found =
      price({.market = kMarket, .model = kGbm, .product = kDigital.product, .quantity = -250});
  EXPECT_TRUE(agrees(found, kDigital.value));
  EXPECT_EQ(found.value, -250 * found.price);
  EXPECT_TRUE(found.exact);
  EXPECT_FALSE(found.variance_reduction_factor.has_value());
}

}  // namespace
}  // namespace tightmc
