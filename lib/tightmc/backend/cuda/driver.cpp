#include "tightmc/backend/cuda/driver.hpp"

#include <array>
#include <chrono>

#include "tightmc/backend/cuda/library.hpp"
#include "tightmc/backend/device.hpp"

namespace tightmc::cuda {

// The entries are named as cuda.h's macros name them, and take its handles as plain pointers.
struct Driver::Api {
  using Handle = void*;

  Api() {
    check(init, 0U);
    check(get_device, &device, 0);
    check(retain_context, &context, device);
  }
  ~Api() { release_context.call(device); }
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  void raise(const char* entry, int status) const {
    if (status == 0) return;
    const char* text = nullptr;
    error_text.call(status, &text);
    throw DeviceError(std::string("the CUDA device cannot be used: ") + entry + " failed with error " +
                      std::to_string(status) + " (" + (text != nullptr ? text : "unknown") + ")");
  }

  template <class Function, class... Arguments>
  void check(const Function& entry, Arguments... arguments) const {
    raise(entry.name, entry.call(arguments...));
  }

  // Calls an entry in our context, and leaves the thread's own as it was.
  template <class Function, class... Arguments>
  int within(const Function& entry, Arguments... arguments) const {
    if (const int status = push_context.call(context); status != 0) return status;
    const int status = entry.call(arguments...);
    Handle popped = nullptr;
    const int pop_status = pop_context.call(&popped);
    return status != 0 ? status : pop_status;
  }

  template <class Function, class... Arguments>
  void check_within(const Function& entry, Arguments... arguments) const {
    raise(entry.name, within(entry, arguments...));
  }

  Library library{"NVIDIA's driver", "TIGHTMC_LIBCUDA", {"libcuda.so.1"}};
  Entry<unsigned> init{library, "cuInit"};
  Entry<int, const char**> error_text{library, "cuGetErrorString"};
  Entry<int*> version{library, "cuDriverGetVersion"};
  Entry<int*, int> get_device{library, "cuDeviceGet"};
  Entry<char*, int, int> device_name{library, "cuDeviceGetName"};
  Entry<int*, int, int> attribute{library, "cuDeviceGetAttribute"};
  Entry<Handle*, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Entry<int> release_context{library, "cuDevicePrimaryCtxRelease_v2"};
  Entry<Handle> push_context{library, "cuCtxPushCurrent_v2"};
  Entry<Handle*> pop_context{library, "cuCtxPopCurrent_v2"};
  Entry<> synchronise{library, "cuCtxSynchronize"};
  Entry<Handle*, const void*> load{library, "cuModuleLoadData"};
  Entry<Handle> unload{library, "cuModuleUnload"};
  Entry<Handle*, Handle, const char*> find_kernel{library, "cuModuleGetFunction"};
  Entry<Address*, std::size_t> allocate{library, "cuMemAlloc_v2"};
  Entry<Address> free{library, "cuMemFree_v2"};
  Entry<Address, const void*, std::size_t> upload{library, "cuMemcpyHtoD_v2"};
  Entry<void*, Address, std::size_t> download{library, "cuMemcpyDtoH_v2"};
  // The kernel, the grid's three sizes, the block's three, shared memory, the stream, parameters and extras.
  Entry<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**>
      launch{library, "cuLaunchKernel"};
  int device = 0;
  Handle context = nullptr;
};

Driver::Driver() : api_(std::make_shared<Api>()) {}

std::string Driver::name() const {
  std::array<char, 256> text{};
  api_->check(api_->device_name, text.data(), static_cast<int>(text.size() - 1), api_->device);
  return text.data();
}

int Driver::architecture() const {
  constexpr int kCapabilityMajor = 75;
  constexpr int kCapabilityMinor = 76;
  int major = 0;
  int minor = 0;
  api_->check(api_->attribute, &major, kCapabilityMajor, api_->device);
  api_->check(api_->attribute, &minor, kCapabilityMinor, api_->device);
  return 10 * major + minor;
}

int Driver::cuda_version() const {
  int version = 0;
  api_->check(api_->version, &version);
  return version / 1000;
}

Driver::Module Driver::load(const std::string& machine_code) const {
  Api::Handle module = nullptr;
  api_->check_within(api_->load, &module, machine_code.data());
  return {module, [api = api_](Api::Handle handle) { api->within(api->unload, handle); }};
}

Driver::Memory Driver::allocate(std::size_t bytes) const {
  auto address = std::make_unique<Address>();
  api_->check_within(api_->allocate, address.get(), bytes);
  return {address.release(), [api = api_](const Address* owned) {
            api->within(api->free, *owned);
            delete owned;
          }};
}

void Driver::upload(std::span<const std::byte> from, Address to) const {
  api_->check_within(api_->upload, to, from.data(), from.size());
}

void Driver::download(Address from, std::span<std::byte> to) const {
  api_->check_within(api_->download, to.data(), from, to.size());
}

double Driver::run(const Module& module, const char* kernel, void* parameter, std::uint64_t threads,
                   std::size_t rows) const {
  Api::Handle function = nullptr;
  api_->check_within(api_->find_kernel, &function, module.get(), kernel);
  const auto blocks = static_cast<unsigned>((threads + kBlockThreads - 1) / kBlockThreads);
  const auto start = std::chrono::steady_clock::now();
  api_->check_within(api_->launch, function, blocks, static_cast<unsigned>(rows), 1U, unsigned{kBlockThreads},
                     1U, 1U, 0U, nullptr, &parameter, nullptr);
  api_->check_within(api_->synchronise);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace tightmc::cuda
