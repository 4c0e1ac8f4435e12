// What each interface adds to the C++ library's time. The trades are small, so that it shows.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>

#include "measure.hpp"
#include "peers.hpp"
#include "process.hpp"
#include "sections.hpp"
#include "table.hpp"
#include "tightmc/backend/threads.hpp"
#include "tightmc/io/request_json.hpp"

namespace tightmc::bench {
namespace {

constexpr int kRuns = 3;
constexpr double kSecondsOfCalls = 0.01;
constexpr double kSecondsOfBook = 0.05;

constexpr std::string_view kSmallModels = R"([
  {"type": "gbm", "volatility": 0.2},
  {"type": "heston", "v0": 0.04, "kappa": 2, "theta": 0.04, "sigma": 0.3, "rho": -0.5}])";

constexpr std::string_view kSmallProducts = R"json([
  {"type": "european", "strike": 100},
  {"type": "digital", "strike": 100},
  {"type": "asian", "strike": 100, "fixings": 4},
  {"type": "barrier", "strike": 100, "barrier": {"kind": "down_out", "level": 80}},
  {"type": "double_barrier", "strike": 100, "barrier": {"kind": "out", "lower": 70, "upper": 130}},
  {"type": "lookback", "strike": 100},
  {"type": "forward_start", "start": 0.5},
  {"type": "basket", "strike": 100},
  {"type": "bermudan", "strike": 100, "exercise": 4},
  {"type": "american", "strike": 100},
  {"type": "script", "source": "parameter strike; pay max(strike - spot(1), 0)", "parameters": {"strike": 100}}])json";

// Seconds a trade.
struct Cost {
  double cpu = 0;
  double wall = 0;
};

struct Case {
  std::string name;
  Json request;
  int calls = 0;   // That are timed together, one trade to each.
  int trades = 0;  // In its book.
  Cost one;        // In C++, as is the book's.
  Cost book;
};

Json small_request(const Json& model, const Json& product) {
  Json request{{"market", {{"spot", 100}, {"rate", 0.05}}},
               {"model", model},
               {"product", product},
               {"method", {{"paths", 256}, {"steps_per_year", 8}}}};
  request["product"]["expiry"] = 1;
  if (product["type"] != "script") request["product"]["right"] = "put";
  if (product["type"] == "basket") {
    request["market"]["spot"] = {100, 100};
    request["model"].update({{"volatility", {0.2, 0.3}}, {"correlation", {{1, 0.5}, {0.5, 1}}}});
  }
  return request;
}

std::vector<Case> small_cases(const std::string& only) {
  std::vector<Case> cases;
  for (const Json& model : Json::parse(kSmallModels)) {
    for (const Json& product : Json::parse(kSmallProducts)) {
      const std::string kind = model["type"].get<std::string>() + ' ' + product["type"].get<std::string>();
      if (kind == "heston basket" || kind.find(only) == std::string::npos) continue;
      Json request = small_request(model, product);
      cases.push_back({kind, request});
      request["greeks"] = {"delta", "gamma", "vega", "theta", "rho"};
      cases.push_back({kind + ", Greeks", request});
    }
  }
  return cases;
}

// Of the run that took the least CPU time.
Cost least(int trades, const std::function<Cost()>& run) {
  std::array<Cost, kRuns> runs;
  std::ranges::generate(runs, run);
  const Cost best = std::ranges::min(runs, {}, &Cost::cpu);
  return {best.cpu / trades, best.wall / trades};
}

Cost cost_here(int trades, const std::function<void()>& work) {
  return least(trades, [&] {
    const auto start = std::chrono::steady_clock::now();
    const Stopwatch watch;
    work();
    return Cost{watch.seconds(),
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  });
}

Cost cost_of_calls(int calls, const Pricer& price) {
  return cost_here(calls, [&] {
    for (int call = 0; call < calls; ++call) price();
  });
}

Cost cost_of_command(const Json& request, int trades) {
  const TemporaryFile book("book.jsonl");
  std::ofstream file(book.path());
  std::fill_n(std::ostream_iterator<std::string>(file, "\n"), trades, to_text(request));
  file.close();
  return least(trades, [&] {
    const ProcessRun run = run_process({TIGHTMC_PROGRAM, "price", book.path(), "--format", "json"});
    return Cost{run.cpu_seconds, run.seconds};
  });
}

// One interface's costs beside C++'s, over the cases.
struct Overheads {
  std::vector<double> added;
  std::vector<double> ratios;
  std::vector<double> cores;
  double worst = 0;
  std::string worst_case;

  void add(const std::string& name, Cost cost, Cost in_cpp) {
    added.push_back(cost.cpu - in_cpp.cpu);
    ratios.push_back(cost.cpu / in_cpp.cpu);
    cores.push_back(cost.cpu / cost.wall);
    if (ratios.back() <= worst) return;
    worst = ratios.back();
    worst_case = fmt::format("{}: {} against {}", name, duration(cost.cpu), duration(in_cpp.cpu));
  }
};

using Interfaces = std::map<std::string, Overheads>;

void time_library(Case& small, Interfaces& all) {
  static const PricingEngine engine;
  const Request request = request_from_json(small.request);
  const Pricer price = [&] { return engine.price(request).price; };
  const double seconds = cost_of_calls(1, price).wall;
  small.calls = 1 + static_cast<int>(kSecondsOfCalls / seconds);
  small.trades = 4 + static_cast<int>(kSecondsOfBook / seconds);
  small.one = cost_of_calls(small.calls, price);
  small.book = cost_here(small.trades,
                         [&] { engine.threads().for_each(small.trades, [&](std::size_t) { price(); }); });
  all["C++, a book"].add(small.name, small.book, small.book);
  if (const Pricer npv = drop_in(request))
    all["QuantLib's instruments, one at a time"].add(small.name, cost_of_calls(small.calls, npv), small.one);
}

void time_command(const Case& small, Interfaces& all) {
  all["command line, one trade"].add(small.name, cost_of_command(small.request, 1), small.one);
  all["command line, a book"].add(small.name, cost_of_command(small.request, small.trades), small.book);
}

#ifdef TIGHTMC_PYTHON
void time_python(const std::vector<Case>& cases, Interfaces& all) {
  const TemporaryFile asked("cases.jsonl");
  const TemporaryFile answered("costs.txt");
  std::ofstream out(asked.path());
  for (const Case& small : cases)
    out << to_text({{"request", small.request}, {"calls", small.calls}, {"trades", small.trades}})
        << std::endl;
  run_process(
      {"/usr/bin/env", "PYTHONPATH=" TIGHTMC_PYTHON_PATH, TIGHTMC_PYTHON, TIGHTMC_PYTHON_TIMER, asked.path()},
      answered.path());
  std::ifstream in(answered.path());
  const auto next = [&] {
    Cost cost;
    if (in >> cost.cpu >> cost.wall) return cost;
    throw std::runtime_error(TIGHTMC_PYTHON_TIMER " failed");
  };
  for (const Case& small : cases) {
    all["Python, one dict"].add(small.name, next(), small.one);
    all["Python, a list"].add(small.name, next(), small.book);
    all["Python, a DataFrame"].add(small.name, next(), small.book);
  }
}
#else
void time_python(const std::vector<Case>& /*cases*/, Interfaces& /*all*/) {
  fmt::print("\nThis build has no Python module. `./dev test` adds it.\n");
}
#endif

}  // namespace

void interfaces(const Options& options) {
  std::vector<Case> cases = small_cases(options.only);
  Interfaces all;
  for (Case& small : cases) {
    time_library(small, all);
    time_command(small, all);
  }
  time_python(cases, all);

  std::vector<std::pair<std::string, Overheads>> ranked(all.begin(), all.end());
  std::ranges::sort(ranked, std::greater(), [](const auto& row) { return row.second.worst; });
  print_header({"interface", "cases", "added a trade", "times C++", "cores busy", "worst", "where"});
  for (const auto& [name, costs] : ranked) {
    print_row({name, std::to_string(costs.ratios.size()), figure(1e6 * median(costs.added)) + " µs",
               figure(median(costs.ratios)), figure(median(costs.cores)), figure(costs.worst),
               costs.worst_case});
  }
}

}  // namespace tightmc::bench
