#pragma once

#include <ql/processes/blackscholesprocess.hpp>
#include <ql/processes/hestonprocess.hpp>
#include <vector>

#include "tightmc/engine/request.hpp"

namespace tightmc::quantlib {

namespace ql = QuantLib;

/// Where a trade's value depends on the curves.
struct Exposure {
  ql::Date expiry;
  std::vector<ql::Date> dates;  ///< Others that it observes.
  bool continuous = false;      ///< Whether every day up to expiry counts.
};

/// A Black-Scholes or Heston process as it stands now. Each curve is read by date, so under its own day
/// counter.
class Process {
 public:
  /// Refuses any other process.
  explicit Process(const ql::ext::shared_ptr<ql::StochasticProcess>& process);

  [[nodiscard]] double spot() const { return spot_; }
  /// The day that prices are for: as in QuantLib's own engines, the risk-free curve's reference date.
  [[nodiscard]] ql::Date origin() const { return rate_->referenceDate(); }
  /// From the origin, and 0 before it.
  [[nodiscard]] double years(const ql::Date& date) const;

  /// A request with the market, the model and the method filled in. Refuses a smile.
  [[nodiscard]] Request request(const Exposure& exposure, const Method& method) const;

  /// What turns a Greek of that request into one under the day counter of the curve that it shifts.
  [[nodiscard]] double conversion(Greek greek, const ql::Date& expiry) const;

 private:
  struct Node;

  /// Whether the curves' types alone show that each accrues evenly from the origin.
  [[nodiscard]] bool is_flat() const;
  [[nodiscard]] Node node(const ql::Date& date) const;
  [[nodiscard]] std::vector<Node> nodes(const Exposure& exposure, double slack) const;
  [[nodiscard]] double variance(const ql::Date& date) const;

  double spot_ = 0;
  ql::Handle<ql::YieldTermStructure> rate_;
  ql::Handle<ql::YieldTermStructure> yield_;
  ql::Handle<ql::BlackVolTermStructure> volatility_;  // Empty under Heston.
  Heston heston_;
  ql::DayCounter day_counter_;  // Of the request's times.
};

}  // namespace tightmc::quantlib
