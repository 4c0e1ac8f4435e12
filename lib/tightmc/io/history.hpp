#pragma once

#include <string>
#include <vector>

#include "tightmc/io/cells.hpp"
#include "tightmc/io/text.hpp"
#include "tightmc/payoffs/products.hpp"

namespace tightmc {

/// One column's prices, from a table with a column of dates in any order. A day with no price is left out.
struct PriceHistory {
  std::string underlying;  ///< The column's name, or empty if it was chosen or is one such as `close`.
  FixingHistory prices;
};

/// The history in `column` or, if that is empty, in one named close, price or the like. If there is no such
/// column, each is the history of the underlying that it names. An InputError gives the file and line.
std::vector<PriceHistory> read_histories(Text text, const std::string& column = {},
                                         const Notation& stated = {});

/// The same, for a caller that needs exactly one.
DatedFixings read_history(Text text, const std::string& column = {}, const Notation& stated = {});

}  // namespace tightmc
