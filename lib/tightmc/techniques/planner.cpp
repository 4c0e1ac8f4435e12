#include "tightmc/techniques/planner.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/techniques/direction.hpp"
#include "tightmc/techniques/importance.hpp"
#include "tightmc/techniques/outline.hpp"
#include "tightmc/techniques/trial.hpp"

namespace tightmc {
namespace {

// A trial takes about as long as 700 paths, recording and compiling included. It must stand to save several
// times that.
constexpr double kPathsWorthATrial = 2000;

// Up to this many normals, the expansion's covariances cost less than a pilot, so the first pilot tries it.
constexpr std::size_t kCheapExpansion = 64;

// In standard deviations. A region must be this far out for a pilot's word that it is negligible to be taken.
constexpr double kFarOut = 15;

constexpr double kCommonShare = 0.03;  // Of a pilot's paths: enough to judge a value by without a shift.

constexpr std::size_t kPayingPathsToStartFrom = 2;
constexpr int kMostRefits = 3;

// Sobol points gain more with length on a conditioned value, which a pilot cannot see.
constexpr double kConditioningsLead = 1.4;

class Planner {
 public:
  Planner(const Integrand& integrand, const Sampling& sampling, Budget& budget)
      : integrand_(&integrand),
        sampling_(&sampling),
        budget_(&budget),
        trials_(integrand, sampling, budget),
        plain_(first_plan(integrand, sampling)) {}

  Plan make() {
    Survey survey(*integrand_, *plain_.basis,
                  sampling_->lists(Technique::control_variates) ||
                      (sampling_->is_automatic() && sampling_->allow_exact));
    const double typical = survey.typical();
    plain_.range = survey.range();
    plain_.centre = plain_.typical = std::isfinite(typical) ? typical : 0;
    plain_.unit = integrand_->scale;
    if (plain_.range.is_point() && survey.sample().weight.fixed())
      return settled(plain_, Plan::Answer::certain);
    if (use_identical_control(survey.sample().controls)) return settled(plain_, Plan::Answer::exact);
    if (sampling_->lists(Technique::control_variates) && survey.sample().controls.empty()) {
      throw InputError("method.techniques has control_variates, but there is no control here; leave it out");
    }
    if (sampling_->needs_terrain() && trials_.can_afford(1))
      terrain_ = survey.explore(sampling_->key, *budget_);
    if (terrain_.out_of_reach) return settled(plain_, Plan::Answer::negligible);

    Trial best = first_trial(survey.sample().sharp.has_value());
    if (best.plan.answer == Plan::Answer::exact) return settled(std::move(best.plan), Plan::Answer::exact);
    if (terrain_.distance > kFarOut && best.pilot && sampling_->wants(Technique::importance) &&
        std::abs(best.mean) < 1e-6 * kNegligible * integrand_->scale) {
      return settled(plain_, Plan::Answer::negligible);
    }
    if (sampling_->is_automatic()) {
      best = improved(std::move(best));
    } else if (sampling_->lists(Technique::control_variates)) {
      best = trials_.with_best_fitted_controls(best);
    }
    return finished(std::move(best), *sampling_);
  }

 private:
  [[nodiscard]] std::vector<Component> regions() const {
    return sampling_->wants(Technique::importance) ? terrain_.regions : std::vector<Component>();
  }

  bool use_identical_control(const std::vector<Control>& controls) {
    if (!sampling_->allow_exact || !sampling_->wants(Technique::control_variates)) return false;
    const auto control =
        std::find_if(controls.begin(), controls.end(), [](const Control& one) { return one.identical; });
    if (control == controls.end()) return false;
    const Exact mean = control->mean();
    const Goal& goal = sampling_->goal;
    const double allowed = goal.has_tolerance() ? goal.half_width(mean.value) : 1e-6 * std::abs(mean.value);
    if (!(mean.error <= allowed + kNegligible * plain_.unit) || !std::isfinite(mean.value)) return false;
    plain_.corrections = {{control->name, 1, mean}};
    plain_.controls = {{control->name, 1, 1}};
    plain_.centre = 0;
    return true;
  }

  Trial piloted(Plan plan) {
    if (sampling_->is_automatic() && plan.basis->is_rugged()) {
      // There a shift is easily worse than none, so it must first be needed.
      Plan unshifted = plan;
      unshifted.mixture.clear();
      Trial trial = trials_.run(std::move(unshifted), false);
      if (trial.pilot && trial.pilot->effective_share() > kCommonShare) return trial;
      // Plain paths that pay more are a better start than walkers, which may have gone the long way round.
      if (trial.pilot && trial.pilot->paying_paths() >= kPayingPathsToStartFrom && !plan.mixture.empty() &&
          (!plan.conditioning || std::abs(trial.mean) > 10 * std::abs(trials_.run(plan, false).mean)))
        plan.mixture.clear();
    }
    if (sampling_->wants(Technique::importance))
      return trials_.fit_shift(std::move(plan), sampling_->is_automatic());
    return plan.is_regular() || plan.conditioning ? trials_.run(std::move(plan), false)
                                                  : Trial{std::move(plan)};
  }

  Trial first_trial(bool has_sharp_form) {
    if (!sampling_->wants(Technique::conditioning)) return unconditioned();
    std::optional<Trial> trial = conditioned(false);
    if (!trial && integrand_->is_nearly_linear &&
        (!sampling_->is_automatic() || sampling_->wants_derivatives))
      trial = conditioned(true);
    if (trial && sampling_->is_automatic() && (has_sharp_form || trial->plan.approximates)) {
      // These are not sure to help: drawing a touch can turn a small chance into a rare event.
      Trial other = unconditioned();
      retries_conditioning_ = !trial->beats(other, 1 / kConditioningsLead);
      return retries_conditioning_ ? other : *trial;
    }
    if (trial && (sampling_->allow_exact || !(trial->plan.answer == Plan::Answer::exact || trial->is_flat())))
      return *trial;
    retries_conditioning_ = !trial && integrand_->is_nearly_linear && !sampling_->wants_derivatives;
    Trial other = unconditioned();
    if (trial || sampling_->is_automatic()) return other;
    throw InputError(
        "method.techniques has conditioning, but this payoff has no closed-form mean along any one "
        "direction; leave it out");
  }

  // Along the first direction that allows it.
  std::optional<Trial> conditioned(bool approximates) {
    for (const Reflection& reflection :
         conditioning_directions(*plain_.basis, terrain_, sampling_->direction)) {
      Plan plan = plain_;
      plan.conditioning = true;
      plan.approximates = approximates && integrand_->is_nearly_linear && plan.basis->size() > 1;
      plan.expansion = sampling_->is_automatic() && plan.basis->size() <= kCheapExpansion;
      // Behind one condition on linear drivers, the direction itself leads to the region, and leaves nothing
      // to shift.
      const bool leads_there =
          terrain_.one_condition && terrain_.regions.size() == 1 && !plan.basis->is_rugged();
      orient(plan, reflection, leads_there ? std::vector<Component>() : regions());
      try {
        const bool only_normal = plan.basis->size() == 1;
        if (only_normal || !trials_.can_afford(1)) static_cast<void>(Line(*integrand_, plan));
        if (only_normal) plan.answer = Plan::Answer::exact;
        if (only_normal) return Trial{std::move(plan)};
        Trial trial = piloted(std::move(plan));
        // Where few paths carry an approximation's value, its error may lie elsewhere altogether.
        const bool is_unsafe =
            trial.plan.approximates && trial.pilot && trial.pilot->effective_share() < kCommonShare;
        return is_unsafe && sampling_->is_automatic() ? std::nullopt : std::optional(std::move(trial));
      } catch (const NotConditionable&) {
        continue;
      } catch (const NonFiniteError&) {
        continue;  // The slopes were out of order on some path. A fault in the integrand itself shows again.
      }
    }
    return std::nullopt;
  }

  Trial unconditioned() {
    std::vector<double> direction = sampling_->direction;
    if (direction.empty() && sampling_->follows_gradient())
      direction = steady_direction(*plain_.basis, terrain_);
    if (dot(direction, direction) == 0 && sampling_->lists(Technique::stratified))
      direction = plain_.basis->terminal();
    Plan plan = plain_;
    orient(plan, Reflection(direction), regions());
    try {
      return piloted(plan);
    } catch (const NonFiniteError&) {
      if (!sampling_->wants(Technique::importance)) throw;
    }
    // A shift that has run away overflows paths of no weight. A fault in the integrand itself shows again
    // here.
    plan.mixture.clear();
    return trials_.run(std::move(plan), false);
  }

  // Tries further stages one at a time, for as long as the run foreseen is much longer than a trial.
  Trial improved(Trial bare) {
    if (bare.pilot && sampling_->coefficients.index() == 0) {
      Trial quick = bare.pilot->controls().empty() ? bare : trials_.controlled(bare);
      if (trials_.paths_needed(quick) < kPathsWorthATrial) return quick;
    }
    Trial best = trials_.with_best_fitted_controls(bare);
    const auto worthwhile = [&] { return trials_.paths_needed(best) > 8 * kPathsWorthATrial; };
    const auto consider = [&](const Trial& other, double margin = 1) {
      Trial rival = trials_.with_controls(other);
      if (!rival.beats(best, margin)) return false;
      best = std::move(rival);
      bare = other;
      return true;
    };
    const bool was_conditioned = bare.plan.conditioning;
    if (retries_conditioning_ && worthwhile()) {
      if (const std::optional<Trial> rival = conditioned(true)) consider(*rival);
    }
    for (int round = 0; round < kMostRefits && worthwhile(); ++round) {
      Plan shifted = bare.plan;
      if (refit(*best.pilot, shifted) < 0.05 || !consider({shifted})) break;
    }
    if (Plan unshifted = bare.plan; worthwhile() && is_common(*best.pilot, unshifted)) {
      unshifted.mixture.clear();
      consider({unshifted});
    }
    if (worthwhile() && was_conditioned && !sampling_->wants_derivatives && has_lost_control(*best.pilot))
      consider(unconditioned(), kConditioningsLead);
    return best;
  }

  // Whether conditioning has cost the plan a control.
  static bool has_lost_control(const Pilot& pilot) {
    return std::any_of(pilot.controls().begin(), pilot.controls().end(),
                       [](const Control& control) { return !control.mean; });
  }

  // Whether a shifted plan's value is common enough for a pilot to judge it fairly without the shift. A shift
  // that leaves few paths with the value says little of that, and may have cost the plan its controls.
  static bool is_common(const Pilot& pilot, const Plan& plan) {
    const double mean = pilot.mean(pilot.values()) / plan.unit;
    const double least_paying = pilot.effective_share() < kCommonShare ? 4 : 30;
    return !plan.mixture.empty() &&
           pilot.plain_square(plan.unit) < static_cast<double>(pilot.paths()) / least_paying * mean * mean;
  }

  const Integrand* integrand_;
  const Sampling* sampling_;
  Budget* budget_;
  TrialRunner trials_;
  Plan plain_;  // With no stage that a pilot fits.
  Terrain terrain_;
  bool retries_conditioning_ = false;  // On a long run, with approximations allowed.
};

}  // namespace

Plan make_plan(const Integrand& integrand, const Sampling& sampling, Budget& budget) {
  return Planner(integrand, sampling, budget).make();
}

}  // namespace tightmc
