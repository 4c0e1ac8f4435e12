#include "tightmc/io/table.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "tightmc/errors.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;
constexpr std::size_t kMostTitleLines = 50;
constexpr std::size_t kSampleLines = 300;
constexpr std::size_t kMostLinesInACell = 200;

/// The cells of one row, or nothing if its quotes are wrong.
std::optional<Cells> parse_row(std::string_view row, char delimiter) {
  const auto add = [](void* bytes, std::size_t size, void* target) {
    auto& cells = *static_cast<Cells*>(target);
    if (cells.size() <= kMostColumns) cells.emplace_back(trim({static_cast<const char*>(bytes), size}));
  };
  Cells cells;
  cells.reserve(32);
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, delimiter);
  csv_set_space_func(&parser, [](unsigned char byte) { return static_cast<int>(byte == ' '); });
  const bool parsed = csv_parse(&parser, row.data(), row.size(), add, nullptr, &cells) == row.size() &&
                      csv_fini(&parser, add, nullptr, &cells) == 0;
  csv_free(&parser);
  return parsed ? std::optional(std::move(cells)) : std::nullopt;
}

bool is_empty_row(const Cells& cells) {
  return std::all_of(cells.begin(), cells.end(), [](const std::string& cell) { return cell.empty(); });
}

std::vector<std::string_view> first_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty() && lines.size() < kSampleLines) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

/// How many more of the row's numbers must have a decimal comma than must have a point.
int commas_over_points(const Cells& cells) {
  int lead = 0;
  for (const std::string& cell : cells) {
    const DecimalMark mark = decimal_mark_of(std::string_view(cell).substr(0, cell.find(' ')));
    if (mark != DecimalMark::unknown) lead += mark == DecimalMark::comma ? 1 : -1;
  }
  return lead;
}

}  // namespace

Table::Layout Table::find_layout(std::string_view head, const KnownName& known, const Notation& stated) {
  const std::vector<std::string_view> lines = first_lines(head);
  Layout layout{.notation = stated};
  std::ptrdiff_t best = 0;
  for (std::size_t line = 0; line < std::min(lines.size(), kMostTitleLines); ++line) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (lines[line].find(delimiter) == std::string_view::npos) continue;
      Cells cells = parse_row(lines[line], delimiter).value_or(Cells{});
      // A row with a figure in it, such as "Date,2027-03-31", is a title or data.
      const auto is_figure = [](const std::string& cell) { return cell.find_first_of("0123456789") == 0; };
      const std::ptrdiff_t figures = std::count_if(cells.begin(), cells.end(), is_figure);
      if (static_cast<std::ptrdiff_t>(cells.size()) - figures <= best / 2) continue;
      const std::ptrdiff_t score =
          2 * std::count_if(cells.begin(), cells.end(), known) - (figures > 0 ? 1 : 0);
      if (score <= best) continue;
      best = score;
      layout = {delimiter, line + 1, std::move(cells), stated};
    }
  }

  int lead = 0;
  std::vector<std::size_t> widths;
  for (std::size_t line = layout.header_line; line < lines.size(); ++line) {
    const Cells cells = parse_row(lines[line], layout.delimiter).value_or(Cells{});
    lead += commas_over_points(cells);
    if (!is_empty_row(cells)) widths.push_back(cells.size());
  }
  // Some programs end every row but the header with a delimiter.
  const std::size_t wider = layout.columns.size() + 1;
  if (widths.size() > 1 && widths[0] == wider && widths[1] == wider) layout.columns.emplace_back();
  if (stated.decimal_mark == DecimalMark::unknown && (lead != 0 || layout.delimiter == ',')) {
    layout.notation.decimal_mark = lead > 0 ? DecimalMark::comma : DecimalMark::point;
    layout.notation.mark_is_inferred = true;
  }
  return layout;
}

Table::Table(Text text, const KnownName& known, std::string_view example, const Notation& stated)
    : text_(std::move(text)), layout_(find_layout(text_.head(kHeadBytes), known, stated)) {
  if (layout_.header_line == 0) {
    const bool empty = trim(text_.head(kHeadBytes)).empty();
    throw InputError(fmt::format("{} {}; a table needs a row of column names, such as {}", text_.name(),
                                 empty ? "is empty" : "has no header", example));
  }
  while (text_.line() < layout_.header_line) text_.take_line();
  text_.take_line();
  if (text_.bytes_taken() > 2 * kHeadBytes || layout_.columns.size() > kMostColumns) {
    throw InputError(located(text_.name(), layout_.header_line,
                             fmt::format("the header is too long; use at most {} columns", kMostColumns)));
  }
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < columns().size(); ++index) {
    if (!same_name(columns()[index], name)) continue;
    if (found) {
      throw InputError(located(text_.name(), header_line(),
                               fmt::format("two columns are named {}; keep one", quote(name))));
    }
    found = index;
  }
  return found;
}

/// A quote left open is a cell of several lines if it closes properly soon. If not, only its line is lost.
std::optional<Cells> Table::finish_quoted_cell(const std::string& line) {
  std::string row = line;
  const std::vector<std::string_view> lines = first_lines(text_.head(kHeadBytes));
  for (std::size_t more = 0; more < std::min(lines.size(), kMostLinesInACell); ++more) {
    row.append("\n").append(lines[more]);
    if (std::count(lines[more].begin(), lines[more].end(), '"') % 2 == 0) continue;
    std::optional<Cells> cells = parse_row(row, layout_.delimiter);
    for (std::size_t taken = 0; cells && taken <= more; ++taken) text_.take_line();
    return cells;
  }
  return std::nullopt;
}

std::optional<TableRow> Table::next() {
  while (text_.peek() != Text::kEnd) {
    TableRow row{.line = text_.line()};
    const std::string line = text_.take_line();
    if (line.size() > kMostRecordBytes) {
      row.error = too_long("line");
    } else if (auto cells = parse_row(line, layout_.delimiter); cells || (cells = finish_quoted_cell(line))) {
      if (is_empty_row(*cells)) continue;
      row.cells = std::move(*cells);
    } else {
      row.error =
          "a quote is left open or out of place; put the whole cell in quotes, and double those within it";
    }
    // Even an empty cell too many means that the others may have moved.
    if (row.cells.size() > columns().size()) {
      row.error = fmt::format(
          "the row has {} cells and the header {}; if a cell such as 1{}250 holds the delimiter, write it "
          "without",
          row.cells.size(), columns().size(), layout_.delimiter);
    }
    row.cells.resize(columns().size());
    return row;
  }
  return std::nullopt;
}

}  // namespace tightmc
