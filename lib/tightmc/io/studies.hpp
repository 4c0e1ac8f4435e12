#pragma once

#include "tightmc/io/commands.hpp"

// Studies, backtests and calibrations with JSON in and out, under the keys of docs/studies.md. All throw
// InputError, and those with a Progress throw Cancelled. It is called from the calling thread.
namespace tightmc {

/// An array of rows. `options` may have runs, paths, techniques (a list of stacks), standard_sweeps,
/// sweep_strike, sweep_volatility, sweep_expiry and sweep_paths.
Json study_json(const PricingEngine& engine, const Json& request, const Json& options,
                const Progress& progress = {});

/// The summary, with the arrays worst_days, by_trade, by_day and by_age. `options` has either `history`, as
/// {"dates": [...], "values": [...]}, or `simulate: true` with perhaps years and true_model. Optional: from,
/// to, skip, roll, rebalance, cost, and either realised or a `volatility_history` and its volatility_unit.
Json backtest_json(const PricingEngine& engine, const Json& request, const Json& options,
                   const Progress& progress = {});

/// The `model`, its `rmse` and the array by_quote. `surface` has a spot, perhaps a dividend_yield, and
/// `quotes`: objects with days or expiry, strike, implied_vol and zero_rate, for which a `rate` may stand in.
Json calibrate_json(const Json& surface);

/// The same for each request of a book.
Tally study_book(Book& book, const Invocation& invocation, const Json& options);
Tally backtest_book(Book& book, const Invocation& invocation, const Json& options);
/// And for one surface, whose record goes to the invocation's sink.
Tally calibrate_surface(const Json& surface, const Invocation& invocation);

enum class BacktestRows { summary, worst, trades, days, factor };

View study_view(bool with_sweeps);
View backtest_view(BacktestRows rows, Format format);
View calibration_view(bool by_quote);

}  // namespace tightmc
