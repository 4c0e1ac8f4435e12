#include <fstream>
#include <nlohmann/json.hpp>

#include "refusal.hpp"
#include "tightmc/io/request_json.hpp"
#include "tightmc/io/trade_reader.hpp"

namespace tightmc {
namespace {

using namespace std::chrono_literals;

Json parsed(std::string_view text) {
  Json value;
  parse_json(text, value);
  return value;
}

/// An Asian, with `patch` merged into it.
Json asian_with(std::string_view patch) {
  Json request = parsed(R"({"market": {"spot": 100}, "model": {"type": "gbm", "volatility": 0.2},
      "product": {"type": "asian", "right": "call", "strike": 100, "expiry": 1, "fixings": 12}})");
  request.merge_patch(parsed(patch));
  return request;
}

testing::AssertionResult patch_is_refused(std::string_view patch,
                                          std::initializer_list<std::string_view> words) {
  return refuses([&] { return request_from_json(asian_with(patch)); }, words);
}

TEST(Request, every_key_of_the_market_reaches_its_field) {
  const Market market = request_from_json(asian_with(R"({"market": {"spot": [1, 2], "date": "2027-01-04",
      "rate": {"times": [1, "2029-01-04"], "zero_rates": [0.01, 0.02]}, "dividend_yield": [0.03, 0.04],
      "forwards": {"times": [1], "prices": [5]}, "dividends": [{"time": 0.5, "amount": 6}],
      "underlying": "X", "currency": "EUR", "day_count": "act/360"}})"))
                            .market;
  EXPECT_EQ(market.spot.at(1), 2);
  EXPECT_EQ(market.date, 2027y / 1 / 4);
  EXPECT_EQ(std::get<ZeroCurve>(market.rate).times, (std::vector<Time>{1.0, 2029y / 1 / 4}));
  EXPECT_EQ(std::get<double>(market.dividend_yield.at(1)), 0.04);
  EXPECT_EQ(market.forwards.value_or(ForwardCurve{}).prices, std::vector{5.0});
  EXPECT_EQ(market.dividends.at(0).amount, 6);
  EXPECT_EQ(market.underlying + market.currency, "XEUR");
  EXPECT_EQ(market.day_count, DayCount::act_360);
}

TEST(Request, every_key_of_the_method_reaches_its_field) {
  const Request request =
      request_from_json(asian_with(R"({"id": 7, "quantity": -2, "greeks": true, "method": {
      "tolerance": 1, "relative_tolerance": 2, "time_limit": 3, "paths": 1e6, "confidence": 0.9,
      "seed": 18446744073709551615, "techniques": ["sobol", "antithetic"], "allow_exact": false, "coefficients": [1.5],
      "allocation": "neyman", "construction": "pca", "steps_per_year": 4, "greek_method": "bump",
      "greek_tolerance": {"vega": 5}, "greek_relative_tolerance": {"d_v0": 6}}})"));
  const Method& method = request.method;
  EXPECT_EQ(request.id, "7");
  EXPECT_EQ(request.quantity, -2);
  EXPECT_EQ(request.greeks, std::vector{Greek::all});
  EXPECT_EQ(std::tie(method.tolerance, method.relative_tolerance, method.time_limit, method.steps_per_year),
            std::tuple(1, 2, 3, 4));
  EXPECT_EQ(method.paths, 1'000'000U);
  EXPECT_EQ(method.confidence, 0.9);
  EXPECT_EQ(method.seed, UINT64_MAX);
  EXPECT_EQ(method.techniques, (std::vector{Technique::sobol, Technique::antithetic}));
  EXPECT_FALSE(method.allow_exact);
  EXPECT_EQ(method.coefficients, Coefficients(std::vector{1.5}));
  EXPECT_EQ(method.allocation, Allocation::neyman);
  EXPECT_EQ(method.construction, Construction::pca);
  EXPECT_EQ(method.greek_method, GreekMethod::bump);
  EXPECT_EQ(method.greek_tolerance.at(Greek::vega), 5);
  EXPECT_EQ(method.greek_relative_tolerance.at(Greek::d_v0), 6);
}

TEST(Request, no_techniques_is_plain_and_auto_is_left_to_the_engine) {
  EXPECT_EQ(request_from_json(asian_with(R"({"method": {"techniques": []}})")).method.techniques,
            std::vector<Technique>{});
  EXPECT_EQ(request_from_json(asian_with(R"({"method": {"techniques": "auto"}})")).method.techniques,
            std::nullopt);
}

TEST(Request, past_fixings_come_in_three_forms) {
  const auto past = [](const std::string& value) {
    return std::get<Asian>(
               request_from_json(asian_with(R"({"product": {"past_fixings": )" + value + "}}")).product)
        .past_fixings;
  };
  EXPECT_EQ(std::get<std::vector<double>>(past("[1, -2]")), (std::vector{1.0, -2.0}));
  EXPECT_EQ(std::get<DatedFixings>(past(R"({"2027-01-04": 3})")).at(2027y / 1 / 4), 3);
  EXPECT_EQ(std::get<FixingSummary>(past(R"({"count": 4, "average": 5})")).count, 4);
}

TEST(Request, an_unknown_name_suggests_the_nearest) {
  EXPECT_TRUE(patch_is_refused(R"({"market": {"dividend_yeild": 0}})",
                               {"market", "dividend_yeild", "did you mean dividend_yield?"}));
  EXPECT_TRUE(
      patch_is_refused(R"({"model": {"volatility": null, "vol": 0.2}})", {"did you mean volatility?"}));
  EXPECT_TRUE(patch_is_refused(R"({"product": {"type": "asain"}})", {"product.type", "did you mean asian?"}));
  EXPECT_TRUE(
      patch_is_refused(R"({"greeks": ["delta", "speed"]})", {"greeks[1]", "use one of delta, gamma"}));
}

TEST(Request, a_value_of_the_wrong_type_is_refused) {
  EXPECT_TRUE(patch_is_refused(R"({"market": {"spot": "100"}})", {"market.spot is \"100\"", "number"}));
  EXPECT_TRUE(patch_is_refused(R"({"product": {"strike": null}})", {"product.strike is missing"}));
  EXPECT_TRUE(patch_is_refused(R"({"product": {"fixings": 2.5}})", {"product.fixings is 2.5", "whole"}));
  EXPECT_TRUE(patch_is_refused(R"({"product": {"fixings": 1e30}})", {"product.fixings"}));
  EXPECT_TRUE(patch_is_refused(R"({"product": {"expiry": "03/04/2027"}})", {"product.expiry", "2027-03-31"}));
  EXPECT_TRUE(patch_is_refused(R"({"method": {"seed": -1}})", {"method.seed"}));
  EXPECT_TRUE(patch_is_refused(R"({"method": {"seed": 18446744073709551616}})", {"method.seed"}));
  EXPECT_TRUE(patch_is_refused(R"({"tags": [1]})", {"tags is a list"}));
}

TEST(Request, a_null_rate_is_not_taken_for_zero) {
  Json request = asian_with("{}");
  request["market"]["rate"] = nullptr;
  EXPECT_TRUE(refuses([&] { return request_from_json(request); }, {"market.rate is null"}));
}

TEST(Request, repeated_keys_and_deep_nesting_are_refused) {
  EXPECT_TRUE(refuses([] { return parsed(R"({"market": {"spot": 1, "rate": 0, "spot": 2}})"); },
                      {"market.spot", "duplicate"}));
  EXPECT_TRUE(refuses([] { return parsed(std::string(100'000, '[')); }, {"nesting", "32"}));
  EXPECT_TRUE(refuses([] { return parsed(R"({"rate": NaN})"); }, {"not valid JSON", "rate"}));
  EXPECT_TRUE(refuses([] { return parsed(R"({"rate": 1e999})"); }, {"overflow"}));
}

TEST(Row, cells_become_the_request_that_json_would_give) {
  const Json from_cells = cells_to_json({{"Spot", "100 90"},
                                         {"rate_times", "1 2"},
                                         {"market.rate.zero_rates", "1% 2%"},
                                         {"dividends_time", "0.5"},
                                         {"dividends_amount", "2"},
                                         {"correlation", "1 0.5 0.5 1"},
                                         {"monitoring", "12.0"},
                                         {"Barrier Level", "80"},
                                         {"barrier_hit", "FALSE"},
                                         {"fixings", "0.5"},
                                         {"past_fixings", R"({"2027-01-04": 3})"},
                                         {"seed", "18446744073709551615"},
                                         {"techniques", "none"},
                                         {"greeks", "delta, vega"},
                                         {"tags_desk", "007"},
                                         {"strike", " "}});
  EXPECT_EQ(nlohmann::json(from_cells), nlohmann::json::parse(R"({
      "market": {"spot": [100, 90], "rate": {"times": [1, 2], "zero_rates": [0.01, 0.02]}, "dividends": [{"time": 0.5, "amount": 2}]},
      "model": {"correlation": [[1, 0.5], [0.5, 1]]},
      "product": {"barrier": {"level": 80, "hit": false, "monitoring": 12}, "fixings": [0.5], "past_fixings": {"2027-01-04": 3}},
      "method": {"seed": 18446744073709551615, "techniques": []}, "greeks": ["delta", "vega"], "tags": {"desk": "007"}})"));
}

TEST(Row, named_cells_give_a_request) {
  Json record;
  RowReader({"spot", "model", "volatility", "product", "right", "strike", "expiry", "monitoring"})
      .to_json(std::vector<std::string>{"100", "GBM", "20%", "lookback", "Put", "floating", "1", "52"},
               record);
  const auto lookback = std::get<Lookback>(request_from_json(record).product);
  EXPECT_EQ(lookback.right, Right::put);
  EXPECT_EQ(std::get<int>(lookback.monitoring), 52);
}

TEST(Row, two_columns_for_one_key_are_refused) {
  EXPECT_TRUE(refuses(
      [] {
        return cells_to_json({{"rate", "0.01"}, {"rate_times", "1"}});
      },
      {"rate_times", "another column"}));
  EXPECT_TRUE(refuses(
      [] {
        return cells_to_json({{"rate_times", "1"}, {"rate", "0.01"}});
      },
      {"rate", "another column"}));
  EXPECT_TRUE(refuses([] { return cells_to_json({{"spot", "1"}, {"SPOT", "2"}}); }, {"duplicate"}));
}

TEST(TradeReader, flags_override_the_method_and_either_tolerance_replaces_both) {
  Json record =
      asian_with(R"({"greeks": ["rho"], "method": {"relative_tolerance": 0.1, "seed": 5, "paths": 10}})");
  const Request request =
      TradeReader({.overrides = {{"tolerance", "1e-4"}, {"paths", "99"}, {"greeks", "all"}}}).read(record);
  EXPECT_EQ(request.method.tolerance, 1e-4);
  EXPECT_EQ(request.method.relative_tolerance, std::nullopt);
  EXPECT_EQ(request.method.paths, 99U);
  EXPECT_EQ(request.method.seed, 5U);
  EXPECT_EQ(request.greeks, std::vector{Greek::all});
  EXPECT_TRUE(refuses([] { return TradeReader({.overrides = {{"techniques", "sobel"}}}); }, {"sobol"}));
}

TEST(TradeReader, a_shared_market_fills_in_only_for_its_own_underlying) {
  const TradeReader reader({.market_file = TIGHTMC_DATA "/examples/market.json"});
  Json record = asian_with(R"({"market": {"spot": null, "rate": 0.01}, "model": null})");
  const Request request = reader.read(record);
  EXPECT_EQ(request.market.spot.at(0), 79.4);
  EXPECT_EQ(std::get<double>(request.market.rate), 0.01);
  record = asian_with(R"({"market": {"underlying": "GAS"}})");
  EXPECT_FALSE(reader.read(record).market.forwards);
  record = asian_with(R"({"market": {"spot": null, "underlying": "GAS"}})");
  EXPECT_TRUE(refuses([&] { return reader.read(record); }, {"GAS", "--market"}));
}

TEST(TradeReader, of_several_markets_a_trade_takes_its_own_however_it_is_spelt) {
  const std::string path = testing::TempDir() + "several_markets.csv";
  std::ofstream(path) << "underlying,spot\nEUR/USD,1.1\nWTI,70\n";
  Json record = asian_with(R"({"market": {"spot": null, "underlying": "eurusd"}})");
  EXPECT_EQ(TradeReader({.market_file = path}).read(record).market.spot.at(0), 1.1);
  std::ofstream(path, std::ios::app) << "wti,71\n";
  EXPECT_TRUE(refuses([&] { return TradeReader({.market_file = path}); }, {":4:", "same underlying"}));
}

TEST(TradeReader, a_shared_market_may_be_partial_but_not_wrong) {
  EXPECT_NO_THROW(
      check_market(parsed(R"({"market": {"rate": 0.01}, "model": {"type": "heston", "kappa": 1}})")));
  EXPECT_TRUE(refuses([] { check_market(parsed(R"({"market": {"rate": "1%"}})")); }, {"market.rate"}));
  EXPECT_TRUE(refuses([] { check_market(parsed(R"({"model": 1})")); }, {"model is 1"}));
}

TEST(TradeReader, a_shared_history_goes_to_asians_with_past_dates_and_no_fixings_of_their_own) {
  const TradeReader reader({.fixings_file = TIGHTMC_DATA "/examples/fixings.csv"});
  const auto has_history = [&](std::string_view product) {
    Json record =
        asian_with(R"({"market": {"date": "2027-03-15"}, "product": )" + std::string(product) + "}");
    return std::holds_alternative<FixingHistory>(std::get<Asian>(reader.read(record).product).past_fixings);
  };
  EXPECT_TRUE(has_history(R"({"fixings": ["2027-04-01", "2027-03-01"]})"));
  EXPECT_FALSE(has_history(R"({"fixings": ["2027-04-01", "2027-03-01"], "past_fixings": []})"));
  EXPECT_FALSE(has_history(R"({"fixings": "continuous"})"));
}

TEST(TradeReader, a_kept_key_goes_to_the_tags) {
  Json record = asian_with(R"({"desk": "FX"})");
  static_cast<void>(TradeReader({.keep = {"desk"}}).read(record));
  EXPECT_EQ(record["tags"]["desk"], "FX");
}

}  // namespace
}  // namespace tightmc
