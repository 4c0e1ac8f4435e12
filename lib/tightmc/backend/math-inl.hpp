// Elementary functions on vectors. Compiled once for each instruction set, so the guard toggles.
#if defined(TIGHTMC_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TIGHTMC_MATH_INL
#undef TIGHTMC_MATH_INL
#else
#define TIGHTMC_MATH_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <limits>
#include <numbers>

#include "tightmc/backend/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tightmc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Words = hn::RebindToUnsigned<Doubles>;
using Vector = hn::Vec<Doubles>;
using Bits = hn::Vec<Words>;
using Column = std::array<double, kLongestBlock>;

inline constexpr std::size_t kWidth = hn::MaxLanes(Doubles());
inline constexpr int kMantissaBits = 52;

HWY_INLINE Vector splat(double value) { return hn::Set(Doubles(), value); }
HWY_INLINE Bits splat_bits(std::uint64_t value) { return hn::Set(Words(), value); }
HWY_INLINE Vector load(const double* from) { return hn::LoadU(Doubles(), from); }
HWY_INLINE void store(Vector value, double* to) { hn::StoreU(value, Doubles(), to); }
HWY_INLINE Bits bits_of(Vector value) { return hn::BitCast(Words(), value); }
HWY_INLINE Vector from_bits(Bits bits) { return hn::BitCast(Doubles(), bits); }
HWY_INLINE Vector clamp(Vector x, double low, double high) {
  return hn::Min(hn::Max(x, splat(low)), splat(high));
}

// Several vectors that take each step together. One alone would wait on its own last result most of the time.
template <class V>
using Batch = std::array<V, 4>;
inline constexpr std::size_t kBatch = 4 * kWidth;

template <class Function, class... V>
HWY_INLINE auto each(Function function, const Batch<V>&... in) {
  return std::array{function(in[0]...), function(in[1]...), function(in[2]...), function(in[3]...)};
}

// From a function of a vector's first path.
template <class At>
HWY_INLINE auto batch_at(std::size_t path, At at) {
  return std::array{at(path), at(path + kWidth), at(path + 2 * kWidth), at(path + 3 * kWidth)};
}

HWY_INLINE void store(const Batch<Vector>& values, double* to) {
  for (std::size_t part = 0; part < values.size(); ++part) store(values[part], to + part * kWidth);
}

// A mask's lanes are all ones, which is a NaN.
HWY_INLINE Vector nan_where(hn::Mask<Doubles> mask, Vector value) {
  return hn::Or(value, hn::VecFromMask(Doubles(), mask));
}

// Horner's rule, from the highest power down.
template <class... Rest>
HWY_INLINE Vector horner(Vector x, double first, Rest... rest) {
  Vector sum = splat(first);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

template <class... Rest>
HWY_INLINE Batch<Vector> horner(const Batch<Vector>& x, double first, Rest... rest) {
  Batch<Vector> sum{splat(first), splat(first), splat(first), splat(first)};
  ((sum = each([rest](Vector so_far, Vector at) HWY_ATTR { return hn::MulAdd(so_far, at, splat(rest)); }, sum,
               x)),
   ...);
  return sum;
}

// exp(x) = 2^k exp(r), with exp(r) by the polynomial through Chebyshev's nodes for r within ln(2) / 2.
// `scale` takes that, and k in a double's exponent field.
template <class Scale>
HWY_INLINE Batch<Vector> exp_by_parts(const Batch<Vector>& x, Scale scale) {
  constexpr double kRound = 0x1.8p52;  // Adding it leaves k in the low bits.
  const auto round = [](Vector whole)
                         HWY_ATTR { return hn::MulAdd(whole, splat(std::numbers::log2e), splat(kRound)); };
  const auto reduce = [](Vector whole, Vector rounded) HWY_ATTR {
    constexpr double kLn2High = 0x1.62e42fefp-1;
    constexpr double kLn2Low = 0x1.473de6af278edp-34;
    const Vector k = rounded - splat(kRound);
    return hn::NegMulAdd(k, splat(kLn2Low), hn::NegMulAdd(k, splat(kLn2High), whole));
  };
  const Batch<Vector> rounded = each(round, x);
  const Batch<Vector> rest =
      horner(each(reduce, x, rounded), 2.5100377640524502e-08, 2.7620078203816056e-07, 2.7557268476503445e-06,
             2.4801521317484063e-05, 0.00019841269863043, 0.0013888888917199863, 0.008333333333330063,
             0.04166666666662416, 0.16666666666666669, 0.5000000000000001, 1.0, 1.0);
  return each([&](Vector part, Vector k)
                  HWY_ATTR { return scale(part, hn::ShiftLeft<kMantissaBits>(bits_of(k))); },
              rest, rounded);
}

HWY_INLINE Batch<Vector> vector_exp(const Batch<Vector>& x) {
  constexpr double kOrdinary = 707;  // Up to this size, the exponential is an ordinary double.
  const Vector size = (hn::Abs(x[0]) + hn::Abs(x[1])) + (hn::Abs(x[2]) + hn::Abs(x[3]));
  if (HWY_LIKELY(hn::AllTrue(Doubles(), size < splat(kOrdinary))))
    return exp_by_parts(x, [](Vector part, Bits k) HWY_ATTR { return from_bits(bits_of(part) + k); });
  // At these ends 2^k is 0 or infinity.
  const Batch<Vector> held =
      exp_by_parts(each([](Vector whole) HWY_ATTR { return clamp(whole, -709.1, 709.8); }, x),
                   [](Vector part, Bits k) HWY_ATTR { return part * from_bits(bits_of(splat(1)) + k); });
  return each([](Vector whole, Vector value) HWY_ATTR { return nan_where(hn::IsNaN(whole), value); }, x,
              held);
}

// k ln 2 + 2 atanh((m - 1) / (m + 1)), with m within a factor sqrt(2) of 1.
HWY_INLINE Vector log_of_ordinary(Vector x) {
  const Bits one = bits_of(splat(1));
  const Bits exponent =
      hn::ShiftRight<kMantissaBits>(bits_of(x) + (one - bits_of(splat(std::numbers::sqrt2 / 2))));
  const Vector m = from_bits(bits_of(x) + one - hn::ShiftLeft<kMantissaBits>(exponent));
  const Vector k = from_bits(hn::Or(exponent, bits_of(splat(0x1p52)))) - splat(0x1p52 + 1023);
  const Vector s = (m - splat(1)) / (m + splat(1));
  const Vector square = s * s;
  const Vector fourth = square * square;
  const Vector even = horner(fourth, 2.0 / 17, 2.0 / 13, 2.0 / 9, 2.0 / 5, 2.0);
  const Vector odd = horner(fourth, 2.0 / 19, 2.0 / 15, 2.0 / 11, 2.0 / 7, 2.0 / 3);
  return hn::MulAdd(hn::MulAdd(odd, square, even), s, k * splat(std::numbers::ln2));
}

HWY_INLINE Vector vector_log(Vector x) {
  const Vector infinity = splat(std::numeric_limits<double>::infinity());
  const auto ordinary = hn::And(x > splat(0x1p-1000), x < infinity);
  if (HWY_LIKELY(hn::AllTrue(Doubles(), ordinary))) return log_of_ordinary(x);
  const Vector of_tiny = log_of_ordinary(x * splat(0x1p100)) - splat(100 * std::numbers::ln2);
  const Vector of_end = hn::IfThenElse(x == splat(0), hn::Neg(infinity), nan_where(x < splat(0), x));
  return hn::IfThenElse(ordinary, log_of_ordinary(x),
                        hn::IfThenElse(hn::And(x > splat(0), x < infinity), of_tiny, of_end));
}

}  // namespace tightmc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
