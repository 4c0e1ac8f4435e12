#pragma once

#include <span>
#include <vector>

#include "tightmc/exercise/stops.hpp"
#include "tightmc/paths/path.hpp"
#include "tightmc/techniques/integrand.hpp"

namespace tightmc {

/// A path at one stop. Amounts are present values, times the likelihood ratio if the course is tilted.
struct Stage {
  std::vector<Real> state;  ///< To restart from: each log spot, then the model's own state if it has one.
  Real payoff;              ///< A fixed 0 where the holder may not exercise.
  Real unweighted_payoff;

  std::vector<Real> axes;    ///< The few coordinates that matter most to the option's value.
  std::vector<Real> extras;  ///< The others, with more than two assets.
  std::vector<Real> shocks;  ///< Of the step that ends here: standard normals, independent of all before.

  Real european;       ///< For one lognormal asset, with dividends as shares of the forward. Else a fixed 0.
  Real european_move;  ///< Its change over the step that ends here, up to any dividend: a martingale's.

  Real missed;  ///< What an American gains over a holder who exercises here, by not waiting for a stop.
  Real doubt;   ///< A bound on the error in that.

  Real scale = 1.0;  ///< The part of the likelihood ratio that the state does not tell. Fits leave it out.
};

/// How far each log spot moves in a step for each normal: [driver][asset].
using Loadings = std::vector<std::vector<double>>;

/// An option's paths in one market, stop by stop. A place is an index among the stops: 0 is today.
class Course {
 public:
  /// A `tilt` drifts the log spot by that multiple of its variance.
  /// Throws InputError for a model that cannot restart.
  Course(MarketState market, PathGenerator::Pointer model, ExerciseRight right, const Stops& stops,
         double tilt);

  /// The tilt that sends paths to where the option pays; 0 if none is needed or possible.
  [[nodiscard]] double suitable_tilt() const;
  [[nodiscard]] bool is_tilted() const { return tilt_ != 0; }

  [[nodiscard]] std::size_t steps() const { return stops_.size() - 1; }
  [[nodiscard]] std::size_t normals_a_step() const { return normals_a_step_; }
  /// Whether most steps hardly move the path, and rare ones throw it far.
  [[nodiscard]] bool stalls() const;
  [[nodiscard]] bool is_exercisable(std::size_t place) const { return stops_[place].exercisable; }
  /// Today's value of the European, if its value along the whole path is a martingale.
  [[nodiscard]] std::optional<double> european() const;
  /// What exercise today brings; 0 if it is not allowed.
  [[nodiscard]] double payoff_today() const;
  [[nodiscard]] double spot() const { return market_.assets[0].spot; }

  /// The stages from a place and a state to expiry. Each driver's normals come in turn.
  [[nodiscard]] std::vector<Stage> walk(std::size_t from, std::span<const Real> state,
                                        std::span<const Real> normals) const;

  /// A function of the stages from today's market on. The course outlives it.
  [[nodiscard]] Integrand integrand(std::function<Real(std::span<const Stage>)> value) const;

  /// A state for a training path to start from, given a uniform. Out of the money they reach from the spot to
  /// the strike, since the rule is needed where few paths go.
  [[nodiscard]] std::vector<Real> training_start(Real uniform) const;

 private:
  [[nodiscard]] Grid grid(std::size_t from) const;
  [[nodiscard]] std::vector<Real> log_spots_today() const;
  [[nodiscard]] double mean_log_spot(std::size_t place) const;
  [[nodiscard]] Real black_scholes(std::size_t place, Real log_spot) const;
  [[nodiscard]] Real gain_along_forward(std::size_t place, std::span<const Real> spots, std::size_t to) const;

  [[nodiscard]] double variance(std::size_t place) const {
    return model_->law_time(market_, stops_[place].time);
  }
  void find_loadings();
  void find_falls();
  [[nodiscard]] Real log_weight(std::size_t place, Real log_spot) const;
  void weigh(std::size_t from, const Path& path, std::span<Stage> stages) const;
  void add_amounts(std::size_t place, const Path* path, Stage& stage) const;

  MarketState market_;
  PathGenerator::Pointer model_;
  ExerciseRight right_;
  std::vector<Stop> stops_;
  double tilt_;
  std::size_t normals_a_step_;
  bool is_lognormal_;
  // At each stop.
  std::vector<double> discounts_;
  std::vector<double> falls_;  // The log of the share of the forward that dividends so far have left.
  std::vector<std::vector<double>> carries_;  // For each asset.
  std::vector<Loadings> loadings_;            // Of each step, with a tilt or more than two assets.
};

}  // namespace tightmc
