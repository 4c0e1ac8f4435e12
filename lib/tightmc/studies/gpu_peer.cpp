#include "tightmc/studies/gpu_peer.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>

#include "tightmc/backend/cuda/driver.hpp"
#include "tightmc/backend/cuda/nvrtc.hpp"

namespace tightmc {
namespace {

// As in the source.
struct PeerJob {
  cuda::Address sums;
  std::uint64_t paths, threads, steps;
  double spot, rate, v0, kappa, theta, sigma, rho;
};

PeerJob peer_job(const Model& model, std::uint64_t paths) {
  constexpr std::uint64_t kMostThreads = 1 << 18;
  const auto* gbm = std::get_if<Gbm>(&model);
  const Heston terms =
      gbm != nullptr ? Heston{.sigma = std::get<double>(gbm->volatility.at(0))} : std::get<Heston>(model);
  return {0,
          paths,
          std::min(paths, kMostThreads),
          PeerAsian::kFixings,
          PeerAsian::kSpot,
          PeerAsian::kRate,
          terms.v0,
          terms.kappa,
          terms.theta,
          terms.sigma,
          terms.rho};
}

}  // namespace

std::string peer_source() {
  return R"cuda(#include <curand_kernel.h>

struct Launch {
  double* sums;
  unsigned long long paths, threads, steps;
  double spot, rate, v0, kappa, theta, sigma, rho;
};

// Each thread writes its sum of payoffs and of their squares. `growth` sums one path's spots over the first.
template <class Growth>
__device__ void price(const Launch& job, Growth growth) {
  const unsigned long long thread = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= job.threads) return;
  curandStatePhilox4_32_10_t state;
  curand_init(1, thread, 0, &state);
  double sum = 0, square = 0;
  for (unsigned long long path = thread; path < job.paths; path += job.threads) {
    const double payoff = job.spot * fmax(growth(&state) / job.steps - 1, 0.0);
    sum += payoff;
    square += payoff * payoff;
  }
  job.sums[2 * thread] = sum;
  job.sums[2 * thread + 1] = square;
}

extern "C" __global__ void gbm(const Launch job) {
  const double drift = (job.rate - job.sigma * job.sigma / 2) / job.steps;
  const double deviation = job.sigma / sqrt((double)job.steps);
  price(job, [&](curandStatePhilox4_32_10_t* state) {
    double x = 0, total = 0;
    for (int step = 0; step < (int)job.steps; step += 2) {
      const double2 z = curand_normal2_double(state);
      total += exp(x += drift + deviation * z.x);
      total += exp(x += drift + deviation * z.y);
    }
    return total;
  });
}

// Andersen's quadratic-exponential scheme, with the trapezoid rule and no martingale correction.
extern "C" __global__ void heston(const Launch job) {
  const double dt = 1.0 / job.steps, decay = exp(-job.kappa * dt), lean = job.rho / job.sigma;
  const double spread = job.sigma * job.sigma * (1 - decay) / job.kappa;
  const double k0 = (job.rate - lean * job.kappa * job.theta) * dt, k1 = dt / 2 * (job.kappa * lean - 0.5);
  const double k3 = dt / 2 * (1 - job.rho * job.rho);
  price(job, [&](curandStatePhilox4_32_10_t* state) {
    double x = 0, v = job.v0, total = 0;
    for (int step = 0; step < (int)job.steps; ++step) {
      const double2 z = curand_normal2_double(state);
      const double mean = job.theta + (v - job.theta) * decay;
      const double psi = spread * (v * decay + job.theta * (1 - decay) / 2) / (mean * mean);
      double next;
      if (psi <= 1.5) {
        const double t = 2 / psi, b2 = t - 1 + sqrt(t * (t - 1)), shifted = sqrt(b2) + z.x;
        next = mean / (1 + b2) * shifted * shifted;
      } else {
        const double chance = 2 / (psi + 1), tail = normcdf(-z.x);
        next = tail >= chance ? 0 : mean / chance * log(chance / tail);
      }
      x += k0 + k1 * (v + next) + lean * (next - v) + sqrt(k3 * (v + next)) * z.y;
      v = next;
      total += exp(x);
    }
    return total;
  });
}
)cuda";
}

std::vector<std::string> peer_options() {
  const std::string headers = "--include-path=" + cuda::toolkit_folder() + "/include";
  return {headers, headers + "/cccl"};
}

PeerAsian run_peer_asian(const Model& model, std::uint64_t paths) {
  const cuda::Driver driver;
  const cuda::Driver::Module module = driver.load(
      cuda::Nvrtc(driver.cuda_version()).compile(peer_source(), driver.architecture(), peer_options()));
  PeerJob job = peer_job(model, paths);
  std::vector<std::array<double, 2>> sums(job.threads);
  const cuda::Driver::Memory memory = driver.allocate(std::span(sums).size_bytes());
  job.sums = *memory;
  PeerAsian best{.call_seconds = std::numeric_limits<double>::infinity()};
  for (int call = 0; call < 3; ++call) {
    const auto start = std::chrono::steady_clock::now();
    const double kernel_seconds =
        driver.run(module, std::holds_alternative<Gbm>(model) ? "gbm" : "heston", &job, job.threads);
    driver.download(job.sums, std::as_writable_bytes(std::span(sums)));
    const auto count = static_cast<double>(paths);
    double mean = 0;
    double square = 0;
    for (const auto& thread : sums) {
      mean += thread[0] / count;
      square += thread[1] / count;
    }
    const double discount = std::exp(-job.rate);
    const Estimate price{discount * mean, discount * std::sqrt((square - mean * mean) / (count - 1))};
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (seconds < best.call_seconds) best = {price, paths, kernel_seconds, seconds};
  }
  return best;
}

}  // namespace tightmc
