// Printed kernels, whose repeated runs are loops.
#include "cuda/mock_device.hpp"
#include "cuda/recording.hpp"

namespace tightmc {
namespace {

// Each step does the same arithmetic, drawn from the seed, on values from any number of steps before. Then a
// second sweep runs back over them.
Job recurrence(std::uint64_t seed) {
  return job_of([seed](Graph& graph) {
    const auto pick = [&](std::size_t which, std::size_t count) { return split_mix(seed, which) % count; };
    std::vector<Real> values{graph.draw(0), graph.draw(1), graph.draw(2)};
    for (std::size_t step = 0; step < 30; ++step) {
      for (std::size_t part = 0; part <= pick(0, 4); ++part) {
        const std::size_t last = values.size() - 1;
        const std::array<std::size_t, 4> others{last - pick(10 + part, 3), 1, last / 2,
                                                last - std::min<std::size_t>(last, 9)};
        const Real other = values[others[pick(20 + part, 4)]];
        const Real draw = graph.draw(3 + step * step + part);
        const std::array table{0.1, 0.01 * static_cast<double>(step), 0.7};
        const std::array choices{values[last] * 0.5 + other * draw * 0.4, max(values[last], other) - draw,
                                 values[last] * lookup(table, other + draw)};
        values.push_back(choices[pick(30 + part, 3)]);
      }
    }
    std::vector<Real> outputs{values.back()};
    for (std::size_t at = values.size(); pick(1, 3) > 0 && at > 2; at -= 1 + pick(2, 2))
      outputs.push_back(outputs.back() * 0.9 + values[at - 1]);
    return outputs;
  });
}

TEST_F(MockDevice, loops_give_the_bits_of_the_table_driven_kernel) {
  Gpu table_driven(kTableDriven);
  Gpu printed(kPrinted);
  std::size_t rolled = 0;
  const std::size_t cases = is_light() ? 3 : 12;
  for (std::size_t seed = 0; seed < cases; ++seed) {
    const Job job = recurrence(seed);
    rolled +=
        2 * cuda::print(job.program).value_or(cuda::Printed{}).statements < job.program.instructions.size()
            ? 1
            : 0;
    EXPECT_EQ(printed.sum(job, {0, 2}), table_driven.sum(job, {0, 2})) << seed;
  }
  EXPECT_GE(printed.usage().compiles, cases / 2);
  EXPECT_GE(rolled, cases / 2);
}

TEST_F(MockDevice, a_long_paths_loops_give_those_bits_with_roots_and_adjoints) {
  Gpu table_driven(kTableDriven);
  Gpu printed(kPrinted);
  for (const Model& model : {Model(kGbm), Model(kHeston)}) {
    Request request = asian_at(100, 256, 24);
    request.model = model;
    request.method.techniques.reset();
    request.greeks = {Greek::delta, Greek::vega};
    const Job job = first_job(request);
    EXPECT_LT(cuda::print(job.program).value_or(cuda::Printed{.statements = SIZE_MAX}).statements,
              job.program.instructions.size());
    EXPECT_EQ(printed.sum(job, {0, 2}), table_driven.sum(job, {0, 2}));
  }
}

TEST(Printer, gives_a_plain_path_a_short_kernel_however_many_steps_it_has) {
  for (const Model& model : {Model(kGbm), Model(kHeston)}) {
    for (const int fixings : {52, 1000}) {
      Request request = asian_at(100, 32, fixings);
      request.model = model;
      request.method.steps_per_year = fixings;
      const std::optional<cuda::Printed> printed = cuda::print(first_job(request).program);
      EXPECT_TRUE(printed && printed->is_short()) << fixings;
    }
  }
}

}  // namespace
}  // namespace tightmc
