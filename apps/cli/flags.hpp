#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "console.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/reports/report.hpp"

// The flags that commands share, and the run of a command over a book.
namespace tightmc::cli {

inline constexpr int kAllOk = 0;
inline constexpr int kSomeNotOk = 1;
inline constexpr int kUnusable = 2;

/// Gives the exit status of a command whose flags have been read.
using Action = std::function<int()>;

/// Declaring a flag for every column takes longer than pricing most trades, so only those typed are declared.
struct Program : CLI::App {
  using App::App;

  /// Help needs them all.
  [[nodiscard]] bool needs(std::string_view flag) const {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      return word.starts_with(flag) || word.starts_with("-h") || word.starts_with("--help");
    });
  }

  std::span<char*> words;
  std::vector<std::string> columns;  ///< The flags of all the command's columns, declared or not.
};

struct Flags {
  std::vector<std::string> files;
  Format format = Format::table;
  EngineOptions engine;
  BookSettings book;
  std::string html;  ///< Where a report goes, if one is wanted.
  ReportKind report = ReportKind::scenarios;
  std::vector<std::string> sources;  ///< What a report names as read, beside the files.
};

/// An option that takes one of some words.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Enum& target,
                        const std::map<std::string, Enum>& choices, const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += '|' + choice.first;
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  return command.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
      ->type_name(words.substr(1));
}

/// A flag for each column of a book in `sections`, unless its name is taken. Each adds its cell to `cells`.
inline void add_columns(CLI::App& command, std::initializer_list<std::string_view> sections,
                        NamedCells& cells, const std::string& group) {
  auto& program = dynamic_cast<Program&>(*command.get_parent());
  for (const Column& column : book_columns()) {
    if (std::find(sections.begin(), sections.end(), column.section()) == sections.end()) continue;
    const std::string name = column.name();
    std::string flag = "--" + name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    program.columns.push_back(flag);
    if (!program.needs(flag) || command.get_option_no_throw(flag) != nullptr) continue;
    const bool takes_words = column.holds == Column::Holds::words;
    const auto add = [&cells, name, takes_words](const std::string& value) {
      cells.emplace_back(name, value.empty() && takes_words ? "none" : value);
    };
    CLI::Option* option = command.add_option_function<std::string>(flag, add, std::string(column.help));
    option->type_name(takes_words ? "LIST" : "VALUE")->group(column.help.empty() ? "" : group);
    if (name == "greeks") option->expected(0, 1)->default_str("all");
  }
}

inline void add_output(CLI::App& command, Flags& flags) {
  add_choice(command, "--format", flags.format,
             {{"table", Format::table}, {"json", Format::json}, {"csv", Format::csv}},
             "Of the results (default table); json is one object a line");
  command
      .add_option("--threads", flags.engine.threads,
                  "Default: one for each core. Results do not depend on it")
      ->check(CLI::Range(0, 4096).description(""))
      ->type_name("N");
  add_choice(command, "--device", flags.engine.device, {{"cpu", Device::cpu}, {"cuda", Device::cuda}},
             "Where paths are simulated (default cpu)");
}

inline void add_method(CLI::App& command, Flags& flags) {
  add_columns(command, {"method"}, flags.book.overrides, "Method (overrides each request's)");
}

inline void add_report(CLI::App& command, Flags& flags, ReportKind kind) {
  flags.report = kind;
  // Checked at once, and not after a long run.
  const auto in_a_folder = [](const std::string& path) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    return folder.empty() || std::filesystem::is_directory(folder) ? ""
                                                                   : "there is no folder " + folder.string();
  };
  command.add_option("--html", flags.html, "Also write a report with charts, which opens offline")
      ->check(in_a_folder)
      ->type_name("FILE");
}

inline void add_notation(CLI::App& command, Flags& flags, const std::string& group) {
  add_choice(command, "--decimal-mark", flags.book.notation.decimal_mark,
             {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
             "Says what 1,250 and 1.250 mean in a CSV")
      ->group(group);
  add_choice(command, "--date-order", flags.book.notation.date_order,
             {{"dmy", DateOrder::day_first}, {"mdy", DateOrder::month_first}},
             "Says what 03/04/2027 means in a CSV")
      ->group(group);
}

inline void add_book(CLI::App& command, Flags& flags) {
  BookSettings& book = flags.book;
  const std::string group = "Books";
  command.add_option("--market", book.market_file, "The market and model, for what a trade leaves out")
      ->type_name("FILE")
      ->group(group);
  command
      .add_option("--fixings", book.fixings_file, "A CSV of dated prices, for Asians without past_fixings")
      ->type_name("FILE")
      ->group(group);
  if (command.get_option_no_throw("--column") == nullptr) {
    command.add_option("--column", book.column, "The column of prices in that file")
        ->type_name("NAME")
        ->group(group);
  }
  command.add_option("--keep", book.keep, "A column of your own to pass through; may be repeated")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->type_name("COLUMN")
      ->group(group);
  add_notation(command, flags, group);
}

inline Book open_book(const Flags& flags) {
  return Book(open_files(flags.files), flags.book.keep, flags.book.notation);
}

inline std::optional<Report> open_report(const Flags& flags) {
  if (flags.html.empty()) return std::nullopt;
  std::string names;
  for (const auto* paths : {&flags.files, &flags.sources}) {
    for (const std::string& path : *paths)
      names.append(names.empty() ? "" : ", ").append(std::filesystem::path(path).filename());
  }
  return Report(flags.report, names);
}

/// Calls `command` with all that it needs, prints its records and sums up. The finished rows outlive any
/// failure.
inline int run(const Flags& flags, const View& view, const std::function<Tally(const Invocation&)>& command) {
  const PricingEngine engine(flags.engine);
  const TradeReader reader(flags.book);
  std::optional<Report> report = open_report(flags);
  Console console(flags.format, view.layout);
  const Sink sink = [&, print = console.sink()](const Json& record) {
    if (report) report->add(record);
    view.show ? view.show(record, print) : print(record);
  };
  Tally tally;
  try {
    tally = command({engine, reader, sink, console.progress()});
  } catch (...) {
    console.finish();
    throw;
  }
  console.finish();
  if (report) report->write(flags.html);
  if (tally.not_ok == 0) return kAllOk;
  const std::string share = std::to_string(tally.not_ok) + " of " + std::to_string(tally.count);
  say(tally.count == 1 ? tally.first_problem : share + " are not ok. The first is " + tally.first_problem);
  return tally.unreadable == tally.count ? kUnusable : kSomeNotOk;
}

}  // namespace tightmc::cli
