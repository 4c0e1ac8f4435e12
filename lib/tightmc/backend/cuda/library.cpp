#include "tightmc/backend/cuda/library.hpp"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <utility>

#include "tightmc/backend/device.hpp"

namespace tightmc::cuda {

Library::Library(std::string title, const char* variable, std::vector<std::string> files)
    : title_(std::move(title)) {
  if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen != 0) files = {chosen};
  std::string reason;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (reason.empty()) reason = dlerror();
  }
  throw DeviceError("device is cuda, but " + title_ + " cannot be loaded (" + reason +
                    "); install it, give its file in " + variable + ", or use the device cpu");
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw DeviceError(title_ + " has no " + name + "; use one for CUDA 12 or later");
  return address;
}

void Library::load_neighbour(const std::string& file) const {
  std::array<char, PATH_MAX> folder{};
  if (dlinfo(handle_, RTLD_DI_ORIGIN, folder.data()) == 0)
    dlopen((folder.data() + ('/' + file)).c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::string toolkit_folder() {
  const char* home = std::getenv("CUDA_HOME");
  return home != nullptr && *home != 0 ? home : "/usr/local/cuda";
}

}  // namespace tightmc::cuda
