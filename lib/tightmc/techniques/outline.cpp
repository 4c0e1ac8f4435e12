#include "tightmc/techniques/outline.hpp"

#include <algorithm>
#include <bit>

#include "tightmc/errors.hpp"
#include "tightmc/techniques/importance.hpp"
#include "tightmc/techniques/stratification.hpp"
#include "tightmc/techniques/widening.hpp"

namespace tightmc {

Plan first_plan(const Integrand& integrand, const Sampling& sampling) {
  if (sampling.lists(Technique::sobol) && sampling.lists(Technique::latin_hypercube)) {
    throw InputError(
        "method.techniques has sobol and latin_hypercube; Sobol points are a Latin hypercube already, so "
        "give one");
  }
  const Construction construction = sampling.construction;
  const bool bridges = sampling.needs_terrain() || sampling.lists(Technique::stratified) ||
                       sampling.lists(Technique::latin_hypercube);
  Basis::Kind kind = construction == Construction::pca ? Basis::Kind::pca : Basis::Kind::bridge;
  if (construction == Construction::sequential || (construction == Construction::automatic && !bridges))
    kind = Basis::Kind::sequential;
  Plan plan{.key = sampling.key,
            .basis = std::make_shared<Basis>(integrand.drivers, kind, sampling.stresses_first_step)};
  if (sampling.lists(Technique::stratified)) plan.sobol_dimensions = 1;
  if (sampling.wants(Technique::sobol)) plan.sobol_dimensions = plan.basis->size();
  plan.antithetic = sampling.lists(Technique::antithetic);
  if (sampling.lists(Technique::latin_hypercube)) {
    const Ladder ladder{.doubles = true, .paths_a_point = static_cast<double>(plan.paths_a_point())};
    const std::uint64_t points = sampling.goal.has_tolerance() ? 64 : ladder.points_for(sampling.goal.paths);
    plan.latin_bits = std::max(1, std::countr_zero(points));
  }
  return plan;
}

// Twins make the noise in a certain value's derivatives cancel.
Plan settled(Plan plan, Plan::Answer answer) {
  plan.answer = answer;
  plan.sobol_dimensions = plan.latin_bits = 0;
  plan.antithetic = answer == Plan::Answer::certain;
  if (!plan.corrections.empty()) plan.techniques.push_back(Technique::control_variates);
  if (plan.conditioning) plan.techniques.push_back(Technique::conditioning);
  return plan;
}

Plan finished(Trial trial, const Sampling& sampling) {
  Plan& plan = trial.plan;
  if (trial.pilot && plan.is_regular()) {
    if (sampling.allocation == Allocation::neyman && plan.sobol_dimensions > 0)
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
  note(Technique::control_variates, !plan.corrections.empty() || sampling.lists(Technique::control_variates));
  note(Technique::stratified, sampling.lists(Technique::stratified));
  note(Technique::importance, !plan.mixture.empty() || sampling.lists(Technique::importance));
  note(Technique::latin_hypercube, plan.latin_bits > 0);
  note(Technique::sobol, sampling.wants(Technique::sobol));
  note(Technique::conditioning, plan.conditioning);
  return std::move(plan);
}

}  // namespace tightmc
