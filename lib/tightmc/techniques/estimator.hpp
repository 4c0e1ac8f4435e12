#pragma once

#include <optional>
#include <string>

#include "tightmc/estimate/ledger.hpp"
#include "tightmc/estimate/stopping.hpp"
#include "tightmc/techniques/line.hpp"

namespace tightmc {

/// Further outputs to sum on the same paths, and the linear map from their sums to what is wanted of them.
struct Extras {
  std::vector<Real> outputs;
  std::function<Sums(std::span<const Replicates>)> condense;
  std::vector<double> offsets;  ///< Added to the condensed means.
};

/// What a finished run has to say.
struct Summary {
  Estimate estimate;
  Status status = Status::ok;
  std::string note;  ///< Why the tolerance was not met.
  bool exact = false;
  std::optional<double> variance_reduction_factor;
  std::optional<double> effective_sample_size;
  std::vector<ControlReport> controls;
};

/// Runs a plan and turns its sums into a mean with a true interval. The plan, the sampling and the budget
/// outlive it.
class Estimator {
 public:
  /// Given the line and its residual, it may append to the line's graph.
  using Extend = std::function<Extras(Line& line, Real residual)>;

  Estimator(const Integrand& integrand, const Plan& plan, const Sampling& sampling, Budget& budget,
            const Extend& extend = {});

  [[nodiscard]] Ladder ladder() const;
  [[nodiscard]] bool jumps() const { return jumps_; }

  /// Whether the time limit has passed and that many points have yet to be run.
  [[nodiscard]] bool is_too_late_for(std::uint64_t points) const {
    return points > ledger_.points() && budget_->is_timed() && budget_->work_left() <= 0;
  }

  /// Says that its paths are another estimator's over again, so that the budget does not count them.
  void repeats_paths() { counts_paths_ = false; }

  /// Each replicate's estimate, less a part that no grid changes.
  Replicates residuals(std::uint64_t points) { return means(points)[kPowers] * plan_->unit; }
  /// Each replicate's estimate.
  Replicates levels(std::uint64_t points) { return residuals(points) + (plan_->centre + offset().value); }
  /// The condensed extras' means.
  Sums extras(std::uint64_t points);

  Measurement measure(std::uint64_t points);
  /// Converges on `measure`, which is this one's with any further bias. An answer that is not sampled takes
  /// one look. With `points_run` it goes on from there.
  Outcome run(const std::function<Measurement(std::uint64_t)>& measure, double bias_share = 1,
              std::uint64_t points_run = 0);
  Summary summarise(const Outcome& outcome);

 private:
  // Where each sum is among the outputs.
  static constexpr std::size_t kPowers = 0;
  static constexpr std::size_t kPlainSquare = 4;
  static constexpr std::size_t kWeight = 5;
  static constexpr std::size_t kWeightSquare = 6;
  static constexpr std::size_t kSpread = 7;
  static constexpr std::size_t kSize = 8;
  // Each control, then its product with the residual and each before it.
  static constexpr std::size_t kControls = 9;

  Job record(const Integrand& integrand, const Extend& extend);
  const Exact& offset() { return offset_ ? *offset_ : offset_.emplace(find_offset_()); }
  Sums means(std::uint64_t points);
  [[nodiscard]] bool refits() const;
  [[nodiscard]] Replicates refitted(const Sums& means, double count, Fit fit,
                                    std::vector<double>& coefficients) const;
  [[nodiscard]] Measurement sampled(const Sums& means, const Shape& shape);
  void add_diagnostics(const Outcome& outcome, Summary& summary);
  void allow_for_unseen(const Shape& shape, double mean_size, Measurement& measurement) const;

  const Plan* plan_;
  const Sampling* sampling_;
  Budget* budget_;
  double plain_scale_;
  double scale_;  // How far the value might be from its mean where no path has been.
  std::function<Exact()> find_offset_;
  std::optional<Exact> offset_;
  bool counts_paths_ = true;
  bool jumps_ = false;
  bool smooth_ = false;
  bool weighted_ = false;
  std::size_t own_outputs_ = 0;
  Extras extras_;
  Ledger ledger_;
};

}  // namespace tightmc
