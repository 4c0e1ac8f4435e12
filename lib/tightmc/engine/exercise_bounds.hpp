#pragma once

#include <memory>
#include <optional>

#include "tightmc/engine/problem.hpp"
#include "tightmc/exercise/gap.hpp"
#include "tightmc/exercise/lower_bound.hpp"

namespace tightmc {

/// An option's lower and upper bounds, and what narrows them: more stops, nested paths and a better rule.
class ExerciseBounds {
 public:
  /// `held` is the option held to expiry. The request, the sampling and the budget outlive it.
  ExerciseBounds(const Request& request, Problem held, ExerciseRight right, const Sampling& sampling,
                 Budget& budget);

  /// Refines until the bias leaves room for sampling error within the goal, or a further step would take more
  /// than `most_work` or the budget.
  void narrow(const Goal& goal, double most_work);

  /// The price: midway between the bounds, or what exercise today brings if that is more.
  Measurement measure(std::uint64_t points);
  /// How far the true price may be from the lower bound's mean, all told.
  [[nodiscard]] double width() const;

  /// The lower bound in a moved market, with a rule of its own, on the same draws.
  class Moved {
   public:
    Moved(const ExerciseBounds& base, const Problem& problem);
    Replicates levels(std::uint64_t points);
    [[nodiscard]] bool is_exercised_today();

   private:
    double today_;
    std::optional<double> certain_;
    std::unique_ptr<LowerBound> lower_;
  };
  /// Whether the moved market leaves the stops in order.
  [[nodiscard]] bool reaches(const Problem& moved) const {
    return moved.market.elapsed < stops_->first_fixed_time();
  }

  [[nodiscard]] const Problem& held() const { return held_; }
  [[nodiscard]] double payoff_today() const { return today_; }
  [[nodiscard]] double first_fixed_time() const { return stops_->first_fixed_time(); }
  [[nodiscard]] std::size_t steps() const { return stops_->steps(); }
  /// Null if no path needs to be sampled.
  [[nodiscard]] const LowerBound* lower() const { return lower_.get(); }
  [[nodiscard]] bool is_negligible() const {
    return design_ && design_->plan.answer == Plan::Answer::negligible;
  }
  /// The variance of the plain payoff under the rule.
  [[nodiscard]] double plain_variance(double price) const {
    return gap_ ? gap_->plain_square() - price * price : 0;
  }

 private:
  [[nodiscard]] Course course(const Problem& problem) const {
    return {problem.market, problem.model, right_, *stops_, tilt_};
  }
  void choose_first_effort();
  bool settle_if_certain();
  void fit(bool on_new_stops);
  [[nodiscard]] double rule_bias() const;
  [[nodiscard]] double model_bias() const;
  [[nodiscard]] bool affords(double work, double paths, double most_work) const;
  bool add_stops(double by, double most_work);
  bool nest(double most_work);
  bool train_longer(double most_work);

  const Request* request_;
  Problem held_;
  ExerciseRight right_;
  const Sampling* sampling_;
  Budget* budget_;
  bool model_is_exact_;
  bool stops_are_fixed_ = false;
  double wanted_steps_ = 0;
  double tilt_ = 0;
  std::uint64_t training_points_ = 0;
  std::uint64_t inner_paths_ = 16;
  bool is_nested_ = false;
  bool training_stalled_ = false;
  bool nesting_stalled_ = false;

  std::optional<Stops> stops_;
  std::optional<Design> design_;
  std::unique_ptr<LowerBound> lower_;
  std::optional<Gap> gap_;
  double today_ = 0;
  double certain_ = 0;
  double grid_bias_ = 0;
  double model_bias_ = 0;
};

}  // namespace tightmc
