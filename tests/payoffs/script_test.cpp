#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>
#include <random>

#include "refusal.hpp"
#include "tightmc/engine/problem.hpp"
#include "tightmc/graph/analysis.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/io/request_json.hpp"

namespace tightmc::scripts {
namespace {

using Parameters = std::map<std::string, Parameter>;
constexpr double kRate = 0.05;
constexpr double kVolatility = 0.2;

Request scripted(std::string source, Parameters parameters = {}) {
  return {.market = {.spot = 100.0, .rate = kRate, .date = std::chrono::year(2027) / 1 / 4},
          .model = Gbm{.volatility = kVolatility},
          .product = Script{.source = std::move(source), .expiry = 1.0, .parameters = std::move(parameters)}};
}

Result priced(const Request& request) { return PricingEngine({.threads = 1}).price(request); }

double constant(const std::string& source, Parameters parameters = {}) {
  return closed_form(scripted(source + " at 0", std::move(parameters))).value_or(NAN);
}

testing::AssertionResult refused(const std::string& source, std::initializer_list<std::string_view> words,
                                 const Parameters& parameters = {}) {
  return refuses([&] { return Problem(scripted(source, parameters)); }, words);
}

testing::AssertionResult agrees(double value, double error, double expected, double expected_error = 1e-9) {
  if (std::abs(value - expected) <= 4 * std::hypot(error, expected_error)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << value << " +- " << error << " is not " << expected << " +- "
                                     << expected_error;
}

double cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// Black and Scholes, for a spot of 1.
double d2(double strike, double time) {
  return ((kRate - kVolatility * kVolatility / 2) * time - std::log(strike)) /
         (kVolatility * std::sqrt(time));
}
double forward_call(double strike, double time) {
  return std::exp(kRate * time) * cdf(d2(strike, time) + kVolatility * std::sqrt(time)) -
         strike * cdf(d2(strike, time));
}

/// The shipped term sheets' results, through the book that names their files.
const Json& example(const std::string& id) {
  static const std::map<std::string, Json> kResults = [] {
    std::map<std::string, Json> results;
    Book book(open_files({TIGHTMC_DATA "/examples/scripts.jsonl"}));
    price_book(book, {PricingEngine({.threads = 1}), TradeReader(),
                      [&](const Json& record) { results[record["id"]] = record; }});
    return results;
  }();
  return kResults.at(id);
}

/// Compares an example with a plain simulation of `value` on evenly spaced performances of two assets.
using Performances = std::vector<double>;
testing::AssertionResult matches_plain_simulation(
    const std::string& id, double expiry, int dates,
    const std::function<double(const Performances&, const Performances&)>& value) {
  constexpr int kPairs = 40'000;
  std::mt19937_64 generator(7);
  std::normal_distribution<double> normal;
  const double step = expiry / dates;
  const auto growth = [&](double volatility, double z) {
    return std::exp((kRate - volatility * volatility / 2) * step + volatility * std::sqrt(step) * z);
  };
  std::vector<Performances> paths(4, Performances(dates + 1, 1));
  double sum = 0;
  double squares = 0;
  for (int pair = 0; pair < kPairs; ++pair) {
    for (int date = 1; date <= dates; ++date) {
      const double first = normal(generator);
      const double second = 0.6 * first + 0.8 * normal(generator);
      paths[0][date] = paths[0][date - 1] * growth(0.2, first);
      paths[1][date] = paths[1][date - 1] * growth(0.3, second);
      paths[2][date] = paths[2][date - 1] * growth(0.2, -first);
      paths[3][date] = paths[3][date - 1] * growth(0.3, -second);
    }
    const double both = (value(paths[0], paths[1]) + value(paths[2], paths[3])) / 2;
    sum += both;
    squares += both * both;
  }
  const double mean = sum / kPairs;
  const Json& result = example(id);
  if (result["status"] != "ok") return testing::AssertionFailure() << result.dump();
  return agrees(result["price"], result["std_error"], mean,
                std::sqrt((squares / kPairs - mean * mean) / kPairs));
}

TEST(Script, autocallable_matches_a_plain_simulation) {
  EXPECT_TRUE(matches_plain_simulation("autocallable", 2, 8, [](const auto& path, const auto&) {
    double value = 0;
    for (int date = 1, last_paid = 0; date <= 8; ++date) {
      const double discount = std::exp(-kRate * date / 4);
      if (path[date] >= 0.8) value += 2 * (date - std::exchange(last_paid, date)) * discount;
      if (path[date] >= 1) return value + 100 * discount;
    }
    return value + 100 * (path[8] >= 0.6 ? 1 : path[8]) * std::exp(-2 * kRate);
  }));
}

TEST(Script, worst_of_autocallable_matches_a_plain_simulation) {
  EXPECT_TRUE(matches_plain_simulation("worst-of-autocallable", 2, 4, [](const auto& one, const auto& other) {
    for (int date = 1; date <= 4; ++date) {
      if (std::min(one[date], other[date]) >= 1.05 - 0.05 * date)
        return (100 + 4 * date) * std::exp(-kRate * date / 2);
    }
    const double worst = std::min(one[4], other[4]);
    return 100 * (worst >= 0.6 ? 1 : worst) * std::exp(-2 * kRate);
  }));
}

TEST(Script, cliquet_matches_a_plain_simulation) {
  EXPECT_TRUE(matches_plain_simulation("cliquet", 1, 12, [](const auto& path, const auto&) {
    double total = 0;
    for (int date = 1; date <= 12; ++date) total += std::clamp(path[date] / path[date - 1] - 1, -0.02, 0.03);
    return 100 * std::max(total, 0.0) * std::exp(-kRate);
  }));
}

TEST(Script, target_redemption_forward_matches_a_plain_simulation) {
  EXPECT_TRUE(matches_plain_simulation("target-redemption-forward", 1, 12, [](const auto& path, const auto&) {
    double value = 0;
    double left = 20;
    for (int date = 1; date <= 12 && left > 0; ++date) {
      const double move = 100 * path[date] - 98;
      value += (move < 0 ? 2 * move : std::min(move, left)) * std::exp(-kRate * date / 12);
      left -= std::max(move, 0.0);
    }
    return value;
  }));
}

TEST(Script, asian_with_a_barrier_matches_a_plain_simulation) {
  EXPECT_TRUE(matches_plain_simulation("asian-barrier", 1, 12, [](const auto& path, const auto&) {
    if (*std::max_element(path.begin(), path.end()) >= 1.3) return 0.0;
    return 100 * std::max(std::accumulate(path.begin() + 1, path.end(), 0.0) / 12 - 1, 0.0) *
           std::exp(-kRate);
  }));
}

TEST(Script, range_accrual_is_a_strip_of_digitals) {
  double expected = 0;
  for (int week = 1; week <= 52; ++week) expected += cdf(d2(0.9, week / 52.0)) - cdf(d2(1.15, week / 52.0));
  const Json& result = example("range-accrual");
  EXPECT_TRUE(agrees(result["price"], result["std_error"], 8 * expected / 52 * std::exp(-kRate)));
}

TEST(Script, cliquet_with_no_global_floor_is_a_strip_of_call_spreads) {
  Request request = scripted(
      "",
      {{"initial", 100}, {"local_floor", -0.02}, {"local_cap", 0.03}, {"global_floor", -1}, {"resets", 12}});
  std::get<Script>(request.product).file = TIGHTMC_DATA "/examples/scripts/cliquet.payoff";
  const Result result = priced(request);
  const double period = -0.02 + forward_call(0.98, 1 / 12.0) - forward_call(1.03, 1 / 12.0);
  EXPECT_TRUE(agrees(result.price, result.std_error, 1200 * period * std::exp(-kRate)));
}

TEST(Script, a_digital_has_the_delta_of_its_jump_however_it_is_written) {
  const double z = d2(1.05, 1);
  const double delta = std::exp(-kRate - z * z / 2) / std::sqrt(2 * std::numbers::pi) / (100 * kVolatility);
  for (const char* source : {"if spot(1) > 105 then pay 1 end", "pay spot(1) > 105",
                             "alive = 1; if spot(1) <= 105 then alive = 0 end; pay alive",
                             "if sqrt(spot(1) - 5 + 200) <= sqrt(300) then stop end; pay 1",
                             "n = 2; if spot(1) > 105 then n += 1 end; pay n == 3"}) {
    Request request = scripted(source);
    request.greeks = {Greek::delta};
    const Result result = priced(request);
    const Sensitivity& found = result.greek(Greek::delta);
    EXPECT_TRUE(agrees(result.price, result.std_error, std::exp(-kRate) * cdf(z))) << source;
    EXPECT_TRUE(agrees(found.value, found.std_error + found.bias, delta)) << source;
    EXPECT_LT(found.std_error + found.bias, delta / 20) << source;
  }
}

TEST(Script, todays_spot_moves_with_the_market) {
  Request request = scripted("pay max(spot(1) - spot(0), 0)");
  request.greeks = {Greek::delta};
  const Sensitivity delta = priced(request).greek(Greek::delta);
  EXPECT_TRUE(agrees(delta.value, delta.std_error + delta.bias, forward_call(1, 1) * std::exp(-kRate), 1e-7));
}

TEST(Script, powers_have_lognormal_means) {
  for (const double power : {-2.0, 0.5, 1.5, 3.0}) {
    const Result result = priced(scripted("parameter p; pay (spot(1) / 100) ^ p", {{"p", power}}));
    const double log_mean = (power - 1) * (kRate + power * kVolatility * kVolatility / 2);
    EXPECT_TRUE(agrees(result.price, result.std_error, std::exp(log_mean))) << power;
  }
  const Result call = priced(scripted("pay power(power(max(spot(1) - 100, 0), 0.25), 4)"));
  EXPECT_TRUE(agrees(call.price, call.std_error, 100 * forward_call(1, 1) * std::exp(-kRate)));
}

Request asian_example() {
  return request_from_json(Json::parse(std::ifstream(TIGHTMC_DATA "/examples/asian-script.json")));
}

TEST(Script, asian_does_the_same_arithmetic_as_the_built_in) {
  const auto operations = [](const Request& request) {
    Graph graph;
    const Graph::Recorder recorder(graph);
    std::vector<Real> normals;
    for (std::size_t step = 0; step < 52; ++step) normals.push_back(graph.argument(step));
    const Real value = Problem(request).integrand().sample(normals, false).value;
    std::map<Op, int> counts;
    for (Ref ref = 0; ref < graph.size(); ++ref) ++counts[graph[ref].op];
    return std::pair(counts, OnePath(graph)(value));
  };
  Request built_in = asian_example();
  built_in.product = Asian{.strike = 100.0, .expiry = 1.0, .fixings = 52};
  EXPECT_EQ(operations(asian_example()), operations(built_in));
}

TEST(Script, asian_gets_its_variance_reduction_with_no_hints) {
  Request request = asian_example();
  EXPECT_GT(priced(request).variance_reduction_factor.value_or(0), 1e4);
  std::get<Script>(request.product).parameters["strike"] = 160;
  EXPECT_GT(priced(request).variance_reduction_factor.value_or(0), 1e6);
}

TEST(Script, expressions_read_as_on_paper) {
  for (const auto& [source, expected] : std::vector<std::pair<std::string, double>>{
           {"pay 1 + 2 * 3 - 8 / 4 / 2", 6},
           {"pay -2 ^ 2 + 2 ^ 3 ^ 2 + 2 ^ -1", 508.5},
           {"pay 50% + .25 + 1e1", 10.75},
           {"pay (1 < 2 <= 2) + (3 > 2 > 2) + (1 != 2) + (not 1 == 2 and false or true)", 3},
           {"x = [3, 1, 2]; pay x[1] + 10 * count(x) + sum(x * x) + best(x) - worst(x) + average(x)", 51},
           {"pay sum([1, 2, 3] >= 2) + sum(max([1, 5], 2)) + abs(-1) + log(exp(2)) + sqrt(9)", 15},
           {"n = 0; for i in 2 to 4 n += i end; for i in 1 to 0 n = 99 end; pay n", 9},
           {"n = 0; for i, x in [5, 7] n += i * x end; pay n", 19},
           {"if 1 > 2 then x = 1 else if 2 > 3 then x = 2 else x = 3 end; pay x", 3},
           {"x = [1]; pay if count(x) > 1 and x[2] > 0 then 1 else 2", 2},
           {"pay 2028-01-04 - 2027-01-04 # Dates are years from today.\n", 1},
           {"\xEF\xBB\xBFx = 1 # One.\r\ny = 2 # Two.\rpay x +\xC2\xA0y", 3},
           {"pay 5 at -1; pay 1 at 0; stop; pay 7", 1}}) {
    EXPECT_DOUBLE_EQ(constant(source), expected) << source;
  }
}

TEST(Script, parameters_take_numbers_lists_dates_and_schedules) {
  using std::chrono::year;
  EXPECT_EQ(constant("parameter a = 1; parameter b = 2; pay a + b", {{"b", 5}}), 6);
  EXPECT_EQ(constant("parameter day; pay day", {{"day", year(2028) / 1 / 4}}), 1);
  EXPECT_EQ(constant("schedule dates = 4; pay sum(dates)"), 2.5);
  EXPECT_EQ(constant("schedule dates; pay sum(dates)", {{"dates", std::vector<Time>{0.25, 0.5}}}), 0.75);
  const DateRule week{year(2027) / 1 / 4, year(2027) / 1 / 10, Frequency::daily, "TARGET"};
  EXPECT_EQ(constant("schedule dates; pay count(dates)", {{"dates", week}}), 5);
  EXPECT_TRUE(refused("parameter strike; pay strike", {"product.parameters.strike is missing"}));
  EXPECT_TRUE(refused("parameter strike = 1; pay strike", {"strke", "did you mean strike?"}, {{"strke", 2}}));
  EXPECT_TRUE(refused("schedule dates = [0.5, 0.25]; pay 1", {"out of order"}));
  EXPECT_TRUE(refused("schedule dates = 0.5; pay 1", {"use a count"}));
}

TEST(Script, branches_on_the_path_agree_with_branches_on_constants) {
  // With no volatility the spot is known, so each script can be run both ways.
  EXPECT_TRUE(rc::check([] {
    const auto level = [] { return std::to_string(*rc::gen::inRange(99, 107)) + ".3"; };
    const std::function<std::string(int)> block = [&](int depth) {
      std::string text;
      for (int count = *rc::gen::inRange(1, 4); count > 0; --count) {
        if (depth > 0 && *rc::gen::arbitrary<bool>()) {
          text += "if " + *rc::gen::element<std::string>("", "flag and ", "not flag or ", "x > 2.1 and ");
          text += "s > " + level() + " then " + block(depth - 1);
          text += (*rc::gen::arbitrary<bool>() ? "else\n" + block(depth - 1) : "") + "end\n";
        } else {
          text += *rc::gen::element<std::string>("x += s / 100\n", "x -= 1\n", "x = 1\n", "x *= 2\n",
                                                 "flag = 0\n", "flag = not flag\n", "pay x at t\n",
                                                 "x += flag\n", "stop\n");
        }
      }
      return text;
    };
    const std::string body = block(3);
    const auto value = [&](const std::string& spot) {
      Request request = scripted("schedule dates = 3; x = 2; flag = 1; for t in dates s = " + spot + "\n" +
                                 body + "y = s end; pay x + flag + 0 * y");
      request.model = Gbm{.volatility = 0.0};
      return priced(request).price;
    };
    RC_LOG() << body;
    const double expected = value("100 * exp(0.05 * t)");
    RC_ASSERT(std::abs(value("spot(t)") - expected) <= 1e-9 * (1 + std::abs(expected)));
  }));
}

TEST(Script, errors_point_at_the_line_and_column) {
  EXPECT_TRUE(refused("x = 1\npay (x + 2", {"product.source, line 2, column 11", "expected `)`"}));
  EXPECT_TRUE(refused("total = 1\n  pay totl", {"line 2, column 7", "did you mean total?"}));
  EXPECT_TRUE(refused("total = 1\ntotl = total + 1; pay total", {"line 2, column 1", "never read"}));
  EXPECT_TRUE(refused("pay 1 +\n  1 / 0", {"line 2, column 5", "divides by 0"}));
  EXPECT_TRUE(refused("pay mx(1, 2)", {"column 5", "did you mean max?"}));
  EXPECT_TRUE(refused("if spot(1) > 1 then pay 1", {"expected a statement or `end`"}));
  EXPECT_TRUE(refused("if spot(1) then pay 1 end", {"column 4", "needs a condition"}));
  EXPECT_TRUE(refused("if spot(1) > 1 then x = 1 end; pay x", {"not set on every path"}));
  EXPECT_TRUE(refused("parameter k = 1; k = 2; pay k", {"cannot change"}));
  EXPECT_TRUE(refused("pay [1, 2][3]", {"the index is 3", "from 1 to 2"}));
  EXPECT_TRUE(refused("pay spot(1, 2)", {"the asset is 2"}));
  EXPECT_TRUE(refused("pay spot(2027-3-31)", {"not a date"}));
  EXPECT_TRUE(refused("pay max(1,000)", {"expected a value"}));
  EXPECT_TRUE(refused("pay log(-1)", {"not a finite number"}));
}

TEST(Script, a_comma_that_may_part_thousands_is_refused) {
  EXPECT_TRUE(refused("pay max(spot(1) - 1,250, 0)", {"column 20", "thousands"}));
  EXPECT_TRUE(refused("pay sum([1,250.5, 900])", {"column 11", "thousands"}));
  EXPECT_EQ(constant("pay sum([95,100,105]) + max(1,250) + max(1,25, 0)"), 575);
}

TEST(Script, a_spot_that_cannot_be_known_is_refused) {
  EXPECT_TRUE(refused("pay spot(1) at 0.5", {"looks ahead"}));
  EXPECT_TRUE(refused("if spot(1) > 100 then pay 1 at 0.5 end", {"column 23", "looks ahead"}));
  EXPECT_TRUE(refused("if spot(1) > 100 then stop end; pay 1 at 0.5", {"looks ahead"}));
  EXPECT_TRUE(refused("pay spot(2026-12-31)", {"in the past"}));
  EXPECT_TRUE(refused("pay spot(1.5) at 2", {"after expiry"}));
  EXPECT_TRUE(refused("pay spot(spot(0.5) / 200)", {"depends on a spot"}));
  EXPECT_EQ(Problem(scripted("pay spot(0.3) + spot(3 * 0.1) at 0.3")).steps(), 1);
}

TEST(Script, size_nesting_and_work_have_limits) {
  EXPECT_TRUE(refused("pay 1 #" + std::string(70'000, 'x'), {"64 KiB"}));
  for (const char opener : {'(', '-', '['})
    EXPECT_TRUE(refused("pay " + std::string(60'000, opener), {"nested over 40"}));
  EXPECT_TRUE(refused("for i in 1 to 1e300 pay 1 end", {"over 2000000 steps"}));
  EXPECT_TRUE(refused("for i in 1 to 9999 for j in 1 to 9999 end end pay 1", {"over 2000000 steps"}));
  std::string long_sum = "pay 1";
  for (int term = 1; term < 30'000; ++term) long_sum += "+1";
  EXPECT_EQ(constant(long_sum), 30'000);
}

TEST(Script, a_file_that_is_not_a_script_is_never_quoted) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / "tightmc-not-a-script";
  Request request = scripted("");
  std::get<Script>(request.product).file = path.string();
  for (const char* contents : {"password = hunter2\n", "hunter2:x:0:0\n", "{\"key\": \"hunter2\"}"}) {
    std::ofstream(path) << contents;
    try {
      const Problem problem(request);
      ADD_FAILURE() << contents;
    } catch (const InputError& error) {
      EXPECT_TRUE(mentions(error.what(), {"product.file", "line 1"}));
      EXPECT_FALSE(mentions(error.what(), {"hunter2"}));
    }
  }
  std::filesystem::remove(path);
  EXPECT_TRUE(refuses([&] { return Problem(request); }, {"product.file", "cannot be read"}));
  std::get<Script>(request.product).file = testing::TempDir();
  EXPECT_TRUE(refuses([&] { return Problem(request); }, {"not an ordinary file"}));
}

}  // namespace
}  // namespace tightmc::scripts
