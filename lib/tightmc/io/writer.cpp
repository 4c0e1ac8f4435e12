#include "tightmc/io/writer.hpp"

#include <csv.h>

#include <algorithm>
#include <ostream>
#include <stdexcept>

#include "tightmc/io/cells.hpp"
#include "tightmc/io/sheet.hpp"

namespace tightmc {
namespace {

/// A spreadsheet runs a cell that starts with one of = + - @ and is no number. An apostrophe keeps it text.
bool would_be_formula(std::string_view text) {
  const std::string_view start = trim(text);
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  if (start.find_first_of("=+-@") != 0) return false;
  return start.find_first_not_of("0123456789.,%", 1) != std::string_view::npos || start[0] == '=' ||
         start[0] == '@';
}

void add_csv_cell(std::string& line, std::string text, bool is_text) {
  if (is_text && would_be_formula(text)) text = "'" + text;
  // A semicolon or a tab is the delimiter in some locales, and would start a cell of its own.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    line += text;
  } else {
    const std::size_t start = line.size();
    line.resize(start + csv_write(nullptr, 0, text.data(), text.size()));
    csv_write(&line[start], line.size() - start, text.data(), text.size());
  }
  line += ',';
}

void add_csv_row(std::string& text, const FlatRecord& record, const std::vector<std::string>& header) {
  for (const std::string& column : header) {
    if (column != "more") {
      const Json& cell = cell_at(record, column);
      add_csv_cell(text, plain_text(cell), cell.is_string());
      continue;
    }
    Json more;
    for (const auto& [name, cell] : record) {
      if (!is_listed(name, header)) more[name] = cell;
    }
    add_csv_cell(text, plain_text(more), true);
  }
  text.back() = '\n';
}

}  // namespace

struct Writer::Page {
  std::vector<FlatRecord> records;
};

Writer::Writer(std::ostream& out, Format format, Layout layout)
    : out_(out), format_(format), layout_(std::move(layout)), page_(std::make_unique<Page>()) {}

Writer::~Writer() = default;

void Writer::write(const Json& record) {
  if (format_ == Format::json) {
    emit(to_text(record) + '\n');
    return;
  }
  page_->records.push_back(flatten(record, layout_));
  if (page_->records.size() == kPageRows || !csv_header_.empty()) write_page(false);
}

void Writer::finish() {
  if (!page_->records.empty()) write_page(true);
}

void Writer::write_page(bool last) {
  std::vector<FlatRecord>& records = page_->records;
  std::string text;
  if (format_ == Format::table) {
    text = readable_table(records, layout_) + (last ? "" : "\n");
  } else {
    if (csv_header_.empty()) {
      if (!last) layout_.optional.clear();
      csv_header_ = columns_of(records, layout_);
      if (!last || csv_header_.size() > kMostSheetColumns) csv_header_.emplace_back("more");
      for (const std::string& column : csv_header_) add_csv_cell(text, column, true);
      text.back() = '\n';
    }
    for (const FlatRecord& record : records) add_csv_row(text, record, csv_header_);
  }
  records.clear();
  emit(text);
}

void Writer::emit(const std::string& text) {
  if (!(out_ << text).flush()) throw std::runtime_error("the results cannot be written");
}

}  // namespace tightmc
