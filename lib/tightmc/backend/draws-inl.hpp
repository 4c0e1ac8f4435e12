// The kernel that makes uniforms. Compiled once for each instruction set, so the guard toggles.
#if defined(TIGHTMC_DRAWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TIGHTMC_DRAWS_INL
#undef TIGHTMC_DRAWS_INL
#else
#define TIGHTMC_DRAWS_INL
#endif

#include <algorithm>
#include <bit>

#include "tightmc/backend/kernels.hpp"
#include "tightmc/backend/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tightmc::HWY_NAMESPACE {

using HalfWords = hn::ScalableTag<std::uint32_t>;
using HalfBits = hn::Vec<HalfWords>;

HWY_INLINE HalfBits splat_half(std::uint32_t value) { return hn::Set(HalfWords(), value); }

// The low 64 bits of the product. Without a native one, three 32-bit products beat Highway's general form.
HWY_INLINE Bits times(Bits x, std::uint64_t factor) {
#if HWY_ARCH_X86 && (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4)
  const HalfBits low = hn::BitCast(HalfWords(), x);
  const HalfBits high = hn::BitCast(HalfWords(), hn::ShiftRight<32>(x));
  const Bits cross = hn::MulEven(high, splat_half(factor)) + hn::MulEven(low, splat_half(factor >> 32));
  return hn::MulEven(low, splat_half(factor)) + hn::ShiftLeft<32>(cross);
#else
  return x * splat_bits(factor);
#endif
}

// SplitMix64's outputs for some states.
HWY_INLINE Batch<Bits> mix(Batch<Bits> x) {
  x = each([](Bits one) HWY_ATTR { return hn::Xor(one, hn::ShiftRight<30>(one)); }, x);
  x = each([](Bits one) HWY_ATTR { return times(one, kMixers[0]); }, x);
  x = each([](Bits one) HWY_ATTR { return hn::Xor(one, hn::ShiftRight<27>(one)); }, x);
  x = each([](Bits one) HWY_ATTR { return times(one, kMixers[1]); }, x);
  return each([](Bits one) HWY_ATTR { return hn::Xor(one, hn::ShiftRight<31>(one)); }, x);
}

HWY_INLINE Bits mix(Bits x) { return mix(Batch<Bits>{x, x, x, x})[0]; }

// The middle of the cell that the top 52 bits name, so never 0 or 1.
HWY_INLINE Vector to_uniform(Bits bits) {
  return from_bits(hn::Or(hn::ShiftRight<64 - kMantissaBits>(bits), bits_of(splat(1)))) - splat(1 - 0x1p-53);
}

inline void draw_pseudo(Frame& frame, std::uint32_t dimension, double* out) {
  const std::size_t paths = frame.paths;
  std::uint64_t* seeds = frame.seeds.data();
  if (!frame.seeded) {
    Bits state =
        splat_bits(frame.job->draws.key) + times(hn::Iota(Words(), frame.first_path + 1), kGoldenGamma);
    for (std::size_t i = 0; i < paths; i += kWidth, state += splat_bits(kWidth * kGoldenGamma)) {
      hn::Store(mix(state), Words(), seeds + i);
    }
    frame.seeded = true;
  }
  const Bits offset = splat_bits((dimension + std::uint64_t{1}) * kGoldenGamma);
  const auto state = [&](std::size_t i) HWY_ATTR { return hn::Load(Words(), seeds + i) + offset; };
#pragma GCC unroll 2
  for (std::size_t i = 0; i < paths; i += kBatch) {
    const Batch<Bits> bits = mix(batch_at(i, state));
    store(each([](Bits one) HWY_ATTR { return to_uniform(one); }, bits), out + i);
  }
}

HWY_INLINE HalfBits reverse_bits(HalfBits x) {
#if HWY_TARGET == HWY_SCALAR
  const auto swap = [](HalfBits v, int width, std::uint32_t mask) {
    return hn::Or(hn::And(hn::ShiftRightSame(v, width), splat_half(mask)),
                  hn::ShiftLeftSame(hn::And(v, splat_half(mask)), width));
  };
  return swap(swap(swap(swap(swap(x, 1, 0x55555555), 2, 0x33333333), 4, 0x0f0f0f0f), 8, 0x00ff00ff), 16,
              0xffff);
#else
  alignas(16) static constexpr std::array<std::uint32_t, 4> kNibbles{0x0c040800, 0x0e060a02, 0x0d050901,
                                                                     0x0f070b03};
  alignas(16) static constexpr std::array<std::uint32_t, 4> kBytes{0x00010203, 0x04050607, 0x08090a0b,
                                                                   0x0c0d0e0f};
  const HalfBits nibbles = hn::LoadDup128(HalfWords(), kNibbles.data());
  const HalfBits low = hn::And(x, splat_half(0x0f0f0f0f));
  const HalfBits high = hn::And(hn::ShiftRight<4>(x), splat_half(0x0f0f0f0f));
  const HalfBits bytes =
      hn::Or(hn::TableLookupBytes(hn::ShiftLeft<4>(nibbles), low), hn::TableLookupBytes(nibbles, high));
  return hn::TableLookupBytes(bytes, hn::LoadDup128(HalfWords(), kBytes.data()));
#endif
}

HWY_INLINE Bits widen(const std::uint32_t* from) {
  return hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<std::uint32_t, Doubles>(), from));
}

// Sobol points in Gray-code order under a nested scramble. The lanes are replicates, so each point is worked
// out once. A uniform is the middle of one of 2^32 cells, moved within it by the replicate's own multiplier.
inline void draw_sobol(const Frame& frame, std::uint32_t dimension, double* out) {
  const Draws& draws = frame.job->draws;
  const std::uint32_t* directions = &draws.directions[dimension * kSobolBits];
  const std::uint32_t* addends = &draws.scrambles[dimension * 2 * kReplicates];
  const std::uint32_t* multipliers = addends + kReplicates;
  const std::size_t paths = frame.paths;
  auto point = static_cast<std::uint32_t>(frame.first_path / kReplicates);
  std::uint32_t reversed = 0;
  for (std::uint32_t gray = point ^ (point >> 1); gray != 0; gray &= gray - 1) {
    reversed ^= directions[std::countr_zero(gray)];
  }
  alignas(64) std::array<std::uint32_t, kLongestBlock> cells;
  for (std::size_t row = 0; row < paths; row += kReplicates) {
    const HalfBits start = splat_half(reversed ^ (reversed * kScramblers[0]));
    for (std::size_t i = 0; i < kReplicates; i += hn::Lanes(HalfWords())) {
      HalfBits x = (start + hn::LoadU(HalfWords(), addends + i)) * hn::LoadU(HalfWords(), multipliers + i);
      x = hn::Xor(x, x * splat_half(kScramblers[1]));
      x = hn::Xor(x, x * splat_half(kScramblers[2]));
      hn::Store(reverse_bits(x), HalfWords(), &cells[row + i]);
    }
    reversed ^= directions[std::countr_one(point++)];
  }
  for (std::size_t i = 0; i < kReplicates; i += kWidth) {
    const Bits within = widen(multipliers + i);
    for (std::size_t row = i; row < paths; row += kReplicates) {
      store(to_uniform(hn::Or(hn::ShiftLeft<32>(widen(&cells[row])), within)), out + row);
    }
  }
}

// Moves each uniform into the cell that a keyed permutation gives its point: rounds of adding, multiplying by
// an odd number and folding the high half down, each a bijection on latin_bits bits.
inline void spread_over_hypercube(const Frame& frame, std::uint32_t dimension, double* out) {
  const Draws& draws = frame.job->draws;
  const int bits = static_cast<int>(draws.latin_bits);
  const Bits cells = splat_bits((std::uint64_t{1} << bits) - 1);
  for (std::size_t i = 0; i < frame.paths; i += kWidth) {
    const std::uint64_t point = (frame.first_path + i) / kReplicates;
    const std::uint64_t cube = split_mix(split_mix(~draws.key, dimension), point >> bits);
    const Bits key = mix(hn::Iota(Words(), i % kReplicates) + splat_bits(cube));
    Bits cell = splat_bits(point);
    for (const int shift : {0, 11, 22, 33}) {
      cell = hn::And(times(cell + hn::ShiftRightSame(key, shift), kMixers[0] | 1), cells);
      cell = hn::Xor(cell, hn::ShiftRightSame(cell, (bits + 1) / 2));
    }
    const Bits within = hn::ShiftLeft<64 - kMantissaBits>(bits_of(load(out + i) + splat(1 - 0x1p-53)));
    store(to_uniform(hn::Or(hn::ShiftLeftSame(cell, 64 - bits), hn::ShiftRightSame(within, bits))), out + i);
  }
}

inline void draw_kernel(const Instruction& instruction, Frame& frame) {
  const Draws& draws = frame.job->draws;
  const std::uint32_t dimension = instruction.in[0];
  double* out = frame.slot(instruction.out);
  if (dimension < draws.sobol_dimensions()) {
    draw_sobol(frame, dimension, out);
  } else {
    draw_pseudo(frame, dimension, out);
    if (draws.latin_bits != 0) spread_over_hypercube(frame, dimension, out);
  }
}

}  // namespace tightmc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
