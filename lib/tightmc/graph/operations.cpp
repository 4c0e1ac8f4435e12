#include "tightmc/graph/operations.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "tightmc/graph/rectified.hpp"

namespace tightmc {
namespace {

using Values = std::span<const double>;
using Ranges = std::span<const Range>;
using Tag = std::uint32_t;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr Range kAnything{-kInfinity, kInfinity};
// Finite bounds on a normal let a volatility that is 0 but for a guard against division come out as certain.
constexpr double kUnbounded = 1e30;

double larger(double a, double b) { return a < b || std::isnan(b) ? b : a; }
double smaller(double a, double b) { return b < a || std::isnan(b) ? b : a; }
double cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double quantile(double probability) {
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  if (!(probability > 0 && probability < 1)) return kNaN;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, InDouble());
}

Real density(Real z) { return exp(z * z * -0.5) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2); }

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
Range sum(Range a, Range b) { return {a.low + b.low, a.high + b.high}; }
Range negative(Range a) { return {-a.high, -a.low}; }

Range product(Range a, Range b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Range ratio(Ranges r) {
  const bool straddles = r[1].low <= 0 && r[1].high >= 0;
  return product(r[0], straddles ? kAnything : Range{1 / r[1].high, 1 / r[1].low});
}

Range quantile_range(Ranges r) {
  return {r[0].low > 0 ? quantile(r[0].low) : -kUnbounded, r[0].high < 1 ? quantile(r[0].high) : kUnbounded};
}

void pass(const Reverse& at, std::initializer_list<Real> partials) {
  std::copy(partials.begin(), partials.end(), at.out.begin());
}

// The adjoint goes to the first of the last two operands where `distance` is above 0, else to the second.
void route(const Reverse& at, Real distance) {
  at.out[at.out.size() - 2] = splice(Mask(distance), at.adjoint, 0.0);
  at.out[at.out.size() - 1] = splice(Mask(distance), 0.0, at.adjoint);
}

void reverse_ratio(const Reverse& at) {
  const Real share = quotient(at.adjoint, at.in[1]);
  pass(at, {share, -(share * at.result)});
}

double rectified_value(Values x, Tag /*unused*/) {
  const double inverse = 1 / x[0];
  const double size = x[1] * inverse;
  const double root = larger(line_from(rectified_table(), size * inverse, x[2]), 0);
  return size * root * (root + kRectifiedOffset);
}

void reverse_rectified(const Reverse& at) {
  const Rectified parts(at.in[0], at.in[1]);
  const Real inverse = 1.0 / at.in[0];
  const Real dispersion = parts.size * inverse;
  const Real by_root = splice(Mask(at.result), at.adjoint, 0.0) * parts.size *
                       (parts.root(at.result) * 2.0 + kRectifiedOffset);
  // By the logarithms of the size and of the dispersion.
  const Real by_size = at.adjoint * at.result;
  const Real by_dispersion =
      by_root * (dispersion * Graph::current().append(Op::rectified_slope, {dispersion, at.in[2]}));
  pass(at, {(by_dispersion * -2.0 - by_size) * inverse, (by_size + by_dispersion) / at.in[1],
            by_root * parts.slope});
}

double solve_root(Values x, Tag rising) {
  double z = 0;
  for (int step = 0; step < kRootMostSteps; ++step) {
    std::array<std::array<double, 3>, 2> moments{{{kRootGuard}, {kRootGuard}}};
    for (std::size_t term = 0; 2 * term < x.size(); ++term) {
      const double slope = x[2 * term + 1];
      double power = x[2 * term] * std::exp(slope * z);
      for (double& moment : moments[term < rising ? 0 : 1]) {
        moment += power;
        power *= slope;
      }
    }
    const auto& [up, down] = moments;
    const auto spread = [](const auto& side) { return side[2] / side[0] - std::pow(side[1] / side[0], 2); };
    const double slope = std::max(up[1] / up[0] - down[1] / down[0], kRootGuard);
    const double newton = std::clamp((std::log(up[0]) - std::log(down[0])) / slope, -1e3, 1e3);
    const double halley = std::clamp(1 - newton * (spread(up) - spread(down)) / (2 * slope), 0.5, 2.0);
    const double last = z;
    z = std::clamp(z - newton / halley, -kFarthestNormal, kFarthestNormal);
    if (std::abs(z - last) <= kRootLastStep) return z;
  }
  return kNaN;
}

// By the implicit function theorem.
void reverse_root(const Reverse& at) {
  const std::size_t terms = at.in.size() / 2;
  Real steepness = kRootGuard;
  for (std::size_t term = 0; term < terms; ++term) {
    at.out[2 * term] = exp(at.in[2 * term + 1] * at.result);
    at.out[2 * term + 1] = at.in[2 * term] * at.out[2 * term];
    const Real part = at.out[2 * term + 1] * at.in[2 * term + 1];
    steepness = term < at.tag ? steepness + part : steepness - part;
  }
  const Real fall = quotient(at.adjoint, steepness);
  const std::array by_size{-fall, fall};
  const std::array by_slope{-fall * at.result, fall * at.result};
  for (std::size_t term = 0; term < terms; ++term) {
    at.out[2 * term] *= by_size[term < at.tag ? 0 : 1];
    at.out[2 * term + 1] *= by_slope[term < at.tag ? 0 : 1];
  }
}

double table_entry(Values x, Tag /*unused*/) {
  if (std::isnan(x[0])) return x[0];
  return x[1 + static_cast<std::size_t>(std::clamp(x[0], 0.0, static_cast<double>(x.size() - 2)))];
}

// Each entry is a cost, the value, the range, the derivatives and the CUDA text.
// clang-format off
constexpr Operation maximum() {
  return {1, [](Values x, Tag) { return larger(x[0], x[1]); },
          [](Ranges r) { return Range{std::max(r[0].low, r[1].low), std::max(r[0].high, r[1].high)}; },
          [](const Reverse& at) { route(at, at.in[0] - at.in[1]); }, "({0} < {1} || {1} != {1} ? {1} : {0})"};
}

constexpr Operation minimum() {
  return {1, [](Values x, Tag) { return smaller(x[0], x[1]); },
          [](Ranges r) { return Range{std::min(r[0].low, r[1].low), std::min(r[0].high, r[1].high)}; },
          [](const Reverse& at) { route(at, at.in[1] - at.in[0]); }, "({1} < {0} || {1} != {1} ? {1} : {0})"};
}

constexpr Operation negation() {
  return {1, [](Values x, Tag) { return -x[0]; },
          [](Ranges r) { return negative(r[0]); },
          [](const Reverse& at) { pass(at, {-at.adjoint}); }, "-{0}"};
}

constexpr Operation choice() {
  return {1, [](Values x, Tag) { return std::isnan(x[0]) ? x[0] : x[x[0] > 0 ? 1 : 2]; },
          [](Ranges r) { return r[0].low > 0 || r[0].high <= 0 ? r[r[0].low > 0 ? 1 : 2] : hull(r[1], r[2]); },
          [](const Reverse& at) { route(at, at.in[0]); }, "({0} > 0 ? {1} : {0} == {0} ? {2} : {0})"};
}

constexpr Operation fused(int cost, double (*value)(Values, Tag), std::string_view cuda) {
  return {cost, value, nullptr, nullptr, cuda};
}

// In the order of Op.
constexpr std::array<Operation, static_cast<std::size_t>(Op::count)> kOperations{{
    {/* draw */ 5, nullptr, [](Ranges) { return Range{0, 1}; }, nullptr, ""},
    {/* argument */ 1, nullptr, [](Ranges) { return Range{-kUnbounded, kUnbounded}; }, nullptr, ""},

    {/* add */ 1, [](Values x, Tag) { return x[0] + x[1]; },
     [](Ranges r) { return sum(r[0], r[1]); },
     [](const Reverse& at) { pass(at, {at.adjoint, at.adjoint}); }, "{0} + {1}"},

    {/* subtract */ 1, [](Values x, Tag) { return x[0] - x[1]; },
     [](Ranges r) { return sum(r[0], negative(r[1])); },
     [](const Reverse& at) { pass(at, {at.adjoint, -at.adjoint}); }, "{0} - {1}"},

    {/* multiply */ 1, [](Values x, Tag) { return x[0] * x[1]; },
     [](Ranges r) { return product(r[0], r[1]); },
     [](const Reverse& at) { pass(at, {at.adjoint * at.in[1], at.adjoint * at.in[0]}); }, "{0} * {1}"},

    {/* divide */ 3, [](Values x, Tag) { return x[0] / x[1]; }, ratio, reverse_ratio, "{0} / {1}"},

    {/* quotient */ 3, [](Values x, Tag) { return x[0] == 0 ? 0 : x[0] / x[1]; }, ratio, reverse_ratio,
     "({0} == 0 ? 0.0 : {0} / {1})"},

    negation(/* negate */),
    maximum(/* max */),
    minimum(/* min */),

    {/* sqrt */ 6, [](Values x, Tag) { return std::sqrt(x[0]); },
     [](Ranges r) { return Range{std::sqrt(std::max(r[0].low, 0.0)), std::sqrt(r[0].high)}; },
     [](const Reverse& at) { pass(at, {quotient(at.adjoint, at.result) * 0.5}); }, "sqrt({0})"},

    {/* exp */ 6, [](Values x, Tag) { return std::exp(x[0]); },
     [](Ranges r) { return Range{std::exp(r[0].low), std::exp(r[0].high)}; },
     [](const Reverse& at) { pass(at, {at.adjoint * at.result}); }, "exp({0})"},

    {/* log */ 9, [](Values x, Tag) { return std::log(x[0]); },
     [](Ranges r) { return Range{std::log(r[0].low), std::log(r[0].high)}; },
     [](const Reverse& at) { pass(at, {quotient(at.adjoint, at.in[0])}); }, "log({0})"},

    {/* normal_cdf */ 16, [](Values x, Tag) { return cdf(x[0]); },
     [](Ranges r) { return Range{cdf(r[0].low), cdf(r[0].high)}; },
     [](const Reverse& at) { pass(at, {at.adjoint * density(at.in[0])}); }, "normcdf({0})"},

    {/* inverse_normal */ 9, [](Values x, Tag) { return quantile(x[0]); }, quantile_range,
     [](const Reverse& at) { pass(at, {quotient(at.adjoint, density(at.result))}); }, "normcdfinv({0})"},

    {/* rectified */ 11, rectified_value, [](Ranges) { return Range{0, kInfinity}; }, reverse_rectified,
     "rectified({0}, {1}, {2})"},

    {/* rectified_slope */ 8, [](Values x, Tag) { return line_from(rectified_slope_table(), x[0], x[1]); },
     [](Ranges) { return kAnything; }, nullptr, "rectified_slope({0}, {1})"},

    {/* compare */ 1, [](Values x, Tag) { return (x[0] - x[1]) + x[2]; },
     [](Ranges r) { return sum(sum(r[0], negative(r[1])), r[2]); },
     [](const Reverse& at) { pass(at, {at.adjoint, -at.adjoint}); }, "({0} - {1}) + {2}"},

    minimum(/* both */),
    maximum(/* either */),
    negation(/* flip */),
    choice(/* select */),
    choice(/* splice */),

    {/* lookup */ 8, table_entry, [](Ranges r) { return std::accumulate(r.begin() + 1, r.end(), r[1], hull); }, nullptr, ""},
    {/* root */ 7, solve_root, [](Ranges) { return Range{-kFarthestNormal, kFarthestNormal}; }, reverse_root, ""},
    {/* external */ 200, nullptr, [](Ranges) { return kAnything; }, nullptr, ""},

    fused(/* multiply_add */ 1, [](Values x, Tag) { return std::fma(x[0], x[1], x[2]); }, "fma({0}, {1}, {2})"),
    fused(/* multiply_subtract */ 1, [](Values x, Tag) { return std::fma(x[0], x[1], -x[2]); }, "fma({0}, {1}, -{2})"),
    fused(/* subtract_product */ 1, [](Values x, Tag) { return std::fma(-x[0], x[1], x[2]); }, "fma(-{0}, {1}, {2})"),
    fused(/* add_products */ 1, [](Values x, Tag) { return std::fma(x[0], x[1], x[2] * x[3]); }, "fma({0}, {1}, {2} * {3})"),
    fused(/* multiply_twice */ 1, [](Values x, Tag) { return x[0] * x[1] * x[2]; }, "{0} * {1} * {2}"),
    fused(/* exp_of_sum */ 6, [](Values x, Tag) { return std::exp(x[0] + x[1]); }, "exp({0} + {1})"),
    fused(/* normal_draw */ 12, nullptr, ""),
    fused(/* root_times_add */ 6, [](Values x, Tag) { return std::fma(std::sqrt(x[0]), x[1], x[2]); }, "fma(sqrt({0}), {1}, {2})"),
    fused(/* sum_times_add */ 1, [](Values x, Tag) { return std::fma(x[0] + x[1], x[2], x[3]); }, "fma({0} + {1}, {2}, {3})"),
    fused(/* accumulate */ 1, [](Values x, Tag) { return x[0]; }, "{0}"),
    fused(/* accumulate_product */ 1, [](Values x, Tag) { return x[0] * x[1]; }, "{0} * {1}"),
}};
// clang-format on

}  // namespace

const Operation& define(Op op) { return kOperations[static_cast<std::size_t>(op)]; }

}  // namespace tightmc
