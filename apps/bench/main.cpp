#include <fmt/core.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "peers.hpp"
#include "process.hpp"
#include "sections.hpp"
#include "tightmc/engine/pricing_engine.hpp"

int main(int argc, char** argv) try {
  using namespace tightmc::bench;
  const std::vector<std::pair<std::string, void (*)(const Options&)>> sections{
      {"paths", paths}, {"factors", factors},       {"accuracy", accuracy},
      {"books", books}, {"greeks", greeks},         {"payoffs", payoffs},
      {"sweep", sweep}, {"interfaces", interfaces}, {"truth", truth}};

  CLI::App app("Times tightmc beside QuantLib and MKL, and prints Markdown tables.");
  std::vector<std::string> chosen;
  Options options;
  app.option_defaults()->always_capture_default();
  app.add_option("sections", chosen, "All, if none is named")->check(CLI::IsMember(sections));
  app.add_option("--count", options.count, "Random trades, for sweep and truth")->check(CLI::PositiveNumber);
  app.add_option("--seed", options.seed, "Of the random trades");
  app.add_option("--time-limit", options.time_limit, "Seconds for a random trade")
      ->check(CLI::PositiveNumber);
  app.add_option("--only", options.only, "Trades of one kind: heston, asian, 'gbm barrier'");
  CLI11_PARSE(app, argc, argv);

  fmt::print("tightmc {} on {}, {}, beside QuantLib {}\n", tightmc::version(), cpu_name(),
             hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()), quantlib_version());
  for (const auto& [name, run] : sections) {
    if (!chosen.empty() && std::ranges::count(chosen, name) == 0) continue;
    fmt::print("\n### {}\n", name);
    run(options);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "tightmc-bench: %s\n", error.what());
  return 1;
}
