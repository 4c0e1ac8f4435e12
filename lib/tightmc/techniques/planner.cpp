#include "tightmc/techniques/planner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tightmc/errors.hpp"
#include "tightmc/techniques/control_variates.hpp"
#include "tightmc/techniques/direction.hpp"
#include "tightmc/techniques/importance.hpp"
#include "tightmc/techniques/stratification.hpp"
#include "tightmc/techniques/trial.hpp"
#include "tightmc/techniques/widening.hpp"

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
        trials_(integrand, sampling.goal, budget),
        plain_(design()) {}

  Plan make() {
    Survey survey(*integrand_, *plain_.basis,
                  lists(Technique::control_variates) || (is_automatic() && sampling_->allow_exact));
    const double typical = survey.typical();
    plain_.range = survey.range();
    plain_.centre = plain_.typical = std::isfinite(typical) ? typical : 0;
    plain_.unit = integrand_->scale;
    if (plain_.range.is_point() && survey.sample().weight.fixed())
      return settled(plain_, Plan::Answer::certain);
    if (use_identical_control(survey.sample().controls)) return settled(plain_, Plan::Answer::exact);
    if (lists(Technique::control_variates) && survey.sample().controls.empty()) {
      throw InputError("method.techniques has control_variates, but there is no control here; leave it out");
    }
    if (needs_terrain() && trials_.can_afford(1)) terrain_ = survey.explore(sampling_->key, *budget_);
    if (terrain_.out_of_reach) return settled(plain_, Plan::Answer::negligible);

    Trial best = first_trial(survey.sample().sharp.has_value());
    if (best.plan.answer == Plan::Answer::exact) return settled(std::move(best.plan), Plan::Answer::exact);
    if (terrain_.distance > kFarOut && best.pilot && wants(Technique::importance) &&
        std::abs(best.mean) < 1e-6 * kNegligible * integrand_->scale) {
      return settled(plain_, Plan::Answer::negligible);
    }
    if (is_automatic()) {
      best = improved(std::move(best));
    } else if (lists(Technique::control_variates)) {
      best = with_best_fitted_controls(best);
    }
    return finished(std::move(best));
  }

 private:
  [[nodiscard]] bool is_automatic() const { return !sampling_->techniques; }

  [[nodiscard]] bool lists(Technique technique) const {
    const auto& list = sampling_->techniques;
    return list && std::find(list->begin(), list->end(), technique) != list->end();
  }

  [[nodiscard]] bool wants(Technique technique) const { return is_automatic() || lists(technique); }

  // Strata follow the terminal value, unless there is a shift to follow.
  [[nodiscard]] bool follows_gradient() const {
    if (sampling_->construction != Construction::automatic)
      return sampling_->construction == Construction::gradient;
    return lists(Technique::importance) || (wants(Technique::sobol) && !lists(Technique::stratified));
  }

  [[nodiscard]] bool needs_terrain() const {
    return follows_gradient() || wants(Technique::importance) || wants(Technique::conditioning);
  }

  [[nodiscard]] std::vector<Component> regions() const {
    return wants(Technique::importance) ? terrain_.regions : std::vector<Component>();
  }

  // The point set and the basis, which need no pilot.
  [[nodiscard]] Plan design() const {
    if (lists(Technique::sobol) && lists(Technique::latin_hypercube)) {
      throw InputError(
          "method.techniques has sobol and latin_hypercube; Sobol points are a Latin hypercube already, so "
          "give one");
    }
    const Construction construction = sampling_->construction;
    const bool bridges = needs_terrain() || lists(Technique::stratified) || lists(Technique::latin_hypercube);
    Basis::Kind kind = construction == Construction::pca ? Basis::Kind::pca : Basis::Kind::bridge;
    if (construction == Construction::sequential || (construction == Construction::automatic && !bridges))
      kind = Basis::Kind::sequential;
    Plan plan{.key = sampling_->key,
              .basis = std::make_shared<Basis>(integrand_->drivers, kind, sampling_->stresses_first_step)};
    if (lists(Technique::stratified)) plan.sobol_dimensions = 1;
    if (wants(Technique::sobol)) plan.sobol_dimensions = plan.basis->size();
    plan.antithetic = lists(Technique::antithetic);
    if (lists(Technique::latin_hypercube)) {
      const Ladder ladder{.doubles = true, .paths_a_point = static_cast<double>(plan.paths_a_point())};
      const std::uint64_t points =
          sampling_->goal.has_tolerance() ? 64 : ladder.points_for(sampling_->goal.paths);
      plan.latin_bits = std::max(1, std::countr_zero(points));
    }
    return plan;
  }

  bool use_identical_control(const std::vector<Control>& controls) {
    if (!sampling_->allow_exact || !wants(Technique::control_variates)) return false;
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

  // A plan whose answer needs no sampling. Twins make the noise in a certain value's derivatives cancel.
  static Plan settled(Plan plan, Plan::Answer answer) {
    plan.answer = answer;
    plan.sobol_dimensions = plan.latin_bits = 0;
    plan.antithetic = answer == Plan::Answer::certain;
    if (!plan.corrections.empty()) plan.techniques.push_back(Technique::control_variates);
    if (plan.conditioning) plan.techniques.push_back(Technique::conditioning);
    return plan;
  }

  Trial piloted(Plan plan) {
    if (is_automatic() && plan.basis->is_rugged()) {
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
    if (wants(Technique::importance)) return trials_.fit_shift(std::move(plan), is_automatic());
    return plan.is_regular() || plan.conditioning ? trials_.run(std::move(plan), false)
                                                  : Trial{std::move(plan)};
  }

  Trial first_trial(bool has_sharp_form) {
    if (!wants(Technique::conditioning)) return unconditioned();
    std::optional<Trial> trial = conditioned(false);
    if (!trial && (!is_automatic() || sampling_->wants_derivatives)) trial = conditioned(true);
    if (trial && is_automatic() && has_sharp_form) {
      // Drawing what the value itself takes the chance of can turn a small chance into a rare event.
      Trial other = unconditioned();
      return trial->beats(other, 1 / kConditioningsLead) ? *trial : other;
    }
    if (trial && (sampling_->allow_exact || !(trial->plan.answer == Plan::Answer::exact || trial->is_flat())))
      return *trial;
    may_approximate_ = !trial && !sampling_->wants_derivatives;
    Trial other = unconditioned();
    if (trial || is_automatic()) return other;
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
      plan.approximates = approximates && plan.basis->size() > 1;
      plan.expansion = is_automatic() && plan.basis->size() <= kCheapExpansion;
      // Behind one condition on linear drivers, the direction itself leads to the region, and leaves nothing
      // to shift.
      const bool leads_there =
          terrain_.one_condition && terrain_.regions.size() == 1 && !plan.basis->is_rugged();
      orient(plan, reflection, leads_there ? std::vector<Component>() : regions());
      try {
        const bool only_normal = plan.basis->size() == 1;
        if (only_normal || !trials_.can_afford(1)) static_cast<void>(Line(*integrand_, plan));
        if (only_normal) plan.answer = Plan::Answer::exact;
        return only_normal ? Trial{std::move(plan)} : piloted(std::move(plan));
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
    if (direction.empty() && follows_gradient()) direction = steady_direction(*plain_.basis, terrain_);
    if (dot(direction, direction) == 0 && lists(Technique::stratified)) direction = plain_.basis->terminal();
    Plan plan = plain_;
    orient(plan, Reflection(direction), regions());
    try {
      return piloted(plan);
    } catch (const NonFiniteError&) {
      if (!wants(Technique::importance)) throw;
    }
    // A shift that has run away overflows paths of no weight. A fault in the integrand itself shows again
    // here.
    plan.mixture.clear();
    return trials_.run(std::move(plan), false);
  }

  // The pilot that fits the controls also says how the same plan does without them.
  Trial with_controls(const Trial& bare) {
    Plan plan = bare.plan;
    const double expansion_work = 20 * std::pow(static_cast<double>(plan.basis->size()), 3);
    plan.expansion = plan.conditioning && (plan.expansion || !bare.pilot ||
                                           trials_.paths_needed(bare) * bare.path_work > expansion_work);
    const Trial without = trials_.run(std::move(plan), true);
    return without.pilot ? controlled(without) : bare;
  }

  [[nodiscard]] Trial controlled(const Trial& without) const {
    Trial with = without;
    if (const auto* fixed = std::get_if<std::vector<double>>(&sampling_->coefficients)) {
      fix_controls(*with.pilot, *fixed, with.plan);
      with.assess();
      return with;
    }
    double slow_work = 0;
    for (const Control& control : with.pilot->controls()) slow_work += control.work;
    for (const bool allow_slow : {false, true}) {
      if (allow_slow && !(slow_work > 0 && trials_.paths_needed(with) * with.path_work > 2 * slow_work))
        break;
      fit_controls(
          *with.pilot,
          {is_automatic() ? 0.08 : 0.02, is_automatic() ? sampling_->goal.half_width(without.mean) / 4 : 0,
           sampling_->allow_exact, allow_slow, is_automatic()},
          with.plan);
      with.assess();
    }
    return !is_automatic() || with.beats(without) ? with : without;
  }

  // A first fit says how long the run will be, and a long run deserves a larger pilot.
  Trial with_best_fitted_controls(const Trial& bare) {
    const Trial first = with_controls(bare);
    return trials_.size_for(trials_.paths_needed(first)) ? with_controls(bare) : first;
  }

  // Tries further stages one at a time, for as long as the run foreseen is much longer than a trial.
  Trial improved(Trial bare) {
    if (bare.pilot && sampling_->coefficients.index() == 0) {
      Trial quick = bare.pilot->controls().empty() ? bare : controlled(bare);
      if (trials_.paths_needed(quick) < kPathsWorthATrial) return quick;
    }
    Trial best = with_best_fitted_controls(bare);
    const auto worthwhile = [&] { return trials_.paths_needed(best) > 8 * kPathsWorthATrial; };
    const auto consider = [&](const Trial& other, double margin = 1) {
      Trial rival = with_controls(other);
      if (!rival.beats(best, margin)) return false;
      best = std::move(rival);
      bare = other;
      return true;
    };
    const bool was_conditioned = bare.plan.conditioning;
    if (may_approximate_ && worthwhile()) {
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

  [[nodiscard]] Plan finished(Trial trial) const {
    Plan& plan = trial.plan;
    if (trial.pilot && plan.is_regular()) {
      if (sampling_->allocation == Allocation::neyman && plan.sobol_dimensions > 0)
        plan.cells = neyman_cells(*trial.pilot, plan);
      if (plan.cells.empty()) plan.widths = fit_widths(*trial.pilot, plan);
    }
    if (plan.basis->stalls()) add_unshifted(plan.mixture);
    if (plan.conditioning && trial.pilot) plan.plain_square = trial.pilot->plain_square(plan.unit);
    if (plan.corrections.empty()) plan.expansion = false;
    const auto note = [&](Technique technique, bool applied) {
      if (applied) plan.techniques.push_back(technique);
    };
    note(Technique::antithetic, plan.antithetic);
    note(Technique::control_variates, !plan.corrections.empty() || lists(Technique::control_variates));
    note(Technique::stratified, lists(Technique::stratified));
    note(Technique::importance, !plan.mixture.empty() || lists(Technique::importance));
    note(Technique::latin_hypercube, plan.latin_bits > 0);
    note(Technique::sobol, wants(Technique::sobol));
    note(Technique::conditioning, plan.conditioning);
    return std::move(plan);
  }

  const Integrand* integrand_;
  const Sampling* sampling_;
  Budget* budget_;
  TrialRunner trials_;
  Plan plain_;  // With no stage that a pilot fits.
  Terrain terrain_;
  bool may_approximate_ = false;  // Whether conditioning has failed without that.
};

}  // namespace

Plan make_plan(const Integrand& integrand, const Sampling& sampling, Budget& budget) {
  return Planner(integrand, sampling, budget).make();
}

}  // namespace tightmc
