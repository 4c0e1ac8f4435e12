// Books, whose trades share kernels and launches.
#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "cuda/mock_device.hpp"
#include "tightmc/backend/cuda/cohort.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/io/entry.hpp"

namespace tightmc {
namespace {

using cuda::kCohortSize;

std::vector<Request> like_trades(std::size_t count) {
  std::vector<Request> book;
  for (std::size_t i = 0; i < count; ++i) book.push_back(asian_at(90 + 0.05 * static_cast<double>(i)));
  return book;
}

TEST_F(MockDevice, a_book_of_like_trades_compiles_once_and_launches_once_for_each_cohort) {
  const std::vector<Request> book = like_trades(kCohortSize + 20);
  const std::vector<Result> results = PricingEngine({.device = Device::cuda}).price_all(book);
  EXPECT_EQ(compiles(), 1);
  EXPECT_EQ(launches(), 2);
  const std::vector<Result> expected = PricingEngine().price_all(book);
  for (std::size_t i = 0; i < book.size(); ++i) {
    EXPECT_EQ(results[i].device, "cuda");
    EXPECT_NEAR(results[i].price, expected[i].price, 1e-12) << i;
  }
}

TEST_F(MockDevice, a_trade_has_the_same_bits_alone_and_in_a_varied_book) {
  std::vector<Request> book;
  for (int i = 0; i < 12; ++i) {
    Request& request = book.emplace_back(asian_at(95 + i, 96 << i % 8, 2 + i % 3));
    request.method.seed = i;
    if (i % 2 == 0) request.method = {.relative_tolerance = 1e-3};
    if (i % 3 == 0) request.model = kHeston;
    if (i % 4 == 0) request.greeks = {Greek::delta};
  }
  const PricingEngine engine({.threads = 1, .device = Device::cuda});
  const std::vector<Result> together = engine.price_all(book);
  const int shared = launches();
  int most_alone = 0;
  for (std::size_t i = 0; i < book.size(); ++i) {
    const int before = launches();
    const Result alone = engine.price(book[i]);
    most_alone = std::max(most_alone, launches() - before);
    EXPECT_EQ(together[i].price, alone.price) << i;
    EXPECT_EQ(together[i].std_error, alone.std_error) << i;
    if (i % 4 != 0) continue;
    EXPECT_EQ(together[i].greek(Greek::delta).value, alone.greek(Greek::delta).value) << i;
  }
  EXPECT_EQ(shared, most_alone);
}

TEST_F(MockDevice, callers_on_their_own_threads_get_the_bits_that_they_would_alone) {
  const PricingEngine engine({.device = Device::cuda});
  const std::vector<Request> book = like_trades(16);
  std::vector<double> prices(book.size());
  std::vector<std::thread> callers;
  for (std::size_t i = 0; i < book.size(); ++i)
    callers.emplace_back([&, i] { prices[i] = engine.price(book[i]).price; });
  for (std::thread& caller : callers) caller.join();
  for (std::size_t i = 0; i < book.size(); ++i) EXPECT_EQ(prices[i], engine.price(book[i]).price);
}

TEST_F(MockDevice, a_launch_that_fails_is_an_error_for_its_requests_and_no_others) {
  std::vector<Request> book = like_trades(kCohortSize + 3);
  book.back().market.spot = -1.0;
  call<void>("mock_fail_next_launch");
  const std::vector<Result> results = PricingEngine({.device = Device::cuda}).price_all(book);
  for (std::size_t i = 0; i < kCohortSize; ++i) {
    EXPECT_EQ(results[i].status, Status::error);
    EXPECT_NE(results[i].error.find("cuLaunchKernel failed"), std::string::npos) << results[i].error;
  }
  EXPECT_NEAR(results[kCohortSize].price, price(book[kCohortSize]).price, 1e-12);
  EXPECT_NE(results.back().error.find("spot"), std::string::npos) << results.back().error;
}

TEST_F(MockDevice, a_trade_with_a_time_limit_does_not_wait_for_the_others) {
  std::vector<Request> book = like_trades(3);
  for (Request& request : book) request.method.time_limit = 1000;
  std::ignore = PricingEngine({.threads = 1, .device = Device::cuda}).price_all(book);
  EXPECT_EQ(launches(), 3);
}

TEST_F(MockDevice, a_shapes_work_counts_across_the_book_towards_a_kernel_of_its_own) {
  const Job job = job_of([](Graph& graph) { return std::vector{exp(graph.draw(0))}; });
  Gpu gpu({.work_to_print = 3.5 * cuda::Order{&job, {0, 10}}.work()});
  const Sums from_table = gpu.sum(job, {0, 10});
  for (const std::uint64_t compiles : {1, 2, 2}) {
    cuda::run_in_cohort(1, 2, [&](std::size_t /*trade*/) { EXPECT_EQ(gpu.sum(job, {0, 10}), from_table); });
    EXPECT_EQ(gpu.usage().compiles, compiles);
  }
  EXPECT_EQ(gpu.usage().launches, 4U);
}

TEST_F(MockDevice, the_first_call_of_a_big_job_has_the_work_to_be_printed) {
  const auto backend = cuda::cuda_backend(std::make_shared<Gpu>(), nullptr);
  for (const std::uint64_t cost : {10, 1163, 5885, 100'000}) {
    const Job job{.program = {.cost = cost}};
    const cuda::Order first{&job, {0, chunk_points(job) * backend->chunks_a_call()}};
    EXPECT_GE(first.work(), cuda::GpuOptions().work_to_print) << cost;
  }
}

TEST(Launches, take_as_many_orders_as_fit_in_memory_and_at_least_one) {
  const Job job{.program = {.slots = 199, .outputs = 1, .cost = 1}};
  cuda::Order order{&job, {0, 8192}};  // 400 MiB.
  const std::vector<cuda::Order*> orders(5, &order);
  EXPECT_EQ(cuda::first_launch(orders).size(), 2U);
  order.points.end = std::uint64_t{1} << 40;
  EXPECT_EQ(cuda::first_launch(orders).size(), 1U);
}

TEST(Cohorts, go_in_step_on_no_more_than_their_cores) {
  constexpr std::size_t kMembers = 40;
  std::atomic<std::size_t> arrived = 0;
  std::atomic<int> running = 0;
  cuda::run_in_cohort(2, kMembers, [&](std::size_t /*index*/) {
    for (std::size_t round = 1; round <= 3; ++round) {
      EXPECT_LE(++running, 2);
      std::this_thread::yield();
      --running;
      ++arrived;
      cuda::wait_for_cohort();
      EXPECT_GE(arrived, round * kMembers);
    }
  });
  EXPECT_EQ(arrived, 3 * kMembers);
}

class MockBook : public MockDevice {
 protected:
  /// The eighth has no strike.
  Tally run(std::size_t size, const Progress& progress = {}) {
    Book book(size, [](std::size_t index, Json& record) {
      record = R"({"market": {"spot": 100, "rate": 0.05}, "model": {"type": "gbm", "volatility": 0.2},
        "product": {"type": "asian", "right": "call", "expiry": 1, "fixings": 4},
        "method": {"paths": 64, "techniques": []}})"_json;
      if (index != 7) record["product"]["strike"] = 95 + index % 10;
    });
    const Sink sink = [&](const Json& record) { ids_.push_back(record["id"]); };
    return price_book(book, {PricingEngine({.device = Device::cuda}), TradeReader(), sink, progress});
  }

  [[nodiscard]] const std::vector<std::size_t>& ids() const { return ids_; }

 private:
  std::vector<std::size_t> ids_;
};

TEST_F(MockBook, comes_out_in_order_with_its_faults_counted) {
  const Tally tally = run(kCohortSize + 5);
  EXPECT_EQ(launches(), 2);
  EXPECT_EQ(tally.count, kCohortSize + 5);
  EXPECT_EQ(tally.not_ok, 1U);
  EXPECT_NE(tally.first_problem.find("strike"), std::string::npos) << tally.first_problem;
  ASSERT_EQ(ids().size(), tally.count);
  for (std::size_t i = 0; i < ids().size(); ++i) EXPECT_EQ(ids()[i], i + 1);
}

TEST_F(MockBook, keeps_its_finished_batches_when_it_is_cancelled) {
  std::atomic<int> reports = 0;
  const Progress stops_in_second_batch = [&](double /*fraction*/) { return ids().empty() || ++reports < 30; };
  EXPECT_THROW(run(kCohortSize + 20, stops_in_second_batch), Cancelled);
  EXPECT_EQ(ids().size(), kCohortSize);
}

}  // namespace
}  // namespace tightmc
