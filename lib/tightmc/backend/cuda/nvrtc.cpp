#include "tightmc/backend/cuda/nvrtc.hpp"

#include <algorithm>
#include <memory>

#include "tightmc/backend/device.hpp"

namespace tightmc::cuda {
namespace {

std::vector<std::string> nvrtc_files(int cuda_version) {
  constexpr int kOldest = 12;
  std::vector<std::string> files;
  for (int version = std::max(cuda_version, kOldest); version >= kOldest; --version) {
    const std::string name = "libnvrtc.so." + std::to_string(version);
    files.insert(files.end(), {name, toolkit_folder() + "/lib64/" + name});
  }
  return files;
}

}  // namespace

Nvrtc::Nvrtc(int cuda_version) : library_("NVRTC", "TIGHTMC_LIBNVRTC", nvrtc_files(cuda_version)) {
  // NVRTC looks for these on the loader's path, and NVIDIA's Python package of it is not on that path.
  int major = 0;
  int minor = 0;
  check(Entry<int*, int*>(library_, "nvrtcVersion").call(&major, &minor));
  library_.load_neighbour("libnvrtc-builtins.so." + std::to_string(major) + '.' + std::to_string(minor));
}

std::string Nvrtc::compile(const std::string& source, int architecture,
                           std::vector<std::string> options) const {
  options.insert(options.end(), {"--gpu-architecture=sm_" + std::to_string(architecture), "--std=c++17"});
  std::vector<const char*> words(options.size());
  std::transform(options.begin(), options.end(), words.begin(),
                 [](const auto& word) { return word.c_str(); });

  Handle program = nullptr;
  check(create_.call(&program, source.c_str(), "tightmc.cu", 0, nullptr, nullptr));
  const std::unique_ptr<Handle, int (*)(Handle*)> owner(&program, destroy_.call);
  const auto fetch = [&](const Entry<Handle, std::size_t*>& measure, const Entry<Handle, char*>& copy) {
    std::size_t size = 0;
    check(measure.call(program, &size));
    std::string bytes(size, '\0');
    check(copy.call(program, bytes.data()));
    return bytes;
  };
  if (const int status = compile_.call(program, static_cast<int>(words.size()), words.data()); status != 0) {
    const std::string log = fetch(log_size_, log_);
    check(status, ": " + log.substr(0, log.find('\0')));
  }
  return fetch(code_size_, code_);
}

void Nvrtc::check(int status, const std::string& log) const {
  if (status == 0) return;
  const auto describe = reinterpret_cast<const char* (*)(int)>(library_.symbol("nvrtcGetErrorString"));
  throw DeviceError(std::string("NVRTC failed with ") + describe(status) + log);
}

}  // namespace tightmc::cuda
