#include <algorithm>
#include <array>

#include "tightmc/io/row.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

using enum Column::Holds;

constexpr auto kColumns = std::to_array<Column>({
    {"id", text, "The trade's name, which with the seed fixes its draws"},
    {"quantity", one, "The size of the position"},
    {"tags"},
    {"greeks", words, "all, or some of delta,gamma,vega,theta,rho,dividend_rho and others"},

    {"market.spot", one_or_more, "Today's price"},
    {"market.rate", one, "Continuously compounded: 0.05 or 5%"},
    {"market.rate.times", list},
    {"market.rate.zero_rates", list},
    {"market.dividend_yield", one_or_more, "For FX, the foreign rate"},
    {"market.dividend_yield.times", list},
    {"market.dividend_yield.zero_rates", list},
    {"market.forwards"},
    {"market.forwards.times", list},
    {"market.forwards.prices", list},
    {"market.dividends"},
    {"market.dividends.time", list},
    {"market.dividends.amount", list},
    {"market.underlying", text},
    {"market.currency", text},
    {"market.date", one, "Today, if times are given as dates"},
    {"market.day_count", text, "ACT/365F (default), ACT/360, ACT/ACT or 30/360"},

    {"model.type", text, "gbm or heston (default: heston if there is a --v0)"},
    {"model.volatility", one_or_more, "gbm: 0.2 or 20%"},
    {"model.volatility.times", list},
    {"model.volatility.vols", list},
    {"model.correlation", list},
    {"model.v0", one, "heston: today's variance"},
    {"model.kappa", one, "heston: the speed of mean reversion"},
    {"model.theta", one, "heston: the long-run variance"},
    {"model.sigma", one, "heston: the volatility of variance"},
    {"model.rho", one, "heston: the correlation of spot and variance"},

    {"product.type", text,
     "european (default), digital, asian, barrier, double_barrier, lookback, forward_start, basket, "
     "bermudan, american or script"},
    {"product.right", text, "call or put"},
    {"product.strike", one, "A number, or floating"},
    {"product.expiry", one, "Years from today, or a date"},
    {"product.payment", one, "When the payoff is paid (default: at expiry)"},
    {"product.payout", text, "digital: cash (default) or asset"},
    {"product.amount", one, "digital: the cash paid (default 1)"},
    {"product.fixings", schedule, "asian: a count, a list of times, or continuous"},
    {"product.fixings.start"},
    {"product.fixings.end"},
    {"product.fixings.frequency", text},
    {"product.fixings.calendar", text},
    {"product.average", text, "asian: arithmetic (default) or geometric"},
    {"product.past_fixings", list, "asian: the values already fixed, with spaces between"},
    {"product.past_fixings.count"},
    {"product.past_fixings.average"},
    {"product.barrier"},
    {"product.barrier.kind", text, "down_out, down_in, up_out or up_in; for a double barrier, out or in"},
    {"product.barrier.level", one, "barrier: its level"},
    {"product.barrier.rebate", one, "barrier: paid if the option is out"},
    {"product.barrier.lower", one, "double_barrier: the lower level"},
    {"product.barrier.upper", one, "double_barrier: the upper level"},
    {"product.barrier.hit", one, "true or false: whether it was hit before today"},
    {"product.barrier.monitoring", schedule},
    {"product.barrier.monitoring.start"},
    {"product.barrier.monitoring.end"},
    {"product.barrier.monitoring.frequency", text},
    {"product.barrier.monitoring.calendar", text},
    {"product.monitoring", schedule,
     "Barriers and lookbacks: continuous (default), a count or a list of times"},
    {"product.monitoring.start"},
    {"product.monitoring.end"},
    {"product.monitoring.frequency", text},
    {"product.monitoring.calendar", text},
    {"product.extreme", one, "lookback: the minimum or maximum so far"},
    {"product.start", one, "forward_start: when the strike is set"},
    {"product.moneyness", one, "forward_start: the strike over the spot at the start"},
    {"product.on", text, "basket: average (default), best or worst"},
    {"product.weights", list},
    {"product.source", text, "script: its text"},
    {"product.file", text, "script: the file that holds it"},
    {"product.parameters", one, R"(script: their values, as '{"strike": 100}')"},
    {"product.exercise", schedule, "bermudan: a count or a list of times"},
    {"product.exercise.start"},
    {"product.exercise.end"},
    {"product.exercise.frequency", text},
    {"product.exercise.calendar", text},

    {"method.tolerance", one, "Stop when the interval's half-width is within this"},
    {"method.relative_tolerance", one, "The same, as a fraction of the price (default 1e-3)"},
    {"method.paths", one, "How many to simulate; with a tolerance, the most"},
    {"method.time_limit", one, "Seconds after which a request reports what it has"},
    {"method.confidence", one, "Of the interval (default 0.95)"},
    {"method.seed", one, "Default 1"},
    {"method.techniques", words,
     "auto (default), none, or some of antithetic,control_variates,stratified, "
     "importance,latin_hypercube,sobol,conditioning"},
    {"method.allow_exact", one, "false simulates even where a formula would do"},
    {"method.steps_per_year", one, "Fixes Heston's time grid"},
    {"method.coefficients", list, "Of controls: pilot, same_sample, cross_fit, or their values"},
    {"method.allocation", text, "Among strata: proportional or neyman"},
    {"method.construction", text, "auto, sequential, bridge, pca or gradient"},
    {"method.greek_method", text, "adjoint (default) or bump"},
    {"method.greek_tolerance", one, R"(For each Greek, as '{"delta": 1e-4}')"},
    {"method.greek_relative_tolerance", one, "The same, as fractions"},
});

std::string_view short_path(const Column& column) {
  if (column.path.ends_with(".type")) return column.section();
  return column.path.substr(column.path.find('.') + 1);
}

}  // namespace

std::string Column::name() const {
  std::string joined(short_path(*this));
  std::replace(joined.begin(), joined.end(), '.', '_');
  return joined;
}

std::span<const Column> book_columns() { return kColumns; }

const Column* find_column(std::string_view name) {
  for (const Column& column : kColumns) {
    if (same_name(name, short_path(column)) || same_name(name, column.path)) return &column;
  }
  return nullptr;
}

}  // namespace tightmc
