#pragma once

#include <dlfcn.h>

#include <unistd.h>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "checks.hpp"
#include "tightmc/backend/cuda/gpu.hpp"

namespace tightmc {

using cuda::Gpu;

inline constexpr cuda::GpuOptions kPrinted{.work_to_print = 0};
inline constexpr cuda::GpuOptions kTableDriven{.work_to_print = HUGE_VAL};

/// Has the back end load a mock driver, which runs the generated source on the host.
class MockDevice : public testing::Test {
 protected:
  void SetUp() override {
    setenv("TIGHTMC_LIBCUDA", MOCK_CUDA, 1);
    setenv("TIGHTMC_LIBNVRTC", MOCK_CUDA, 1);
    setenv("MOCK_CUDA_LOG", log_.c_str(), 1);
  }
  void TearDown() override {
    for (const char* name : {"TIGHTMC_LIBCUDA", "TIGHTMC_LIBNVRTC", "MOCK_CUDA_FAILS", "MOCK_CUDA_LOG"})
      unsetenv(name);
    std::filesystem::remove(log_);
    EXPECT_EQ(call<std::size_t>("mock_allocations"), 0U);
  }

  template <class Value>
  static Value call(const char* name) {
    return reinterpret_cast<Value (*)()>(dlsym(dlopen(MOCK_CUDA, RTLD_NOW), name))();
  }

  [[nodiscard]] int compiles() const { return calls("nvrtcCompileProgram"); }
  /// Each is a kernel that simulates and one that adds up.
  [[nodiscard]] int launches() const { return calls("cuLaunchKernel") / 2; }

 private:
  [[nodiscard]] int calls(const std::string& name) const {
    std::ifstream log(log_);
    int count = 0;
    for (std::string line; std::getline(log, line);) count += line == name ? 1 : 0;
    return count;
  }

  std::string log_ = testing::TempDir() + "tightmc-cuda-calls-" + std::to_string(getpid());
};

/// By plain Monte Carlo, in one round.
inline Request asian_at(double strike, std::uint64_t paths = 128, int fixings = 4) {
  return {.market = kMarket,
          .model = kGbm,
          .product = Asian{.right = Right::call, .strike = strike, .expiry = 1.0, .fixings = fixings},
          .method = {.paths = paths, .techniques = kPlain}};
}

}  // namespace tightmc
