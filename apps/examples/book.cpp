// Prices a small book on the engine's threads, then follows a long run and cancels it.
#include <tightmc/tightmc.hpp>

#include "check.hpp"

using namespace tightmc;

namespace {

Request trade(std::string id, Product product) {
  return {.id = std::move(id),
          .market = {.spot = 100.0, .rate = 0.05},
          .model = Gbm{.volatility = 0.2},
          .product = std::move(product),
          .method = {.relative_tolerance = 1e-4}};
}

bool prices_a_book(const PricingEngine& engine) {
  const double call = black_scholes_call(100, 100, 0.05, 0.2, 1);
  const std::vector<std::pair<Request, double>> book{
      {trade("call", European{.strike = 100, .expiry = 1.0}), call},
      {trade("put", European{.right = Right::put, .strike = 100, .expiry = 1.0}),
       call - 100 + 100 * std::exp(-0.05)},
      // By a recursion on the density, from data/reference/asian.jsonl.
      {trade("asian", Asian{.strike = 100.0, .expiry = 1.0, .fixings = 52}), 5.85386338}};

  std::vector<Result> results(book.size());
  engine.threads().for_each(book.size(),
                            [&](std::size_t row) { results[row] = engine.price(book[row].first); });
  bool right = true;
  for (std::size_t row = 0; row < book.size(); ++row) {
    const Result& result = results[row];
    right &= agrees(result.id.c_str(), result.price, result.std_error, book[row].second);
  }
  return right;
}

bool cancels_a_run(const PricingEngine& engine) {
  Request request = trade("long run", Asian{.strike = 100.0, .expiry = 1.0, .fixings = 52});
  request.method = {.paths = 10'000'000'000, .techniques = std::vector<Technique>{}};
  int reports = 0;
  try {
    (void)engine.price(request, [&](double fraction) {
      std::printf("%.3f%% done\n", 100 * fraction);
      return ++reports < 2;
    });
  } catch (const Cancelled& cancelled) {
    std::puts(cancelled.what());
    return reports == 2;
  }
  return false;
}

}  // namespace

int main() {
  const PricingEngine engine;
  return prices_a_book(engine) && cancels_a_run(engine) ? 0 : 1;
}
