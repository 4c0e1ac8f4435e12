#pragma once

#include <string>
#include <vector>

namespace tightmc::cuda {

/// A shared library that is loaded at run time, and stays until the process ends.
class Library {
 public:
  /// Loads the file that the environment's `variable` names, or else the first of `files` that it can.
  /// Throws DeviceError, which calls the library `title`.
  Library(std::string title, const char* variable, std::vector<std::string> files);

  /// Throws DeviceError if it is not there.
  [[nodiscard]] void* symbol(const char* name) const;

  /// Loads a file from this library's own folder, if it is there, so that the library finds it by name.
  void load_neighbour(const std::string& file) const;

 private:
  std::string title_;
  void* handle_ = nullptr;
};

/// A C function of a library that returns a status, which is 0 for success.
template <class... Arguments>
struct Entry {
  Entry(const Library& library, const char* symbol)
      : name(symbol), call(reinterpret_cast<int (*)(Arguments...)>(library.symbol(symbol))) {}

  const char* name;
  int (*call)(Arguments...);
};

/// The CUDA toolkit's folder: CUDA_HOME, or else /usr/local/cuda.
std::string toolkit_folder();

}  // namespace tightmc::cuda
