#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tightmc/io/commands.hpp"
#include "tightmc/io/json_values.hpp"

// What the studies share in making and showing their records.
namespace tightmc {

using RequestJob = std::function<std::vector<Json>(const Request& request, const Progress& progress)>;

/// Hands the sink each request's labelled records, or the record of its error.
Tally run_each_request(Book& book, const Invocation& invocation, const RequestJob& job);

/// Hands the sink each row of the record's array `key`, after the record's id. A record with no such array,
/// as of an error, goes as it is.
void show_rows(const Json& record, const std::string& key, const Sink& sink);

/// The record without the arrays of rows whose keys start with `by_`.
Json summary_of(const Json& record);

}  // namespace tightmc
