#include "tightmc/graph/graph.hpp"

#include <array>
#include <random>

#include "checks.hpp"
#include "tightmc/graph/adjoint.hpp"
#include "tightmc/graph/analysis.hpp"
#include "tightmc/graph/rectified.hpp"

namespace tightmc {
namespace {

using Formula = Real (*)(Real x, Real y);

// For x and y between 0 and 1. Between them they have every operation with a derivative, and every rewrite.
const std::vector<Formula> kFormulas{
    [](Real x, Real y) { return x * y + x / y - y; },
    [](Real x, Real y) { return (x + 1 + 2) * 3 * 4 - -y + -x * 2 / 5; },
    [](Real x, Real y) { return sqrt(x) * exp(y) + log(x + y) + log(exp(x * y)); },
    [](Real x, Real y) { return normal_cdf(4 * x - 2) * inverse_normal(y); },
    [](Real x, Real y) { return normal_cdf(inverse_normal(x)) * normal_cdf(-inverse_normal(y)); },
    [](Real x, Real y) { return max(x, y) * min(x * x, 0.3) + abs(x - y); },
    [](Real x, Real y) { return select(x > y && !(x >= 0.8), x * x, y * 3); },
    [](Real x, Real y) { return splice(x < 0.5 || y <= 0.1, x, quotient(x, y)); },
    [](Real x, Real y) {
      return crossing(std::array{Exponential{x, y + 0.5}, Exponential{0.5, 0.4}},
                      std::array{Exponential{1 + y, 0.0}, Exponential{0.1, -x}});
    }};

class Recorded : public testing::Test {
 protected:
  Graph graph;
  Graph::Recorder recorder{graph};
  Real u = graph.draw(0);
  Real z = inverse_normal(graph.draw(1));
};

// A formula and what `derive` makes of it, on paths where x and y are from 0.05 to 0.95.
std::vector<std::vector<double>> sample(Formula formula,
                                        const std::function<Real(Real, Real, Real)>& derive) {
  const auto record = [&](Graph& graph) {
    const Real x = max(graph.draw(0) * 0.9 + 0.05, 0.0);  // No rewrite looks through a max.
    const Real y = max(graph.draw(1) * 0.9 + 0.05, 0.0);
    return std::vector{x, y, derive(formula(x, y), x, y)};
  };
  return paths_of(job_of(record), 2);
}

Real slope(Real output, Real by) { return gradient(output.node(), std::array{by.node()})[0]; }

TEST(Real, arithmetic_on_fixed_numbers_needs_no_graph) {
  const Real value = select(Real(2) > 1.0, max(sqrt(Real(16)), 3.0) / 8, 7.0);
  EXPECT_TRUE(value.fixed());
  EXPECT_EQ(value.value(), 0.5);
  EXPECT_ANY_THROW(Graph::current());
}

TEST(Real, a_tie_holds_for_at_least_and_not_for_above) {
  const auto outputs = paths_of(job_of([](Graph& graph) {
                                  const Real u = graph.draw(0);
                                  return std::vector{select(u >= u, 1.0, 0.0), select(u > u, 1.0, 0.0),
                                                     select(!(u > u), 1.0, 0.0), select(!(u <= u), 1.0, 0.0)};
                                }),
                                1);
  EXPECT_EQ((std::array{outputs[0][0], outputs[1][0], outputs[2][0], outputs[3][0]}),
            (std::array{1.0, 0.0, 1.0, 0.0}));
}

TEST(Real, a_recorded_formula_gives_what_it_gives_on_fixed_numbers) {
  for (std::size_t which = 0; which < kFormulas.size(); ++which) {
    const auto at = sample(kFormulas[which], [](Real value, Real, Real) { return value; });
    for (std::size_t path = 0; path < at[0].size(); ++path) {
      EXPECT_NEAR(at[2][path], kFormulas[which](at[0][path], at[1][path]).value(), 1e-11)
          << "formula " << which;
    }
  }
}

TEST(Real, a_crossing_solves_its_equation) {
  const double z =
      crossing(std::array{Exponential{2.0, 0.3}, Exponential{1.0, 1.5}}, std::array{Exponential{50.0, -0.1}})
          .value();
  EXPECT_NEAR(2 * std::exp(0.3 * z) + std::exp(1.5 * z), 50 * std::exp(-0.1 * z), 1e-9);
  EXPECT_EQ(crossing(std::array{Exponential{1.0, 0.2}}, std::array{Exponential{0.0, 0.0}}).value(),
            -kFarthestNormal);
}

// By the midpoint rule, on steps so short that the kink at 0 costs under 1e-7.
TEST(Rectified, has_the_mean_and_variance_asked_for_over_its_whole_range) {
  constexpr double kStep = 0x1p-11;
  for (double dispersion = 1e-10; dispersion < 2e8; dispersion *= 23) {
    double mean = 0;
    double variance = 0;
    for (int step = 0; step < 20 / kStep; ++step) {
      const double z = (step + 0.5) * kStep - 9;
      const double value = rectified(3.0, 9 * dispersion, z).value();
      mean += value * phi(z) * kStep;
      variance += (value - 3) * (value - 3) * phi(z) * kStep;
    }
    EXPECT_NEAR(mean / 3, 1, 5e-7) << dispersion;
    EXPECT_NEAR(variance / 9 / dispersion, 1, 1e-4) << dispersion;
  }
}

TEST(Rectified, its_derivatives_match_central_differences) {
  const Formula formula = [](Real x, Real y) { return rectified(x, y * x + 0.01, y * 3 - x); };
  const auto by_x = sample(formula, [](Real value, Real x, Real) { return slope(value, x); });
  const auto by_y = sample(formula, [](Real value, Real, Real y) { return slope(value, y); });
  constexpr double kStep = 1e-3;  // Long against the steps between the table's pieces.
  for (std::size_t path = 0; path < by_x[0].size(); ++path) {
    const auto at = [&](double dx, double dy) {
      return formula(by_x[0][path] + dx, by_x[1][path] + dy).value();
    };
    if (at(0, 0) < 0.01) continue;
    EXPECT_NEAR(by_x[2][path], (at(kStep, 0) - at(-kStep, 0)) / (2 * kStep), 1e-3);
    EXPECT_NEAR(by_y[2][path], (at(0, kStep) - at(0, -kStep)) / (2 * kStep), 1e-3);
  }
}

TEST(Analysis, a_substitution_gives_the_formula_at_the_new_value) {
  for (const Formula formula : kFormulas) {
    const auto at = sample(formula, [](Real value, Real x, Real y) { return substitute(value, x, y * 0.5); });
    for (std::size_t path = 0; path < at[0].size(); ++path)
      EXPECT_NEAR(at[2][path], formula(at[1][path] * 0.5, at[1][path]).value(), 1e-11);
  }
}

TEST(Graph, calculations_that_differ_in_their_numbers_have_one_shape) {
  const auto call = [](double strike, bool capped) {
    Graph graph;
    const Graph::Recorder recorder(graph);
    const Real paid = max(graph.draw(0) * strike - strike, 0.0);
    if (capped) min(paid, 1.0);
    return graph;
  };
  for (const double strike : {0.0, 1.0, 105.0}) EXPECT_TRUE(call(90, false).same_shape(call(strike, false)));
  EXPECT_FALSE(call(90, false).same_shape(call(90, true)));
}

TEST(Adjoint, matches_central_differences) {
  constexpr double kStep = 1e-6;
  for (std::size_t which = 0; which < kFormulas.size(); ++which) {
    const Formula f = kFormulas[which];
    const auto at =
        sample(f, [](Real value, Real x, Real y) { return slope(value, x) + slope(value, y) * 2; });
    for (std::size_t path = 0; path < at[0].size(); ++path) {
      const double x = at[0][path];
      const double y = at[1][path];
      const double difference =
          (f(x + kStep, y + 2 * kStep) - f(x - kStep, y - 2 * kStep)).value() / (2 * kStep);
      EXPECT_NEAR(at[2][path], difference, 1e-5 * (1 + std::abs(difference))) << "formula " << which;
    }
  }
}

TEST(Adjoint, applied_twice_gives_second_derivatives) {
  const auto at = sample([](Real x, Real y) { return exp(x * y) * log(y); },
                         [](Real value, Real x, Real y) { return slope(slope(value, x), y); });
  for (std::size_t path = 0; path < at[0].size(); ++path) {
    const double x = at[0][path];
    const double y = at[1][path];
    EXPECT_NEAR(at[2][path], std::exp(x * y) * ((1 + x * y) * std::log(y) + 1), 1e-12);
  }
}

TEST(Adjoint, a_branch_not_taken_passes_back_nothing_even_where_its_slope_is_infinite) {
  const auto at = sample([](Real x, Real y) { return select(x > 2.0, sqrt(max(x - 2, 0.0)), y * x); },
                         [](Real value, Real x, Real) { return slope(value, x); });
  EXPECT_EQ(at[2], at[1]);
}

TEST_F(Recorded, the_slope_by_something_unused_is_zero) { EXPECT_EQ(OnePath(graph)(slope(exp(z), u)), 0); }

TEST_F(Recorded, range_analysis_proves_a_certain_value) {
  for (const Real certain :
       {max(-exp(z), 0.0), select(exp(z) > -1.0, 0.0, z), min(u + 1, 0.0), exp(z * 0) - 1}) {
    EXPECT_TRUE(range(graph, certain).is_point());
    EXPECT_EQ(range(graph, certain).low, 0);
  }
}

TEST_F(Recorded, range_analysis_never_takes_unlikely_for_certain) {
  EXPECT_FALSE(range(graph, max(z - 30, 0.0)).is_point());
  EXPECT_FALSE(range(graph, select(u < 1e-200, 1.0, 0.0)).is_point());
}

TEST(Range, holds_every_path_of_random_expressions) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests are seeded
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Range> ranges;
    const auto outputs =
        paths_of(job_of([&](Graph& graph) {
                   std::vector<Real> nodes{graph.draw(0), inverse_normal(graph.draw(1)), graph.draw(2) - 2};
                   for (int step = 0; step < 8; ++step) {
                     const Real a = nodes[random() % nodes.size()];
                     const Real b = nodes[random() % nodes.size()];
                     const std::array choices{a + b,
                                              a - b,
                                              a * b,
                                              a / b,
                                              -a,
                                              max(a, b),
                                              min(a, b),
                                              exp(a),
                                              log(a),
                                              sqrt(a),
                                              normal_cdf(a),
                                              select(a > b, a, 3.0),
                                              select(!(a > 0.5) || b > 0.0, b, a),
                                              lookup(std::array{2.0, -1.0, 5.0}, a)};
                     nodes.push_back(choices[random() % choices.size()]);
                   }
                   for (const Real node : nodes) ranges.push_back(range(graph, node));
                   return nodes;
                 }),
                 2);
    for (std::size_t node = 0; node < outputs.size(); ++node) {
      const auto is_outside = [&](double value) {
        const double rounding = 1e-12 * (1 + std::abs(value));
        return value + rounding < ranges[node].low || value - rounding > ranges[node].high;
      };
      EXPECT_EQ(std::count_if(outputs[node].begin(), outputs[node].end(), is_outside), 0)
          << "trial " << trial << ", node " << node;
    }
  }
}

TEST_F(Recorded, roughness_tells_jumps_from_kinks) {
  const auto by_z = [&](Real value) { return roughness(graph, value.node(), std::array{z.node()}); };
  EXPECT_EQ(by_z(exp(z) * u), Roughness::smooth);
  EXPECT_EQ(by_z(max(z, 0.0)), Roughness::kinks);
  EXPECT_EQ(by_z(splice(z > 0.0, z, 0.0)), Roughness::kinks);
  EXPECT_EQ(by_z(select(z > 0.0, 1.0, 0.0) * u), Roughness::jumps);
  EXPECT_EQ(by_z(lookup(std::array{1.0, 2.0}, z)), Roughness::jumps);
  EXPECT_EQ(by_z(select(u > 0.5, z, 0.0)), Roughness::smooth);
}

TEST_F(Recorded, the_support_of_a_payoff_is_a_distance_that_leads_to_where_it_pays) {
  const Real distance = support(max(exp(z) - 5, 0.0) * 2).distance();
  EXPECT_LT(OnePath(graph, 0.5)(distance), OnePath(graph, 0.9)(distance));
  EXPECT_LT(OnePath(graph, 0.9)(distance), 0);
  EXPECT_GT(OnePath(graph, 0.99)(distance), 0);
}

}  // namespace
}  // namespace tightmc
