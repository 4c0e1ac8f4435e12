#include <exception>
#include <filesystem>
#include <iostream>
#include <memory>
#include <utility>

#include "flags.hpp"
#include "studies.hpp"
#include "tightmc/spelling.hpp"
#include "tightmc/studies/gpu_check.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tightmc::cli {
namespace {

Action add_price(CLI::App& command) {
  struct PriceFlags : Flags {
    PriceOptions options;
    NamedCells option;
  };
  const auto flags = std::make_shared<PriceFlags>();
  command.add_option("files", flags->files, "Requests as JSON, JSON Lines or CSV; - is standard input")
      ->type_name("");
  add_output(command, *flags);
  command.add_flag("--check", flags->options.check, "Add the closed-form price, where there is one");
  command.add_flag("--total", flags->options.total,
                   "Add the value for each currency and the Greeks for each underlying");
  add_columns(command, {"greeks"}, flags->book.overrides, "Options");
  add_book(command, *flags);
  add_method(command, *flags);
  add_columns(command, {"id", "quantity", "market", "model", "product"}, flags->option,
              "One option, in place of a file (here --fixings is a count, a list of times or continuous)");
  command.footer(R"(Examples:
  tightmc price data/examples/options.jsonl --check
  tightmc price data/books/desk.csv --greeks delta,vega --total --format csv
  tightmc price --product asian --right call --spot 100 --strike 100 --expiry 1 --fixings 52 \
      --rate 5% --volatility 20% --relative-tolerance 1e-4

Each column of a CSV book is also a flag, such as --rate-times or --fixings-calendar.)");
  return [flags] {
    if (flags->files.empty() == flags->option.empty()) {
      throw InputError(
          flags->files.empty()
              ? "price needs a file (ahead of any --greeks), - for standard input, or flags that "
                "describe an option; see tightmc price --help"
              : "the flag for " + flags->option[0].first +
                    " describes an option, so it cannot go with a file; to "
                    "share a market, use --market FILE");
    }
    std::error_code no_file;
    if (flags->files.empty() && !std::filesystem::is_regular_file(flags->book.fixings_file, no_file)) {
      flags->option.emplace_back("fixings", std::exchange(flags->book.fixings_file, ""));
    }
    Book book = flags->files.empty() ? Book::of_flags(flags->option) : open_book(*flags);
    return run(*flags, {price_layout()},
               [&](const Invocation& invocation) { return price_book(book, invocation, flags->options); });
  };
}

Action add_validate(CLI::App& command) {
  struct ValidateFlags : Flags {
    double standard_errors = 4;
  };
  const auto flags = std::make_shared<ValidateFlags>();
  command.add_option("files", flags->files, "Reference cases, one a line")->required()->type_name("");
  add_output(command, *flags);
  command
      .add_option("--standard-errors", flags->standard_errors,
                  "How many a number may miss by, beyond its bias (default 4)")
      ->check(CLI::Range(0.0, 100.0).description(""))
      ->type_name("N");
  add_method(command, *flags);
  command.footer(R"(Examples:
  tightmc validate data/reference/asian.jsonl data/reference/barrier.jsonl
  tightmc validate data/reference/digital.jsonl --seed 7 --format json)");
  return [flags] {
    Book cases = open_book(*flags);
    Tally tally;
    const int status = run(*flags, {validation_layout()}, [&](const Invocation& invocation) {
      return tally = validate_cases(cases, invocation, flags->standard_errors);
    });
    if (status == kAllOk)
      say("passed: " + std::to_string(tally.count) + " of " + std::to_string(tally.count));
    return status;
  };
}

Action add_scenarios(CLI::App& command) {
  struct ScenarioFlags : Flags {
    ShiftLadder ladder;
    bool total = false;
  };
  const auto flags = std::make_shared<ScenarioFlags>();
  command.add_option("files", flags->files, "A book, as for price")->required()->type_name("");
  command
      .add_option("--spot", flags->ladder.spot, "Relative shifts (with no ladder at all: -10%,-5%,0,5%,10%)")
      ->type_name("LIST");
  command
      .add_option("--volatility,--vol", flags->ladder.volatility, "Shifts added to the volatility: -2%,0,2%")
      ->type_name("LIST");
  command.add_option("--time", flags->ladder.time, "Time that passes, in years or days: 0,1d,7d,0.25")
      ->type_name("LIST");
  command.add_flag("--total", flags->total,
                   "Add totals even for one trade; a book of several always has them");
  add_output(command, *flags);
  add_report(command, *flags, ReportKind::scenarios);
  add_book(command, *flags);
  add_method(command, *flags);
  command.footer(R"(Every combination of the shifts is priced, on the same draws.

Examples:
  tightmc scenarios data/examples/options.jsonl
  tightmc scenarios data/books/desk.csv --spot -5%,0,5% --volatility 0,2% --time 0,1d --format csv)");
  return [flags] {
    const std::vector<Shift> shifts = shifts_of(flags->ladder);
    Book book = open_book(*flags);
    return run(*flags, {scenarios_layout()}, [&](const Invocation& invocation) {
      return run_scenarios(book, invocation, shifts, flags->total);
    });
  };
}

Action add_gpu_check(CLI::App& command) {
  struct GpuFlags : Flags {
    std::uint64_t paths = 1 << 26;
  };
  const auto flags = std::make_shared<GpuFlags>();
  add_output(command, *flags);
  command.remove_option(command.get_option("--device"));
  command.add_option("--paths", flags->paths, "In the largest job that is timed (default 2^26)")
      ->check(CLI::Range(1 << 10, 1 << 30).description(""))
      ->type_name("N");
  return [flags] {
    Console console(flags->format, gpu_check_layout());
    GpuCheck check(flags->engine.threads, console.sink(), console.progress());
    try {
      check.run(flags->paths);
    } catch (...) {
      console.finish();
      throw;
    }
    console.finish();
    return check.passed() ? kAllOk : kSomeNotOk;
  };
}

struct Command {
  const char* name;
  const char* job;
  Action (*add)(CLI::App&);
};

constexpr auto kCommands = std::to_array<Command>({
    {"price", "Price each request of a file, or one option given by flags", add_price},
    {"validate", "Run reference cases, and report each miss in standard errors", add_validate},
    {"scenarios", "Reprice a book on a ladder of spot, volatility and time shifts", add_scenarios},
    {"study", "Measure each technique over many seeds, and test the engine's claims", add_study},
    {"backtest", "Sell and hedge an option again and again along a price history", add_backtest},
    {"calibrate", "Fit Heston to a surface of implied volatilities", add_calibrate},
    {"gpu-check", "Check the CUDA back end against the CPU, and time it", add_gpu_check},
});

// Names the first word that is no command or flag, and the nearest that is.
std::string unknown_word(const Program& program) {
  if (!program.remaining().empty()) {
    std::vector<std::string_view> names(kCommands.size());
    std::ranges::transform(kCommands, names.begin(), &Command::name);
    const std::string word = program.remaining().front();
    return "there is no command " + quote(word) + "; " + suggest(word, names);
  }
  const CLI::App& command = *program.get_subcommands().front();
  std::vector<std::string> flags = program.columns;
  for (const CLI::Option* option : command.get_options()) flags.push_back(option->get_name());
  const std::string word = command.remaining().front();
  const std::string advice = suggest(word, std::vector<std::string_view>(flags.begin(), flags.end()));
  return command.get_name() + " does not take " + quote(word) + "; " +
         (advice.ends_with('?') ? advice : "see tightmc " + command.get_name() + " --help");
}

int dispatch(int count, char** arguments) {
  Program program("Prices options by Monte Carlo simulation, each with a true error bar.", "tightmc");
  program.words = std::span(arguments, count);
  program.set_version_flag("--version", "tightmc " + std::string(version()));
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(34);
  program.footer(R"(Examples:
  tightmc price data/examples/options.jsonl
  tightmc price --right call --spot 100 --strike 105 --expiry 1 --rate 5% --volatility 20%
  tightmc price --help

Exit status: 0 if every request is ok, 1 if some are not, 2 if the call or a whole file cannot be used.)");
  Action action;
  for (const Command& each : kCommands) {
    CLI::App* command = program.add_subcommand(each.name, each.job);
    // Only the command that is called pays for setting up its flags.
    command->preparse_callback([&action, &each, command](std::size_t) { action = each.add(*command); });
  }
  try {
    program.parse(count, arguments);
  } catch (const CLI::ExtrasError&) {
    throw InputError(unknown_word(program));
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? kAllOk : kUnusable;
  }
  if (action) return action();
  std::cerr << program.help();
  return kUnusable;
}

}  // namespace
}  // namespace tightmc::cli

int main(int count, char** arguments) {
  using namespace tightmc::cli;
#ifdef __GLIBC__
  // Each trade frees what the next one needs, so handing it back to the system only buys page faults.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
  // Reading must not flush the results from another thread.
  std::cin.tie(nullptr);
  std::cerr.tie(nullptr);
  try {
    return dispatch(count, arguments);
  } catch (const tightmc::Cancelled&) {
    say("interrupted; the rows written so far are whole");
    return interrupted_status();
  } catch (const std::exception& error) {
    say(error.what());
    return kUnusable;
  }
}
