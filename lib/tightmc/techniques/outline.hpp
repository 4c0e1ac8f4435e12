#pragma once

#include "tightmc/techniques/integrand.hpp"
#include "tightmc/techniques/trial.hpp"

// The first and last steps in making a plan, which need no search.
namespace tightmc {

/// The point set and the basis. Throws InputError for a list of techniques that cannot go together.
Plan first_plan(const Integrand& integrand, const Sampling& sampling);

/// A plan whose answer needs no sampling.
Plan settled(Plan plan, Plan::Answer answer);

/// The chosen trial's plan, with the stages that are fitted last and the list of all that it uses.
Plan finished(Trial trial, const Sampling& sampling);

}  // namespace tightmc
