#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tightmc/io/cells.hpp"
#include "tightmc/io/json.hpp"

namespace tightmc {

/// A key of a request as a column of a book, and so as a flag.
struct Column {
  /// What a cell holds. Any but text may instead be JSON, in brackets or braces.
  enum class Holds { text, one, one_or_more, list, words, schedule };

  std::string_view path;  ///< Such as product.barrier.level.
  Holds holds = Holds::one;
  std::string_view help;  ///< Empty for the columns that the command line's help leaves out.

  [[nodiscard]] std::string_view section() const { return path.substr(0, path.find('.')); }
  /// The path less its section, joined by underscores: barrier_level. A `type` goes by its section's name.
  [[nodiscard]] std::string name() const;
};

std::span<const Column> book_columns();

/// The column with this name or path, in any letter case; null if there is none.
const Column* find_column(std::string_view name);

/// Turns rows of cells into requests. Any thread may use it.
class RowReader {
 public:
  /// Refuses a name that is repeated, or is neither a column's, `tags_<name>`, nor among `keep`.
  /// A kept column goes to `tags`.
  explicit RowReader(const std::vector<std::string>& names, const std::vector<std::string>& keep = {},
                     const Notation& notation = {.decimal_mark = DecimalMark::point,
                                                 .mark_is_inferred = true});

  /// An empty cell is a key left out. After an InputError, `request` holds the cells that could be read.
  void to_json(std::span<const std::string> cells, Json& request) const;

 private:
  struct Target {
    std::string name;
    const Column* column = nullptr;
    std::vector<std::string> keys;  ///< The column's path.
    std::string tag;
  };

  void read_cell(const Target& target, std::string_view cell, Json& request) const;

  std::vector<Target> targets_;
  Notation notation_;
};

/// Cells with their columns' names, as flags give them.
using NamedCells = std::vector<std::pair<std::string, std::string>>;

Json cells_to_json(const NamedCells& cells);

}  // namespace tightmc
