#pragma once

#include <optional>

#include "tightmc/engine/problem.hpp"
#include "tightmc/engine/result.hpp"
#include "tightmc/estimate/budget.hpp"
#include "tightmc/techniques/plan.hpp"

namespace tightmc {

/// Whether the option may be worth more than `held`, the same held to expiry. Throws InputError.
bool exercises_early(const Request& request, const Problem& held);

/// Prices a Bermudan or an American, then again in each shifted market, on the same draws.
Scenarios value_with_exercise(const Request& request, const Problem& held, const std::vector<Shift>& shifts,
                              Sampling sampling, Budget& budget);

}  // namespace tightmc
