// The kernels that read an OctaveTable. Compiled once for each instruction set, so the guard toggles.
#if defined(TIGHTMC_TABLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TIGHTMC_TABLES_INL
#undef TIGHTMC_TABLES_INL
#else
#define TIGHTMC_TABLES_INL
#endif

#include <algorithm>

#include "tightmc/backend/draws-inl.hpp"
#include "tightmc/backend/normal_tables.hpp"
#include "tightmc/graph/rectified.hpp"

HWY_BEFORE_NAMESPACE();
namespace tightmc::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
// Two coefficients from every other lane's row. Loading rows and transposing them is far faster than
// gathering.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_pairs(Tag tag, const double* table, const std::uint64_t* offsets) {
  if constexpr (hn::MaxLanes(Tag()) <= 2) {
    return hn::Load(tag, table + offsets[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_pairs(half, table, offsets + hn::MaxLanes(half)),
                       load_pairs(half, table, offsets));
  }
}
#endif

// Each row's upper half is folded onto its lower by `factors`, which leaves a cubic.
HWY_INLINE Vector polynomial(const double* table, const std::uint64_t* offsets, Vector x,
                             const double* factors) {
#if HWY_TARGET == HWY_AVX2
  // A vector holds half a row, so folding first halves the transposition.
  const auto folded = [&](std::size_t lane) HWY_ATTR {
    return hn::MulAdd(load(table + offsets[lane] + 4), splat(factors[lane]), load(table + offsets[lane]));
  };
  const Doubles tag;
  const std::array rows{folded(0), folded(1), folded(2), folded(3)};
  const auto linear = [&](Vector even, Vector odd) HWY_ATTR {
    return hn::MulAdd(hn::InterleaveUpper(tag, even, odd), x, hn::InterleaveLower(even, odd));
  };
  const Vector low =
      linear(hn::ConcatLowerLower(tag, rows[2], rows[0]), hn::ConcatLowerLower(tag, rows[3], rows[1]));
  const Vector high =
      linear(hn::ConcatUpperUpper(tag, rows[2], rows[0]), hn::ConcatUpperUpper(tag, rows[3], rows[1]));
#else
  const auto pair = [&](std::size_t power) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
    return std::array{load(table + offsets[0] + power), load(table + offsets[0] + power + 1)};
#else
    const Vector even = load_pairs(Doubles(), table + power, offsets);
    const Vector odd = load_pairs(Doubles(), table + power, offsets + 1);
    return std::array{hn::InterleaveLower(even, odd), hn::InterleaveUpper(Doubles(), even, odd)};
#endif
  };
  const auto linear = [&](std::size_t power) HWY_ATTR {
    const auto lower = pair(power);
    const auto upper = pair(power + 4);
    return hn::MulAdd(hn::MulAdd(upper[1], load(factors), lower[1]), x,
                      hn::MulAdd(upper[0], load(factors), lower[0]));
  };
  const Vector low = linear(0);
  const Vector high = linear(2);
#endif
  return hn::MulAdd(high, x * x, low);
}

// A block's places in a table. They are found in a pass of their own, so that the next never waits for an
// address.
class Places {
  // Unless set, each argument must lie inside the table.
 public:
  static constexpr unsigned kClamps = 1;
  static constexpr unsigned kFourths = 2;  // Needed by value().

  // `argument` gives the vector at an index.
  template <unsigned kFlags, class Argument>
  HWY_INLINE void find(const OctaveTable& table, std::size_t paths, Argument argument) {
    constexpr int kShift = kMantissaBits - OctaveTable::kPieceBits;
    const auto first = static_cast<std::uint64_t>(table.first_octave + 1023) << kMantissaBits;
    const Vector low = from_bits(splat_bits(first));
    const Vector high =
        from_bits(splat_bits(first + (static_cast<std::uint64_t>(table.octaves) << kMantissaBits) - 1));
    rows_ = table.rows.front().data();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < paths; i += kWidth) {
      const Vector x = argument(i);
      const Bits inside =
          bits_of((kFlags & kClamps) != 0 ? hn::Min(hn::IfThenElse(x > low, x, low), high) : x);
      hn::Store(hn::ShiftLeft<3>(hn::ShiftRight<kShift>(inside - splat_bits(first))), Words(), &offsets_[i]);
      const Bits rest = hn::And(inside, splat_bits((std::uint64_t{1} << kShift) - 1));
      const Vector centred =
          from_bits(hn::Or(rest, bits_of(splat(1)))) - splat(1 + 0.5 / OctaveTable::kPieces);
      store(centred, &rests_[i]);
      if ((kFlags & kFourths) != 0) store((centred * centred) * (centred * centred), &fourths_[i]);
    }
  }

  // Of a row that is one polynomial.
  [[nodiscard]] HWY_INLINE Vector value(std::size_t i) const { return line(i, fourths_.data()); }

  // The row's first cubic plus `z` times its second.
  [[nodiscard]] HWY_INLINE Vector line(std::size_t i, const double* z) const {
    return polynomial(rows_, &offsets_[i], load(&rests_[i]), z + i);
  }

 private:
  alignas(64) std::array<std::uint64_t, kLongestBlock> offsets_;
  alignas(64) Column rests_;
  alignas(64) Column fourths_;
  const double* rows_;
};

// Probabilities under 2^-54 count as that, and those outside (0, 1) give NaN. A draw is neither.
template <bool kIsDraw>
void inverse_normal_kernel(const Instruction& instruction, Frame& frame) {
  if (kIsDraw) draw_kernel(instruction, frame);
  double* out = frame.slot(instruction.out);
  const double* in = kIsDraw ? out : frame.slot(instruction.in[0]);
  const std::size_t paths = frame.paths;
  const auto nearer_tail = [in](std::size_t i)
                               HWY_ATTR { return hn::Min(load(in + i), splat(1) - load(in + i)); };
  Places places;
  places.find<Places::kFourths | (kIsDraw ? 0 : Places::kClamps)>(quantile_table(), paths, nearer_tail);
  const auto quantile = [&](std::size_t i) HWY_ATTR {
    const Vector z = hn::CopySignToAbs(places.value(i), load(in + i) - splat(0.5));
    return kIsDraw ? z : nan_where(hn::Not(nearer_tail(i) > splat(0)), z);
  };
  for (std::size_t i = 0; i < paths; i += kBatch) store(batch_at(i, quantile), out + i);
}

inline void normal_cdf_kernel(const Instruction& instruction, Frame& frame) {
  const double* in = frame.slot(instruction.in[0]);
  double* out = frame.slot(instruction.out);
  const std::size_t paths = frame.paths;
  Places places;
  places.find<Places::kFourths | Places::kClamps>(
      tail_table(), paths, [in](std::size_t i) HWY_ATTR { return hn::Abs(load(in + i)) + splat(2); });
  alignas(64) Column densities;
  const auto exponent = [in](std::size_t i) HWY_ATTR { return load(in + i) * load(in + i) * splat(-0.5); };
  for (std::size_t i = 0; i < paths; i += kBatch) store(vector_exp(batch_at(i, exponent)), &densities[i]);
  const auto cdf = [&](std::size_t i) HWY_ATTR {
    const Vector tail = places.value(i) * load(&densities[i]);
    return hn::IfThenElse(load(in + i) > splat(0), splat(1) - tail, tail);
  };
  for (std::size_t i = 0; i < paths; i += kBatch) store(batch_at(i, cdf), out + i);
}

// An operand as a column. An input is copied into `spare`.
inline const double* column_of(const Instruction& instruction, std::size_t which, const Frame& frame,
                               Column& spare) {
  if ((instruction.inputs >> which & 1) == 0) return frame.slot(instruction.in[which]);
  std::fill_n(spare.data(), frame.paths, frame.inputs[instruction.in[which]]);
  return spare.data();
}

inline void rectified_kernel(const Instruction& instruction, Frame& frame) {
  const std::size_t paths = frame.paths;
  alignas(64) std::array<Column, 3> spare;
  const double* means = column_of(instruction, 0, frame, spare[0]);
  const double* variances = column_of(instruction, 1, frame, spare[1]);
  const double* z = column_of(instruction, 2, frame, spare[2]);
  double* sizes = spare[1].data();
  double* out = frame.slot(instruction.out);
  Places places;
  places.find<Places::kClamps>(rectified_table(), paths, [=](std::size_t i) HWY_ATTR {
    const Vector inverse = splat(1) / load(means + i);
    const Vector size = load(variances + i) * inverse;
    store(size, sizes + i);
    return size * inverse;
  });
  const auto value = [&](std::size_t i) HWY_ATTR {
    const Vector line = places.line(i, z);
    const Vector root = hn::IfThenZeroElse(line < splat(0), line);
    return load(sizes + i) * root * (root + splat(kRectifiedOffset));
  };
  for (std::size_t i = 0; i < paths; i += kBatch) store(batch_at(i, value), out + i);
}

inline void rectified_slope_kernel(const Instruction& instruction, Frame& frame) {
  const std::size_t paths = frame.paths;
  alignas(64) std::array<Column, 2> spare;
  const double* dispersions = column_of(instruction, 0, frame, spare[0]);
  const double* z = column_of(instruction, 1, frame, spare[1]);
  double* out = frame.slot(instruction.out);
  Places places;
  places.find<Places::kClamps>(rectified_slope_table(), paths,
                               [=](std::size_t i) HWY_ATTR { return load(dispersions + i); });
  const auto value = [&](std::size_t i) HWY_ATTR { return places.line(i, z); };
  for (std::size_t i = 0; i < paths; i += kBatch) store(batch_at(i, value), out + i);
}

}  // namespace tightmc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
