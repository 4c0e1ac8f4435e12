#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tightmc/io/batches.hpp"
#include "tightmc/io/commands.hpp"
#include "tightmc/io/entry.hpp"
#include "tightmc/io/field.hpp"
#include "tightmc/io/result_json.hpp"

namespace tightmc {
namespace {

/// What a certain payoff may differ by, as a fraction of itself.
constexpr double kPriceRounding = 1e-12;
/// A case states no accuracy for its Greeks, which are commonly differences of its prices.
constexpr double kGreekAccuracy = 1e-6;

struct Expected {
  std::optional<double> price;
  double accuracy = 0;
  std::map<Greek, std::vector<double>> greeks;
  std::optional<std::string> error;
};

Expected read_expected(const Json& value) {
  const Field whole(value);
  whole.unpack({allow("id"), allow("source"), allow("request"), allow("expected")});
  static_cast<void>(whole.at("request"));
  const Field field = whole.at("expected");
  Expected expected;
  field.unpack({may("price", expected.price), may("accuracy", expected.accuracy), allow("greeks"),
                may("error", expected.error)});
  if (expected.price.has_value() == expected.error.has_value())
    field.refuse("give it either a price or an error");
  if (const auto greeks = field.find("greeks")) {
    for (const auto& [name, each] : greeks->members()) {
      expected.greeks[static_cast<Greek>(key_among(name, *greeks, kNames<Greek>))] =
          each.is_array() ? each.as<std::vector<double>>() : std::vector{each.as<double>()};
    }
  }
  return expected;
}

Result price_case(Entry& entry, const Expected& expected, const Invocation& invocation) {
  Request request = invocation.reader.read(entry.value["request"]);
  // On the same draws, the cases' errors would all fall on one side.
  if (request.id.empty()) request.id = to_text(entry.label({})["id"]);
  request.method.allow_exact = false;
  if (!expected.greeks.empty()) request.greeks.clear();
  for (const auto& each : expected.greeks) request.greeks.push_back(each.first);
  return invocation.engine.price(request, entry.progress);
}

/// Compares estimates with what was expected, and collects the misses.
struct Judge {
  double standard_errors;
  std::string misses;

  /// Adds `expected` and `standard_errors` to the estimate's record, and gives the latter.
  double compare(std::string_view name, const Estimate& estimate, double expected, double accuracy,
                 Json& record) {
    const double miss = estimate.value - expected;
    const double allowed = standard_errors * estimate.std_error + estimate.bias + accuracy;
    if (!(std::abs(miss) <= allowed) && !estimate.confidence_interval.contains(expected)) {
      misses += fmt::format("{}{} is {:.10g} ± {:.2g}, but {:.10g} was expected", misses.empty() ? "" : "; ",
                            name, estimate.value, estimate.std_error, expected);
    }
    const double beyond_accuracy = std::copysign(std::max(0.0, std::abs(miss) - accuracy), miss);
    const double scaled = estimate.std_error > 0 ? beyond_accuracy / estimate.std_error : NAN;
    record["expected"] = expected;
    record["standard_errors"] = std::isnan(scaled) ? Json() : Json(scaled);
    return scaled;
  }

  void compare_greeks(const Result& result, const Expected& expected, Json& record) {
    double worst = -1;
    for (const auto& [greek, values] : expected.greeks) {
      const std::string name(name_of(greek));
      const auto found = result.greeks.find(greek);
      if (found == result.greeks.end() || found->second.size() != values.size()) {
        throw InputError(
            fmt::format("expected.greeks.{} has {} entries, which the result does not", name, values.size()));
      }
      for (std::size_t index = 0; index < values.size(); ++index) {
        Json& entries = record["greeks"][name];
        const double accuracy = expected.accuracy + kGreekAccuracy * std::abs(values[index]);
        const double scaled = compare(name, found->second[index], values[index], accuracy,
                                      entries.is_array() ? entries[index] : entries);
        if (!(std::abs(scaled) > worst)) continue;
        worst = std::abs(scaled);
        record["worst_greek"] = name;
        record["worst_greek_standard_errors"] = scaled;
      }
    }
  }
};

Json judge_price(Entry& entry, const Expected& expected, const Invocation& invocation,
                 double standard_errors) {
  const Result result = price_case(entry, expected, invocation);
  Json record = result_to_json(result);
  Judge judge{standard_errors};
  const double price = expected.price.value_or(NAN);
  judge.compare("price", result.estimate(), price, expected.accuracy + kPriceRounding * std::abs(price),
                record);
  judge.compare_greeks(result, expected, record);
  entry.warning = judge.misses;
  return record;
}

Json judge_refusal(Entry& entry, const Expected& expected, const Invocation& invocation) {
  const std::string word = expected.error.value_or("");
  Json record{{"id", nullptr}, {"status", nullptr}};
  try {
    const Result result = price_case(entry, expected, invocation);
    entry.warning = fmt::format("it was priced at {:.10g} ± {:.2g}, but should be refused for its {}",
                                result.price, result.std_error, word);
  } catch (const InputError& refusal) {
    const std::string_view message = refusal.what();
    record["note"] = fmt::format("refused: {}", message);
    if (message.find(word) == std::string_view::npos)
      entry.warning = fmt::format("the refusal does not mention {}", word);
  }
  return record;
}

}  // namespace

Tally validate_cases(Book& cases, const Invocation& invocation, double standard_errors) {
  const auto validate = [&](Entry& entry) -> Threads::Delivery {
    Json record;
    const bool judged = entry.attempt([&] {
      const Expected expected = read_expected(entry.value);
      record = entry.label(expected.error ? judge_refusal(entry, expected, invocation)
                                          : judge_price(entry, expected, invocation, standard_errors));
      record["status"] = entry.warning.empty() ? "ok" : "failed";
      if (!entry.warning.empty()) record["error"] = entry.locate(entry.warning);
    });
    return [&invocation, record = judged ? std::move(record) : entry.failure()] { invocation.sink(record); };
  };
  return run_in_batches(cases, invocation, validate);
}

Layout validation_layout() {
  return {.columns = {"id", "status", "price", "std_error", "bias", "expected", "standard_errors",
                      "worst_greek", "worst_greek_standard_errors", "paths", "seconds"},
          .only_these = true};
}

}  // namespace tightmc
