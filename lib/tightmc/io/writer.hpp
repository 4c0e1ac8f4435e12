#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "tightmc/io/json.hpp"

namespace tightmc {

enum class Format { table, json, csv };

/// How a command's records become columns. A nested key joins with `_`; `greeks` and `tags` lend no prefix.
struct Layout {
  std::vector<std::string> columns;   ///< These come first, then others as met, then `note` and `error`.
  std::vector<std::string> optional;  ///< Columns that CSV has only if a record does, as a table has any.
  std::vector<std::string> details;   ///< Columns that a table of several records leaves out.
  bool only_these = false;            ///< Whether a table leaves out the columns that are not listed.
  int digits = 9;                     ///< That a table shows of a number with no error beside it.
};

/// Writes records whole: as JSON Lines at once, and as a table or CSV a page at a time.
/// Throws std::runtime_error if the stream fails.
class Writer {
 public:
  /// CSV's header is fixed by its first page. Keys that first turn up later go, as JSON, in a column `more`.
  static constexpr std::size_t kPageRows = 1000;

  Writer(std::ostream& out, Format format, Layout layout = {});
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  void write(const Json& record);
  /// Writes what is held back.
  void finish();

 private:
  struct Page;
  void emit(const std::string& text);
  void write_page(bool last);

  std::ostream& out_;
  Format format_;
  Layout layout_;
  std::unique_ptr<Page> page_;
  std::vector<std::string> csv_header_;
};

}  // namespace tightmc
