#include "tightmc/io/result_json.hpp"

#include <fmt/core.h>

#include "tightmc/io/json_values.hpp"
#include "tightmc/techniques/integrate.hpp"

namespace tightmc {
namespace {

Json control_to_json(const ControlReport& control) {
  Json object = object_for(4);
  object["name"] = control.name;
  object["coefficient"] = control.coefficient;
  object["correlation"] = control.correlation;
  if (!control.dropped.empty()) object["dropped"] = control.dropped;
  return object;
}

/// How a price or an integral was sampled.
template <class Sampled>
void add_sampling(Json& record, const Sampled& result) {
  record["techniques"] = names_of(result.techniques);
  record["exact"] = result.exact;
  record["variance_reduction_factor"] = or_null(result.variance_reduction_factor);
  if (result.effective_sample_size) record["effective_sample_size"] = *result.effective_sample_size;
  for (const ControlReport& control : result.controls) record["controls"].push_back(control_to_json(control));
  if (!result.note.empty()) record["note"] = result.note;
}

}  // namespace

void add_estimate(Json& record, const Estimate& estimate, const std::string& name,
                  const std::string& prefix) {
  record[name] = estimate.value;
  record[prefix + "std_error"] = estimate.std_error;
  record[prefix + "bias"] = estimate.bias;
  record[prefix + "confidence_interval"] =
      Json::array_t{estimate.confidence_interval.low, estimate.confidence_interval.high};
}

Json sensitivity_to_json(const Sensitivity& entry) {
  Json object = object_for(7);
  if (entry.asset) object["asset"] = *entry.asset;
  if (entry.other_asset) object["other_asset"] = *entry.other_asset;
  if (entry.time) object["time"] = *entry.time;
  add_estimate(object, entry, "value");
  return object;
}

std::string entry_suffix(const Json& entry) {
  std::string suffix;
  for (const char* key : {"asset", "other_asset", "time"}) {
    if (entry.contains(key)) suffix += fmt::format("_{:.6g}", entry[key].get<double>());
  }
  return suffix;
}

Json greeks_to_json(const std::map<Greek, std::vector<Sensitivity>>& greeks) {
  Json object = object_for(greeks.size());
  for (const auto& [greek, entries] : greeks) {
    Json::array_t each;
    for (const Sensitivity& entry : entries) each.push_back(sensitivity_to_json(entry));
    const bool single = entries.size() == 1 && !entries[0].asset && !entries[0].time;
    object[std::string(name_of(greek))] = single ? std::move(each[0]) : Json(std::move(each));
  }
  return object;
}

Json integral_to_json(const Integral& integral) {
  Json record = object_for(12);
  record["status"] = name_of(integral.status);
  add_estimate(record, integral, "value");
  record["paths"] = integral.paths;
  add_sampling(record, integral);
  return record;
}

Json result_to_json(const Result& result) {
  Json record = object_for(24);
  record["id"] = result.id;
  record["status"] = name_of(result.status);
  if (result.status == Status::error) {
    record["error"] = result.error;
    return record;
  }
  add_estimate(record, result.estimate(), "price");
  if (result.value) record["value"] = *result.value;
  record["paths"] = result.paths;
  record["steps"] = result.steps;
  add_sampling(record, result);
  if (!result.greeks.empty()) record["greeks"] = greeks_to_json(result.greeks);
  record["seed"] = result.seed;
  record["version"] = result.version;
  record["device"] = result.device;
  record["seconds"] = result.seconds;
  return record;
}

}  // namespace tightmc
