// Each SIMD kernel against its operation's scalar definition, on every instruction set that this CPU has.
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "checks.hpp"
#include "tightmc/backend/backend.hpp"
#include "tightmc/graph/operations.hpp"
#include "tightmc/graph/rectified.hpp"
#include "tightmc/random/point_sets.hpp"

namespace tightmc {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinite = std::numeric_limits<double>::infinity();

class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

using Function = std::function<Real(const std::vector<Real>&)>;

// Runs `function` on each row, with the operands in `fixed` as inputs, against its value on fixed numbers.
void expect_scalar_values(const Function& function, const std::vector<std::vector<double>>& rows,
                          const std::function<double(const std::vector<double>&, double)>& allowed,
                          unsigned fixed = 0) {
  const std::size_t size = rows[0].size();
  Job job = job_of([&](Graph& graph) {
    std::vector<Real> operands;
    for (std::size_t i = 0; i < size; ++i)
      operands.push_back((fixed >> i & 1) != 0 ? Real(rows[0][i]) : graph.argument(i));
    return std::vector{function(operands)};
  });
  job.arguments.resize(size * kReplicates);
  for (std::size_t first = 0; first < rows.size(); first += kReplicates) {
    for (std::size_t at = 0; at < job.arguments.size(); ++at) {
      job.arguments[at] = rows[(first + at % kReplicates) % rows.size()][at / kReplicates];
    }
    const std::vector<double> found = evaluate(job, 1);
    for (std::size_t lane = 0; lane < kReplicates; ++lane) {
      std::vector<double> row = rows[(first + lane) % rows.size()];
      for (std::size_t i = 0; i < size; ++i) row[i] = (fixed >> i & 1) != 0 ? rows[0][i] : row[i];
      const double expected = function({row.begin(), row.end()}).value();
      if (found[lane] == expected || (std::isnan(found[lane]) && std::isnan(expected))) continue;
      ASSERT_NEAR(found[lane], expected, allowed(row, expected))
          << testing::PrintToString(row) << ", inputs " << fixed;
    }
  }
}

// Within `error` of itself, on points spread evenly between two ends and then mapped, and at some edges.
void expect_accurate(Real (*function)(Real), double low, double high, double (*map)(double),
                     std::vector<double> points, double (*error)(double x, double value)) {
  constexpr int kPoints = 4001;
  for (int i = 0; i <= kPoints; ++i) points.push_back(map(low + (high - low) * i / kPoints));
  std::vector<std::vector<double>> rows;
  rows.reserve(points.size());
  for (const double point : points) rows.push_back({point});
  expect_scalar_values([&](const auto& x) { return function(x[0]); }, rows,
                       [&](const auto& row, double value) { return error(row[0], value); });
}

double itself(double x) { return x; }
double power_of_two(double x) { return std::exp2(x); }
double few_ulps(double /*x*/, double value) { return 1e-15 * std::abs(value); }

TEST_P(Kernels, arithmetic_and_choices_match_with_any_operands_fixed_and_pass_nan_on) {
  using X = const std::vector<Real>&;
  const std::vector<Function> functions{
      [](X x) { return x[0] + x[1]; },
      [](X x) { return x[0] - x[1]; },
      [](X x) { return x[0] * x[1]; },
      [](X x) { return x[0] / x[1]; },
      [](X x) { return quotient(x[0], x[1]); },
      [](X x) { return -x[0]; },
      [](X x) { return max(x[0], x[1]); },
      [](X x) { return min(x[0], x[1]); },
      [](X x) { return select(x[0] > x[1], x[2], x[3]); },
      [](X x) { return splice(!(x[0] >= x[1]), x[2], x[3]); },
      [](X x) { return select(x[0] > x[3] && x[3] > x[0] - 2, x[1], x[2]); },
      [](X x) { return select(x[0] > x[3] || x[3] > x[0] + 2, x[1], x[2]); },
      [](X x) { return x[0] * x[1] + x[2]; },
      [](X x) { return x[0] * x[1] - x[2]; },
      [](X x) { return x[2] - x[0] * x[1]; },
      [](X x) { return x[0] * x[1] + x[2] * x[3]; },
      [](X x) { return x[0] * x[1] * x[2]; },
      [](X x) { return exp(x[0] + x[1]); },
      [](X x) { return (x[0] + x[1]) * x[2] + x[3]; },
      [](X x) { return sqrt(x[0]) * x[1] + x[2]; },
      [](X x) {
        return lookup(std::array{3.0, 1.0, 4.0}, x[0] * 2);
      }};
  const std::array values{0.7, -1.3, 0.0, 2.5, kNan};
  std::vector<std::vector<double>> rows{{0.7, -1.3, 2.5, 0.3}};
  for (std::size_t row = 0; row < 125; ++row)
    rows.push_back({values[row % 5], values[row / 5 % 5], values[row / 25], values[row % 4]});
  for (std::size_t which = 0; which < functions.size(); ++which) {
    SCOPED_TRACE(which);
    for (unsigned fixed = 0; fixed < 15; ++fixed) {
      expect_scalar_values(
          functions[which], rows, [](const auto&, double value) { return 2e-15 * (1 + std::abs(value)); },
          fixed);
    }
  }
}

TEST_P(Kernels, exp_is_accurate_over_its_whole_range) {
  expect_accurate(exp, -707, 709, itself, {0, 1e-300, -1000, 1000, -kInfinite, kInfinite, kNan}, few_ulps);
}

TEST_P(Kernels, log_is_accurate_over_its_whole_range) {
  expect_accurate(log, -1020, 1020, power_of_two, {1, 1 + 1e-15, 1 - 1e-9, 0, -1, 1e-310, kInfinite, kNan},
                  few_ulps);
}

TEST_P(Kernels, sqrt_is_accurate_over_its_whole_range) {
  expect_accurate(sqrt, -1020, 1020, power_of_two, {0, -1, kInfinite, kNan}, few_ulps);
}

// Rounding z alone moves the tail by z^2 units in the last place.
TEST_P(Kernels, the_normal_cdf_keeps_its_relative_accuracy_in_the_far_tail) {
  expect_accurate(normal_cdf, -37, 9, itself, {0, -50, 50, -1e200, 1e200, -kInfinite, kInfinite, kNan},
                  [](double z, double value) { return (1e-13 + 4e-16 * z * z) * value; });
}

TEST_P(Kernels, the_inverse_normal_is_accurate_out_to_the_last_uniform) {
  const auto error = [](double /*p*/, double z) { return 1e-13 * (1 + std::abs(z)); };
  expect_accurate(inverse_normal, -53, -1, power_of_two, {0, 1, -0.1, 1.1, kNan}, error);
  expect_accurate(
      inverse_normal, -53, -1, [](double x) { return 1 - std::exp2(x); }, {0.5}, error);
}

TEST_P(Kernels, a_root_matches_from_the_centre_to_out_of_reach) {
  std::vector<std::vector<double>> rows{
      {1, 0.2, 1}, {0, 0.2, 0}, {1, 0.2, 0}, {kNan, 0.2, 1}, {1, 0.2, 1e30}};
  for (int power = -20; power <= 20; ++power)
    rows.push_back({0.5, 0.1 + 0.05 * std::abs(power), std::exp(0.3 * power)});
  const auto root = [](const std::vector<Real>& x) {
    return crossing(std::array{Exponential{x[0], x[1]}, Exponential{0.5, 0.3}},
                    std::array{Exponential{x[2], 0.0}});
  };
  for (unsigned fixed = 0; fixed < 7; ++fixed)
    expect_scalar_values(
        root, rows, [](const auto&, double) { return 1e-9; }, fixed);
}

TEST_P(Kernels, a_rectified_draw_matches_to_past_both_ends_of_its_table) {
  std::vector<std::vector<double>> rows{{2, 3, 0.5}, {kNan, 1, 1}, {1, kNan, 1}, {1, 1, kNan}};
  for (int power = -90; power <= 70; ++power) rows.push_back({2, std::pow(1.43, power), power % 7 * 1.1});
  const auto draw = [](const std::vector<Real>& x) { return rectified(x[0], x[1], x[2]); };
  for (unsigned fixed = 0; fixed < 7; ++fixed)
    expect_scalar_values(
        draw, rows, [](const auto& row, double value) { return 1e-13 * (value + row[1]); }, fixed);
}

TEST_P(Kernels, a_normal_drawn_in_one_step_is_the_quantile_of_its_uniform) {
  const auto outputs = paths_of(job_of([](Graph& graph) {
                                  return std::vector{graph.draw(3), inverse_normal(graph.draw(3))};
                                }),
                                64);
  for (std::size_t path = 0; path < outputs[0].size(); ++path)
    ASSERT_NEAR(outputs[1][path], inverse_normal(outputs[0][path]).value(), 1e-12);
}

TEST_P(Kernels, pseudo_random_uniforms_are_the_top_bits_of_split_mix) {
  const auto uniforms = paths_of(job_of(
                                     [](Graph& graph) {
                                       return std::vector{graph.draw(0), graph.draw(70'000)};
                                     },
                                     {.key = 99}),
                                 11);
  for (std::size_t path = 0; path < uniforms[0].size(); ++path) {
    for (const std::size_t output : {0, 1}) {
      const std::uint64_t bits = split_mix(split_mix(99, path), output * 70'000);
      ASSERT_EQ(uniforms[output][path], (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52);
    }
  }
}

TEST_P(Kernels, draws_and_their_sums_have_the_same_bits_as_on_the_best_target) {
  Job job = job_of(
      [](Graph& graph) {
        return std::vector{graph.draw(0), graph.draw(2), graph.draw(3)};
      },
      sobol_draws(5, 3));
  job.draws.latin_bits = 4;
  const Sums here = sum(job, {1001, 1100});
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(here, sum(job, {1001, 1100}));
}

TEST_P(Kernels, a_sum_is_each_replicates_paths_in_order) {
  const Job job = job_of([](Graph& graph) {
    return std::vector<Real>{exp(graph.draw(0)), graph.draw(1) * graph.draw(2), 0.1};
  });
  const auto paths = paths_of(job, 21);
  Sums expected(paths.size());
  for (std::size_t output = 0; output < paths.size(); ++output) {
    for (std::size_t path = 2 * kReplicates; path < paths[output].size(); ++path)
      expected[output][path % kReplicates] += paths[output][path];
  }
  EXPECT_EQ(sum(job, {2, 21}), expected);
}

TEST_P(Kernels, an_external_function_sees_fixed_and_varying_arguments) {
  const External subtract = [](auto in, std::span<double> out) {
    std::transform(in[0], in[0] + out.size(), in[1], out.begin(), std::minus());
  };
  const auto outputs =
      paths_of(job_of([&](Graph& graph) {
                 const Real u = graph.draw(0);
                 return std::vector{graph.call(subtract, std::array<Real, 2>{3.0, u}), 3.0 - u};
               }),
               9);
  EXPECT_EQ(outputs[0], outputs[1]);
}

INSTANTIATE_TEST_SUITE_P(Target, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

Job random_walk(std::size_t steps) {
  return job_of([&](Graph& graph) {
    Real level = 0.0;
    Real total = 0.0;
    for (std::size_t step = 0; step < steps; ++step)
      total += exp(level += inverse_normal(graph.draw(step)) * 0.01);
    return std::vector{total};
  });
}

TEST(Program, a_long_path_keeps_few_values_alive) { EXPECT_LT(random_walk(20'000).program.slots, 16U); }

TEST(Program, what_no_output_needs_is_left_out) {
  const auto cost = [](bool with_waste) {
    return job_of([&](Graph& graph) {
             if (with_waste) exp(log(graph.draw(1)));
             return std::vector{graph.draw(0)};
           })
        .program.cost;
  };
  EXPECT_EQ(cost(true), cost(false));
}

TEST(CpuBackend, sums_have_the_same_bits_on_any_number_of_threads) {
  const Job job = random_walk(50);
  const Points points{3, 7 * chunk_points(job) + 5};
  std::set<Sums> totals;
  for (const unsigned threads : {1, 2, 5}) {
    Sums total(1);
    cpu_backend(std::make_shared<Threads>(threads))->add(job, points, total);
    totals.insert(total);
  }
  ASSERT_EQ(totals.size(), 1U);
  EXPECT_NEAR(totals.begin()->at(0)[9] / sum(job, points)[0][9], 1, 1e-13);
}

}  // namespace
}  // namespace tightmc
