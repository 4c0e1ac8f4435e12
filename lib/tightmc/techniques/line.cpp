#include "tightmc/techniques/line.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/random/point_sets.hpp"
#include "tightmc/techniques/conditioning.hpp"
#include "tightmc/techniques/expansion.hpp"
#include "tightmc/techniques/importance.hpp"
#include "tightmc/techniques/stratification.hpp"
#include "tightmc/techniques/widening.hpp"

namespace tightmc {
namespace {

// A weight of exactly 1 stands for none, and costs nothing.
Real weigh(Real value, Real weight) { return weight.fixed() && weight.value() == 1 ? value : value * weight; }

bool uses_own_controls(const Plan& plan) {
  return std::any_of(plan.corrections.begin(), plan.corrections.end(),
                     [](const Correction& one) { return !one.name.starts_with(kExpansion); });
}

bool uses_square(const Plan& plan) {
  return std::ranges::count(plan.corrections, std::string(kExpansion) + "square", &Correction::name) > 0;
}

}  // namespace

std::pair<Real, Real> Line::draw_leading(const Piecewise& form, const Plan& plan) {
  const Real shift = heart(form);
  const Real uniform = graph.draw(plan.approximates ? 1 : plan.basis->size() - 1);
  if (!plan.approximates) {
    const Real z = inverse_normal(uniform) + shift;
    return {z, exp((shift * 0.5 - z) * shift)};
  }
  // An approximation may be wrong about where that is, so half of the paths go unshifted.
  const Mask shifted = uniform > 0.5;
  const Real z =
      inverse_normal(splice(shifted, 1.0 - uniform, uniform) * (2 - 0x1p-50)) + splice(shifted, shift, 0.0);
  return {z, 2.0 / (exp(min((z - shift * 0.5) * shift, 700.0)) + 1.0)};
}

// Integrates the first coordinate out of the value and of each control that allows it. Gives the value's
// form.
Piecewise Line::condition(Sample& sample, std::span<const Real> shifted, const Plan& plan,
                          bool want_controls) {
  Conditioner conditioner(shifted[0], plan.approximates);
  const Real taken = sample.sharp.value_or(sample.value);
  const std::optional<Real> mean = conditioner.mean(taken, true);
  if (!mean || !sample.weight.fixed()) throw NotConditionable();
  for (Control& control : sample.controls) {
    const std::optional<Real> own = conditioner.mean(control.value, false);
    control.value = own.value_or(0.0);
    if (!own) control.mean = nullptr;
  }
  Piecewise form = conditioner.pieces(taken);
  if (plan.expansion) {
    for (Control& control : expansion_controls(form, shifted.subspan(1), want_controls || uses_square(plan)))
      sample.controls.push_back(std::move(control));
  }
  sample.value = *mean;
  if (conditioner.is_approximate(taken)) {
    const auto [z, ratio] = draw_leading(form, plan);
    sample.value += (substitute(taken, shifted[0], z) - value_at(form, z)) * ratio;
  }
  return form;
}

Line::Line(const Integrand& integrand, const Plan& plan, bool want_controls) {
  const Graph::Recorder recorder(graph);
  const std::size_t size = plan.basis->size();
  const std::size_t first = plan.first_drawn();
  std::vector<Real> normals(size);
  first_uniform = graph.draw(0);
  Real leading = plan.cells.empty() ? first_uniform : allocate(plan.cells, first_uniform, spread);
  const Mixture mixture(plan.mixture, leading);
  // An approximation's error depends most on the first coordinate, which then gets an early dimension.
  for (std::size_t i = first; i < size; ++i)
    normals[i] = inverse_normal(i == first ? leading : graph.draw(plan.approximates ? i : i - first));
  if (!plan.widths.empty()) spread = weigh(widen(plan.widths, normals), spread);

  for (int twin = 0; twin < (plan.antithetic ? 2 : 1); ++twin) {
    std::vector<Real> shifted = normals;
    for (Real& normal : shifted) normal = twin == 0 ? normal : -normal;
    if (plan.conditioning) shifted[0] = graph.argument(0);
    const Mixture::Weights weights = mixture.shift(shifted);
    std::vector<Real> reflected = shifted;
    plan.reflection.apply(reflected);
    Sample sample =
        integrand.sample(plan.basis->normals(reflected), want_controls || uses_own_controls(plan));
    const Real ratio = weigh(weights.ratio, sample.weight);
    const Real plain = sample.value;
    Piecewise form = plan.conditioning ? condition(sample, shifted, plan, want_controls) : Piecewise();
    if (twin == 0) {
      coordinates.assign(shifted.begin(), shifted.end());
      if (plan.conditioning) coordinates[0] = 0.0;
      responsibilities = weights.responsibilities;
      first_ = {plain, weigh(ratio, spread), plan.conditioning ? shifted[0] : 0.0, std::move(form)};
    }
    const auto take = [&](Real& total, Real part) { total = twin == 0 ? part : (total + part) * 0.5; };
    take(value, weigh(sample.value, ratio));
    take(weight, ratio);
    if (twin == 0) controls = sample.controls;
    for (std::size_t i = 0; i < controls.size(); ++i)
      take(controls[i].value, weigh(sample.controls[i].value, ratio));
  }
}

Real Line::plain_square(const Plan& plan) {
  const Graph::Recorder recorder(graph);
  Real plain = first_.value;
  Real ratio = first_.weight;
  if (plan.conditioning) {
    const auto [z, own_ratio] = draw_leading(first_.form, plan);
    plain = substitute(plain, first_.leading, z);
    ratio = weigh(own_ratio, ratio);
  }
  const Real deviation = (plain - plan.typical) / plan.unit;
  return weigh(deviation, ratio) * deviation;
}

Real Line::residual(const Plan& plan) {
  const Graph::Recorder recorder(graph);
  Real left = value;
  for (const Correction& correction : plan.corrections) {
    const Control* control = find(correction);
    if (control == nullptr) continue;
    if (control->identical && correction.coefficient == 1) return 0.0;
    left -= control->value * correction.coefficient;
  }
  return weigh(left - plan.centre, spread) / plan.unit;
}

// In a moved market a control may be gone, as when a barrier has been hit. Leaving it out changes no mean.
const Control* Line::find(const Correction& correction) const {
  const auto named = [&](const Control& control) { return control.name == correction.name && control.mean; };
  const auto found = std::find_if(controls.begin(), controls.end(), named);
  return found == controls.end() ? nullptr : &*found;
}

std::function<Exact()> Line::offset(const Plan& plan) const {
  std::vector<std::pair<double, std::function<Exact()>>> terms;
  for (const Correction& correction : plan.corrections) {
    if (const Control* control = find(correction)) terms.emplace_back(correction.coefficient, control->mean);
  }
  return [terms = std::move(terms)] {
    Exact total;
    for (const auto& [coefficient, find_mean] : terms) {
      const Exact mean = find_mean();
      total.value += coefficient * mean.value;
      total.error += std::abs(coefficient) * mean.error;
    }
    return total;
  };
}

Roughness Line::roughness(Real of) const {
  std::vector<Ref> draws;
  for (Ref ref = 0; ref < graph.size(); ++ref) {
    if (graph[ref].op == Op::draw) draws.push_back(ref);
  }
  return of.fixed() ? Roughness::smooth : tightmc::roughness(graph, of.node(), draws);
}

Job Line::job(const Plan& plan, std::span<const Real> outputs) {
  Job job{compile(graph, outputs), sobol_draws(plan.key, plan.sobol_dimensions)};
  job.draws.latin_bits = plan.latin_bits;
  return job;
}

}  // namespace tightmc
