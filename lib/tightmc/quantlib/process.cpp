#include "tightmc/quantlib/process.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ql/experimental/processes/extendedblackscholesprocess.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/volatility/equityfx/blackvariancecurve.hpp>
#include <ql/termstructures/volatility/equityfx/localconstantvol.hpp>
#include <ql/termstructures/volatility/equityfx/localvolcurve.hpp>
#include <ql/termstructures/volatility/equityfx/localvolsurface.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/daycounters/actual360.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <span>

#include "tightmc/market/clock.hpp"
#include "tightmc/quantlib/types.hpp"

namespace tightmc::quantlib {

// What each curve has accrued by a time.
struct Process::Node {
  double time = 0;
  double rate = 0;
  double yield = 0;
  double variance = 0;

  [[nodiscard]] double distance(const Node& other) const {
    return std::max(
        {std::abs(rate - other.rate), std::abs(yield - other.yield), std::abs(variance - other.variance)});
  }

  [[nodiscard]] double distance_from_chord(const Node& start, const Node& end) const {
    const double share = (time - start.time) / (end.time - start.time);
    return distance({time, std::lerp(start.rate, end.rate, share), std::lerp(start.yield, end.yield, share),
                     std::lerp(start.variance, end.variance, share)});
  }
};

namespace {

constexpr double kRounding = 1e-12;

// The most that a day's log discount or total variance may be missed by, between the nodes that are kept.
double curve_slack(const Method& method) {
  constexpr double kShareOfTolerance = 2e-3;
  const double tolerance = method.relative_tolerance.value_or(method.tolerance || method.paths ? 1e-5 : 1e-3);
  return std::max(kRounding, kShareOfTolerance * tolerance);
}

// Each node costs a step on every path, so only those where a curve bends are kept, by Douglas and Peucker's
// rule. Appends those after the first.
template <class Node>
void keep_bends(std::span<const Node> nodes, double slack, std::vector<Node>& kept) {
  double widest = slack;
  std::size_t bend = 0;
  for (std::size_t index = 1; index + 1 < nodes.size(); ++index) {
    const double distance = nodes[index].distance_from_chord(nodes.front(), nodes.back());
    if (distance <= widest) continue;
    widest = distance;
    bend = index;
  }
  if (bend == 0) return kept.push_back(nodes.back());
  keep_bends(nodes.first(bend + 1), slack, kept);
  keep_bends(nodes.subspan(bend), slack, kept);
}

// A number where the curve is flat, which lets closed forms serve, and otherwise its quotes at the nodes.
template <class Curve, class Node, class Quote>
std::variant<double, Curve> through(const std::vector<Node>& nodes, double Node::*accrued, Quote quote) {
  if (nodes.empty()) return 0.0;
  const double average = nodes.back().*accrued / nodes.back().time;
  const auto is_level = [&](const Node& node) {
    return std::abs(node.*accrued - average * node.time) <= kRounding;
  };
  if (std::all_of(nodes.begin(), nodes.end(), is_level)) return quote(average);
  std::vector<Time> times;
  std::vector<double> quotes;
  for (const Node& node : nodes) {
    times.emplace_back(node.time);
    quotes.push_back(quote(node.*accrued / node.time));
  }
  return Curve{std::move(times), std::move(quotes)};
}

}  // namespace

Process::Process(const ql::ext::shared_ptr<ql::StochasticProcess>& process) {
  if (is_exactly<ql::HestonProcess>(*process)) {
    const auto& heston = dynamic_cast<const ql::HestonProcess&>(*process);
    spot_ = heston.s0()->value();
    rate_ = heston.riskFreeRate();
    yield_ = heston.dividendYield();
    heston_ = {heston.v0(), heston.kappa(), heston.theta(), heston.sigma(), heston.rho()};
    day_counter_ = rate_->dayCounter();
    return;
  }
  const bool is_black_scholes =
      is_exactly<ql::GeneralizedBlackScholesProcess, ql::BlackScholesProcess, ql::BlackScholesMertonProcess,
                 ql::BlackProcess, ql::GarmanKohlagenProcess, ql::ExtendedBlackScholesMertonProcess>(
          *process);
  QL_REQUIRE(is_black_scholes, "tightmc: the process is a " << type_name(*process)
                                                            << "; use a Black-Scholes or a Heston process");
  const auto& black = dynamic_cast<const ql::GeneralizedBlackScholesProcess&>(*process);
  const auto& local = *black.localVolatility().currentLink();
  const bool is_derived = is_exactly<ql::LocalConstantVol, ql::LocalVolCurve, ql::LocalVolSurface>(local);
  QL_REQUIRE(is_derived, "tightmc: the process has a local volatility of its own, a "
                             << type_name(local) << "; use one with a Black volatility alone");
  spot_ = black.x0();
  rate_ = black.riskFreeRate();
  yield_ = black.dividendYield();
  volatility_ = black.blackVolatility();
  // Any clock gives the same price here. One that the curves share keeps flat curves flat; otherwise it must
  // tell every two days apart.
  const ql::DayCounter own = rate_->dayCounter();
  day_counter_ = own == yield_->dayCounter() && own == volatility_->dayCounter() ? own : ql::Actual365Fixed();
}

double Process::years(const ql::Date& date) const {
  return date > origin() ? day_counter_.yearFraction(origin(), date) : 0;
}

double Process::variance(const ql::Date& date) const {
  if (volatility_.empty() || date <= volatility_->referenceDate()) return 0;
  const auto at = [&](double strike) {
    return volatility_->blackVariance(date,
                                      std::clamp(strike, volatility_->minStrike(), volatility_->maxStrike()));
  };
  const double variance = at(spot_);
  const auto& surface = *volatility_.currentLink();
  if (is_exactly<ql::BlackConstantVol, ql::BlackVarianceCurve>(surface)) return variance;
  // Strikes from 1% to a factor of e away from the spot, on both sides.
  for (int rung = -10; rung <= 10; ++rung) {
    QL_REQUIRE(std::abs(at(spot_ * std::exp(0.01 * rung * std::abs(rung))) - variance) <= kRounding,
               "tightmc: the volatility, a " << type_name(surface) << ", has a smile on "
                                             << ql::io::iso_date(date)
                                             << "; use one that depends on time alone, or a Heston process");
  }
  return variance;
}

bool Process::is_flat() const {
  const auto counts_days = [](const ql::DayCounter& days) {
    return days == ql::Actual365Fixed() || days == ql::Actual360();
  };
  const auto keeps_time = [&](const ql::TermStructure& curve) {
    return curve.referenceDate() == origin() &&
           (curve.dayCounter() == day_counter_ ||
            (counts_days(curve.dayCounter()) && counts_days(day_counter_)));
  };
  const auto is_flat_forward = [&](const ql::YieldTermStructure& curve) {
    if (!is_exactly<ql::FlatForward>(curve) || !keeps_time(curve)) return false;
    const ql::Compounding compounding = dynamic_cast<const ql::FlatForward&>(curve).compounding();
    return compounding == ql::Continuous || compounding == ql::Compounded;
  };
  return is_flat_forward(**rate_) && is_flat_forward(**yield_) &&
         (volatility_.empty() ||
          (is_exactly<ql::BlackConstantVol>(**volatility_) && keeps_time(**volatility_)));
}

Process::Node Process::node(const ql::Date& date) const {
  const auto accrued = [&](const ql::Handle<ql::YieldTermStructure>& curve) {
    return date > curve->referenceDate() ? -std::log(curve->discount(date)) : 0;
  };
  return {years(date), accrued(rate_), accrued(yield_), variance(date)};
}

std::vector<Process::Node> Process::nodes(const Exposure& exposure, double slack) const {
  QL_REQUIRE(years(exposure.expiry) <= kMostYears,
             "tightmc: the expiry is over " << kMostYears << " years away; use an earlier one");
  std::map<double, Node> by_time{{0, {}}};
  const auto require = [&](const ql::Date& date) {
    if (date <= origin()) return;
    const Node wanted = node(date);
    QL_REQUIRE(by_time.try_emplace(wanted.time, wanted).first->second.distance(wanted) <= kRounding,
               "tightmc: under " << day_counter_.name() << ", " << ql::io::iso_date(date)
                                 << " is no time apart from another of the trade's dates, yet the curves "
                                    "differ on them; give the curves one day counter");
  };
  require(exposure.expiry);
  for (const ql::Date& date : exposure.dates) require(date);

  // Tomorrow gives theta today's forward rates. A European goes without, as in AnalyticEuropeanEngine.
  const bool every_day = exposure.continuous && !is_flat();
  const ql::Date end = every_day                ? exposure.expiry
                       : exposure.dates.empty() ? origin()
                                                : std::min(exposure.expiry, origin() + 2);
  for (ql::Date date = origin() + 1; date < end; ++date) by_time.try_emplace(years(date), node(date));

  std::vector<Node> all;
  all.reserve(by_time.size());
  for (const auto& entry : by_time) all.push_back(entry.second);
  if (!every_day || all.size() == 1) return {all.begin() + 1, all.end()};
  std::vector<Node> kept;
  keep_bends<Node>(all, slack, kept);
  return kept;
}

Request Process::request(const Exposure& exposure, const Method& method) const {
  const std::vector<Node> nodes = this->nodes(exposure, curve_slack(method));
  const auto rate = [](double average) { return average; };
  const auto volatility = [](double average) { return std::sqrt(average); };
  Request request{.market = {.spot = spot_,
                             .rate = through<ZeroCurve>(nodes, &Node::rate, rate),
                             .dividend_yield = through<ZeroCurve>(nodes, &Node::yield, rate)},
                  .model = heston_,
                  .method = method};
  if (!volatility_.empty()) request.model = Gbm{through<VolatilityCurve>(nodes, &Node::variance, volatility)};
  return request;
}

double Process::conversion(Greek greek, const ql::Date& expiry) const {
  const auto stretch = [&](const auto& curve) {
    const double own = curve.empty() ? 0 : curve->timeFromReference(expiry);
    return own > 0 && years(expiry) > 0 ? own / years(expiry) : 1;
  };
  switch (greek) {
    case Greek::rho:
    case Greek::rho_nodes:
      return stretch(rate_);
    case Greek::dividend_rho:
    case Greek::dividend_rho_nodes:
      return stretch(yield_);
    case Greek::vega:
    case Greek::vega_nodes:
    case Greek::vanna:
      return std::sqrt(stretch(volatility_));
    case Greek::volga:
      return stretch(volatility_);
    case Greek::theta:
      return 1 / stretch(volatility_);
    default:
      return 1;
  }
}

}  // namespace tightmc::quantlib
