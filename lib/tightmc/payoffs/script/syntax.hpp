#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tightmc/errors.hpp"

// The payoff language of docs/scripts.md. A script is parsed to a tree, run once to unroll it on to a tape,
// and the tape is replayed on each path that is recorded.
namespace tightmc::script {

inline constexpr std::size_t kMostBytes = std::size_t{64} << 10;
inline constexpr int kMostDepth = 40;

/// Beside each are its children, those in brackets being optional.
enum class Kind {
  block,       // statements
  parameter,   // name, [default]
  schedule,    // name, [default]
  assignment,  // name, symbol, value
  loop,        // [name of the counter], name, list or range, block
  branch,      // condition, block, [block or branch]
  pay,         // amount, [time]
  stop,
  range,     // first, last
  choice,    // condition, value, value
  chain,     // value, then pairs of a symbol and a value: arithmetic from left to right
  ordering,  // the same, for comparisons
  logic,     // the same, for `and` or for `or`
  prefix,    // symbol, value
  entry,     // list, index
  call,      // name, arguments
  list,      // values
  name,
  symbol,
  number,
  date,
};

struct Syntax {
  Kind kind = Kind::block;
  std::string_view text;  ///< Within the source, from its first letter on.
  std::vector<Syntax> children;
  double number = 0;     ///< Of a number.
  std::size_t slot = 0;  ///< Of a name: its variable, or its function. Set by resolve_names().
};

/// A fault at a place in the source.
struct Fault : InputError {
  Fault(const char* where, const std::string& message) : InputError(message), place(where) {}
  const char* place;
};

/// Throws Fault, which quotes none of the source: until it has been parsed, it may be any file.
Syntax parse(std::string_view source);

}  // namespace tightmc::script
