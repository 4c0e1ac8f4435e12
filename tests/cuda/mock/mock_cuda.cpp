// NVIDIA's driver and NVRTC, as far as tightmc calls them. "Machine code" is the source itself, which loading
// compiles for the host. Calls are as strict about contexts and bounds as real ones. Those that
// MOCK_CUDA_FAILS names run out of memory, and the file MOCK_CUDA_LOG gets the name of each.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#if __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#else
using CUresult = int;
using nvrtcResult = int;
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = void*;
using CUmodule = void*;
using CUfunction = void*;
using CUstream = void*;
using nvrtcProgram = void*;
enum CUdevice_attribute {
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
};
#endif

namespace {

constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;
constexpr int kInvalidImage = 200;
constexpr int kInvalidContext = 201;
constexpr std::size_t kGuardBytes = 1 << 12;
constexpr char kUnwritten = -1;  // Eight of them are a NaN.

struct Kernel {
  void* function;
  void (*run)(void* function, unsigned rows, unsigned blocks, unsigned threads, void* parameter);
};

struct Module {
  void* library;
  std::map<std::string, Kernel> kernels;
};

std::mutex mutex;
std::map<CUdeviceptr, std::vector<char>> allocations;
int retained = 0;
bool fails_once = false;
thread_local int pushed = 0;

// Runs `work` unless the call should fail, and takes false from it for a bad argument.
template <class Work>
CUresult answer(const char* name, bool needs_context, Work work) {
  const std::lock_guard lock(mutex);
  if (const char* log = std::getenv("MOCK_CUDA_LOG")) std::ofstream(log, std::ios::app) << name << '\n';
  const char* fails = std::getenv("MOCK_CUDA_FAILS");
  if (fails != nullptr && std::strcmp(fails, name) == 0) return CUresult(kOutOfMemory);
  if (needs_context && (pushed == 0 || retained == 0)) return CUresult(kInvalidContext);
  return CUresult(work() ? 0 : kInvalidValue);
}

template <class Target, class Value>
CUresult give(const char* name, Target* target, Value value) {
  return answer(name, false, [&] { return *target = value, true; });
}

char* on_host(CUdeviceptr address, std::size_t size) {
  for (auto& [start, bytes] : allocations) {
    if (address >= start && address + size + kGuardBytes <= start + bytes.size())
      return &bytes[address - start];
  }
  return nullptr;
}

void* compile_for_host(const char* source) {
  std::string file = std::filesystem::temp_directory_path() / "tightmc-kernel-XXXXXX";
  close(mkstemp(file.data()));
  const std::string command = "'" MOCK_COMPILER
                              "' -std=c++17 -shared -fPIC -pipe -ffp-contract=off -nostdlib -I'" MOCK_HEADERS
                              "' -include host_cuda.h -x c++ - -o '" +
                              file + "'";
  std::FILE* compiler = popen(command.c_str(), "w");  // NOLINT(cert-env33-c): running a compiler is its job
  std::fputs(source, compiler);
  std::fputs(R"(using namespace tightmc; extern "C" { auto* launch = run_on_host<Launch>; })", compiler);
  void* library = pclose(compiler) == 0 ? dlopen(file.c_str(), RTLD_NOW) : nullptr;
  std::filesystem::remove(file);
  return library;
}

std::string& text_of(nvrtcProgram program) { return *reinterpret_cast<std::string*>(program); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): NVIDIA's
extern "C" {

std::size_t mock_allocations() { return allocations.size(); }
void mock_fail_next_launch() { fails_once = true; }

CUresult cuInit(unsigned flags) {
  return answer(__func__, false, [&] { return flags == 0; });
}
CUresult cuDriverGetVersion(int* version) { return give(__func__, version, 13000); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(__func__, device, ordinal); }

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == kOutOfMemory ? "out of memory" : nullptr;
  return CUresult(*text == nullptr ? kInvalidValue : 0);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return answer(__func__, false, [&] { return std::snprintf(name, size, "mock") > 0; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  return answer(__func__, false,
                [&] { return *value > 0 || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  *context = reinterpret_cast<CUcontext>(&retained);
  return answer(__func__, false, [] { return ++retained > 0; });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice /*device*/) {
  return answer(__func__, false, [] { return retained-- > 0; });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return answer(__func__, false,
                [&] { return ++pushed == 1 && context == reinterpret_cast<CUcontext>(&retained); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* /*context*/) {
  return answer(__func__, true, [] { return --pushed == 0; });
}

// Fails if a kernel wrote past the end of its memory.
CUresult cuCtxSynchronize() {
  return answer(__func__, true, [] {
    return std::all_of(allocations.begin(), allocations.end(), [](const auto& allocation) {
      return std::string_view(&allocation.second.back() + 1 - kGuardBytes, kGuardBytes) ==
             std::string(kGuardBytes, kUnwritten);
    });
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  void* library = compile_for_host(static_cast<const char*>(image));
  if (library == nullptr) return CUresult(kInvalidImage);
  return answer(__func__, true,
                [&] { return *module = reinterpret_cast<CUmodule>(new Module{library}), true; });
}

CUresult cuModuleUnload(CUmodule module) {
  return answer(__func__, true, [&] {
    const std::unique_ptr<Module> owned(reinterpret_cast<Module*>(module));
    return dlclose(owned->library) == 0;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return answer(__func__, true, [&] {
    auto& [library, kernels] = *reinterpret_cast<Module*>(module);
    kernels[name] = {dlsym(library, name), *static_cast<decltype(Kernel::run)*>(dlsym(library, "launch"))};
    *function = reinterpret_cast<CUfunction>(&kernels[name]);
    return kernels[name].function != nullptr;
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, std::size_t size) {
  return answer(__func__, true, [&] {
    std::vector<char> bytes(size + kGuardBytes, kUnwritten);
    *address = reinterpret_cast<CUdeviceptr>(bytes.data());
    return size > 0 && allocations.emplace(*address, std::move(bytes)).second;
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return answer(__func__, true, [&] { return allocations.erase(address) == 1; });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, std::size_t size) {
  return answer(__func__, true, [&] {
    return on_host(to, size) != nullptr && std::memcpy(on_host(to, size), from, size) != nullptr;
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, std::size_t size) {
  return answer(__func__, true, [&] {
    return on_host(from, size) != nullptr && std::memcpy(to, on_host(from, size), size) != nullptr;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned rows, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return answer(__func__, true, [&] {
    const bool fits = blocks > 0 && rows > 0 && rows <= 65535 && threads <= 1024;
    if (!fits || blocks_z * threads_y * threads_z != 1 || std::exchange(fails_once, false)) return false;
    if (shared_bytes != 0 || stream != nullptr || extra != nullptr) return false;
    const Kernel& kernel = *reinterpret_cast<Kernel*>(function);
    kernel.run(kernel.function, rows, blocks, threads, parameters[0]);
    return true;
  });
}

nvrtcResult nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0, nvrtcResult{}; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int /*headers*/, const char* const* /*texts*/, const char* const* /*names*/) {
  *program = reinterpret_cast<nvrtcProgram>(new std::string(source));
  return {};
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { return delete &text_of(*program), nvrtcResult{}; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram /*program*/, int count, const char* const* options) {
  const auto is_for_the_device = [&] {
    return std::count(options, options + count, std::string("--gpu-architecture=sm_90")) == 1;
  };
  return nvrtcResult(answer(__func__, false, is_for_the_device));
}

const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "an error"; }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram /*program*/, std::size_t* size) {
  return *size = 1, nvrtcResult{};
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram /*program*/, char* log) { return *log = 0, nvrtcResult{}; }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  return *size = text_of(program).size(), nvrtcResult{};
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) {
  return text_of(program).copy(code, std::string::npos), nvrtcResult{};
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
