#include <cmath>
#include <optional>

#include "tightmc/io/batches.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/io/entry.hpp"
#include "tightmc/io/json_values.hpp"
#include "tightmc/io/result_json.hpp"
#include "tightmc/io/totals.hpp"

namespace tightmc {

Tally price_book(Book& book, const Invocation& invocation, const PriceOptions& options) {
  Totals totals;
  const auto price = [&](Entry& entry) -> Threads::Delivery {
    std::optional<Holding> holding;
    Result result;
    Json record;
    const bool priced = entry.attempt([&] {
      const Request request = invocation.reader.read(entry.value);
      if (options.total) holding.emplace(request);
      result = invocation.engine.price(request, entry.progress);
      record = entry.label(result_to_json(result));
      if (request.quantity) record["value_std_error"] = std::abs(*request.quantity) * result.std_error;
      if (options.check) record["closed_form"] = or_null(closed_form(request));
    });
    if (!priced) {
      record = entry.failure();
      result = {.status = Status::error};
    } else if (result.status != Status::ok) {
      entry.warning = "tolerance not met: " + result.note;
    }
    return [&, holding = std::move(holding), result = std::move(result), record = std::move(record)] {
      invocation.sink(record);
      if (holding) {
        totals.add(*holding, result);
      } else {
        totals.add_unread();
      }
    };
  };
  Tally tally = run_in_batches(book, invocation, price);
  if (options.total) totals.write(invocation.sink);
  return tally;
}

Layout price_layout() {
  return {.columns = {"id",
                      "status",
                      "currency",
                      "underlying",
                      "spot",
                      "trades",
                      "price",
                      "std_error",
                      "bias",
                      "confidence_interval_low",
                      "confidence_interval_high",
                      "closed_form",
                      "value",
                      "value_std_error",
                      "paths",
                      "steps",
                      "variance_reduction_factor",
                      "effective_sample_size",
                      "techniques",
                      "exact",
                      "seed",
                      "version",
                      "device",
                      "seconds"},
          .optional = {"currency", "underlying", "spot", "trades", "closed_form"},
          .details = {"steps", "effective_sample_size", "exact", "seed", "version", "device"}};
}

}  // namespace tightmc
