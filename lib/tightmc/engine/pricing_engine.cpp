#include "tightmc/engine/pricing_engine.hpp"

#include <atomic>
#include <cmath>

#include "tightmc/backend/cuda/cohort.hpp"
#include "tightmc/backend/cuda/gpu.hpp"
#include "tightmc/engine/exercise_valuation.hpp"
#include "tightmc/engine/formula.hpp"
#include "tightmc/engine/valuation.hpp"
#include "tightmc/techniques/sampling.hpp"
#include "tightmc/techniques/survey.hpp"

namespace tightmc {
namespace {

PricingEngine::Placement placement_on(Device device) {
  if (device == Device::cuda) return std::bind_front(cuda::cuda_backend, std::make_shared<cuda::Gpu>());
  return std::identity();
}

}  // namespace

PricingEngine::PricingEngine(const EngineOptions& options)
    : PricingEngine(options.threads, placement_on(options.device)) {
  device_ = options.device;
}

PricingEngine::PricingEngine(unsigned threads, Placement placement)
    : threads_(std::make_shared<Threads>(threads)),
      cpu_(cpu_backend(threads_)),
      placement_(std::move(placement)) {}

Result PricingEngine::price(const Request& request, const Progress& progress) const {
  return scenarios(request, {}, progress).base;
}

std::vector<Result> PricingEngine::price_all(std::span<const Request> requests,
                                             const Progress& progress) const {
  std::vector<Result> results(requests.size());
  std::atomic<std::size_t> done = 0;
  const Progress goes_on = [&](double /*within_request*/) {
    return !progress || progress(static_cast<double>(done) / static_cast<double>(requests.size()));
  };
  together(requests.size(), [&](std::size_t index) {
    try {
      results[index] = price(requests[index], goes_on);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& fault) {
      results[index] = {.id = requests[index].id, .status = Status::error, .error = fault.what()};
    }
    ++done;
  });
  return results;
}

void PricingEngine::together(std::size_t size, const std::function<void(std::size_t)>& work) const {
  if (device_ == Device::cuda) return cuda::run_in_cohort(threads_->count(), size, work);
  threads_->for_each(size, work);
}

Scenarios PricingEngine::scenarios(const Request& request, const std::vector<Shift>& shifts,
                                   const Progress& progress) const {
  const Method& method = request.method;
  if (method.time_limit) cuda::leave_cohort();  // Its time must not go on waiting for others.
  const std::shared_ptr<const Backend> backend = placement_(cpu_);
  Budget budget(*backend, method.paths, method.time_limit, progress);
  if (request.quantity && !std::isfinite(*request.quantity))
    refuse("quantity", *request.quantity, "use a finite number");
  Sampling sampling = checked_sampling(method, request.id, "method.");
  sampling.wants_derivatives = asks_for_greeks(request);
  sampling.stresses_first_step = asks_for(Greek::theta, request);
  Problem problem(request);

  Scenarios scenarios;
  if (exercises_early(request, problem)) {
    scenarios = value_with_exercise(request, problem, shifts, std::move(sampling), budget);
  } else {
    Valuation valuation(request, std::move(problem), std::move(sampling), budget);
    scenarios.base = valuation.result();
    for (const Shift& shift : shifts) scenarios.shifted.push_back(valuation.scenario(shift));
  }
  Result& result = scenarios.base;
  for (const Scenario& scenario : scenarios.shifted) {
    if (scenario.status == Status::ok || result.status != Status::ok) continue;
    result.status = scenario.status;
    result.note = "a shifted price did not meet the tolerance";
  }
  result.id = request.id;
  if (request.quantity) result.value = result.price * *request.quantity;
  result.seed = method.seed;
  result.version = version();
  result.device = backend->name();
  result.seconds = budget.seconds();
  return scenarios;
}

std::optional<double> closed_form(const Request& request) {
  const Problem problem(request);
  return exercises_early(request, problem) ? std::nullopt : closed_form(problem);
}

std::optional<double> closed_form(const Problem& problem) {
  const Integrand integrand = problem.integrand();
  const Basis basis(integrand.drivers, Basis::Kind::sequential);
  const Survey survey(integrand, basis, true);
  for (const Control& control : survey.sample().controls) {
    if (control.identical) return control.mean().value;
  }
  const Range range = survey.range();
  return range.is_point() && !problem.probe() ? std::optional(range.low) : std::nullopt;
}

std::string_view version() { return TIGHTMC_VERSION; }

}  // namespace tightmc
