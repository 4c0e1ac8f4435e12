#include "tightmc/backend/cuda/launch.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "tightmc/backend/backend.hpp"

namespace tightmc::cuda {
namespace {

// None of these depends on the GPU's size, so neither does the order of a sum.
constexpr std::uint64_t kMostWarps = 8192;
constexpr std::uint64_t kMostWorkspaceBytes = 1 << 30;
constexpr std::uint64_t kSumsForTheHost = 256;
constexpr std::uint64_t kLeastWarpsARow = 64;

constexpr std::size_t kMostTasks = 4096;
constexpr double kMostWork = 0x1p37;  // Progress is reported between launches.

std::uint64_t warp_bytes(const Program& program) {
  return (std::uint64_t{program.outputs} + program.slots) * sizeof(Replicates);
}

// All but the offsets.
Task task_of(const Order& order) {
  const Program& program = order.job->program;
  const Draws& draws = order.job->draws;
  const std::uint64_t warps =
      std::max<std::uint64_t>(1, std::min({kMostWorkspaceBytes / warp_bytes(program), kMostWarps,
                                           order.points.end - order.points.begin}));
  return {.step_count = program.instructions.size(),
          .slot_count = program.slots,
          .outputs = program.outputs,
          .key = draws.key,
          .sobol_dimensions = draws.sobol_dimensions(),
          .latin_bits = draws.latin_bits,
          .begin = order.points.begin,
          .end = order.points.end,
          .warps = warps,
          .rows = std::max<std::uint64_t>(
              1, std::min(kSumsForTheHost / program.outputs, warps / kLeastWarpsARow))};
}

std::size_t aligned(std::size_t bytes) {
  return (bytes + sizeof(Replicates) - 1) / sizeof(Replicates) * sizeof(Replicates);
}

}  // namespace

Orders first_launch(Orders orders) {
  std::uint64_t bytes = 0;
  double work = 0;
  std::size_t count = 0;
  for (const Order* order : orders) {
    bytes += task_of(*order).warps * warp_bytes(order->job->program);
    work += order->work();
    if (count == kMostTasks || (count > 0 && (bytes > kMostWorkspaceBytes || work > kMostWork))) break;
    ++count;
  }
  return orders.first(count);
}

template <class Element>
Address Launch::send(const std::vector<Element>& values) {
  const Address offset = sent_.size();
  const std::span<const std::byte> more = std::as_bytes(std::span(values));
  sent_.insert(sent_.end(), more.begin(), more.end());
  sent_.resize(bytes_ = aligned(sent_.size()));
  return offset;
}

Address Launch::reserve(std::uint64_t rows) {
  return std::exchange(bytes_, bytes_ + rows * sizeof(Replicates));
}

// What goes to the device lies together, and so does what comes back: each is one copy.
Launch::Launch(Orders orders, bool is_table_driven)
    : orders_(orders), sent_(aligned(orders.size() * sizeof(Task))) {
  std::map<const void*, std::pair<Address, Address>> shapes;
  for (const Order* order : orders) {
    const Job& job = *order->job;
    const auto [shape, is_new] = shapes.try_emplace(order->steps);
    if (is_new) shape->second = {is_table_driven ? send(*order->steps) : 0, send(job.program.lists)};
    Task& task = tasks_.emplace_back(task_of(*order));
    std::tie(task.steps, task.lists) = shape->second;
    task.inputs = send(job.program.inputs);
    task.directions = send(job.draws.directions);
    task.scrambles = send(job.draws.scrambles);
  }
  for (Task& task : tasks_) task.folded = reserve(task.rows * task.outputs);
  for (Task& task : tasks_) {
    task.sums = reserve(task.warps * task.outputs);
    task.slots = reserve(task.warps * task.slot_count);
  }
  std::memcpy(sent_.data(), tasks_.data(), tasks_.size() * sizeof(Task));
}

double Launch::run(const Driver& driver, const Driver::Module& module, Address memory) {
  std::uint64_t most_warps = 0;
  std::uint64_t most_folded = 0;
  for (const Task& task : tasks_) {
    most_warps = std::max(most_warps, task.warps);
    most_folded = std::max(most_folded, task.rows * task.outputs);
  }
  driver.upload(sent_, memory);
  double seconds = driver.run(module, "simulate", &memory, most_warps * kReplicates, tasks_.size());
  seconds += driver.run(module, "fold", &memory, most_folded * kReplicates, tasks_.size());
  Sums folded((tasks_.front().sums - tasks_.front().folded) / sizeof(Replicates));
  driver.download(memory + tasks_.front().folded, std::as_writable_bytes(std::span(folded)));

  auto next = folded.begin();
  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    Sums total(tasks_[index].outputs);
    const auto width = static_cast<std::ptrdiff_t>(total.size());
    for (std::uint64_t row = 0; row < tasks_[index].rows; ++row, next += width)
      merge(Sums(next, next + width), total);
    orders_[index]->sums = std::move(total);
  }
  return seconds;
}

}  // namespace tightmc::cuda
