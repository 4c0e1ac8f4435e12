#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tightmc/analytic/geometric.hpp"
#include "tightmc/graph/real.hpp"
#include "tightmc/market/greek.hpp"
#include "tightmc/market/market_state.hpp"
#include "tightmc/paths/grid.hpp"
#include "tightmc/random/basis.hpp"

namespace tightmc {

/// One asset's path against its forward, at each of a grid's times. Rates and dividends are added later.
struct Excursion {
  std::vector<Real> log_ratios;  ///< ln(spot / forward). Its exponential has mean 1.
  std::vector<Real> variances;   ///< Of the log spot over the interval up to each time.
  std::vector<Real> states;      ///< What its future depends on besides the spot, if anything does.
};

/// What a sensitivity is taken by, beyond its Greek's name.
struct Label {
  Greek greek = Greek::delta;
  std::optional<std::size_t> asset;
  std::optional<std::size_t> other_asset;
  std::optional<double> time;
};

/// A model: how normals become a path. Write it once over Real, and SIMD, threads, variance reduction and
/// Greeks follow. Only the first three functions are needed; the rest are offers.
class PathGenerator {
 public:
  using Pointer = std::shared_ptr<const PathGenerator>;

  struct Parameter {
    Label label;
    double scale = 1;                         ///< A move that would change a price by a good part of itself.
    std::function<Pointer(double by)> moved;  ///< Null if that leaves the model's domain.
    /// False if it acts through events too rare for a path's own derivative to show.
    bool is_pathwise = true;
  };

  /// A Black-Scholes path on the same normals, whose closed forms serve as controls.
  struct Companion {
    Pointer model;
    std::vector<Real> normals;
  };

  virtual ~PathGenerator() = default;

  /// The normals that a path needs.
  [[nodiscard]] virtual std::vector<Driver> drivers(const Grid& grid) const = 0;

  /// One excursion for each asset. A step's length is the difference of market.remaining() at its ends.
  [[nodiscard]] virtual std::vector<Excursion> simulate(const Grid& grid, const MarketState& market,
                                                        std::span<const Real> normals) const = 0;

  /// About the variance of the log spot at `time`.
  [[nodiscard]] virtual double variance(double time, std::size_t asset) const = 0;

  /// The steps a year to try first, or 0 if its steps are exact. If not 0, simulate() must honour the grid's
  /// substeps.
  [[nodiscard]] virtual double steps_per_year(double /*horizon*/) const { return 0; }

  /// The power of the step's length with which its bias surely falls.
  [[nodiscard]] virtual double order() const { return 1; }

  /// The times at which its parameters change.
  [[nodiscard]] virtual std::vector<double> nodes() const { return {}; }

  /// The rise in variance a year that comes with a rise of 1 in the log spot, which bends a path between its
  /// times.
  [[nodiscard]] virtual double leverage() const { return 0; }

  /// The law of one asset's excursion, if closed forms know it, and the time at which that law reads a
  /// contract's time.
  [[nodiscard]] virtual std::optional<Law> law() const { return std::nullopt; }
  [[nodiscard]] virtual double law_time(const MarketState& market, double time) const {
    return market.remaining(time);
  }

  [[nodiscard]] virtual std::optional<Companion> companion(const Grid& /*grid*/,
                                                           std::span<const Real> /*normals*/) const {
    return std::nullopt;
  }

  /// Itself, started from one of its excursions' `states`, or from today's. Early exercise needs it, and a
  /// model that offers it promises one normal from each driver for each step, which no earlier step reads.
  [[nodiscard]] virtual Pointer restarted(std::optional<Real> /*state*/) const { return nullptr; }

  /// What Greeks can be taken by.
  [[nodiscard]] virtual std::vector<Parameter> parameters(double /*horizon*/) const { return {}; }

  /// With every volatility higher by that much, for scenarios. Null if it cannot be.
  [[nodiscard]] virtual Pointer with_volatility_shift(double /*shift*/) const { return nullptr; }
};

}  // namespace tightmc
