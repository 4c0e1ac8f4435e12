#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "tightmc/engine/result.hpp"
#include "tightmc/io/json.hpp"

namespace tightmc {

/// What a total needs to know of a trade.
struct Holding {
  explicit Holding(const Request& request);

  double quantity;
  std::uint64_t draws;  ///< Equal for trades with the same seed and id, which share their draws.
  std::string currency;
  std::string underlying;
  std::vector<double> spots;  ///< Where the name alone does not tell underlyings apart.
  bool all_greeks;
};

/// A sum of estimates. Biases add linearly, as do errors on the same draws; other errors add in squares.
class Sum {
 public:
  void add(const Estimate& estimate, const Holding& holding);
  [[nodiscard]] Estimate total() const;

 private:
  /// Half-widths are summed beside the errors, since each design has its own multiple of its standard error.
  struct Spread {
    double std_error = 0;
    double half_width = 0;
  };

  double value_ = 0;
  double bias_ = 0;
  Spread squares_;
  std::unordered_map<std::uint64_t, Spread> by_draws_;
};

/// The trades under one total, and the worst status among them.
struct Trades {
  std::size_t count = 0;
  std::size_t failed = 0;
  bool tolerance_not_met = false;

  void add(Status status);

  /// The start of a total's record. `unread` trades, which may belong to any total, make it an error too.
  [[nodiscard]] Json record(std::size_t unread, const std::string& currency) const;
};

/// A book's value for each currency, and its Greeks for each underlying.
class Totals {
 public:
  void add(const Holding& holding, const Result& result);
  /// For a row that gave no request.
  void add_unread() { ++unread_; }

  void write(const Sink& sink) const;

 private:
  struct Value {
    Trades trades;
    Sum sum;
  };
  struct GreekSums {
    std::size_t trades = 0;  ///< That asked for it by name.
    std::map<std::tuple<std::optional<std::size_t>, std::optional<std::size_t>, std::optional<double>>, Sum>
        entries;
  };
  struct Risk {
    Trades trades;
    std::size_t with_all_greeks = 0;
    std::map<Greek, GreekSums> greeks;
  };

  static void add_greeks(Json& record, const Risk& risk);

  std::map<std::string, Value> values_;
  std::map<std::tuple<std::string, std::vector<double>, std::string>, Risk> risks_;
  std::size_t unread_ = 0;
};

}  // namespace tightmc
