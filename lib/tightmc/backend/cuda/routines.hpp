#pragma once

#include <cstdint>
#include <string_view>

#include "tightmc/backend/cuda/driver.hpp"

// The part of a kernel that is the same for every program. source.cpp prints the constants that it uses.
namespace tightmc::cuda {

/// One job's part in a launch, field for field as in kRoutines. A launch's memory starts with its tasks.
struct Task {
  // Offsets in that memory.
  Address inputs, steps, lists, directions, scrambles;
  Address sums;    ///< [warp][output][replicate]
  Address slots;   ///< [warp][slot][replicate]
  Address folded;  ///< [row][output][replicate]

  std::uint64_t step_count, slot_count, outputs;
  std::uint64_t key, sobol_dimensions, latin_bits;
  std::uint64_t begin, end;  ///< Points.
  std::uint64_t warps;
  std::uint64_t rows;  ///< Of sums that `fold` leaves for the host to add.
};

// These follow graph/rectified.cpp, on its table.
inline constexpr std::string_view kRectifiedRoutines = R"cuda(
// A row's cubics, with z times the second added to the first, and where the dispersion lies in that row.
struct RectifiedPiece {
  __device__ __forceinline__ RectifiedPiece(double dispersion, double z) {
    const long long shift = 52 - kPieceBits, first = (long long)(kFirstOctave + 1023) << 52;
    const long long last = ((long long)kRows << shift) - 1, past = __double_as_longlong(dispersion) - first;
    const long long inside = !(dispersion > 0) || past < 0 ? 0 : past > last ? last : past;
    row = (int)(inside >> shift);
    offset = __longlong_as_double((inside & ((1LL << shift) - 1)) | 0x3ff0000000000000LL) - (1 + 0.5 / (1 << kPieceBits));
    for (int power = 0; power < 4; ++power) cubic[power] = fma(kRectifiedRows[row][4 + power], z, kRectifiedRows[row][power]);
  }
  int row;
  double offset, cubic[4];
};

ROUTINE double rectified(double mean, double variance, double z) {
  const double inverse = 1 / mean, size = variance * inverse;
  const RectifiedPiece at(size * inverse, z);
  const double line = fma(fma(fma(at.cubic[3], at.offset, at.cubic[2]), at.offset, at.cubic[1]), at.offset, at.cubic[0]);
  const double root = line < 0 ? 0 : line;
  return size * root * (root + kRectifiedOffset);
}

ROUTINE double rectified_slope(double dispersion, double z) {
  const RectifiedPiece at(dispersion, z);
  if (at.row == 0 || at.row == kRows - 1) return 0;
  const double per_octave = __longlong_as_double((long long)(1023 - kFirstOctave - (at.row >> kPieceBits)) << 52);
  return fma(fma(3 * at.cubic[3], at.offset, 2 * at.cubic[2]), at.offset, at.cubic[1]) * per_octave;
}
)cuda";

inline constexpr std::string_view kRoutines = R"cuda(
struct Task {
  u64 inputs, steps, lists, directions, scrambles, sums, slots, folded;
  u64 step_count, slot_count, outputs, key, sobol_dimensions, latin_bits, begin, end, warps, rows;
};

// Row y of the grid's blocks works on task y.
struct Launch {
  char* memory;
  template <class Element>
  __device__ Element* at(u64 offset) const { return (Element*)(memory + offset); }
};

struct Draws {
  const u32 *directions, *scrambles;
  u64 key;
  u32 sobol_dimensions, latin_bits;
};

struct Path {
  Draws job;
  u64 point, seed;
  u32 replicate;
};

__device__ double not_a_number() { return __longlong_as_double(0x7ff8000000000000LL); }
__device__ double clamp(double x, double low, double high) { return x < low ? low : x > high ? high : x; }

// Straight-line code calls each ROUTINE, so that it compiles sooner and fits the cache. Loops inline them.
// CUDA's own functions spend two instructions on loading each coefficient, so the two that run at every step
// have their usual case here, with coefficients in constant memory.
template <int kSize>
__device__ __forceinline__ double horner(const double (&coefficients)[kSize], double x) {
  double sum = coefficients[0];
#pragma unroll
  for (int i = 1; i < kSize; ++i) sum = fma(sum, x, coefficients[i]);
  return sum;
}

__constant__ double kExpSeries[] = {1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
                                    1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1};
__constant__ double kLog2E = 0x1.71547652b82fep0, kLn2High = 0x1.62e42fefa39efp-1, kLn2Low = 0x1.abc9e3b39803fp-56;

__device__ __noinline__ double extreme_exp(double x) { return ::exp(x); }
ROUTINE double exp(double x) {
  if (!(fabs(x) < 700)) return extreme_exp(x);
  const double shifted = fma(x, kLog2E, 0x1.8p52), octaves = shifted - 0x1.8p52;
  const double mantissa = horner(kExpSeries, fma(-octaves, kLn2Low, fma(-octaves, kLn2High, x)));
  return __longlong_as_double(__double_as_longlong(mantissa) + ((u64)__double_as_longlong(shifted) << 52));
}

// The quantile over p - 1/2, as a ratio of polynomials in t = p (1 - p) from 2^-10 to 1/4. It interpolates at
// 31 points spaced as Jacobi's dn^2, and is within 3e-16 before rounding.
__constant__ double kQuantileAbove[] = {
    0.46245448303261316, 6.623962505406654, 13.333377183726943, 8.468698642926016, 2.2180941953174895,
    0.27252744548368746, 0.01685174458165149, 0.000545167166458961, 9.398284680214712e-06,
    8.654809154953952e-08, 4.2026040842947945e-10, 1.0427131435178762e-12, 1.2468830885073853e-15,
    6.46703423325053e-19, 1.1831648922113373e-22, 4.556450394625261e-27};
__constant__ double kQuantileBelow[] = {
    1.0, 5.705346532102911, 7.52854600824023, 3.6397924468241545, 0.7802761435054932, 0.08189592447305076,
    0.0044486773568871985, 0.00012891220768030632, 2.0185845490708676e-06, 1.7054790417564415e-08,
    7.650852424266824e-11, 1.7609668612103644e-13, 1.955531557375142e-16, 9.38789903333349e-20,
    1.5709645078683468e-23, 5.312712420478441e-28};

__device__ __noinline__ double extreme_normcdfinv(double p) {
  return p > 0 && p < 1 ? ::normcdfinv(p < 0x1p-54 ? 0x1p-54 : p) : not_a_number();
}
ROUTINE double normcdfinv(double p) {
  const double t = fma(-p, p, p);
  if (!(t >= 0x1p-10)) return extreme_normcdfinv(p);
  return (p - 0.5) * (horner(kQuantileAbove, t) / horner(kQuantileBelow, t));
}

ROUTINE double log(double x) { return ::log(x); }
ROUTINE double normcdf(double z) { return ::normcdf(z); }

// Draws have the same bits as in draws-inl.hpp, which explains them.
__device__ u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * kMixer0;
  x = (x ^ (x >> 27)) * kMixer1;
  return x ^ (x >> 31);
}
__device__ u64 split_mix(u64 seed, u64 index) { return mix(seed + (index + 1) * kGoldenGamma); }
__device__ double to_uniform(u64 bits) {
  return __longlong_as_double((long long)(bits >> 12 | 0x3ff0000000000000ULL)) - (1 - 0x1p-53);
}

__device__ u64 sobol_bits(const Path& path, u32 dimension) {
  const u32* directions = path.job.directions + dimension * kSobolBits;
  const u32* addend = path.job.scrambles + dimension * 2 * kReplicates + path.replicate;
  const u32 multiplier = addend[kReplicates];
  u32 x = 0;
  for (u32 gray = (u32)path.point ^ (u32)path.point >> 1; gray != 0; gray &= gray - 1) {
    x ^= directions[__ffs((int)gray) - 1];
  }
  x = ((x ^ x * kScrambler0) + *addend) * multiplier;
  x ^= x * kScrambler1;
  x ^= x * kScrambler2;
  return (u64)__brev(x) << 32 | multiplier;
}

__device__ u64 hypercube_bits(const Path& path, u32 dimension, u64 within) {
  const int bits = (int)path.job.latin_bits;
  const u64 key = mix(split_mix(split_mix(~path.job.key, dimension), path.point >> bits) + path.replicate);
  u64 cell = path.point;
  for (int shift = 0; shift <= 33; shift += 11) {
    cell = (cell + (key >> shift)) * (kMixer0 | 1) & ((1ULL << bits) - 1);
    cell ^= cell >> (bits + 1) / 2;
  }
  return cell << (64 - bits) | (within >> 12 << 12) >> bits;
}

ROUTINE double draw(const Path& path, u32 dimension) {
  if (dimension < path.job.sobol_dimensions) return to_uniform(sobol_bits(path, dimension));
  const u64 bits = split_mix(path.seed, dimension);
  return to_uniform(path.job.latin_bits == 0 ? bits : hypercube_bits(path, dimension, bits));
}

__device__ double lookup(double index, const double* table, int size) {
  return index == index ? table[(int)clamp(index, 0, size - 1)] : index;
}

// A list of slots and inputs, in memory.
struct Operands {
  const int* refs;
  const double *inputs, *slots;
  __device__ double operator[](int which) const {
    return refs[which] < 0 ? inputs[~refs[which]] : slots[(u64)refs[which] * kReplicates];
  }
};

// The logarithm of a sum of exponentials, and its first two derivatives.
struct LogSum {
  double value, slope, curvature;
};

__device__ LogSum log_sum(Operands terms, int begin, int end, double z) {
  double sum = kRootGuard, first = 0, second = 0;
  for (int term = begin; term < end; ++term) {
    const double slope = terms[2 * term + 1];
    const double power = z == 0 ? terms[2 * term] : terms[2 * term] * exp(slope * z);
    sum += power;
    first += power * slope;
    second += power * slope * slope;
  }
  return {log(sum), first / sum, second / sum - first / sum * (first / sum)};
}

__device__ __noinline__ double root(Operands terms, int size, int rising) {
  double z = 0;
  for (int step = 0; step < kRootMostSteps && z == z; ++step) {
    const LogSum up = log_sum(terms, 0, rising, z), down = log_sum(terms, rising, size / 2, z);
    const double slope = up.slope - down.slope > kRootGuard ? up.slope - down.slope : kRootGuard;
    const double newton = clamp((up.value - down.value) / slope, -1e3, 1e3);
    const double halley = clamp(1 - newton * (up.curvature - down.curvature) / (2 * slope), 0.5, 2);
    const double last = z;
    z = clamp(z - newton / halley, -kFarthestNormal, kFarthestNormal);
    if (fabs(z - last) <= kRootLastStep) return z;
  }
  return not_a_number();
}

// If it were inlined, the compiler would work it out again for each draw to save two registers.
__device__ __noinline__ u64 seed_of(u64 key, u64 path) { return split_mix(key, path); }

// With __restrict__ pointers the compiler could hoist every input out of the loop over paths.
__device__ __forceinline__ void run_path(const Path& path, const int* steps, u32 step_count, const int* lists,
                                         const double* inputs, double* slots, double* sums);

// A warp takes every warps'th point, and each of its threads is one replicate, with sums of its own.
extern "C" __global__ void __launch_bounds__(kBlockThreads, kBlocksAMultiprocessor) simulate(const Launch launch) {
  const Task task = launch.at<Task>(0)[blockIdx.y];
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x, warp = thread / kReplicates;
  if (warp >= task.warps) return;
  const Draws draws = {launch.at<u32>(task.directions), launch.at<u32>(task.scrambles), task.key,
                       (u32)task.sobol_dimensions, (u32)task.latin_bits};
  Path path = {draws, task.begin + warp, 0, thread % kReplicates};
  double* sums = launch.at<double>(task.sums) + warp * task.outputs * kReplicates + path.replicate;
  double* slots = launch.at<double>(task.slots) + warp * task.slot_count * kReplicates + path.replicate;
  for (u64 output = 0; output < task.outputs; ++output) sums[output * kReplicates] = 0;
  for (; path.point < task.end; path.point += task.warps) {
    path.seed = seed_of(path.job.key, path.point * kReplicates + path.replicate);
    run_path(path, launch.at<int>(task.steps), (u32)task.step_count, launch.at<int>(task.lists),
             launch.at<double>(task.inputs), slots, sums);
  }
}

// Adds the warps' sums, in order, into fewer rows.
extern "C" __global__ void fold(const Launch launch) {
  const Task task = launch.at<Task>(0)[blockIdx.y];
  const u64 thread = (u64)blockIdx.x * blockDim.x + threadIdx.x, width = task.outputs * kReplicates;
  if (thread >= task.rows * width) return;
  const double* sums = launch.at<double>(task.sums);
  double total = 0;
#pragma unroll 8
  for (u64 at = thread; at < task.warps * width; at += task.rows * width) total += sums[at];
  launch.at<double>(task.folded)[thread] = total;
}

__device__ __forceinline__ void run_path(const Path& path, const int* steps, u32 step_count, const int* lists,
                                         const double* inputs, double* slots, double* sums))cuda";

}  // namespace tightmc::cuda
