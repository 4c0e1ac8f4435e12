#pragma once

#include <cstdint>
#include <memory>

#include "tightmc/techniques/pilot.hpp"

namespace tightmc {

/// A plan, and what a pilot made of it.
struct Trial {
  Plan plan;
  std::shared_ptr<Pilot> pilot;  ///< Null if none was run.
  double mean = 0;
  double deviation = 0;  ///< Of one path, under the plan's design at the pilot's size.
  double doubt = 0;      ///< The share by which that may be too low, since few paths carry the variance.
  double path_work = 0;

  /// Centres the plan on the pilot and measures it. The plan may differ from the pilot's in its corrections
  /// alone.
  void assess();

  /// Whether it is clearly the more efficient of the two, with its error taken `margin` times as large. A
  /// deviation is good to an eighth or so.
  [[nodiscard]] bool beats(const Trial& other, double margin = 1) const;

  /// Whether the pilot's paths all gave one value, but for rounding.
  [[nodiscard]] bool is_flat() const;
};

/// Runs pilots within planning's share of a budget: half of any limit on paths, and a third of one on time.
class TrialRunner {
 public:
  TrialRunner(const Integrand& integrand, const Sampling& sampling, Budget& budget);

  /// With a smaller pilot, or none, if paths are short.
  Trial run(Plan plan, bool want_controls);

  /// Rounds of the cross-entropy method, until the shift stops moving. With `only_if_needed`, it is left
  /// alone once a fair share of paths carry the value.
  Trial fit_shift(Plan plan, bool only_if_needed);

  /// The same plan on a new pilot, with whichever controls help. The second may take a larger one.
  Trial with_controls(const Trial& bare);
  Trial with_best_fitted_controls(const Trial& bare);
  /// Likewise, on a pilot that has the controls already.
  [[nodiscard]] Trial controlled(const Trial& without) const;

  /// About how many paths the plan needs to reach the goal.
  [[nodiscard]] double paths_needed(const Trial& trial) const;

  /// Sizes later pilots for a run of that many paths. True if they grow.
  bool size_for(double run_paths);

  [[nodiscard]] bool can_afford(std::uint64_t points) const;

 private:
  const Integrand* integrand_;
  const Sampling* sampling_;
  Budget* budget_;
  double most_paths_;  // The budget's count of paths at which planning must end.
  std::uint64_t points_;
};

}  // namespace tightmc
