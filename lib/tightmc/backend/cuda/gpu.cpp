#include "tightmc/backend/cuda/gpu.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "tightmc/backend/cuda/cohort.hpp"
#include "tightmc/backend/cuda/source.hpp"
#include "tightmc/backend/device.hpp"

namespace tightmc::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(std::shared_ptr<Gpu> gpu, std::shared_ptr<const Backend> cpu)
      : gpu_(std::move(gpu)), cpu_(std::move(cpu)) {}

  [[nodiscard]] std::string_view name() const override { return launched_ ? "cuda" : cpu_->name(); }
  [[nodiscard]] std::uint64_t chunks_a_call() const override { return 4096; }

  // Where a job runs changes its last bits, so that must not depend on what else is in the book.
  void add(const Job& job, Points points, Sums& total) const override {
    const bool is_one_point = points.end == 1;  // As for a price by formula.
    if (is_one_point || !job.program.externals.empty() || !job.arguments.empty())
      return cpu_->add(job, points, total);
    merge(gpu_->sum(job, points), total);
    launched_ = true;
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<const Backend> cpu_;
  mutable std::atomic<bool> launched_ = false;
};

}  // namespace

Gpu::Gpu(const GpuOptions& options) : options_(options), nvrtc_(driver_.cuda_version()) {}

// Whoever gets the device first serves all that wait for it.
Sums Gpu::sum(const Job& job, Points points) {
  Order order{&job, points};
  Key key{encode(job.program), job.program.lists};
  {
    const std::lock_guard lock(waiting_mutex_);
    waiting_.emplace_back(&order, std::move(key));
  }
  // A cohort of very long programs would fill the host's memory.
  constexpr std::size_t kLongestToWait = 1 << 15;
  if (job.program.instructions.size() <= kLongestToWait) wait_for_cohort();

  const std::lock_guard lock(mutex_);
  if (order.is_open()) {
    std::unique_lock taking(waiting_mutex_);
    Waiting taken = std::exchange(waiting_, {});
    taking.unlock();
    serve(taken);
  }
  if (order.error) std::rethrow_exception(order.error);
  if (order.is_open()) throw DeviceError("the host ran out of memory while it prepared a launch");
  return std::move(order.sums);
}

Usage Gpu::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Gpu::serve(Waiting& waiting) {
  constexpr std::size_t kMostShapeBytes = 1 << 27;
  if (shape_bytes_ > kMostShapeBytes) {
    shapes_.clear();
    shape_bytes_ = 0;
  }
  std::map<Shape*, std::vector<Order*>> by_shape;
  for (auto& [order, key] : waiting) {
    const std::size_t bytes = (key.first.size() + key.second.size()) * sizeof(Ref);
    const auto [known, is_new] = shapes_.try_emplace(std::move(key));
    if (is_new) shape_bytes_ += bytes;
    known->second.work += order->work();
    order->steps = &known->first.first;
    by_shape[&known->second].push_back(order);
  }
  std::vector<Order*> from_table;
  for (const auto& [shape, orders] : by_shape) {
    if (earns_kernel(*shape, orders.front()->job->program)) {
      run(shape, orders);
    } else {
      from_table.insert(from_table.end(), orders.begin(), orders.end());
    }
  }
  run(nullptr, from_table);
}

// A shape is compiled once it has spent about as long on the table-driven kernel as compiling takes, so that
// a varied book loses at most half its time. The first few short kernels do not wait so long: they are those
// of a big job that is priced alone.
bool Gpu::earns_kernel(Shape& shape, const Program& program) {
  constexpr std::uint64_t kEarlyCompiles = 4;
  constexpr double kStatementsInRoutines = 200;
  constexpr double kWorkAStatement = 0.25;  // Of work_to_print.
  if (shape.module) return true;
  if (shape.work < options_.work_to_print) return false;
  if (!std::exchange(shape.was_printed, true)) shape.printed = print(program);
  if (!shape.printed) return false;
  if (shape.printed->is_short() && usage_.compiles < kEarlyCompiles) return true;
  const double statements = kStatementsInRoutines + static_cast<double>(shape.printed->statements);
  return shape.work >= options_.work_to_print * kWorkAStatement * statements;
}

void Gpu::run(Shape* shape, Orders orders) {
  Driver::Module& module = shape != nullptr ? shape->module : table_driven_;
  while (!orders.empty()) {
    const Orders part = first_launch(orders);
    orders = orders.subspan(part.size());
    try {
      if (!module) module = build(shape != nullptr ? shape->printed->source : table_driven_source());
      Launch launch(part, shape == nullptr);
      usage_.kernel_seconds += launch.run(driver_, module, workspace(launch.bytes()));
      ++usage_.launches;
    } catch (...) {
      for (Order* order : part) order->error = std::current_exception();
    }
  }
}

Driver::Module Gpu::build(const std::string& source) {
  const auto start = std::chrono::steady_clock::now();
  Driver::Module module = driver_.load(nvrtc_.compile(source, driver_.architecture()));
  usage_.compile_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++usage_.compiles;
  return module;
}

Address Gpu::workspace(std::size_t bytes) {
  if (!memory_ || memory_bytes_ < bytes) {
    memory_.reset();
    memory_ = driver_.allocate(bytes);
    memory_bytes_ = bytes;
  }
  return *memory_;
}

std::shared_ptr<const Backend> cuda_backend(std::shared_ptr<Gpu> gpu, std::shared_ptr<const Backend> cpu) {
  return std::make_shared<CudaBackend>(std::move(gpu), std::move(cpu));
}

}  // namespace tightmc::cuda
