#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tightmc/engine/request.hpp"
#include "tightmc/io/history.hpp"
#include "tightmc/io/json.hpp"
#include "tightmc/io/row.hpp"

namespace tightmc {

/// What the trades of a book have in common.
struct BookSettings {
  std::string market_file;        ///< A `market` and `model`, or one for each underlying, to fill in trades.
  std::string fixings_file;       ///< A price history, for Asians with no `past_fixings` of their own.
  std::string column;             ///< Of that history.
  std::vector<std::string> keep;  ///< Columns or keys of the user's own, which go to `tags`.
  NamedCells overrides;           ///< Of `greeks` and the keys of `method`.
  Notation notation;              ///< Of the tables, as far as the user has stated it.
};

/// Makes a request of each record of a book. Any thread may use it.
class TradeReader {
 public:
  /// Reads the files that the settings name. Throws InputError.
  explicit TradeReader(const BookSettings& settings = {});

  /// Applies the settings to `record`, and reads it. Throws InputError.
  [[nodiscard]] Request read(Json& record) const;

 private:
  void share_market(Json& record) const;
  void share_history(Request& request) const;

  std::vector<std::string> keep_;
  std::map<std::string, std::shared_ptr<const Json>> markets_;  // By the name_key() of the underlying.
  std::shared_ptr<const Json> overrides_;
  std::vector<PriceHistory> histories_;
};

}  // namespace tightmc
