#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace tightmc::cuda {

/// Of memory on the device.
using Address = std::uint64_t;

/// The first GPU, through NVIDIA's driver. Any thread may call it. Every failure throws DeviceError.
class Driver {
 public:
  /// Loaded code and memory go back to the device with their last owner.
  using Module = std::shared_ptr<void>;
  using Memory = std::shared_ptr<const Address>;

  static constexpr std::uint64_t kBlockThreads = 128;

  Driver();

  [[nodiscard]] std::string name() const;
  [[nodiscard]] int architecture() const;  ///< 90 for compute capability 9.0.
  [[nodiscard]] int cuda_version() const;  ///< The major one.

  [[nodiscard]] Module load(const std::string& machine_code) const;
  [[nodiscard]] Memory allocate(std::size_t bytes) const;
  void upload(std::span<const std::byte> from, Address to) const;
  void download(Address from, std::span<std::byte> to) const;

  /// Runs a kernel of one parameter on `rows` of `threads` each, rounded up to whole blocks. Waits, and gives
  /// the seconds.
  double run(const Module& module, const char* kernel, void* parameter, std::uint64_t threads,
             std::size_t rows = 1) const;

 private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

}  // namespace tightmc::cuda
