// NVIDIA's own compiler, which needs no GPU. `./dev test` installs it; another build skips these without it.
#include "tightmc/backend/cuda/nvrtc.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "cuda/mock_device.hpp"
#include "cuda/recording.hpp"
#include "tightmc/backend/cuda/driver.hpp"
#include "tightmc/backend/cuda/printer.hpp"
#include "tightmc/backend/cuda/source.hpp"
#include "tightmc/studies/gpu_check.hpp"
#include "tightmc/studies/gpu_peer.hpp"

namespace tightmc {
namespace {

class RealNvrtc : public testing::Test {
 protected:
  void SetUp() override {
    if (is_light()) GTEST_SKIP() << "not in the light selection";
#ifdef WHEEL_NVRTC
    setenv("TIGHTMC_LIBNVRTC", WHEEL_NVRTC, 1);
    nvrtc_.emplace(13);
    unsetenv("TIGHTMC_LIBNVRTC");
#else
    try {
      nvrtc_.emplace(13);
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
#endif
  }

  [[nodiscard]] const cuda::Nvrtc& nvrtc() const { return *nvrtc_; }

 private:
  std::optional<cuda::Nvrtc> nvrtc_;
};

bool is_machine_code(const std::string& code) { return code.starts_with("\177ELF"); }

TEST_F(RealNvrtc, compiles_the_table_driven_kernel) {
  for (const int architecture : {75, 90})
    EXPECT_TRUE(is_machine_code(nvrtc().compile(cuda::table_driven_source(), architecture)));
}

TEST_F(RealNvrtc, compiles_the_kernel_of_every_product_and_model_with_its_greeks) {
  for (Request request : gpu_check_cases()) {
    // Its Greeks run the same program in other markets, and a loose tolerance gives it fewer steps to
    // compile.
    if (request.id == "gbm-american") {
      request.greeks.clear();
      request.method = {.relative_tolerance = 0.1};
    }
    const Program program = first_job(request).program;
    ASSERT_FALSE(program.instructions.empty()) << request.id;
    const std::string source = cuda::print(program).value_or(cuda::Printed{"#error not printed"}).source;
    EXPECT_TRUE(is_machine_code(nvrtc().compile(source, 90))) << request.id;
  }
}

TEST_F(RealNvrtc, compiles_loops) {
  Request request = asian_at(100, 256, 24);
  request.model = kHeston;
  request.method.steps_per_year = 24;
  const std::string source = cuda::print(first_job(request).program).value_or(cuda::Printed{}).source;
  ASSERT_NE(source.find("++turn"), std::string::npos);
  EXPECT_TRUE(is_machine_code(nvrtc().compile(source, 90)));
}

TEST_F(RealNvrtc, compiles_the_benchmarks_peer) {
  if (!std::filesystem::exists(cuda::toolkit_folder() + "/include/curand_kernel.h"))
    GTEST_SKIP() << "no cuRAND";
  EXPECT_TRUE(is_machine_code(nvrtc().compile(peer_source(), 90, peer_options())));
}

TEST_F(RealNvrtc, a_fault_in_the_source_is_an_error_with_the_compilers_log) {
  try {
    std::ignore = nvrtc().compile("__global__ void kernel() { undeclared(); }", 90);
    FAIL();
  } catch (const DeviceError& error) {
    EXPECT_NE(std::string(error.what()).find("undeclared"), std::string::npos) << error.what();
  }
}

// The toolkit's stub has the driver's names and nothing behind them.
TEST(DriverStub, has_every_entry_that_is_called) {
  const std::string stub = cuda::toolkit_folder() + "/lib64/stubs/libcuda.so";
  if (!std::filesystem::exists(stub)) GTEST_SKIP() << "no " << stub;
  setenv("TIGHTMC_LIBCUDA", stub.c_str(), 1);
  try {
    const cuda::Driver driver;
    ADD_FAILURE();
  } catch (const DeviceError& error) {
    EXPECT_NE(std::string(error.what()).find("cuInit failed"), std::string::npos) << error.what();
  }
  unsetenv("TIGHTMC_LIBCUDA");
}

}  // namespace
}  // namespace tightmc
