#pragma once

// What a kernel needs of CUDA, for the host's compiler. It includes no header, which keeps a compile short.
#define __device__
#define __global__
#define __constant__
#define __forceinline__
#define __noinline__
#define __launch_bounds__(threads, blocks)

extern "C" {
double cos(double), erfc(double), exp(double), fabs(double), log(double), sin(double), sqrt(double);
double fma(double, double, double), fmax(double, double);
}

static struct { unsigned x, y; } blockIdx, blockDim, threadIdx;

inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline int __ffs(int x) { return __builtin_ffs(x); }

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}

inline double normcdf(double z) { return erfc(-z / sqrt(2.0)) / 2; }

// Abramowitz and Stegun's rough quantile, polished by Halley's method.
inline double normcdfinv(double p) {
  if (p > 0.5) return -normcdfinv(1 - p);
  const double t = sqrt(-2 * log(p));
  double z = (2.30753 + 0.27061 * t) / (1 + (0.99229 + 0.04481 * t) * t) - t;
  for (int step = 0; step < 3; ++step) {
    const double newton = (normcdf(z) - p) * exp(z * z / 2) * 2.5066282746310002;
    z -= newton / (1 + z * newton / 2);
  }
  return z;
}

// Blocks run from last to first: a kernel must not rely on their order.
template <class Launch>
void run_on_host(void* kernel, unsigned rows, unsigned blocks, unsigned threads, void* parameter) {
  blockDim.x = threads;
  for (blockIdx.y = rows; blockIdx.y-- > 0;) {
    for (blockIdx.x = blocks; blockIdx.x-- > 0;) {
      for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {
        reinterpret_cast<void (*)(Launch)>(kernel)(*static_cast<Launch*>(parameter));
      }
    }
  }
}

namespace tightmc {}
