#include "tightmc/backend/program.hpp"

#include <algorithm>
#include <numeric>

#include "tightmc/graph/operations.hpp"

namespace tightmc {
namespace {

// The graph's nodes, followed by one accumulation for each output.
class Compiler {
 public:
  Compiler(Graph& graph, std::span<const Real> outputs)
      : graph_(&graph), steps_(graph.size() + outputs.size()) {
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      steps_[graph.size() + output] = {.op = Op::accumulate, .size = 1, .in = {graph.ref(outputs[output])}};
    }
    program_.outputs = static_cast<std::uint32_t>(outputs.size());
    program_.inputs = graph.inputs();
    program_.externals = graph.externals();
  }

  Program run() && {
    count_uses();
    for (Ref ref = count() - 1; ref >= 0; --ref) {
      if (is_live(ref)) fuse(steps_[ref]);
    }
    list_users();
    // Outputs go in the order in which they were recorded, which for an adjoint is the reverse sweep.
    std::vector<Ref> outputs(program_.outputs);
    std::iota(outputs.begin(), outputs.end(), graph_->size());
    const auto age = [&](Ref ref) { return std::pair(std::max(steps_[ref].in[0], steps_[ref].in[1]), ref); };
    std::sort(outputs.begin(), outputs.end(), [&](Ref a, Ref b) { return age(a) < age(b); });
    for (const Ref output : outputs) demand(output);
    return std::move(program_);
  }

 private:
  struct Step {
    Op op = Op::draw;
    std::uint8_t size = 0;
    bool done = false;
    std::array<Ref, 4> in{};
    std::uint32_t tag = 0;
    std::int32_t uses = 0;     // By steps not yet emitted.
    std::int32_t waiting = 0;  // Operands not yet emitted.
    float work = 1;            // That leads to it, with a shared value's split among its users.
    std::uint32_t slot = 0;
    std::uint32_t first_user = 0;
    std::uint32_t users = 0;
  };

  [[nodiscard]] Ref count() const { return static_cast<Ref>(steps_.size()); }
  [[nodiscard]] bool is_live(Ref ref) const { return ref >= graph_->size() || steps_[ref].uses > 0; }

  [[nodiscard]] std::span<const Ref> operands(Ref ref) const {
    const Step& step = steps_[ref];
    return takes_list(step.op) ? graph_->operands(ref) : std::span(step.in.data(), step.size);
  }

  void count_uses() {
    for (Ref ref = count() - 1; ref >= 0; --ref) {
      if (!is_live(ref)) continue;
      Step& step = steps_[ref];
      if (ref < graph_->size()) {
        step.op = (*graph_)[ref].op;
        step.tag = (*graph_)[ref].tag;
        for (const Ref operand : takes_list(step.op) ? std::span<const Ref>() : graph_->operands(ref)) {
          step.in[step.size++] = operand;
        }
      }
      for (const Ref operand : operands(ref)) {
        if (!is_input(operand)) ++steps_[operand].uses;
      }
    }
  }

  // Takes over an operand that `op` makes and nothing else uses, and gives that operand's own operands.
  const Ref* absorb(Ref operand, Op op) {
    if (is_input(operand) || steps_[operand].op != op || steps_[operand].uses != 1) return nullptr;
    steps_[operand].uses = 0;
    return steps_[operand].in.data();
  }

  void fuse(Step& step) {
    const auto become = [&](Op op, std::initializer_list<Ref> in, std::uint32_t tag = 0) {
      step.op = op;
      step.tag = tag;
      step.size = static_cast<std::uint8_t>(in.size());
      std::copy(in.begin(), in.end(), step.in.begin());
    };
    const Ref a = step.in[0];
    const Ref b = step.in[1];
    if (step.op == Op::add || step.op == Op::multiply) {
      const bool adds = step.op == Op::add;
      const Ref* left = absorb(a, Op::multiply);
      const Ref* right = adds || left == nullptr ? absorb(b, Op::multiply) : nullptr;
      if (left != nullptr && right != nullptr)
        return become(Op::add_products, {left[0], left[1], right[0], right[1]});
      if (left == nullptr && right == nullptr) return;
      const Ref* product = left != nullptr ? left : right;
      const Ref other = left != nullptr ? b : a;
      if (const Ref* square = adds ? absorb(product[0], Op::sqrt) : nullptr)
        return become(Op::root_times_add, {square[0], product[1], other});
      if (const Ref* sum = adds ? absorb(product[0], Op::add) : nullptr)
        return become(Op::sum_times_add, {sum[0], sum[1], product[1], other});
      become(adds ? Op::multiply_add : Op::multiply_twice, {product[0], product[1], other});
    } else if (step.op == Op::subtract) {
      if (const Ref* in = absorb(b, Op::multiply)) return become(Op::subtract_product, {in[0], in[1], a});
      if (const Ref* in = absorb(a, Op::multiply)) return become(Op::multiply_subtract, {in[0], in[1], b});
    } else if (step.op == Op::exp) {
      if (const Ref* in = absorb(a, Op::add)) return become(Op::exp_of_sum, {in[0], in[1]});
    } else if (step.op == Op::inverse_normal) {
      if (absorb(a, Op::draw) != nullptr) return become(Op::normal_draw, {}, (*graph_)[a].tag);
    } else if (step.op == Op::accumulate) {
      if (const Ref* in = absorb(a, Op::multiply)) return become(Op::accumulate_product, {in[0], in[1]});
    }
  }

  void list_users() {
    std::uint32_t total = 0;
    std::size_t live = 0;
    for (Step& step : steps_) {
      step.first_user = total;
      total += step.uses;
    }
    users_.resize(total);
    for (Ref ref = 0; ref < count(); ++ref) {
      if (!is_live(ref)) continue;
      ++live;
      for (const Ref operand : operands(ref)) {
        if (is_input(operand)) continue;
        ++steps_[ref].waiting;
        steps_[ref].work += steps_[operand].work / static_cast<float>(steps_[operand].uses);
        users_[steps_[operand].first_user + steps_[operand].users++] = ref;
      }
    }
    program_.instructions.reserve(live);
  }

  // Depth first, the most work first, so that a running sum pulls the path along one step at a time. A list
  // is taken in the order in which it was recorded.
  void demand(Ref goal) {
    pending_.push_back(goal);
    while (!pending_.empty()) {
      const Ref ref = pending_.back();
      if (steps_[ref].waiting == 0) {
        pending_.pop_back();
        emit_and_follow(ref);
        continue;
      }
      const auto before = static_cast<std::ptrdiff_t>(pending_.size());
      for (const Ref operand : operands(ref)) {
        if (!is_input(operand) && !steps_[operand].done) pending_.push_back(operand);
      }
      std::sort(pending_.begin() + before, pending_.end(), [&](Ref a, Ref b) {
        return takes_list(steps_[ref].op) ? b < a
                                          : std::pair(steps_[a].work, b) < std::pair(steps_[b].work, a);
      });
    }
  }

  // Also emits whatever becomes ready and takes no new slot, so that side sums keep pace with the path.
  void emit_and_follow(Ref first) {
    ready_.push_back(first);
    while (!ready_.empty()) {
      const Ref ref = ready_.back();
      ready_.pop_back();
      if (steps_[ref].done) continue;
      emit(ref);
      for (const Ref user : users(ref)) {
        if (--steps_[user].waiting == 0 && frees_a_slot(user)) ready_.push_back(user);
      }
      for (const Ref operand : operands(ref)) {
        if (is_input(operand) || steps_[operand].uses != 1) continue;
        for (const Ref user : users(operand)) {
          if (!steps_[user].done && steps_[user].waiting == 0) ready_.push_back(user);
        }
      }
    }
  }

  [[nodiscard]] std::span<const Ref> users(Ref ref) const {
    return {users_.data() + steps_[ref].first_user, steps_[ref].users};
  }

  [[nodiscard]] bool frees_a_slot(Ref ref) const {
    const auto is_last_use = [&](Ref operand) { return !is_input(operand) && steps_[operand].uses == 1; };
    const auto in = operands(ref);
    return is_accumulation(steps_[ref].op) || std::any_of(in.begin(), in.end(), is_last_use);
  }

  void emit(Ref ref) {
    Step& step = steps_[ref];
    Instruction instruction{.op = step.op, .size = step.size};
    const auto in = operands(ref);
    const auto place = [&](Ref operand) {
      return is_input(operand) ? operand : static_cast<Ref>(steps_[operand].slot);
    };
    if (takes_list(step.op)) {
      instruction.in = {static_cast<std::uint32_t>(program_.lists.size()), (*graph_)[ref].size, step.tag};
      for (const Ref operand : in) program_.lists.push_back(place(operand));
      step.slot = take_slot();  // These kernels write before they have read everything.
    } else {
      instruction.in[0] = step.tag;
    }
    for (std::size_t which = 0; which < step.size; ++which) {
      if (is_input(in[which])) instruction.inputs |= 1U << which;
      instruction.in[which] = is_input(in[which]) ? input_index(in[which]) : steps_[in[which]].slot;
    }
    for (const Ref operand : in) {
      if (!is_input(operand) && --steps_[operand].uses == 0) free_slots_.push_back(steps_[operand].slot);
    }
    if (!takes_list(step.op)) step.slot = is_accumulation(step.op) ? ref - graph_->size() : take_slot();
    instruction.out = step.slot;
    step.done = true;
    program_.cost += cost(step.op, in.size());
    program_.instructions.push_back(instruction);
  }

  std::uint32_t take_slot() {
    if (free_slots_.empty()) return program_.slots++;
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  Graph* graph_;
  std::vector<Step> steps_;
  std::vector<Ref> users_;
  std::vector<Ref> pending_;
  std::vector<Ref> ready_;
  std::vector<std::uint32_t> free_slots_;
  Program program_;
};

}  // namespace

Program compile(Graph& graph, std::span<const Real> outputs) { return Compiler(graph, outputs).run(); }

}  // namespace tightmc
