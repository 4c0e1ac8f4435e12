#include <cmath>

#include "tightmc/io/field.hpp"
#include "tightmc/io/records.hpp"
#include "tightmc/io/request_json.hpp"
#include "tightmc/io/result_json.hpp"
#include "tightmc/io/sheet.hpp"
#include "tightmc/io/studies.hpp"
#include "tightmc/studies/study.hpp"

namespace tightmc {

template <>
inline constexpr auto kNames<Swept> = name_list("strike", "volatility", "expiry", "paths");
template <>
inline constexpr auto kNames<Claim> = name_list("factor", "std_error", "coverage", "bias");

namespace {

StudyOptions study_options(const Json& value) {
  const Field field(value);
  StudyOptions options;
  Sweeps& sweeps = options.sweeps;
  field.unpack({may("runs", options.runs), may("paths", options.paths), allow("techniques"),
                may("standard_sweeps", options.standard_sweeps), may("sweep_strike", sweeps[Swept::strike]),
                may("sweep_volatility", sweeps[Swept::volatility]),
                may("sweep_expiry", sweeps[Swept::expiry]), may("sweep_paths", sweeps[Swept::paths])});
  std::erase_if(sweeps, [](const auto& sweep) { return sweep.second.empty(); });
  if (const auto stacks = field.find("techniques")) {
    for (const Field& stack : stacks->items()) {
      options.techniques.push_back(stack.is("auto")    ? Stack()
                                   : stack.is("plain") ? std::vector<Technique>()
                                   : stack.is_text()   ? std::vector{stack.as<Technique>()}
                                                       : stack.as<std::vector<Technique>>());
    }
  }
  check_options(options);
  return options;
}

Json stack_to_json(const Stack& stack) { return stack ? names_of(*stack) : Json("auto"); }

void add_audit(Json& record, const Audit& audit) {
  record["variance_reduction_factor"] = or_null(audit.factor);
  record["factor_low"] = audit.factor ? Json(audit.factor_interval.low) : Json();
  record["factor_high"] = audit.factor ? Json(audit.factor_interval.high) : Json();
  record["claimed_factor"] = or_null(audit.claimed_factor);
  record["efficiency"] = or_null(audit.efficiency);
  record["coverage"] = audit.coverage;
  record["contradicted"] = names_of(audit.contradicted);
  record["mean"] = audit.mean;
  record["spread"] = audit.spread;
  record["claimed_spread"] = audit.claimed_std_error;
  record["rmse"] = audit.rmse;
  record["bias"] = audit.bias;
  record["bias_std_error"] = audit.bias_std_error;
  record["claimed_bias"] = audit.claimed_bias;
  record["paths"] = std::llround(audit.paths);
  record["seconds"] = audit.seconds;
}

Json row_to_json(const StudyRow& row, const Request& request, int runs) {
  Json record = object_for(40);
  record["id"] = request.id;
  record["status"] = name_of(Status::ok);
  if (row.sweep) {
    record["sweep"] = name_of(*row.sweep);
    record["at"] = row.sweep == Swept::paths ? Json(std::llround(row.at)) : Json(row.at);
  }
  if (row.greek)
    record["greek"] =
        std::string(name_of(row.greek->greek)) + entry_suffix(sensitivity_to_json(row.greek->value));
  if (row.greek_method) record["greek_method"] = name_of(*row.greek_method);
  record["techniques"] = stack_to_json(row.techniques);
  record["applied"] = names_of(row.applied);
  add_audit(record, row.audit);
  record["reference"] = row.truth.reference.value;
  record["reference_std_error"] = row.truth.reference.std_error;
  record["reference_from"] = row.truth.is_closed_form ? "closed_form" : "long_run";
  record["moneyness"] = or_null(row.moneyness);
  if (row.slope_by_paths) record["slope_by_paths"] = *row.slope_by_paths;
  if (row.slope_by_seconds) record["slope_by_seconds"] = *row.slope_by_seconds;
  record["runs"] = runs;
  record["confidence"] = request.method.confidence;
  record["seed"] = request.method.seed;
  if (!row.note.empty()) record["note"] = row.note;
  return record;
}

// A refusal has no numbers, so it is told in the note of the last row of its part of the study.
void add_refusal(const StudyRefusal& refusal, const Study& found, std::vector<Json>& records) {
  std::size_t host = 0;
  for (std::size_t index = 0; index < found.rows.size(); ++index) {
    const StudyRow& row = found.rows[index];
    if (row.sweep == refusal.sweep && row.at == refusal.at && row.greek_method == refusal.greek_method)
      host = index;
  }
  const std::string name = plain_text(stack_to_json(refusal.techniques));
  const std::string what = name.empty() ? "plain" : name;
  Json& record = records[host];
  const std::string before = record.contains("note") ? record["note"].get<std::string>() + "; " : "";
  record["note"] = before + "refused: " + what;
  record["refused"].push_back(what + ": " + refusal.reason);
}

std::vector<Json> study_records(const PricingEngine& engine, const Request& request,
                                const StudyOptions& options, const Progress& progress) {
  const Study found = study(engine, request, options, progress);
  std::vector<Json> records;
  for (const StudyRow& row : found.rows) records.push_back(row_to_json(row, request, options.runs));
  for (const StudyRefusal& refusal : found.refusals) add_refusal(refusal, found, records);
  return records;
}

}  // namespace

Json study_json(const PricingEngine& engine, const Json& request, const Json& options,
                const Progress& progress) {
  return study_records(engine, request_from_json(request), study_options(options), progress);
}

Tally study_book(Book& book, const Invocation& invocation, const Json& options) {
  const StudyOptions chosen = study_options(options);
  return run_each_request(book, invocation, [&](const Request& request, const Progress& progress) {
    return study_records(invocation.engine, request, chosen, progress);
  });
}

View study_view(bool with_sweeps) {
  return {{.columns = {"id", "status", "sweep", "at", "greek", "greek_method", "techniques",
                       "variance_reduction_factor", "factor_low", "factor_high", "claimed_factor",
                       "efficiency", "coverage", "bias", "bias_std_error", "contradicted"},
           .optional = {"sweep", "at", "greek", "greek_method"},
           .only_these = true,
           .digits = 3},
          [with_sweeps](const Json& record, const Sink& sink) {
            if (with_sweeps || !record.contains("sweep")) sink(record);
          }};
}

}  // namespace tightmc
