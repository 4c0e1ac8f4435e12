#include "tightmc/studies/study.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "refusal.hpp"
#include "studies/black_scholes.hpp"

namespace tightmc {
namespace {

using Techniques = std::vector<Technique>;

const PricingEngine kStudyEngine;

Request call_at(double strike) {
  return {.market = {.spot = 100.0, .rate = 0.05},
          .model = Gbm{0.2},
          .product = European{Right::call, strike, 1.0}};
}

/// The variance of that call's discounted payoff, or of its mean with its twin, by the midpoint rule.
double payoff_variance(double strike, bool with_twin = false) {
  const auto payoff = [&](double z) {
    return std::exp(-0.05) * std::max(100 * std::exp(0.03 + 0.2 * z) - strike, 0.0);
  };
  double mean = 0;
  double square = 0;
  for (int cell = -14'000; cell < 14'000; ++cell) {
    const double z = (cell + 0.5) * 1e-3;
    const double value = with_twin ? (payoff(z) + payoff(-z)) / 2 : payoff(z);
    const double weight = 1e-3 * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    mean += weight * value;
    square += weight * value * value;
  }
  return square - mean * mean;
}

TEST(Study, the_measured_factor_brackets_that_of_antithetic_pairs) {
  Request request = call_at(90);
  request.method.confidence = 0.999;
  const Study found = study(kStudyEngine, request, {1000, 1024, {Techniques{Technique::antithetic}}});
  const double expected = payoff_variance(90) / (2 * payoff_variance(90, true));
  ASSERT_EQ(found.rows.size(), 2);
  EXPECT_TRUE(found.rows[0].audit.factor_interval.contains(1));
  EXPECT_TRUE(found.rows[1].audit.factor_interval.contains(expected)) << expected;
  EXPECT_LT(found.rows[1].audit.factor_interval.half_width(), 0.2 * expected);
  for (const StudyRow& row : found.rows) EXPECT_TRUE(row.audit.contradicted.empty());
}

TEST(Study, the_plain_variance_is_right_from_deep_in_to_deep_out_of_the_money) {
  for (const double strike : {1.0, 100.0, 200.0, 500.0}) {
    const Study found = study(kStudyEngine, call_at(strike), {.runs = 4, .techniques = {Stack()}});
    EXPECT_NEAR(found.rows.back().truth.plain_variance.value / payoff_variance(strike), 1, 0.02) << strike;
  }
}

TEST(Study, an_infinite_variance_is_left_to_the_plain_runs) {
  Request request = call_at(100);
  request.model = Heston{.v0 = 0.04, .kappa = 0.5, .theta = 0.04, .sigma = 1, .rho = 0.5};
  std::get<European>(request.product).expiry = 5.0;
  const Study found = study(kStudyEngine, request, {.runs = 4, .paths = 256, .techniques = {Techniques()}});
  EXPECT_NEAR(found.rows[0].audit.factor.value_or(1), 1, 1e-9);
}

TEST(Study, plain_runs_that_never_reach_the_strike_get_no_factor_and_no_efficiency) {
  const Study found = study(kStudyEngine, call_at(500), {.runs = 20, .techniques = {Stack()}});
  EXPECT_FALSE(found.rows[0].audit.factor);
  EXPECT_FALSE(found.rows[0].audit.efficiency);
  EXPECT_TRUE(found.rows[0].audit.contradicted.empty());
  EXPECT_GT(found.rows[1].audit.factor.value_or(0), 1e12);
}

TEST(Study, a_handful_of_hits_gives_no_factor) {
  const Study found = study(kStudyEngine, call_at(230), {40, 4096, {Techniques{}}});
  EXPECT_GT(found.rows[0].audit.spread, 0);
  EXPECT_FALSE(found.rows[0].audit.factor);
}

TEST(Study, a_refused_stack_leaves_the_others) {
  const Study found = study(kStudyEngine, call_at(100),
                            {4,
                             512,
                             {Techniques{Technique::sobol, Technique::latin_hypercube},
                              Techniques{Technique::conditioning}, Stack()}});
  EXPECT_EQ(found.rows.size(), 2);
  ASSERT_EQ(found.refusals.size(), 2);
  EXPECT_TRUE(mentions(found.refusals[0].reason, {"give one"}));
}

TEST(Study, only_times_depend_on_the_threads) {
  Request asian = call_at(100);
  asian.product = Asian{Right::call, 100.0, 1.0, 6};
  const Study one = study(PricingEngine({.threads = 1}), asian, {.runs = 6, .paths = 1024});
  const Study many = study(PricingEngine({.threads = 4}), asian, {.runs = 6, .paths = 1024});
  ASSERT_EQ(one.rows.size(), many.rows.size());
  for (std::size_t row = 0; row < one.rows.size(); ++row) {
    EXPECT_EQ(one.rows[row].audit.factor, many.rows[row].audit.factor);
    EXPECT_EQ(one.rows[row].audit.bias, many.rows[row].audit.bias);
  }
}

TEST(Study, the_plain_error_falls_as_the_root_of_the_paths) {
  const Study found =
      study(kStudyEngine, call_at(100), {200, 256, {Techniques{}}, {{Swept::paths, {256, 16'384}}}});
  // Each log error has a standard error of 1 / sqrt(2 runs).
  EXPECT_NEAR(found.rows.back().slope_by_paths.value_or(0), -0.5, 4 * std::sqrt(1.0 / 200) / std::log(64));
}

TEST(Study, sweeps_move_one_input_each) {
  const Sweeps sweeps{{Swept::strike, {120}}, {Swept::volatility, {0.4}}, {Swept::expiry, {3}}};
  const Study found = study(kStudyEngine, call_at(100), {2, 256, {Techniques{}}, sweeps});
  EXPECT_NEAR(found.rows.at(1).truth.reference.value, BlackScholesCall(100, 120, 1, 0.2, 0.05).price, 1e-9);
  EXPECT_NEAR(found.rows.at(2).truth.reference.value, BlackScholesCall(100, 100, 1, 0.4, 0.05).price, 1e-9);
  EXPECT_NEAR(found.rows.at(3).truth.reference.value, BlackScholesCall(100, 100, 3, 0.2, 0.05).price, 1e-9);

  Request later = call_at(100);
  later.product = ForwardStart{Right::call, 0.25, 1.0};
  EXPECT_NEAR(closed_form(swept(later, Swept::expiry, 4)).value_or(0),
              BlackScholesCall(100, 100, 3, 0.2, 0.05).price, 1e-9);
  EXPECT_TRUE(refuses([&] { return swept(later, Swept::strike, 90); }, {"no fixed strike"}));
}

TEST(Study, adjoint_and_bump_are_held_to_the_closed_form_greeks) {
  Request request = call_at(110);
  request.greeks = {Greek::delta, Greek::gamma, Greek::theta};
  const BlackScholesCall exact(100, 110, 1, 0.2, 0.05);
  const std::map<Greek, double> expected{
      {Greek::delta, exact.delta}, {Greek::gamma, exact.gamma}, {Greek::theta, exact.theta}};
  int rows = 0;
  for (const StudyRow& row : study(kStudyEngine, request, {30, 2048, {Techniques{}}}).rows) {
    if (!row.greek) continue;
    ++rows;
    EXPECT_TRUE(row.truth.is_closed_form);
    EXPECT_NEAR(row.truth.reference.value / expected.at(row.greek->greek), 1, 1e-7);
    EXPECT_NEAR(row.audit.mean / expected.at(row.greek->greek), 1,
                1e-3 + 4 * std::abs(row.audit.bias_std_error / row.audit.mean));
  }
  EXPECT_EQ(rows, 12);
}

TEST(Study, progress_can_cancel_it) {
  EXPECT_THROW(study(kStudyEngine, call_at(100), {}, [](double fraction) { return fraction < 0.3; }),
               Cancelled);
}

/// Runs of 100 paths with an error of 1 about `centre`, where the truth is 0 and the true factor 4.
std::vector<Claim> contradicted(double centre, double claimed_error, double claimed_factor,
                                unsigned seed = 1) {
  std::mt19937 generator(seed);
  std::normal_distribution<double> error;
  std::vector<SeededRun> runs;
  while (runs.size() < 200) {
    const double value = centre + error(generator);
    runs.push_back({{value, claimed_error, 0, {value - 1.96 * claimed_error, value + 1.96 * claimed_error}},
                    100,
                    1,
                    claimed_factor});
  }
  return audit(runs, {.plain_variance = {400}}, 0.95).contradicted;
}

TEST(Audit, true_claims_stand) {
  for (unsigned seed = 0; seed < 200; ++seed) EXPECT_TRUE(contradicted(0, 1, 4, seed).empty()) << seed;
}

TEST(Audit, each_false_claim_is_named) {
  EXPECT_EQ(contradicted(0, 1, 10), std::vector{Claim::factor});
  EXPECT_EQ(contradicted(0, 0.5, 4), (std::vector{Claim::std_error, Claim::coverage}));
  EXPECT_EQ(contradicted(0.6, 1.2, 4), std::vector{Claim::bias});
}

}  // namespace
}  // namespace tightmc
