#pragma once

#include <map>
#include <string>
#include <vector>

#include "tightmc/engine/result.hpp"
#include "tightmc/io/json.hpp"

namespace tightmc {

/// The result under the keys of docs/requests.md. One whose status is `error` has no numbers.
Json result_to_json(const Result& result);

struct Integral;
Json integral_to_json(const Integral& integral);

/// A Greek with an entry for each asset or node is an array of objects; any other is one object.
Json greeks_to_json(const std::map<Greek, std::vector<Sensitivity>>& greeks);

/// Adds the keys `name`, `<prefix>std_error`, `<prefix>bias` and `<prefix>confidence_interval`.
void add_estimate(Json& record, const Estimate& estimate, const std::string& name,
                  const std::string& prefix = {});

/// What tells an entry of a Greek from its others, as in delta_0, vega_nodes_0.5 or correlation_0_1.
std::string entry_suffix(const Json& entry);

Json sensitivity_to_json(const Sensitivity& entry);

}  // namespace tightmc
