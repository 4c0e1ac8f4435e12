#pragma once

#include <stdexcept>
#include <vector>

#include "tightmc/graph/analysis.hpp"
#include "tightmc/techniques/integrand.hpp"
#include "tightmc/techniques/piecewise.hpp"
#include "tightmc/techniques/plan.hpp"

namespace tightmc {

/// The integrand is not of a form that conditioning can integrate along the plan's first coordinate.
struct NotConditionable : std::runtime_error {
  NotConditionable() : std::runtime_error("the value has no closed-form mean along the leading direction") {}
};

/// One pass from uniforms to a weighted value, through every stage of a plan:
///
///   uniforms -> strata -> normals -> widening -> twins -> shift -> reflection -> basis -> integrand ->
///   conditioning
///
/// The mean of `value` is that of centre + spread * (value - centre), and likewise for each control.
struct Line {
  /// Records the stages into `graph`. With `want_controls` the controls are there even if the plan uses none.
  Line(const Integrand& integrand, const Plan& plan, bool want_controls = false);

  /// The mean of the integrand is plan.centre + plan.unit * (the mean of this) + offset().
  [[nodiscard]] Real residual(const Plan& plan);

  /// The means of the controls in use, times their coefficients, to be worked out when needed.
  [[nodiscard]] std::function<Exact()> offset(const Plan& plan) const;

  /// Its mean is that of ((plain value - plan.typical) / plan.unit)^2.
  [[nodiscard]] Real plain_square(const Plan& plan);

  /// As a function of the draws.
  [[nodiscard]] Roughness roughness(Real of) const;

  [[nodiscard]] const Control* find(const Correction& correction) const;

  [[nodiscard]] Job job(const Plan& plan, std::span<const Real> outputs);

  Graph graph;
  Real spread = 1.0;              ///< The weight for unequal strata and widening.
  Real value;                     ///< Weighted for the shift, conditioned, and averaged over twins.
  std::vector<Control> controls;  ///< Likewise. One that cannot be conditioned has no mean.
  Real weight = 1.0;              ///< For the shift and the integrand's own proposal, averaged over twins.

  // Of the first twin.
  std::vector<Real> coordinates;
  std::vector<Real> responsibilities;  ///< Each component's share of the mixture's density.
  Real first_uniform;

 private:
  struct Twin {
    Real value;  // Before conditioning.
    Real weight;
    Real leading;    // The coordinate that is integrated out.
    Piecewise form;  // Of the value in it.
  };

  // The first coordinate drawn after all, near where it matters on this path, and that draw's weight.
  std::pair<Real, Real> draw_leading(const Piecewise& form, const Plan& plan);
  Piecewise condition(Sample& sample, std::span<const Real> shifted, const Plan& plan, bool want_controls);

  Twin first_;
};

}  // namespace tightmc
