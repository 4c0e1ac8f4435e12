// The program, run through a shell as its users run it.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "refusal.hpp"

namespace tightmc {
namespace {

using Record = nlohmann::json;

/// Black and Scholes's price of a call with a strike of 100, a rate of 5% and a year to run.
double call_price(double spot, double volatility = 0.2) {
  const auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  const double d1 = (std::log(spot / 100) + 0.05) / volatility + volatility / 2;
  return spot * normal(d1) - 100 * std::exp(-0.05) * normal(d1 - volatility);
}

const std::string kHeader = "id,spot,rate,model,volatility,product,right,strike,expiry,quantity,currency\n";
const std::string kCall =
    R"("market": {"spot": 100, "rate": 0.05}, "model": {"type": "gbm", "volatility": 0.2},)"
    R"("product": {"type": "european", "right": "call", "strike": 100, "expiry": 1})";

struct Outcome {
  int status = 0;
  std::string out;
  std::string messages;

  [[nodiscard]] std::vector<Record> records() const {
    std::vector<Record> parsed;
    std::istringstream lines(out);
    for (std::string line; std::getline(lines, line);) {
      parsed.push_back(Record::parse(line));
      parsed.back().erase("seconds");
    }
    return parsed;
  }
};

class Program : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// Runs `tightmc <arguments>` in the data folder, with `input` as standard input.
  Outcome run(const std::string& arguments, const std::string& input = {}, const std::string& wrapper = {}) {
    std::ofstream(folder_ + "/in") << input;
    const std::string command = "cd '" TIGHTMC_DATA "' && " + wrapper + " '" TIGHTMC_PROGRAM "' " +
                                arguments + " <" + folder_ + "/in >" + folder_ + "/out 2>" + folder_ +
                                "/messages";
    const int status = std::system(command.c_str());  // NOLINT(cert-env33-c, concurrency-mt-unsafe)
    return {WEXITSTATUS(status), contents("/out"), contents("/messages")};
  }

 private:
  std::string contents(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ + name).rdbuf();
    return text.str();
  }

  std::string folder_ = testing::TempDir() + "tightmc-" + std::to_string(getpid());
};

testing::AssertionResult is_within_error(const Record& record, const std::string& name,
                                         const std::string& error, double expected) {
  const double miss = std::abs(record.at(name).get<double>() - expected);
  if (miss <= 4 * record.at(error).get<double>() + 1e-10 * std::abs(expected))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << name << " should be " << expected << " in " << record;
}

TEST_F(Program, flags_alone_price_an_option) {
  const Outcome outcome =
      run("price --right call --spot 100 --strike 100 --expiry 1 --rate 5% --volatility 20% --techniques "
          "none --paths 20000 --check --format json");
  ASSERT_EQ(outcome.status, 0) << outcome.messages;
  const Record result = outcome.records().at(0);
  EXPECT_EQ(result["id"], 1);
  EXPECT_EQ(result["techniques"], Record::array());
  EXPECT_NEAR(result["closed_form"], call_price(100), 1e-10);
  EXPECT_TRUE(is_within_error(result, "price", "std_error", call_price(100)));
  EXPECT_EQ(outcome.messages, "");
}

TEST_F(Program, the_examples_give_a_table) {
  const Outcome outcome = run("price examples/options.jsonl --relative-tolerance 2%");
  EXPECT_EQ(outcome.status, 0) << outcome.messages;
  EXPECT_TRUE(mentions(outcome.out, {"price", "asian-heston", " ± "}));
}

TEST_F(Program, a_book_gives_the_same_numbers_from_csv_and_json_on_any_threads) {
  const std::vector<Record> from_csv =
      run("price books/desk.csv --paths 1024 --format json --threads 1").records();
  EXPECT_EQ(from_csv.size(), 40U);
  EXPECT_EQ(from_csv, run("price books/desk.jsonl --paths 1024 --format json --threads 2").records());
}

TEST_F(Program, a_shared_market_and_history_equal_the_same_inputs_written_out) {
  const std::string flags = " --market examples/market.json --paths 4096 --format json";
  const Outcome shared = run("price examples/trades.csv --fixings examples/fixings.csv --keep desk" + flags);
  ASSERT_EQ(shared.status, 0) << shared.messages;
  Record product = Record::parse(R"({"type": "asian", "right": "call", "strike": 78, "expiry": "2027-03-31",
      "fixings": {"start": "2027-03-01", "end": "2027-03-31", "frequency": "daily", "calendar": "NYSE"}})");
  std::ifstream history(TIGHTMC_DATA "/examples/fixings.csv");
  for (std::string line; std::getline(history, line);) {
    if (line.starts_with("2027-03")) product["past_fixings"][line.substr(0, 10)] = std::stod(line.substr(11));
  }
  const Record trade{
      {"id", "march-average"}, {"quantity", 10000}, {"product", product}, {"tags", {{"desk", "Crude"}}}};
  EXPECT_EQ(run("price -" + flags, trade.dump()).records().at(0), shared.records().at(0));
}

TEST_F(Program, a_bad_row_is_located_and_fails_only_the_total_over_it) {
  const Outcome outcome = run("price - --total --format json",
                              kHeader +
                                  "a,100,5%,gbm,20%,european,call,100,1,3,EUR\nb,100,5%,gbm,20,european,call,"
                                  "100,1,1,USD\nc,90,5%,gbm,20%,european,call,100,1,-2,EUR\n");
  EXPECT_EQ(outcome.status, 1);
  const std::vector<Record> records = outcome.records();
  ASSERT_EQ(records.size(), 5U);
  EXPECT_TRUE(
      mentions(records[1]["error"].get<std::string>(), {"<stdin>:3: model.volatility is 20", "percentage"}));
  EXPECT_TRUE(is_within_error(records[3], "value", "std_error", 3 * call_price(100) - 2 * call_price(90)));
  EXPECT_EQ(records[4]["status"], "error");
  EXPECT_TRUE(mentions(outcome.messages, {"1 of 3"}));
}

TEST_F(Program, a_tolerance_that_is_not_met_gives_numbers_and_status_1) {
  const Outcome outcome =
      run("price - --techniques none --paths 2000 --tolerance 1e-6 --format json", "{" + kCall + "}");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.records().at(0)["status"], "tolerance_not_met");
  EXPECT_TRUE(is_within_error(outcome.records().at(0), "price", "std_error", call_price(100)));
}

TEST_F(Program, a_call_or_file_that_cannot_be_used_gives_status_2_and_no_results) {
  for (const char* arguments :
       {"", "prices", "price", "price absent.json", "price -", "price books/desk.csv --format xml",
        "price books/desk.csv --spot 1", "price books/desk.csv --paths many", "price examples/trades.csv",
        "price books/desk.csv --market books/desk.jsonl", "scenarios books/desk.csv --spot 5", "validate"}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_NE(outcome.messages, "") << arguments;
  }
  EXPECT_EQ(run("price -", "{\"market\": ").status, 2);
}

TEST_F(Program, a_mistyped_command_or_flag_gets_the_nearest) {
  EXPECT_TRUE(mentions(run("prices books/desk.csv").messages, {"did you mean price?"}));
  EXPECT_TRUE(mentions(run("price books/desk.csv --tolerence 1").messages, {"did you mean --tolerance?"}));
  EXPECT_TRUE(mentions(run("price books/desk.csv --time_limit 1").messages, {"did you mean --time-limit?"}));
  EXPECT_TRUE(mentions(run("price --spot 1 --vol 0.2").messages, {"did you mean --volatility?"}));
  EXPECT_TRUE(mentions(run("study books/desk.csv --rnus 8").messages, {"did you mean --runs?"}));
  EXPECT_TRUE(mentions(run("calibrate a.csv --spot 1 xyzzy.csv").messages, {"see tightmc calibrate --help"}));
}

TEST_F(Program, help_has_examples_and_the_version_has_a_number) {
  for (const std::string command : {"", "price", "validate", "scenarios"}) {
    const Outcome outcome = run(command + " --help");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(mentions(outcome.out, {"Examples:", "  tightmc " + command}));
  }
  EXPECT_TRUE(mentions(run("--version").out, {"tightmc ", "."}));
}

TEST_F(Program, ctrl_c_leaves_the_finished_rows_whole) {
  const std::string endless = R"(, "method": {"techniques": [], "tolerance": 1e-9, "paths": 1e10}})";
  const std::string book = "{" + kCall + "}\n{" + kCall + "}\n{" + kCall + endless;
  const Outcome outcome = run("price - --total --format csv", book, "timeout --preserve-status -s INT 1");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_TRUE(mentions(outcome.out, {"id,status,", "\n1,ok,", "\n2,ok,"}));
  EXPECT_EQ(std::count(outcome.out.begin(), outcome.out.end(), '\n'), 3);
}

TEST_F(Program, validate_fails_a_wrong_price_a_wrong_greek_and_a_wrong_refusal) {
  const auto expecting = [](const std::string& expected, const std::string& more = {}) {
    return R"({"request": {)" + kCall + more + R"(}, "expected": )" + expected + "}\n";
  };
  const std::string price = R"({"accuracy": 1e-6, "price": )" + std::to_string(call_price(100));
  const Outcome outcome =
      run("validate - --format json",
          expecting(price + R"(, "greeks": {"delta": 0.6368306512}})") + expecting(R"({"price": 10.6})") +
              expecting(price + R"(, "greeks": {"delta": 0.7}})") + expecting(R"({"error": "strike"})") +
              expecting(R"({"error": "quantity"})", R"(, "quantty": 1)") +
              expecting(R"({"error": "strike"})", R"(, "quantty": 1)") + expecting("{}"));
  EXPECT_EQ(outcome.status, 1);
  std::string statuses;
  for (const Record& record : outcome.records()) statuses += record["status"].get<std::string>() + ' ';
  EXPECT_EQ(statuses, "ok failed failed failed ok failed error ") << outcome.out;
  EXPECT_EQ(outcome.records().at(0)["exact"], false);
  EXPECT_LT(outcome.records().at(1)["standard_errors"], -4);
}

TEST_F(Program, scenarios_give_each_change_and_the_books) {
  const Outcome outcome =
      run("scenarios - --spot -10%,0 --volatility 0,0.05 --allow-exact false --format json",
          kHeader + "a,100,5%,gbm,20%,european,call,100,1,3,\nb,100,5%,gbm,20%,european,call,100,1,2,\n");
  ASSERT_EQ(outcome.status, 0) << outcome.messages;
  const std::vector<Record> records = outcome.records();
  ASSERT_EQ(records.size(), 12U);
  EXPECT_TRUE(is_within_error(records[0], "change", "change_std_error", call_price(90) - call_price(100)));
  EXPECT_EQ(records[1]["change"], 0);
  EXPECT_EQ(records[10]["id"], "total");
  EXPECT_TRUE(is_within_error(records[10], "value_change", "value_change_std_error",
                              5 * (call_price(90, 0.25) - call_price(100))));
}

TEST_F(Program, the_studies_print_the_keys_that_they_promise) {
  const auto first = [&](const std::string& arguments) {
    const Outcome outcome = run(arguments + " --format json");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    return outcome.records().at(0);
  };
  const Record study = first("study examples/asian.json --runs 8 --paths 512 --techniques auto");
  EXPECT_EQ(study["id"], "asian-1y");
  for (const char* key : {"variance_reduction_factor", "efficiency", "coverage"})
    EXPECT_GT(study[key], 0) << key;

  const Record backtest = first(
      "backtest examples/asian-3m.json --history history/prices.csv --column close --from 2020-01-01 --to "
      "2020-08-15 --volatility-history history/volatility.csv");
  EXPECT_EQ(backtest["trades"], 5);
  EXPECT_LT(backtest["hedged_std"], backtest["unhedged_std"]);
  EXPECT_GT(backtest["explained"], 0.95);

  EXPECT_EQ(first("calibrate history/surface.csv --spot 100")["model"]["type"], "heston");
}

}  // namespace
}  // namespace tightmc
