#pragma once

#include <memory>
#include <tuple>

#include "tightmc/backend/backend.hpp"
#include "tightmc/engine/pricing_engine.hpp"

namespace tightmc {

/// Of those that pricing the request sums: the one on its own grid, with the adjoint if it has one.
inline Job first_job(const Request& request) {
  struct Recording final : Backend {
    [[nodiscard]] std::string_view name() const override { return cpu->name(); }
    [[nodiscard]] std::uint64_t chunks_a_call() const override { return cpu->chunks_a_call(); }
    void add(const Job& job, Points points, Sums& total) const override {
      if (first.program.instructions.empty()) first = job;
      cpu->add(job, points, total);
    }

    std::shared_ptr<const Backend> cpu = cpu_backend(std::make_shared<Threads>(1));
    mutable Job first;
  };
  auto backend = std::make_shared<Recording>();
  std::ignore = PricingEngine(1, [&](const auto& /*cpu*/) { return backend; }).price(request);
  return backend->first;
}

}  // namespace tightmc
