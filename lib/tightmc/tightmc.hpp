#pragma once

// All that a caller needs: the engine and its threads, the interfaces for payoffs and models of one's own,
// the studies, and integrate().
#include "tightmc/backend/threads.hpp"
#include "tightmc/engine/pricing_engine.hpp"
#include "tightmc/engine/simulate.hpp"
#include "tightmc/errors.hpp"
#include "tightmc/paths/path_generator.hpp"
#include "tightmc/payoffs/payoff.hpp"
#include "tightmc/payoffs/twins.hpp"
#include "tightmc/studies/backtest.hpp"
#include "tightmc/studies/calibrate.hpp"
#include "tightmc/studies/study.hpp"
#include "tightmc/techniques/integrate.hpp"
