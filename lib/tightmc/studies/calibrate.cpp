#include "tightmc/studies/calibrate.hpp"

#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <unsupported/Eigen/NonLinearOptimization>

#include "tightmc/analytic/smile.hpp"
#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

constexpr int kHestonParameters = 5;

// The search runs on logarithms and atanh(rho), where every point is a valid model and a step of 1 is large.
Eigen::VectorXd to_point(const Heston& model) {
  return Eigen::Matrix<double, kHestonParameters, 1>(std::log(model.v0), std::log(model.kappa),
                                                     std::log(model.theta), std::log(model.sigma),
                                                     std::atanh(model.rho));
}

Heston to_model(const Eigen::VectorXd& point) {
  const auto positive = [&](int i, double most) { return std::clamp(std::exp(point[i]), 1e-8, most); };
  return {positive(0, 100), positive(1, 1000), positive(2, 100), positive(3, 100), std::tanh(point[4])};
}

/// The model's vols less the quoted ones, in the form that Eigen's least squares calls.
class VolatilityErrors {
 public:
  explicit VolatilityErrors(const VolatilitySurface& surface) : quotes_(surface.quotes) {
    for (std::size_t row = 0; row < quotes_.size(); ++row) {
      const VolatilityQuote& quote = quotes_[row];
      const double carry = (quote.zero_rate - surface.dividend_yield) * quote.expiry;
      Slice& slice = slices_[quote.expiry];
      slice.rows.push_back(row);
      slice.log_strikes.push_back(std::log(quote.strike / surface.spot) - carry);
    }
  }

  std::vector<double> vols_of(const Heston& model) const {
    std::vector<double> vols(quotes_.size());
    for (const auto& [expiry, slice] : slices_) {
      const std::vector<double> smile = heston_smile(model, expiry, slice.log_strikes);
      for (std::size_t i = 0; i < smile.size(); ++i) vols[slice.rows[i]] = smile[i];
    }
    return vols;
  }

  Eigen::VectorXd at(const Eigen::VectorXd& point) const {
    const std::vector<double> vols = vols_of(to_model(point));
    Eigen::VectorXd errors(values());
    for (int row = 0; row < values(); ++row) errors[row] = vols[row] - quotes_[row].implied_vol;
    return errors;
  }

  /// The variances quoted nearest the money, at the first expiry and at the last.
  std::pair<double, double> end_variances() const {
    const auto variance = [this](const Slice& slice) {
      const auto nearest =
          std::ranges::min_element(slice.log_strikes, {}, [](double k) { return std::abs(k); });
      return std::pow(quotes_[slice.rows[nearest - slice.log_strikes.begin()]].implied_vol, 2);
    };
    return {variance(slices_.begin()->second), variance(slices_.rbegin()->second)};
  }

  int values() const { return static_cast<int>(quotes_.size()); }

  int operator()(const Eigen::VectorXd& point, Eigen::VectorXd& errors) {
    last_point_ = point;
    errors = last_errors_ = at(point);
    return 0;
  }

  /// Forward differences. Eigen's own scale the step by the coordinate, which fails for a logarithm near 0.
  int df(const Eigen::VectorXd& point, Eigen::MatrixXd& jacobian) const {
    constexpr double kStep = 1e-5;
    const Eigen::VectorXd base = point == last_point_ ? last_errors_ : at(point);
    for (int i = 0; i < kHestonParameters; ++i) {
      jacobian.col(i) = (at(point + kStep * Eigen::VectorXd::Unit(kHestonParameters, i)) - base) / kStep;
    }
    return 0;
  }

 private:
  struct Slice {
    std::vector<std::size_t> rows;
    std::vector<double> log_strikes;
  };
  const std::vector<VolatilityQuote>& quotes_;
  std::map<double, Slice> slices_;            ///< By expiry.
  Eigen::VectorXd last_point_, last_errors_;  ///< The solver asks for the Jacobian where it has just been.
};

struct Candidate {
  Eigen::VectorXd point;
  double norm = std::numeric_limits<double>::infinity();  ///< Of the errors.
};

/// The best of a few smiles and skews at one speed of reversion.
Candidate first_guess(const VolatilityErrors& errors, double kappa) {
  const auto [v0, theta] = errors.end_variances();
  const double feller_sigma = std::sqrt(2 * kappa * theta);
  Candidate best;
  for (const double sigma : {0.7 * feller_sigma, 2 * feller_sigma}) {
    for (const double rho : {-0.6, 0.0, 0.6}) {
      const Eigen::VectorXd point = to_point({v0, kappa, theta, sigma, rho});
      const double norm = errors.at(point).norm();
      if (best.point.size() == 0 || norm < best.norm) best = {point, norm};
    }
  }
  return best;
}

/// Levenberg-Marquardt, until a step lowers the sum of squares by less than the fraction `tolerance`.
Candidate descend(VolatilityErrors& errors, Candidate fit, double tolerance, int most_steps) {
  Eigen::LevenbergMarquardt<VolatilityErrors> solver(errors);
  solver.useExternalScaling = true;
  solver.diag = Eigen::VectorXd::Ones(kHestonParameters);
  solver.parameters.factor = 1 / std::max(fit.point.norm(), 1.0);  // The first step is at most 1 long.
  solver.parameters.ftol = tolerance;
  solver.parameters.maxfev = most_steps;
  solver.minimize(fit.point);
  return {fit.point, solver.fnorm};
}

void check_surface(const VolatilitySurface& surface) {
  check_positive("spot", surface.spot);
  check_range("dividend_yield", surface.dividend_yield, -1, 1);
  const std::size_t count = surface.quotes.size();
  if (count < kHestonParameters || count > kMostQuotes) {
    refuse("the number of quotes", static_cast<double>(count),
           fmt::format("give from {} (one for each parameter) to {}", kHestonParameters, kMostQuotes));
  }
  for (std::size_t row = 0; row < count; ++row) {
    try {
      check_quote(surface.quotes[row]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("quote {}: {}", row + 1, error.what()));
    }
  }
}

}  // namespace

void check_quote(const VolatilityQuote& quote) {
  if (!(quote.expiry > 0 && quote.expiry <= 100))
    refuse("expiry", quote.expiry, "use years, above 0 and up to 100");
  check_positive("strike", quote.strike);
  if (!(quote.implied_vol >= 1e-4 && quote.implied_vol <= 5)) {
    refuse("implied_vol", quote.implied_vol, "use a fraction from 0.0001 to 5, such as 0.2 for 20%");
  }
  if (!(std::abs(quote.zero_rate) <= 1)) {
    refuse("zero_rate", quote.zero_rate, "use a fraction from -1 to 1, such as 0.03 for 3%");
  }
}

Calibration calibrate(const VolatilitySurface& surface) {
  check_surface(surface);
  VolatilityErrors errors(surface);
  // Local minima differ mostly in kappa, so rough descents start from three, and the best is finished.
  Candidate best;
  for (const double kappa : {0.5, 3.0, 15.0}) {
    const Candidate fit = descend(errors, first_guess(errors, kappa), 1e-2, 25);
    if (best.point.size() == 0 || fit.norm < best.norm) best = fit;
  }
  best = descend(errors, best, 1e-10, 300);
  const Heston model = to_model(best.point);
  return {model, best.norm / std::sqrt(errors.values()), errors.vols_of(model)};
}

}  // namespace tightmc
