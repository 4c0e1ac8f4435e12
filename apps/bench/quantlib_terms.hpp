#pragma once

#include <cmath>
#include <ql/exercise.hpp>
#include <ql/instruments/payoffs.hpp>
#include <ql/processes/blackscholesprocess.hpp>
#include <ql/processes/hestonprocess.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual364.hpp>
#include <vector>

#include "tightmc/engine/request.hpp"

// A request on a flat market, in QuantLib's terms.
namespace tightmc::bench {

namespace ql = QuantLib;

// In a year of 364 days, weekly fixings fall on the times that a count of 52 gives.
inline ql::Date date_at(double years) {
  return ql::Date(4, ql::January, 2027) + static_cast<int>(std::lround(364 * years));
}

inline ql::Handle<ql::YieldTermStructure> flat(const Rate& rate) {
  return ql::Handle<ql::YieldTermStructure>(
      ql::ext::make_shared<ql::FlatForward>(date_at(0), std::get<double>(rate), ql::Actual364()));
}

inline ql::Handle<ql::Quote> spot_of(const Request& request, std::size_t asset) {
  return ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(request.market.spot.at(asset)));
}

inline ql::ext::shared_ptr<ql::GeneralizedBlackScholesProcess> gbm_process(const Request& request,
                                                                           std::size_t asset = 0) {
  const double volatility = std::get<double>(std::get<Gbm>(request.model).volatility.at(asset));
  const ql::Handle<ql::BlackVolTermStructure> surface(ql::ext::make_shared<ql::BlackConstantVol>(
      date_at(0), ql::NullCalendar(), volatility, ql::Actual364()));
  return ql::ext::make_shared<ql::BlackScholesMertonProcess>(spot_of(request, asset), flat(0.0),
                                                             flat(request.market.rate), surface);
}

// Its default scheme is QE with the martingale correction, of the same order as ours.
inline ql::ext::shared_ptr<ql::HestonProcess> heston_process(const Request& request) {
  const auto& model = std::get<Heston>(request.model);
  return ql::ext::make_shared<ql::HestonProcess>(flat(request.market.rate), flat(0.0), spot_of(request, 0),
                                                 model.v0, model.kappa, model.theta, model.sigma, model.rho);
}

template <class Terms>
ql::ext::shared_ptr<ql::StrikedTypePayoff> payoff_of(const Terms& terms) {
  const auto type = terms.right == Right::call ? ql::Option::Call : ql::Option::Put;
  return ql::ext::make_shared<ql::PlainVanillaPayoff>(type, std::get<double>(Strike(terms.strike)));
}

inline ql::ext::shared_ptr<ql::Exercise> at_expiry(const Time& expiry) {
  return ql::ext::make_shared<ql::EuropeanExercise>(date_at(std::get<double>(expiry)));
}

inline ql::ext::shared_ptr<ql::Exercise> until(const Time& expiry) {
  return ql::ext::make_shared<ql::AmericanExercise>(date_at(0), date_at(std::get<double>(expiry)));
}

// Of a schedule that is a count.
inline std::vector<ql::Date> dates_of(const Schedule& schedule, const Time& expiry) {
  const int count = std::get<int>(schedule);
  std::vector<ql::Date> dates;
  for (int date = 1; date <= count; ++date) dates.push_back(date_at(std::get<double>(expiry) * date / count));
  return dates;
}

}  // namespace tightmc::bench
