// The studies with JSON in and out, and their pages.

#include "tightmc/reports/report.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "refusal.hpp"
#include "tightmc/io/studies.hpp"
#include "tightmc/io/surface.hpp"
#include "tightmc/reports/assets.hpp"

namespace tightmc {
namespace {

const PricingEngine kJsonEngine;
const Json kWeeklyCall = Json::parse(R"({"market": {"spot": 100}, "model": {"type": "gbm", "volatility": 0.2},
    "product": {"type": "european", "right": "call", "strike": 100, "expiry": 0.02}})");

Json dated(const Json& values) {
  return {{"dates", {"2027-03-01", "2027-03-03", "2027-03-05", "2027-03-08"}}, {"values", values}};
}

Json backtest_at(const Json& volatilities, Json options = Json::object()) {
  options["history"] = dated({50, nullptr, 49, 52});
  options["volatility_history"] = dated(volatilities);
  return backtest_json(kJsonEngine, kWeeklyCall, options);
}

TEST(StudyJson, rows_name_their_techniques_as_a_request_does_and_tell_of_refusals) {
  const Json rows =
      study_json(kJsonEngine, kWeeklyCall,
                 Json::parse(R"({"runs": 4, "techniques": [["conditioning"], "sobol", "auto"]})"));
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0]["techniques"], Json::array());
  EXPECT_EQ(rows[1]["techniques"], Json::array({"sobol"}));
  EXPECT_EQ(rows[2]["techniques"], "auto");
  EXPECT_EQ(rows[2]["note"], "refused: conditioning");
  EXPECT_TRUE(refuses(
      [] {
        return study_json(kJsonEngine, kWeeklyCall, {{"run", 4}});
      },
      {"did you mean", "runs"}));
}

TEST(BacktestJson, volatilities_in_percent_are_the_same_as_fractions) {
  const Json summary = backtest_at({25, 30, 30, 20});
  EXPECT_EQ(summary["by_trade"], backtest_at({0.25, 0.3, 0.3, 0.2})["by_trade"]);
  EXPECT_EQ(summary["trades"], 1);
  EXPECT_EQ(summary["by_day"].size(), 3);
  EXPECT_TRUE(summary["hedged_std"].is_null());
}

TEST(BacktestJson, volatilities_that_could_be_either_need_their_unit) {
  EXPECT_TRUE(refuses([] { return backtest_at({2, 2, 3, 2}); }, {"--volatility-unit"}));
  EXPECT_EQ(backtest_at({2, 2, 3, 2}, {{"volatility_unit", "percent"}})["by_trade"][0]["volatility"], 0.02);
}

TEST(Surface, a_spreadsheets_file_reads_as_a_clean_one) {
  EXPECT_EQ(
      read_quotes(Text::of(
          "DAX\r\nStrike;Days;Implied Vol;Zero Rate;Desk\r\n3400;14;62,5%;0,035;A\r\n3600;14;;0,035;A\r\n",
          "saved.csv")),
      read_quotes(Text::of("days,strike,implied_vol,zero_rate\n14,3400,0.625,0.035\n", "clean.csv")));
}

TEST(Surface, a_quote_with_no_volatility_is_left_out_however_that_is_written) {
  const std::string text = "days,strike,implied_vol\n30,90,\n30,95,#N/A\n30,100,0.2\n30,105,NaN\n";
  const Json quotes = read_quotes(Text::of(text, "s.csv"), 0.01);
  ASSERT_EQ(quotes.size(), 1);
  EXPECT_EQ(quotes[0]["strike"], 100);
}

TEST(Surface, a_fault_is_told_by_its_line_and_column) {
  const auto reading = [](const char* text) {
    return [text] { return read_quotes(Text::of(text, "s.csv")); };
  };
  EXPECT_TRUE(refuses(reading("days,strike,implied_vol,zero_rate\n14,90,0.2,0\n14,95,21,0\n"),
                      {"s.csv:3", "implied_vol is 21"}));
  EXPECT_TRUE(refuses(reading("days,strike,implied_vol\n14,90,0.2\n"), {"s.csv:1", "zero_rate", "--rate"}));
}

TEST(CalibrateJson, the_model_is_ready_for_a_request) {
  const Json fit = calibrate_json(
      {{"spot", 100}, {"quotes", read_quotes(Text::open(TIGHTMC_DATA "/history/surface.csv"))}});
  EXPECT_LT(fit["rmse"], 0.01);
  Json request = kWeeklyCall;
  request["model"] = fit["model"];
  EXPECT_EQ(study_json(kJsonEngine, request, {{"runs", 2}, {"techniques", {"plain"}}}).at(0)["status"], "ok");
}

TEST(Report, holds_its_chart_library_and_keeps_users_text_out_of_the_markup) {
  if (report_asset("chart.min.js").empty()) GTEST_SKIP() << "this build has no Chart.js";
  Report report(ReportKind::study, "<b>{book}.csv");
  report.add({{"id", "</script><img src=x>"}, {"error", "<!--"}});
  const std::string page = report.html();
  EXPECT_TRUE(mentions(page, {"MIT License", R"(\u003c/script>\u003cimg src=x>)", R"(\u003cb>{book}.csv)"}));
  for (const char* absent : {"<img", "<b>", "<!--", "innerHTML", " src=\"", "<link"})
    EXPECT_EQ(page.find(absent), std::string::npos) << absent;
}

}  // namespace
}  // namespace tightmc
