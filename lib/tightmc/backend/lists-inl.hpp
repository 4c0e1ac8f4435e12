// The kernels that take a list of operands. Compiled once for each instruction set, so the guard toggles.
#if defined(TIGHTMC_LISTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TIGHTMC_LISTS_INL
#undef TIGHTMC_LISTS_INL
#else
#define TIGHTMC_LISTS_INL
#endif

#include <algorithm>
#include <cmath>
#include <vector>

#include "tightmc/backend/kernels.hpp"
#include "tightmc/backend/math-inl.hpp"
#include "tightmc/graph/operations.hpp"

HWY_BEFORE_NAMESPACE();
namespace tightmc::HWY_NAMESPACE {

inline std::span<const Ref> list_of(const Instruction& instruction, const Frame& frame) {
  return {&frame.job->program.lists[instruction.in[0]], instruction.in[1]};
}

// A slot or an input, read alike: an input's every index is masked to the one vector that holds it.
class Operand {
 public:
  Operand(Ref ref, const Frame& frame) : mask_(is_input(ref) ? 0 : ~std::size_t{0}) {
    store(splat(is_input(ref) ? frame.inputs[input_index(ref)] : 0), copies_.data());
    values_ = is_input(ref) ? copies_.data() : frame.slot(ref);
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand() = default;

  HWY_INLINE Vector operator[](std::size_t path) const { return load(values_ + (path & mask_)); }

 private:
  std::array<double, kWidth> copies_;
  const double* values_;
  std::size_t mask_;
};

// A sum of exponentials and its first two derivatives.
struct ExponentialSum {
  alignas(64) std::array<Column, 3> moments;

  // At `z`, or at 0 if that is null.
  ExponentialSum(std::span<const Ref> terms, const Frame& frame, const double* z) {
    const std::size_t paths = frame.paths;
    for (Column& moment : moments)
      std::fill_n(moment.data(), paths, &moment == moments.data() ? kRootGuard : 0);
    for (std::size_t term = 0; term < terms.size(); term += 2) {
      const Operand size(terms[term], frame);
      const Operand slope(terms[term + 1], frame);
      for (std::size_t first = 0; first < paths; first += kBatch) {
        const auto exponent = [&](std::size_t i) HWY_ATTR { return slope[i] * load(z + i); };
        const Batch<Vector> growth = z == nullptr ? Batch<Vector>{splat(1), splat(1), splat(1), splat(1)}
                                                  : vector_exp(batch_at(first, exponent));
        for (std::size_t part = 0, i = first; part < growth.size(); ++part, i += kWidth) {
          Vector power = size[i] * growth[part];
          for (Column& moment : moments) {
            store(load(&moment[i]) + power, &moment[i]);
            power *= slope[i];
          }
        }
      }
    }
  }

  // The sum's logarithm, and that logarithm's first two derivatives.
  [[nodiscard]] HWY_INLINE std::array<Vector, 3> logarithm(std::size_t i) const {
    const Vector inverse = splat(1) / load(&moments[0][i]);
    const Vector slope = load(&moments[1][i]) * inverse;
    return {vector_log(load(&moments[0][i])), slope,
            hn::NegMulAdd(slope, slope, load(&moments[2][i]) * inverse)};
  }
};

// A lane stops moving once it has converged, so its root does not depend on its neighbours.
inline void root_kernel(const Instruction& instruction, Frame& frame) {
  const std::span<const Ref> terms = list_of(instruction, frame);
  const std::size_t rising = 2 * std::size_t{instruction.in[2]};
  double* z = frame.slot(instruction.out);
  alignas(64) Column moved;
  std::fill_n(z, frame.paths, 0);
  std::fill_n(moved.data(), frame.paths, 1);
  for (int step = 0; step < kRootMostSteps; ++step) {
    const ExponentialSum up_sum(terms.first(rising), frame, step == 0 ? nullptr : z);
    const ExponentialSum down_sum(terms.subspan(rising), frame, step == 0 ? nullptr : z);
    bool converged = true;
    for (std::size_t i = 0; i < frame.paths; i += kWidth) {
      const auto up = up_sum.logarithm(i);
      const auto down = down_sum.logarithm(i);
      const Vector gap = up[0] - down[0];
      const Vector slope = hn::Max(up[1] - down[1], splat(kRootGuard));
      const Vector newton = clamp(gap / slope, -1e3, 1e3);
      const Vector halley = clamp(splat(1) - newton * (up[2] - down[2]) / (slope + slope), 0.5, 2);
      const Vector last = load(z + i);
      const Vector next =
          nan_where(hn::IsNaN(gap), clamp(last - newton / halley, -kFarthestNormal, kFarthestNormal));
      const Vector now = hn::IfThenElse(load(&moved[i]) > splat(kRootLastStep), next, last);
      store(now, z + i);
      store(hn::Abs(now - last), &moved[i]);
      converged = converged && hn::AllFalse(Doubles(), load(&moved[i]) > splat(kRootLastStep));
    }
    if (converged) return;
  }
  for (std::size_t i = 0; i < frame.paths; i += kWidth) {
    store(nan_where(load(&moved[i]) > splat(kRootLastStep), load(z + i)), z + i);
  }
}

inline void lookup_kernel(const Instruction& instruction, Frame& frame) {
  const std::span<const Ref> list = list_of(instruction, frame);
  const double* index = frame.slot(list[0]);
  const double* table = frame.inputs + input_index(list[1]);  // A table's inputs are consecutive.
  const Vector last = splat(static_cast<double>(list.size() - 2));
  double* out = frame.slot(instruction.out);
  const std::size_t paths = frame.paths;
  const hn::Rebind<std::int32_t, Doubles> whole;
  alignas(64) std::array<std::int32_t, kLongestBlock> places;
  for (std::size_t i = 0; i < paths; i += kWidth) {
    const Vector at = load(index + i);
    hn::StoreU(hn::DemoteTo(whole, hn::Min(hn::IfThenElseZero(at > splat(0), at), last)), whole, &places[i]);
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < paths; ++i) out[i] = table[places[i]];
  for (std::size_t i = 0; i < paths; i += kWidth)
    store(nan_where(hn::IsNaN(load(index + i)), load(out + i)), out + i);
}

inline void external_kernel(const Instruction& instruction, Frame& frame) {
  std::vector<const double*> arguments;
  std::vector<std::vector<double>> fixed;
  for (const Ref ref : list_of(instruction, frame)) {
    if (is_input(ref)) fixed.emplace_back(frame.paths, frame.inputs[input_index(ref)]);
    arguments.push_back(is_input(ref) ? fixed.back().data() : frame.slot(ref));
  }
  frame.job->program.externals[instruction.in[2]](arguments, {frame.slot(instruction.out), frame.paths});
}

}  // namespace tightmc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
