// The whole back end, with a mock driver that runs the generated source on the host.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cuda/mock_device.hpp"
#include "tightmc/backend/cuda/gpu.hpp"
#include "tightmc/backend/interpreter.hpp"
#include "tightmc/graph/adjoint.hpp"
#include "tightmc/graph/rectified.hpp"
#include "tightmc/random/point_sets.hpp"
#include "tightmc/studies/gpu_check.hpp"

namespace tightmc {
namespace {

void expect_close(const Sums& found, const Sums& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t output = 0; output < found.size(); ++output) {
    for (std::size_t replicate = 0; replicate < kReplicates; ++replicate) {
      const double value = expected[output][replicate];
      ASSERT_NEAR(found[output][replicate], value, 1e-11 * (1 + std::abs(value))) << "output " << output;
    }
  }
}

std::string device_error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const DeviceError& error) {
    return error.what();
  }
  return "no error";
}

TEST_F(MockDevice, draws_have_the_bits_of_the_cpus) {
  const auto draws = [](Graph& graph) {
    return std::vector{graph.draw(0), graph.draw(2), graph.draw(3), graph.draw(5000)};
  };
  Gpu gpu(kTableDriven);
  for (const std::size_t sobol : {0, 3}) {
    for (const std::uint32_t latin_bits : {0, 1, 7, 12}) {
      Job job = job_of(draws, sobol_draws(~std::uint64_t{0} - 5, sobol));
      job.draws.latin_bits = latin_bits;
      for (const std::uint64_t point : {0, 1, 130, 99'999, 2'000'000'000}) {
        EXPECT_EQ(gpu.sum(job, {point, point + 1}), sum(job, {point, point + 1}))
            << sobol << ' ' << latin_bits << ' ' << point;
      }
    }
  }
}

TEST_F(MockDevice, every_operation_agrees_with_the_cpu_in_both_kernels) {
  const Job job = job_of([](Graph& graph) {
    const Real u = graph.draw(0);
    const Real z = inverse_normal(graph.draw(1));
    const Real drawn = rectified(u, 0.3, z);
    const std::array table{3.0, 1.0, 4.0, 1.5};
    const std::array rising{Exponential{u, 0.3}, Exponential{0.5, u + 0.1}};
    const std::array falling{Exponential{exp(z), 0.0}};
    return std::vector<Real>{u + z,
                             u - z,
                             u * z,
                             z / u,
                             quotient(max(z, 0.0), u),
                             -z,
                             min(u, z),
                             sqrt(u),
                             log(u),
                             normal_cdf(z),
                             inverse_normal(graph.draw(2)),
                             sqrt(u) * z + 1,
                             (u + z) * z + 1,
                             drawn,
                             gradient(drawn.node(), std::array{u.node()})[0],
                             rectified(u, 1e-14, z),
                             rectified(u, 1e12, z * 4),
                             select(u > 0.5 && !(z >= u), u, 2.0),
                             splice(u < 0.2 || z > 1.0, z, u),
                             lookup(table, u * 6 - 1),
                             crossing(rising, falling),
                             u * z + 1,
                             u * z - 1,
                             1 - u * z,
                             u * z + z * z,
                             abs(u * z * 3),
                             exp(u + z),
                             2.5};
  });
  const Points points{3, 40};
  const Sums printed = Gpu(kPrinted).sum(job, points);
  expect_close(printed, sum(job, points));
  EXPECT_EQ(Gpu(kTableDriven).sum(job, points), printed);
}

TEST_F(MockDevice, no_operation_loses_a_path_that_is_not_a_number) {
  const Job job = job_of([](Graph& graph) {
    const Real u = graph.draw(0);
    const Real bad = log(-u);
    const std::array table{1.0, 2.0};
    const std::array rising{Exponential{bad, 1.0}};
    const std::array falling{Exponential{1.0, 0.0}};
    return std::vector{max(bad, u),
                       max(u, bad),
                       min(bad, u),
                       min(u, bad),
                       select(bad > u, 1.0, 2.0),
                       lookup(table, bad),
                       crossing(rising, falling),
                       inverse_normal(u * 0 + 1),
                       rectified(bad, u, u),
                       rectified(u, u, bad),
                       normal_cdf(bad)};
  });
  for (const Replicates& sums : Gpu(kTableDriven).sum(job, {0, 1})) EXPECT_TRUE(std::isnan(sums[0]));
}

TEST_F(MockDevice, more_points_than_warps_are_each_summed_once) {
  const Job job = job_of([](Graph& graph) { return std::vector<Real>{graph.draw(0), 1.0}; });
  expect_close(Gpu(kPrinted).sum(job, {5, 17'000}), sum(job, {5, 17'000}));
}

TEST_F(MockDevice, a_long_program_with_many_outputs_runs_from_the_table) {
  const Job job = job_of([](Graph& graph) {
    std::vector<Real> walk{0.0};
    for (std::size_t step = 0; step < 5000; ++step) {
      const Real draw = graph.draw(step);
      walk.push_back(split_mix(1, step) % 2 == 0 ? walk.back() * 0.9 + draw : walk.back() - draw);
    }
    return walk;
  });
  ASSERT_FALSE(cuda::print(job.program));
  expect_close(Gpu(kPrinted).sum(job, {0, 5}), sum(job, {0, 5}));
}

TEST_F(MockDevice, every_product_and_model_agrees_with_the_cpu_and_repeats) {
  GpuCheck check(1, [](const Json& record) { EXPECT_EQ(record["status"], "ok") << record; });
  const std::vector<Request> cases = gpu_check_cases();
  for (std::size_t i = 0; i < cases.size(); i += is_light() ? 5 : 1) check.compare(cases[i]);
  EXPECT_TRUE(check.passed());
}

TEST_F(MockDevice, the_benchmarks_peer_prices_the_same_option) {
  std::vector<std::string> checks;
  GpuCheck check(1, [&](const Json& record) { checks.push_back(record["check"]); });
  check.time(Gbm{.volatility = 0.2}, 1024);
  check.time(Heston{.v0 = 0.04, .kappa = 1.5, .theta = 0.04, .sigma = 0.5, .rho = -0.7}, 1024);
  EXPECT_TRUE(check.passed());
  checks.resize(5);
  EXPECT_EQ(checks, (std::vector<std::string>{"table_driven", "printed", "curand", "size", "overtakes"}));
}

TEST_F(MockDevice, the_result_names_the_device_that_ran) {
  const PricingEngine engine({.device = Device::cuda});
  EXPECT_EQ(engine.price(asian_at(100)).device, "cuda");
  const Request by_formula{
      .market = kMarket, .model = kGbm, .product = European{.strike = 100, .expiry = 1.0}};
  EXPECT_EQ(engine.price(by_formula).device, "cpu");
}

TEST_F(MockDevice, an_external_function_stays_on_the_cpu) {
  const Job job = job_of([](Graph& graph) {
    const External copy = [](auto in, std::span<double> out) { std::copy_n(in[0], out.size(), out.begin()); };
    return std::vector{graph.call(copy, std::array{graph.draw(0)})};
  });
  const auto backend =
      cuda::cuda_backend(std::make_shared<Gpu>(kPrinted), cpu_backend(std::make_shared<Threads>(1)));
  Sums total(1);
  backend->add(job, {0, 8}, total);
  EXPECT_EQ(total, sum(job, {0, 8}));
  EXPECT_EQ(backend->name(), "cpu");
}

TEST_F(MockDevice, a_failure_of_any_call_is_an_error_that_names_it) {
  const Job job = job_of([](Graph& graph) { return std::vector{graph.draw(0)}; });
  for (const char* call : {"cuInit", "cuDeviceGet", "cuDevicePrimaryCtxRetain", "cuDriverGetVersion"}) {
    setenv("MOCK_CUDA_FAILS", call, 1);
    EXPECT_NE(device_error_of([] { Gpu(); }).find(call), std::string::npos) << call;
  }
  unsetenv("MOCK_CUDA_FAILS");
  Gpu gpu(kTableDriven);
  setenv("MOCK_CUDA_FAILS", "nvrtcCompileProgram", 1);
  EXPECT_EQ(device_error_of([&] { gpu.sum(job, {0, 1}); }), "NVRTC failed with an error: ");
  for (const std::string call :
       {"cuModuleLoadData", "cuMemAlloc_v2", "cuMemcpyHtoD_v2", "cuModuleGetFunction", "cuLaunchKernel",
        "cuCtxSynchronize", "cuMemcpyDtoH_v2"}) {
    setenv("MOCK_CUDA_FAILS", call.c_str(), 1);
    EXPECT_EQ(device_error_of([&] {
                gpu.sum(job, {0, 1});
              }),
              "the CUDA device cannot be used: " + call + " failed with error 2 (out of memory)");
  }
  unsetenv("MOCK_CUDA_FAILS");
  EXPECT_EQ(gpu.sum(job, {0, 1}), sum(job, {0, 1}));
}

TEST_F(MockDevice, a_missing_library_is_an_error_that_says_what_to_do) {
  for (const std::string variable : {"TIGHTMC_LIBNVRTC", "TIGHTMC_LIBCUDA"}) {
    setenv(variable.c_str(), "no-such-library.so", 1);
    const std::string error = device_error_of([] { PricingEngine({.device = Device::cuda}); });
    EXPECT_NE(error.find("cannot be loaded (no-such-library.so"), std::string::npos) << error;
    EXPECT_NE(error.find(variable), std::string::npos) << error;
  }
}

}  // namespace
}  // namespace tightmc
