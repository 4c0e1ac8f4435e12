#include <ql/pricingengines/asian/analytic_discr_geom_av_price.hpp>
#include <ql/pricingengines/asian/fdblackscholesasianengine.hpp>
#include <ql/pricingengines/barrier/analyticbarrierengine.hpp>
#include <ql/pricingengines/barrier/fdblackscholesbarrierengine.hpp>
#include <ql/pricingengines/barrier/fdhestonbarrierengine.hpp>
#include <ql/pricingengines/vanilla/analyticeuropeanengine.hpp>
#include <ql/pricingengines/vanilla/analytichestonengine.hpp>
#include <ql/pricingengines/vanilla/fdblackscholesvanillaengine.hpp>
#include <ql/processes/batesprocess.hpp>
#include <ql/termstructures/volatility/equityfx/blackvariancesurface.hpp>
#include <ql/time/daycounters/actual360.hpp>
#include <ql/time/daycounters/thirty360.hpp>

#include "quantlib/desk.hpp"

namespace tightmc::quantlib {
namespace {

using Asian = ql::DiscreteAveragingAsianOption;

TEST_F(Desk, europeans_and_digitals_match_the_analytic_engine_with_their_greeks) {
  const std::vector<shared_ptr<ql::StrikedTypePayoff>> payoffs{
      call, put, make<ql::CashOrNothingPayoff>(ql::Option::Call, 110, 7),
      make<ql::AssetOrNothingPayoff>(ql::Option::Put, 90)};
  const auto peer = make<ql::AnalyticEuropeanEngine>(process);
  for (const auto& payoff : payoffs) {
    SCOPED_TRACE(payoff->description());
    ql::VanillaOption option(payoff, european);
    expect_price(option, make<VanillaEngine>(process, kSimulated), peer);
    EXPECT_GT(option.errorEstimate(), 0);
    expect_greeks(option, make<VanillaEngine>(process), peer);
    EXPECT_DOUBLE_EQ(option.thetaPerDay(), option.theta() / 365);
    EXPECT_DOUBLE_EQ(option.elasticity(), option.delta() * 100 / option.NPV());
  }
}

TEST_F(Desk, each_curve_keeps_its_own_day_counter_and_reference_date) {
  ql::VanillaOption option(call, european);
  const auto ours = make<VanillaEngine>(process);
  const auto peer = make<ql::AnalyticEuropeanEngine>(process);
  const auto compare = [&] {
    expect_price(option, ours, peer);
    expect_greeks(option, ours, peer);
  };
  rate.linkTo(flat(0.05, ql::Actual360()));
  volatility.linkTo(flat_volatility(0.25, ql::Thirty360(ql::Thirty360::BondBasis)));
  compare();
  rate.linkTo(make<ql::FlatForward>(today + 2, 0.05, ql::Actual360()));
  compare();
  use_steep_curves();
  compare();
}

TEST_F(Desk, a_day_that_one_day_counter_skips_still_has_its_variance) {
  ql::Settings::instance().evaluationDate() = ql::Date(30, ql::March, 2027);
  rate.linkTo(flat(0.05, ql::Thirty360(ql::Thirty360::BondBasis)));
  spot->setValue(105);
  ql::VanillaOption option(call, make<ql::EuropeanExercise>(ql::Date(31, ql::March, 2027)));
  expect_price(option, make<VanillaEngine>(process), make<ql::AnalyticEuropeanEngine>(process));
  expect_refusal(std::move(option), make<VanillaEngine>(heston()), "no time apart");
}

TEST_F(Desk, the_price_follows_quotes_curves_and_the_evaluation_date) {
  ql::VanillaOption ours(call, european);
  ql::VanillaOption peer(call, european);
  ours.setPricingEngine(make<VanillaEngine>(process));
  peer.setPricingEngine(make<ql::AnalyticEuropeanEngine>(process));
  double before = 0;
  const auto follows = [&] {
    EXPECT_NEAR(ours.NPV(), peer.NPV(), 4 * ours.errorEstimate() + 1e-9);
    EXPECT_GT(std::abs(ours.NPV() - std::exchange(before, peer.NPV())), 0.1);
  };
  follows();
  spot->setValue(110);
  follows();
  rate.linkTo(flat(0.01));
  follows();
  volatility.linkTo(flat_volatility(0.4));
  follows();
  ql::Settings::instance().evaluationDate() = today + 100;
  follows();
  ql::Settings::instance().evaluationDate() = expiry + 1;
  follows();
}

TEST_F(Desk, a_heston_european_matches_the_analytic_engine) {
  use_steep_curves();
  rate.linkTo(flat(0.05, ql::Actual360()));
  const auto model = heston();
  const auto peer = make<ql::AnalyticHestonEngine>(make<ql::HestonModel>(model));
  ql::VanillaOption option(put, european);
  expect_price(option, make<VanillaEngine>(model, kSimulated, kNoGreeks), peer, 1e-6);

  option.setPricingEngine(peer);
  const auto at = [&](double level) {
    spot->setValue(level);
    return option.NPV();
  };
  const double slope = (at(100.01) - at(99.99)) / 0.02;
  spot->setValue(100);
  expect_price(option, make<VanillaEngine>(model), peer, 1e-6);
  const Sensitivity delta = option.result<Result>("tightmc").greek(Greek::delta);
  EXPECT_NEAR(option.delta(), slope, 4 * delta.std_error + delta.bias + 1e-6);
}

TEST_F(Desk, a_geometric_asian_matches_the_analytic_engine_with_its_greeks) {
  Asian option(ql::Average::Geometric, monthly(1, 12), call, european);
  const auto peer = make<ql::AnalyticDiscreteGeometricAveragePriceAsianEngine>(process);
  expect_price(option, make<AsianEngine>(process, kSimulated), peer);
  expect_greeks(option, make<AsianEngine>(process), peer);
}

TEST_F(Desk, fixings_become_past_ones_as_the_evaluation_date_passes_them) {
  Asian option(ql::Average::Geometric, monthly(-2, 11), put, european, {92, 97, 104, 111});
  const auto ours = make<AsianEngine>(process, kSimulated);
  const auto peer = make<ql::AnalyticDiscreteGeometricAveragePriceAsianEngine>(process);
  for (const int days : {0, 1, 45}) {
    ql::Settings::instance().evaluationDate() = today + days;
    expect_price(option, ours, peer);
  }
}

TEST_F(Desk, a_seasoned_arithmetic_asian_matches_finite_differences) {
  const auto ours = make<AsianEngine>(process);
  Asian option(ql::Average::Arithmetic, 3 * 108.0, 3, monthly(1, 12), call, european);
  expect_price(option, ours, make<ql::FdBlackScholesAsianEngine>(process, 100, 200, 200), 5e-3);

  Asian with_all_dates(
      ql::Average::Arithmetic, 3 * 108.0, 3,
      [&] {
        std::vector<ql::Date> dates = monthly(-3, 12);
        std::erase(dates, today);
        return dates;
      }(),
      call, european);
  with_all_dates.setPricingEngine(ours);
  EXPECT_EQ(with_all_dates.NPV(), option.NPV());
}

// With no strike, the call is a sum of forwards.
TEST_F(Desk, curves_are_read_on_each_fixing_date) {
  use_steep_curves();
  Asian option(ql::Average::Arithmetic, monthly(1, 10), make<ql::PlainVanillaPayoff>(ql::Option::Call, 0),
               european);
  option.setPricingEngine(make<AsianEngine>(process));
  double expected = 0;
  for (const ql::Date& date : monthly(1, 10)) {
    expected += 100 * yield->discount(date) / rate->discount(date) / 10 * rate->discount(expiry);
  }
  EXPECT_NEAR(option.NPV(), expected, 4 * option.errorEstimate() + 1e-10);
}

TEST_F(Desk, an_asian_whose_fixings_are_all_known_is_worth_its_discounted_payoff) {
  Asian option(ql::Average::Arithmetic, monthly(-2, -1), call, european, {110, 120});
  option.setPricingEngine(make<AsianEngine>(process));
  EXPECT_NEAR(option.NPV(), 10 * rate->discount(expiry), 1e-12);
  EXPECT_EQ(option.errorEstimate(), 0);
  EXPECT_EQ(option.delta(), 0);
}

TEST_F(Desk, barriers_of_each_kind_match_the_analytic_engine) {
  const auto peer = make<ql::AnalyticBarrierEngine>(process);
  for (const auto& [type, level] : {std::pair{ql::Barrier::DownIn, 85.0},
                                    {ql::Barrier::DownOut, 85.0},
                                    {ql::Barrier::UpIn, 130.0},
                                    {ql::Barrier::UpOut, 130.0}}) {
    SCOPED_TRACE(type);
    ql::BarrierOption option(type, level, 3, call, european);
    expect_price(option, make<BarrierEngine>(process, kSimulated, kNoGreeks), peer);
    expect_price(option, make<BarrierEngine>(process), peer);
  }
}

TEST_F(Desk, a_barrier_sees_the_curves_between_today_and_expiry) {
  use_steep_curves();
  ql::BarrierOption option(ql::Barrier::DownOut, 90, 0, call, european);
  expect_price(option, make<BarrierEngine>(process, Method{.relative_tolerance = 3e-3}, kNoGreeks),
               make<ql::FdBlackScholesBarrierEngine>(process, 732, 800), 3e-3);

  // The analytic engine takes each curve's average, which is far from right here.
  const double price = option.NPV();
  option.setPricingEngine(make<ql::AnalyticBarrierEngine>(process));
  EXPECT_GT(std::abs(option.NPV() - price), 0.2);
}

TEST_F(Desk, flat_curves_give_the_price_that_reading_each_day_gives) {
  // The engine must read a curve of this type day by day.
  struct Disguised : ql::FlatForward {
    using FlatForward::FlatForward;
  };
  ql::BarrierOption option(ql::Barrier::DownOut, 90, 0, call, european);
  option.setPricingEngine(make<BarrierEngine>(process, Method{.paths = 256}, kNoGreeks));
  for (const auto& days :
       std::vector<ql::DayCounter>{ql::Actual360(), ql::Thirty360(ql::Thirty360::BondBasis)}) {
    for (const ql::Compounding compounding : {ql::Continuous, ql::Compounded, ql::Simple}) {
      rate.linkTo(make<Disguised>(today, 0.05, days, compounding));
      const double expected = option.NPV();
      rate.linkTo(make<ql::FlatForward>(today, 0.05, days, compounding));
      EXPECT_NEAR(option.NPV(), expected, 1e-10) << days << ", compounding " << compounding;
    }
  }
}

TEST_F(Desk, a_heston_barrier_matches_finite_differences) {
  ql::BarrierOption option(ql::Barrier::DownOut, 85, 0, call, european);
  const auto peer = make<ql::FdHestonBarrierEngine>(make<ql::HestonModel>(heston()), 50, 200, 50);
  expect_price(option, make<BarrierEngine>(heston(), Method{.relative_tolerance = 3e-3}, kNoGreeks), peer,
               0.01);
}

TEST_F(Desk, a_spot_past_the_barrier_is_a_hit_today) {
  ql::BarrierOption option(ql::Barrier::DownOut, 101, 3, call, european);
  option.setPricingEngine(make<BarrierEngine>(process));
  EXPECT_EQ(option.NPV(), 3);
}

TEST_F(Desk, early_exercise_matches_finite_differences) {
  const auto peer = make<ql::FdBlackScholesVanillaEngine>(process, 732, 400);
  ql::VanillaOption bermudan(put, make<ql::BermudanExercise>(monthly(-1, 12)));
  expect_price(bermudan, make<VanillaEngine>(process), peer, 2e-3);
  EXPECT_LT(bermudan.delta(), -0.4);
  ql::VanillaOption american(put, make<ql::AmericanExercise>(today, expiry));
  expect_price(american, make<VanillaEngine>(process, Method{}, kNoGreeks), peer, 5e-3);
}

TEST_F(Desk, a_bermudan_may_be_exercised_today_if_today_is_listed) {
  spot->setValue(40);
  ql::VanillaOption option(put, make<ql::BermudanExercise>(monthly(0, 3)));
  option.setPricingEngine(make<VanillaEngine>(process));
  EXPECT_NEAR(option.NPV(), 65, 1e-12);
  EXPECT_NEAR(option.delta(), -1, 1e-9);
}

TEST_F(Desk, a_smile_is_refused_and_a_level_surface_is_not) {
  const auto surface = [&](double wing) {
    ql::Matrix vols(3, 2, 0.25);
    vols[0][0] = vols[0][1] = wing;
    return make<ql::BlackVarianceSurface>(today, ql::NullCalendar(), std::vector{today + 100, expiry},
                                          std::vector{60.0, 80.0, 150.0}, vols, ql::Actual365Fixed());
  };
  ql::VanillaOption option(call, european);
  volatility.linkTo(surface(0.25));
  expect_price(option, make<VanillaEngine>(process), make<ql::AnalyticEuropeanEngine>(process));
  volatility.linkTo(surface(0.26));
  expect_refusal(std::move(option), make<VanillaEngine>(process), "smile");
}

TEST_F(Desk, what_cannot_be_honoured_is_refused_by_name) {
  const auto vanilla = make<VanillaEngine>(process);
  const auto asian = make<AsianEngine>(process);
  const auto american = make<ql::AmericanExercise>(today, expiry);
  const auto digital = make<ql::CashOrNothingPayoff>(ql::Option::Call, 100, 1);
  const auto bates =
      make<ql::BatesProcess>(rate, yield, ql::Handle<ql::Quote>(spot), 0.04, 1, 0.04, 0.3, 0, 1, -0.1, 0.1);
  using Vanilla = ql::VanillaOption;
  expect_refusal(Vanilla(call, european), make<VanillaEngine>(bates), "BatesProcess");
  expect_refusal(Vanilla(make<ql::GapPayoff>(ql::Option::Call, 100, 110), european), vanilla, "GapPayoff");
  expect_refusal(Vanilla(digital, american), vanilla, "CashOrNothingPayoff");
  expect_refusal(Vanilla(put, make<ql::AmericanExercise>(today + 9, expiry)), vanilla, "2027-03-24");
  expect_refusal(Vanilla(put, make<ql::AmericanExercise>(today, expiry, true)), vanilla, "payoffAtExpiry");
  expect_refusal(Asian(ql::Average::Arithmetic, monthly(1, 12), call, american), asian, "American");
  expect_refusal(Asian(ql::Average::Arithmetic, 0, 0, monthly(-1, 12), call, european), asian, "have passed");
  expect_refusal(Asian(ql::Average::Arithmetic, monthly(1, 13), call, european), asian, "fixings");
  expect_refusal(ql::BarrierOption(ql::Barrier::UpOut, 120, 0, digital, european),
                 make<BarrierEngine>(process), "CashOrNothingPayoff");
  spot->setValue(-1);
  expect_refusal(Vanilla(call, european), vanilla, "spot");
}

TEST_F(Desk, missing_a_tolerance_that_was_asked_for_is_an_error) {
  const Method method{.tolerance = 1e-9, .paths = 4096};
  expect_refusal(Asian(ql::Average::Arithmetic, monthly(1, 12), call, european),
                 make<AsianEngine>(process, method), "tolerance was not met");
}

}  // namespace
}  // namespace tightmc::quantlib
