#pragma once

#include <string_view>

namespace tightmc {

/// A file of the folder `page`, or chart.min.js, as it was when the library was built; empty if absent.
std::string_view report_asset(std::string_view name);

}  // namespace tightmc
