#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "tightmc/engine/request.hpp"

// What tightmc is timed against. The peers take requests on flat markets.
namespace tightmc::bench {

struct PeerSettings {
  std::size_t samples = 0;  ///< An antithetic pair is one.
  bool antithetic = false;
  bool control = false;  ///< For Asians and Americans.
  bool sobol = false;    ///< For Asians under GBM, with a Brownian bridge. It gives no error.
  unsigned seed = 1;
};

struct PeerRun {
  double price = 0;
  double std_error = 0;
  double seconds = 0;  ///< Of CPU time.
};

std::string quantlib_version();

/// The time steps in each of QuantLib's paths.
std::size_t quantlib_steps(const Request& request);

/// Runs QuantLib's own Monte Carlo engine for the product and model.
PeerRun run_quantlib(const Request& request, const PeerSettings& settings);

/// Makes an instrument and one of our engines for it, and gives its NPV. Empty if no engine takes the
/// product. A barrier is down and out.
using Pricer = std::function<double()>;
Pricer drop_in(const Request& request);

/// Plain paths of an Asian call under GBM. Nothing if MKL was not found.
std::optional<PeerRun> run_mkl(const Request& request, const PeerSettings& settings);

}  // namespace tightmc::bench
