#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "tightmc/backend/backend.hpp"
#include "tightmc/backend/cuda/driver.hpp"
#include "tightmc/backend/cuda/launch.hpp"
#include "tightmc/backend/cuda/nvrtc.hpp"
#include "tightmc/backend/cuda/printer.hpp"

namespace tightmc::cuda {

struct GpuOptions {
  /// The work, in additions, from which a shape may get a kernel of its own: 0 for always and infinity for
  /// never. The first call of a big job has more. The bits do not depend on it.
  double work_to_print = 0x1p32;
};

/// What a Gpu has done so far.
struct Usage {
  std::uint64_t compiles = 0;
  std::uint64_t launches = 0;  ///< Of the kernel that simulates.
  double compile_seconds = 0;
  double kernel_seconds = 0;
};

/// A GPU with its compiled kernels and its memory. Throws DeviceError.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options = {});

  /// Calls from a cohort go in one launch for each kernel, and so do those that come while the GPU is busy. A
  /// launch that fails is an error for all that are in it. The order of the additions depends on the
  /// arguments alone.
  Sums sum(const Job& job, Points points);

  [[nodiscard]] Usage usage() const;

 private:
  /// A program's encoded instructions and its lists.
  using Key = std::pair<std::vector<Ref>, std::vector<Ref>>;

  struct Shape {
    double work = 0;
    bool was_printed = false;
    std::optional<Printed> printed;
    Driver::Module module;
  };

  using Waiting = std::vector<std::pair<Order*, Key>>;

  void serve(Waiting& waiting);
  bool earns_kernel(Shape& shape, const Program& program);
  /// On the shape's own kernel, or on the table-driven one if it is null.
  void run(Shape* shape, Orders orders);
  Driver::Module build(const std::string& source);
  Address workspace(std::size_t bytes);

  GpuOptions options_;
  Driver driver_;
  Nvrtc nvrtc_;
  std::mutex waiting_mutex_;
  Waiting waiting_;
  mutable std::mutex mutex_;  // Of all below, and of the waiting orders.
  Driver::Module table_driven_;
  std::map<Key, Shape> shapes_;
  std::size_t shape_bytes_ = 0;
  Driver::Memory memory_;
  std::size_t memory_bytes_ = 0;
  Usage usage_;
};

/// For one request: runs its jobs on `gpu`, but for those of one point or with arguments or external
/// functions. Its name is "cuda" once anything has run there, and until then the other's.
std::shared_ptr<const Backend> cuda_backend(std::shared_ptr<Gpu> gpu, std::shared_ptr<const Backend> cpu);

}  // namespace tightmc::cuda
