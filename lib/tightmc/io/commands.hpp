#pragma once

#include <string>
#include <vector>

#include "tightmc/engine/pricing_engine.hpp"
#include "tightmc/io/book.hpp"
#include "tightmc/io/trade_reader.hpp"
#include "tightmc/io/writer.hpp"

// The commands that work through a book. Each hands its records to a sink in the book's order, turns a bad
// request into a record of its error, and has a Layout for showing its records as a table or CSV.
namespace tightmc {

/// What each of them needs.
struct Invocation {
  const PricingEngine& engine;
  const TradeReader& reader;
  Sink sink;
  Progress progress;  ///< As for Book::run.
};

/// What is printed of a command's records.
struct View {
  Layout layout;
  /// Hands the sink a part of a record, or rows from within it. If empty, records are printed whole.
  std::function<void(const Json& record, const Sink& sink)> show;
};

struct PriceOptions {
  bool check = false;  ///< Add `closed_form`.
  bool total = false;  ///< End with the book's totals.
};

Tally price_book(Book& book, const Invocation& invocation, const PriceOptions& options = {});
Layout price_layout();

/// Prices reference cases with `allow_exact` off. A number passes within `standard_errors` of its own, plus
/// its bias and the case's accuracy.
Tally validate_cases(Book& cases, const Invocation& invocation, double standard_errors = 4);
Layout validation_layout();

/// Lists of shifts as they are typed: "-10%,0,10%". A time is in years, or in days of 1/365 as "7d".
struct ShiftLadder {
  std::string spot;
  std::string volatility;
  std::string time;
};

/// Every combination, the spot changing fastest. An empty ladder moves it from -10% to 10% in steps of 5%.
std::vector<Shift> shifts_of(const ShiftLadder& ladder);

/// A record for each trade and shift. Totals by currency and shift follow, if asked for or of several trades.
Tally run_scenarios(Book& book, const Invocation& invocation, const std::vector<Shift>& shifts,
                    bool total = false);
Layout scenarios_layout();

}  // namespace tightmc
