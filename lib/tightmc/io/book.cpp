#include "tightmc/io/book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>

#include "tightmc/io/entry.hpp"
#include "tightmc/io/json_records.hpp"
#include "tightmc/io/table.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

bool holds_json(Text& text) {
  const std::string_view name = text.name();
  const std::string_view extension = name.substr(name.rfind('.') + 1);
  if (same_name(extension, "csv") || same_name(extension, "tsv")) return false;
  if (same_name(extension, "json") || same_name(extension, "jsonl")) return true;
  if (text.peek() == '{') return true;
  const std::string_view head = trim(text.head(4096));
  return head.starts_with('{') || head.starts_with('[') || head.find("\n{") != std::string_view::npos;
}

/// A script's relative `file` is found from the book's folder. A reference case holds its request.
void anchor_script(Json& record, const Text& book) {
  Json& request = record.contains("request") ? record["request"] : record;
  if (book.size() == 0 || !request.contains("product") || !request["product"].contains("file")) return;
  Json& file = request["product"]["file"];
  if (file.is_string() && !file.get_ref<const std::string&>().empty())
    file = (std::filesystem::path(book.name()).parent_path() / file.get<std::string>()).string();
}

}  // namespace

/// An entry before it is parsed.
struct Book::Record {
  const File* file = nullptr;
  std::size_t line = 0;
  std::string text;
  std::vector<std::string> cells;
  std::string error;
  std::size_t position = 0;
  double start = 0;  ///< The fractions of the book before it and up to its end.
  double end = 0;
};

class Book::File {
 public:
  File(Text text, const std::vector<std::string>& keep, const Notation& notation) {
    if (holds_json(text)) {
      json_.emplace(std::move(text));
      return;
    }
    const auto known = [](std::string_view name) { return find_column(name) != nullptr; };
    const Table& table = table_.emplace(std::move(text), known,
                                        "id,spot,model,volatility,product,right,strike,expiry", notation);
    try {
      for (const std::string& name : keep) {
        if (!table.column(name)) throw InputError(fmt::format("there is no column {} to keep", quote(name)));
      }
      rows_.emplace(table.columns(), keep, table.notation());
    } catch (const InputError& error) {
      throw InputError(located(table.text().name(), table.header_line(), error.what()));
    }
  }

  File(std::size_t size, Fill fill, std::size_t before) : held_(Held{size, std::move(fill), before}) {}

  [[nodiscard]] const Text& text() const {
    return held_ ? held_->no_text : json_ ? json_->text() : table_->text();
  }

  std::optional<Record> next() {
    if (held_) {
      if (held_->taken < held_->size) return Record{this, held_->taken++};
    } else if (json_) {
      std::optional<JsonRecord> record = json_->next();
      if (record) return Record{this, record->line, std::move(record->text), {}, std::move(record->error)};
    } else if (std::optional<TableRow> row = table_->next()) {
      return Record{this, row->line, {}, std::move(row->cells), std::move(row->error)};
    }
    return std::nullopt;
  }

  /// Fills in the entry's value or error, and says whether the record was JSON or a row at all.
  bool parse(const Record& record, Entry& entry) const {
    if (held_) {
      entry.position += held_->before;
      return entry.attempt([&] { held_->fill(record.line, entry.value); });
    }
    if (rows_) entry.attempt([&] { rows_->to_json(record.cells, entry.value); });
    if (!record.error.empty()) entry.error = record.error;
    return json_ ? entry.attempt([&] { parse_json(record.text, entry.value); }) : record.error.empty();
  }

 private:
  /// Records in memory, whose `line` is their index.
  struct Held {
    std::size_t size = 0;
    Fill fill;
    std::size_t before = 0;
    std::size_t taken = 0;
    Text no_text = Text::of("", "");
  };

  std::optional<Held> held_;
  std::optional<JsonRecords> json_;
  std::optional<Table> table_;
  std::optional<RowReader> rows_;
};

/// The state of one pass. Records are taken and delivered in order, and worked on in parallel.
class Book::Run {
 public:
  Run(Book& book, const Job& job, const Progress& progress)
      : files_(book.files_), job_(job), progress_(progress) {
    for (const auto& file : files_)
      size_ += file->text().size() > 0 ? static_cast<double>(file->text().size()) : NAN;
  }

  std::optional<Record> take() {
    for (; current_ < files_.size() && !cancelled_; ++current_) {
      const Text& text = files_[current_]->text();
      const double start = (bytes_before_ + static_cast<double>(text.bytes_taken())) / size_;
      if (std::optional<Record> record = files_[current_]->next()) {
        record->position = ++taken_;
        record->start = start;
        record->end = (bytes_before_ + static_cast<double>(text.bytes_taken())) / size_;
        return record;
      }
      bytes_before_ += static_cast<double>(text.size());
    }
    return std::nullopt;
  }

  Threads::Delivery work_on(const Record& record) {
    const std::string_view name = record.file->text().name();
    Entry entry{.file = name, .line = name.empty() ? 0 : record.line, .position = record.position};
    entry.progress = [this, &record](double fraction) {
      if (record.position == delivered_ + 1) done_ = std::lerp(record.start, record.end, fraction);
      return goes_on();
    };
    try {
      if (!goes_on()) throw Cancelled();
      const bool readable = record.file->parse(record, entry);
      anchor_script(entry.value, record.file->text());
      Threads::Delivery deliver = job_(entry);
      const std::string& problem = entry.error.empty() ? entry.warning : entry.error;
      return [this, readable, end = record.end, deliver = std::move(deliver),
              problem = problem.empty() ? problem : entry.locate(problem)] {
        if (broken_off_) return;
        deliver();
        count(readable, problem);
        done_ = end;
      };
    } catch (const Cancelled&) {
      return [this] { broken_off_ = true; };
    }
  }

  Tally finish() {
    if (!goes_on()) throw Cancelled();
    if (tally_.count == 0)
      throw InputError(files_.front()->text().name() + " is empty: it holds no requests");
    return tally_;
  }

 private:
  bool goes_on() {
    if (progress_ && !progress_(done_)) cancelled_ = true;
    return !cancelled_;
  }

  void count(bool readable, const std::string& problem) {
    delivered_ = ++tally_.count;
    if (!readable) ++tally_.unreadable;
    if (!problem.empty() && tally_.not_ok++ == 0) tally_.first_problem = problem;
  }

  const std::vector<std::unique_ptr<File>>& files_;
  const Job& job_;
  const Progress& progress_;
  double size_ = 0;
  double bytes_before_ = 0;
  std::size_t current_ = 0;
  std::size_t taken_ = 0;
  Tally tally_;
  bool broken_off_ = false;
  std::atomic<std::size_t> delivered_ = 0;
  std::atomic<double> done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

Book::Book(std::vector<Text> files, const std::vector<std::string>& keep, const Notation& notation) {
  if (files.empty()) throw InputError("a book needs a file");
  for (Text& text : files) files_.push_back(std::make_unique<File>(std::move(text), keep, notation));
}

Book::Book(std::size_t size, Fill fill, std::size_t before) {
  files_.push_back(std::make_unique<File>(size, std::move(fill), before));
}

Book Book::of_flags(NamedCells cells) {
  const auto has = [&](std::string_view name) {
    return std::any_of(cells.begin(), cells.end(),
                       [&](const auto& cell) { return cell.first.starts_with(name); });
  };
  if (!has("product")) cells.emplace_back("product", "european");
  if (!has("model") && (has("v0") || has("volatility")))
    cells.emplace_back("model", has("v0") ? "heston" : "gbm");
  std::vector<Text> files;
  files.push_back(Text::of(to_text(cells_to_json(cells)), ""));
  return Book(std::move(files));
}

Book::Book(Book&&) noexcept = default;
Book& Book::operator=(Book&&) noexcept = default;
Book::~Book() = default;

Tally Book::run(const Threads& threads, const Job& job, const Progress& progress) {
  Run run(*this, job, progress);
  std::optional<Record> first = run.take();
  std::optional<Record> second = run.take();
  if (second) {
    threads.stream([&]() -> Threads::Task {
      std::optional<Record> record = first    ? std::exchange(first, {})
                                     : second ? std::exchange(second, {})
                                              : run.take();
      if (!record) return {};
      return [&run, record = std::move(*record)] { return run.work_on(record); };
    });
  } else if (first) {
    // Starting the threads takes longer than pricing most trades.
    first->start = 0;
    first->end = 1;
    const Threads::Delivery deliver = run.work_on(*first);
    deliver();
  }
  return run.finish();
}

std::vector<Text> open_files(const std::vector<std::string>& paths) {
  std::vector<Text> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(Text::open(path));
  return files;
}

}  // namespace tightmc
