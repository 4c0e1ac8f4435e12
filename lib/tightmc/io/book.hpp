#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tightmc/backend/threads.hpp"
#include "tightmc/io/cells.hpp"
#include "tightmc/io/row.hpp"
#include "tightmc/io/text.hpp"
#include "tightmc/techniques/choices.hpp"

namespace tightmc {

struct Entry;

/// How a run over a book went.
struct Tally {
  std::size_t count = 0;
  std::size_t not_ok = 0;
  std::size_t unreadable = 0;  ///< Those that were not even JSON, or a row.
  std::string first_problem;
};

/// Files of JSON, JSON Lines or CSV, read once, a record at a time.
class Book {
 public:
  /// Works on one entry, on any thread. What it returns is called in the book's order, one at a time.
  using Job = std::function<Threads::Delivery(Entry&)>;

  /// `keep` names a table's columns to pass through. Throws InputError for a file that cannot be used at all.
  explicit Book(std::vector<Text> files, const std::vector<std::string>& keep = {},
                const Notation& notation = {});
  /// Makes the record at an index, on any thread. An InputError is that record's alone.
  using Fill = std::function<void(std::size_t index, Json& record)>;
  /// Records that are in memory, which are a part of a longer book if some come `before` them.
  Book(std::size_t size, Fill fill, std::size_t before = 0);
  /// The one request that flags describe: a European under GBM, unless they say otherwise.
  static Book of_flags(NamedCells cells);

  Book(Book&&) noexcept;
  Book& operator=(Book&&) noexcept;
  ~Book();

  /// `progress` may be called from many threads at once, with NaN while the book's size is not known. If it
  /// returns false, the entries before the first unfinished one are still delivered, and Cancelled is thrown.
  /// Throws InputError if the book is empty.
  Tally run(const Threads& threads, const Job& job, const Progress& progress = {});

 private:
  class File;
  struct Record;
  class Run;

  std::vector<std::unique_ptr<File>> files_;
};

std::vector<Text> open_files(const std::vector<std::string>& paths);

}  // namespace tightmc
