#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tightmc/backend/device.hpp"
#include "tightmc/engine/request.hpp"
#include "tightmc/engine/result.hpp"

namespace tightmc {

class Backend;
class Threads;

struct EngineOptions {
  unsigned threads = 0;  ///< 0 for one on each core. Results do not depend on it.
  Device device = Device::cpu;
};

/// Prices requests by simulation. One engine may be called from many threads at once.
class PricingEngine {
 public:
  /// Gives a request somewhere to run, from the engine's back end for the CPU.
  using Placement = std::function<std::shared_ptr<const Backend>(std::shared_ptr<const Backend> cpu)>;

  /// Throws DeviceError if the device cannot be used.
  explicit PricingEngine(const EngineOptions& options = {});
  PricingEngine(unsigned threads, Placement placement);

  /// Throws InputError for a request that cannot be priced, NonFiniteError, DeviceError and Cancelled.
  [[nodiscard]] Result price(const Request& request, const Progress& progress = {}) const;

  /// A result for each request, with the bits that `price` gives it. One that `price` would throw for has the
  /// status `error`. On a GPU they share launches. `progress` may be called from many threads at once. Throws
  /// Cancelled.
  [[nodiscard]] std::vector<Result> price_all(std::span<const Request> requests,
                                              const Progress& progress = {}) const;

  /// The price, and its change under each shift on the same draws.
  [[nodiscard]] Scenarios scenarios(const Request& request, const std::vector<Shift>& shifts,
                                    const Progress& progress = {}) const;

  /// The engine's threads, for work across requests.
  [[nodiscard]] const Threads& threads() const { return *threads_; }

  /// Calls `work` with each index below `size`, in parallel. On a GPU the requests that it prices share
  /// launches, so no call may wait for another.
  void together(std::size_t size, const std::function<void(std::size_t)>& work) const;

  [[nodiscard]] Device device() const { return device_; }

 private:
  std::shared_ptr<const Threads> threads_;
  std::shared_ptr<const Backend> cpu_;
  Placement placement_;
  Device device_ = Device::cpu;
};

/// The price by formula, where there is one. Throws InputError.
std::optional<double> closed_form(const Request& request);

std::string_view version();

}  // namespace tightmc
