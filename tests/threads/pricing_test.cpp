// Each way in which pricing meets threads. The `thread` preset runs these under ThreadSanitizer.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <future>
#include <sstream>

#include "checks.hpp"
#include "tightmc/backend/remote.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/studies/backtest.hpp"
#include "tightmc/studies/study.hpp"

namespace tightmc {
namespace {

const Asian kAsian{.strike = 100.0, .expiry = 1.0, .fixings = 12};

// Between them they reach dates, closed forms, both models, scripts, Greeks and exercise.
std::vector<Request> assorted_trades() {
  using namespace std::chrono;
  const Method few{.paths = 512, .allow_exact = false};
  const Date today = 2027y / March / 15;
  const Date end = 2027y / April / 15;
  const Market dated{.spot = 100.0, .rate = 0.05, .date = today};
  const Asian daily{
      .strike = 100.0, .expiry = end, .fixings = DateRule{today, end, Frequency::daily, "NYSE"}};
  const Barrier barrier{
      .strike = 100, .expiry = 1.0, .barrier = {.kind = BarrierKind::down_out, .level = 90}};
  return {{"daily", dated, kGbm, daily, few, {Greek::delta, Greek::gamma}},
          {"heston", kMarket, kHeston, kAsian, few, {Greek::vega}},
          {"far", kMarket, kGbm, Digital{.strike = 250, .expiry = 1.0}, few},
          {"barrier", kMarket, kGbm, barrier, few},
          {"script", kMarket, kGbm, Script{.source = "pay max(spot(1) - spot(0.5), 0)", .expiry = 1.0}, few},
          {"american", kMarket, kGbm, American{.right = Right::put, .strike = 100, .expiry = 1.0}, few}};
}

std::vector<double> prices_of(const PricingEngine& engine, const std::vector<Request>& book) {
  std::vector<double> prices;
  prices.reserve(book.size());
  for (const Request& request : book) prices.push_back(engine.price(request).price);
  return prices;
}

// What `job` makes of an engine must not depend on its threads.
void expect_same_on_many_threads(const auto& job) {
  const auto on_many = job(PricingEngine({.threads = 4}));
  EXPECT_EQ(on_many, job(PricingEngine({.threads = 1})));
}

// This is the first to price anything, so the callers also race to set up every table.
TEST(Threaded, callers_share_one_engine) {
  const PricingEngine engine({.threads = 4});
  const std::vector<Request> book = assorted_trades();
  std::array<std::future<std::vector<double>>, 3> callers;
  for (auto& caller : callers) caller = std::async(std::launch::async, prices_of, engine, std::cref(book));
  const std::vector<double> alone = prices_of(PricingEngine({.threads = 1}), book);
  for (auto& caller : callers) EXPECT_EQ(caller.get(), alone);
}

TEST(Threaded, one_large_trade) {
  const American put{.right = Right::put, .strike = 100, .expiry = 1.0};
  const Bermudan quarterly{.right = Right::put, .strike = 100, .expiry = 1.0, .exercise = 4};
  const std::vector<Request> book{{"", kMarket, kGbm, kAsian, {.paths = 1 << 16}, {Greek::delta}},
                                  {"", kMarket, kHeston, kAsian, {.paths = 1 << 14}},
                                  {"", kMarket, kGbm, put},
                                  {"", kMarket, kHeston, quarterly, {.relative_tolerance = 1e-2}}};
  expect_same_on_many_threads([&](const PricingEngine& engine) { return prices_of(engine, book); });
}

TEST(Threaded, a_book_with_totals_and_its_scenarios) {
  expect_same_on_many_threads([](const PricingEngine& engine) {
    const TradeReader reader({.overrides = {{"paths", "256"}}});
    std::ostringstream out;
    Writer writer(out, Format::table, {.columns = {"id", "price", "value"}, .only_these = true});
    const Invocation invocation{engine, reader, [&](const Json& record) { writer.write(record); }};
    Book book(open_files({TIGHTMC_DATA "/books/desk.csv", TIGHTMC_DATA "/examples/scripts.jsonl"}));
    EXPECT_EQ(price_book(book, invocation, {.check = true, .total = true}).unreadable, 0);
    Book options(open_files({TIGHTMC_DATA "/examples/options.jsonl"}));
    EXPECT_EQ(run_scenarios(options, invocation, {{.spot = 0.05}, {.volatility = 0.01}}).count, 6);
    writer.finish();
    return out.str();
  });
}

TEST(Threaded, a_book_is_cancelled) {
  const TradeReader reader({.overrides = {{"paths", "1e10"}, {"techniques", "none"}}});
  std::atomic<int> reports = 0;
  const PricingEngine engine({.threads = 4});
  const Invocation invocation{engine, reader, [](const Json& /*record*/) {},
                              [&](double /*fraction*/) { return ++reports < 4; }};
  Book book(open_files({TIGHTMC_DATA "/examples/options.jsonl"}));
  EXPECT_THROW(price_book(book, invocation), Cancelled);
}

TEST(Threaded, a_study_and_a_backtest) {
  const Asian quarter{.strike = 100.0, .expiry = 0.25, .fixings = 3};
  const Request request{"", kMarket, kGbm, quarter, {.paths = 256}};
  expect_same_on_many_threads([&](const PricingEngine& engine) {
    const Study studied = study(engine, request, {.runs = 8, .techniques = {Stack()}});
    return std::pair(studied.rows.back().audit.mean,
                     backtest(engine, request, Simulation{.years = 0.4}).hedged_mean);
  });
}

TEST(Threaded, remote_workers_answer_at_once) {
  std::size_t sent = 0;
  const Courier courier = [&](const std::vector<std::string>& tasks) {
    std::vector<std::string> answers(tasks.size());
    Threads(4).for_each(tasks.size(), [&](std::size_t task) { answers[task] = run_task(tasks[task]); });
    sent += tasks.size();
    return answers;
  };
  const PricingEngine remote(2, [&](auto cpu) { return remote_backend(std::move(cpu), courier, 2); });
  const Request request{"", kMarket, kGbm, kAsian, {.paths = 1 << 22, .techniques = kPlain}};
  EXPECT_EQ(remote.price(request).price, price(request).price);
  EXPECT_GE(sent, 2);
}

}  // namespace
}  // namespace tightmc
