#include "tightmc/backend/kernels.hpp"

#include <utility>

// Kernels need vectors whose width is known when they are compiled, and SSSE3 would add nothing to SSE4.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tightmc/backend/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "tightmc/backend/draws-inl.hpp"
#include "tightmc/backend/lists-inl.hpp"
#include "tightmc/backend/math-inl.hpp"
#include "tightmc/backend/tables-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tightmc::HWY_NAMESPACE {
namespace {

// The value of each elementwise operation, or an exponential's exponent. Extremes and choices pass a NaN on,
// so that no bad path is lost.
template <Op kOp>
HWY_INLINE Vector compute(Vector a, Vector b, Vector c, Vector d) {
  const auto either_nan = [&]() HWY_ATTR { return hn::Or(hn::IsNaN(a), hn::IsNaN(b)); };
  if constexpr (kOp == Op::add || kOp == Op::exp_of_sum) return a + b;
  if constexpr (kOp == Op::subtract) return a - b;
  if constexpr (kOp == Op::multiply || kOp == Op::accumulate_product) return a * b;
  if constexpr (kOp == Op::divide) return a / b;
  if constexpr (kOp == Op::quotient) return hn::IfThenZeroElse(a == splat(0), a / b);
  if constexpr (kOp == Op::negate) return hn::Neg(a);
  if constexpr (kOp == Op::max) return nan_where(either_nan(), hn::Max(a, b));
  if constexpr (kOp == Op::min) return nan_where(either_nan(), hn::Min(a, b));
  if constexpr (kOp == Op::sqrt) return hn::Sqrt(a);
  if constexpr (kOp == Op::log) return vector_log(a);
  if constexpr (kOp == Op::compare) return (a - b) + c;
  if constexpr (kOp == Op::select) return nan_where(hn::IsNaN(a), hn::IfThenElse(a > splat(0), b, c));
  if constexpr (kOp == Op::multiply_add) return hn::MulAdd(a, b, c);
  if constexpr (kOp == Op::multiply_subtract) return hn::MulSub(a, b, c);
  if constexpr (kOp == Op::subtract_product) return hn::NegMulAdd(a, b, c);
  if constexpr (kOp == Op::add_products) return hn::MulAdd(a, b, c * d);
  if constexpr (kOp == Op::multiply_twice) return a * b * c;
  if constexpr (kOp == Op::root_times_add) return hn::MulAdd(hn::Sqrt(a), b, c);
  if constexpr (kOp == Op::sum_times_add) return hn::MulAdd(a + b, c, d);
  return a;
}

// One operand of an elementwise kernel: an input held in a register, a slot, or nothing.
template <std::size_t kWhich, std::size_t kSize, unsigned kInputs>
class Source {
 public:
  HWY_INLINE Source(const Instruction& instruction, const Frame& frame)
      : slot_(kIsSlot ? frame.slot(instruction.in[kWhich]) : nullptr),
        input_(splat(kIsInput ? frame.inputs[instruction.in[kWhich]] : 0)) {}

  HWY_INLINE Vector operator[](std::size_t path) const { return kIsSlot ? load(slot_ + path) : input_; }

 private:
  static constexpr bool kIsInput = (kInputs >> kWhich & 1) != 0;
  static constexpr bool kIsSlot = kWhich < kSize && !kIsInput;
  const double* slot_;
  Vector input_;
};

template <Op kOp, std::size_t kSize, unsigned kInputs>
void elementwise(const Instruction& instruction, Frame& frame) {
  const Source<0, kSize, kInputs> a(instruction, frame);
  const Source<1, kSize, kInputs> b(instruction, frame);
  const Source<2, kSize, kInputs> c(instruction, frame);
  const Source<3, kSize, kInputs> d(instruction, frame);
  const auto at = [&](std::size_t i) HWY_ATTR { return compute<kOp>(a[i], b[i], c[i], d[i]); };
  const std::size_t paths = frame.paths;
  if constexpr (is_accumulation(kOp)) {
    double* out = frame.outputs + instruction.out * frame.output_stride;
    if (frame.keep_paths) {
      for (std::size_t i = 0; i < paths; i += kWidth) store(at(i), out + frame.first_path + i);
      return;
    }
    for (std::size_t lane = 0; lane < kReplicates; lane += 2 * kWidth) {
      Vector first = load(out + lane);
      Vector second = load(out + lane + kWidth);
      for (std::size_t i = lane; i < paths; i += kReplicates) {
        first += at(i);
        second += at(i + kWidth);
      }
      store(first, out + lane);
      store(second, out + lane + kWidth);
    }
  } else {
    double* out = frame.slot(instruction.out);
    for (std::size_t i = 0; i < paths; i += kBatch) {
      const Batch<Vector> values = batch_at(i, at);
      store(kOp == Op::exp || kOp == Op::exp_of_sum ? vector_exp(values) : values, out + i);
    }
  }
}

void argument_kernel(const Instruction& instruction, Frame& frame) {
  for (std::size_t path = 0; path < frame.paths; path += kReplicates) {
    std::copy_n(&frame.job->arguments[instruction.in[0] * kReplicates], kReplicates,
                frame.slot(instruction.out) + path);
  }
}

// An operation's kernel for each choice of which operands are inputs.
template <Op kOp, std::size_t kSize>
void enter(KernelTable& table) {
  [&]<unsigned... kInputs>(std::integer_sequence<unsigned, kInputs...>) {
    table[static_cast<std::size_t>(kOp)] = {&elementwise<kOp, kSize, kInputs>...};
  }
  (std::make_integer_sequence<unsigned, (1U << kSize) - (is_accumulation(kOp) ? 0 : 1)>());
}

KernelTable make_table() {
  KernelTable table{};
  enter<Op::add, 2>(table);
  enter<Op::subtract, 2>(table);
  enter<Op::multiply, 2>(table);
  enter<Op::divide, 2>(table);
  enter<Op::quotient, 2>(table);
  enter<Op::negate, 1>(table);
  enter<Op::max, 2>(table);
  enter<Op::min, 2>(table);
  enter<Op::sqrt, 1>(table);
  enter<Op::exp, 1>(table);
  enter<Op::log, 1>(table);
  enter<Op::compare, 3>(table);
  enter<Op::select, 3>(table);
  enter<Op::multiply_add, 3>(table);
  enter<Op::multiply_subtract, 3>(table);
  enter<Op::subtract_product, 3>(table);
  enter<Op::add_products, 4>(table);
  enter<Op::multiply_twice, 3>(table);
  enter<Op::exp_of_sum, 2>(table);
  enter<Op::root_times_add, 3>(table);
  enter<Op::sum_times_add, 4>(table);
  enter<Op::accumulate, 1>(table);
  enter<Op::accumulate_product, 2>(table);
  const auto row = [&](Op op) -> auto& { return table[static_cast<std::size_t>(op)]; };
  row(Op::both) = row(Op::min);
  row(Op::either) = row(Op::max);
  row(Op::flip) = row(Op::negate);
  row(Op::splice) = row(Op::select);
  row(Op::draw) = {draw_kernel};
  row(Op::argument) = {argument_kernel};
  row(Op::normal_cdf) = {normal_cdf_kernel};
  row(Op::inverse_normal) = {inverse_normal_kernel<false>};
  row(Op::normal_draw) = {inverse_normal_kernel<true>};
  row(Op::rectified).fill(rectified_kernel);
  row(Op::rectified_slope).fill(rectified_slope_kernel);
  row(Op::lookup) = {lookup_kernel};
  row(Op::root) = {root_kernel};
  row(Op::external) = {external_kernel};
  return table;
}

}  // namespace

const KernelTable* target_kernels() {
  static const KernelTable table = make_table();
  return &table;
}

}  // namespace tightmc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tightmc {

HWY_EXPORT(target_kernels);

const KernelTable& kernels() { return *HWY_DYNAMIC_DISPATCH(target_kernels)(); }

}  // namespace tightmc
#endif
