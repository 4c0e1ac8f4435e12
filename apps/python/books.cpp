#include <cmath>
#include <optional>
#include <unordered_map>

#include "bindings.hpp"
#include "run.hpp"
#include "tightmc/io/field.hpp"
#include "tightmc/io/request_json.hpp"
#include "tightmc/io/sheet.hpp"
#include "tightmc/io/studies.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc::python {
namespace {

std::vector<std::string> texts(py::handle values) {
  std::vector<std::string> all;
  for (const py::handle value : values) all.emplace_back(py::str(value));
  return all;
}

[[noreturn]] void refuse_keyword(const std::string& name) {
  std::vector<std::string> known{"greeks", "market",  "fixings", "column",
                                 "keep",   "threads", "device",  "executor"};
  for (const Column& column : book_columns()) {
    if (column.section() == "method") known.push_back(column.name());
  }
  throw py::type_error("there is no keyword " + quote(name) + "; " +
                       suggest(name, std::vector<std::string_view>(known.begin(), known.end())));
}

BookSettings settings_of(const py::dict& keywords, py::handle keep) {
  BookSettings settings{.keep = texts(keep)};
  for (const auto& [key, value] : keywords) {
    const std::string name = py::str(key);
    std::string cell = to_cell(to_json(value));
    if (name == "market" || name == "fixings") {
      if (py::isinstance<py::dict>(value)) throw py::type_error(name + " is a dict; use the path of a file");
      (name == "market" ? settings.market_file : settings.fixings_file) = std::move(cell);
    } else if (name == "column") {
      settings.column = std::move(cell);
    } else if (const Column* column = find_column(name);
               name == "greeks" || (column != nullptr && column->section() == "method")) {
      settings.overrides.emplace_back(name, std::move(cell));
    } else {
      refuse_keyword(name);
    }
  }
  return settings;
}

// The library's advice on an unknown column names the command's flag.
RowReader row_reader(py::handle columns, const std::vector<std::string>& keep) try {
  return RowReader(texts(columns), keep);
} catch (const InputError& error) {
  throw InputError(py::str(error.what()).attr("replace")("give --keep ", "give keep=").cast<std::string>());
}

// `items` are requests or, if there are `columns`, rows of cells.
Book book_of(Json& items, py::handle columns, const std::vector<std::string>& keep, std::size_t before) {
  if (columns.is_none())
    return {items.size(), [&items](std::size_t index, Json& record) { record = std::move(items[index]); },
            before};
  const auto fill = [&items, rows = row_reader(columns, keep)](std::size_t index, Json& record) {
    std::vector<std::string> cells;
    for (const Json& cell : items[index]) cells.push_back(to_cell(cell));
    rows.to_json(cells, record);
  };
  return {items.size(), fill, before};
}

Layout layout_of(const std::string& command) {
  return command == "price"   ? price_layout()
         : command == "study" ? study_view(true).layout
                              : scenarios_layout();
}

// The columns that --format csv would have, by name. Each is a list, with NaN for an empty cell.
py::dict columns_to_python(const std::vector<FlatRecord>& rows, const Layout& layout) {
  const py::object empty = py::list(py::make_tuple(NAN));
  const std::vector<std::string> names = columns_of(rows, layout);
  py::dict columns;
  std::unordered_map<std::string_view, py::list> by_name;
  for (const std::string& name : names)
    columns[py::str(name)] = by_name.emplace(name, empty * py::int_(rows.size())).first->second;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [name, cell] : rows[row]) {
      const auto column = by_name.find(name);
      if (column != by_name.end() && !cell.is_null()) column->second[row] = to_python(cell);
    }
  }
  return columns;
}

// Runs a command over a tightmc._books.Book. Gives a list of its records or, if the book asks, their columns.
py::object run_book(py::handle book, const py::object& workers, const std::string& name,
                    const std::function<void(Book&, const Invocation&)>& command) {
  Run run;
  const BookSettings settings = settings_of(book.attr("settings"), book.attr("keep"));
  Json items = to_json(book.attr("items"));
  Book requests =
      book_of(items, book.attr("columns"), settings.keep, book.attr("before").cast<std::size_t>());
  const auto device = Field(to_json(book.attr("device")), "device").choice(name_list("cpu", "cuda"));
  const PricingEngine engine =
      run.engine(book.attr("threads").cast<unsigned>(), workers, static_cast<Device>(device));
  const auto layout = book.attr("as_columns").cast<bool>() ? std::optional(layout_of(name)) : std::nullopt;
  std::vector<Json> records;
  std::vector<FlatRecord> rows;
  run(items.size() > 1 && (engine.threads().count() > 1 || engine.device() == Device::cuda)
          ? Run::Where::aside
          : Run::Where::here,
      [&] {
        const TradeReader reader(settings);
        const Sink sink = [&](const Json& record) {
          if (layout) return rows.push_back(flatten(record, *layout));
          records.push_back(record);
        };
        if (!items.empty()) command(requests, {engine, reader, sink, run.progress()});
      });
  return layout ? columns_to_python(rows, *layout) : to_python(std::move(records));
}

py::object price(py::handle book, const py::object& workers, bool check, bool total) {
  return run_book(book, workers, "price", [&](Book& requests, const Invocation& invocation) {
    price_book(requests, invocation, {.check = check, .total = total});
  });
}

py::object scenarios(py::handle book, const py::object& workers, const std::string& spot,
                     const std::string& volatility, const std::string& time, bool total) {
  const std::vector<Shift> shifts = shifts_of({spot, volatility, time});
  return run_book(book, workers, "scenarios", [&](Book& requests, const Invocation& invocation) {
    run_scenarios(requests, invocation, shifts, total);
  });
}

py::object study(py::handle book, py::handle options) {
  const Json chosen = to_json(options);
  return run_book(book, py::none(), "study", [&](Book& requests, const Invocation& invocation) {
    study_book(requests, invocation, chosen);
  });
}

// For prices that came back from workers.
py::dict tabulate(const py::list& records) {
  const Layout layout = price_layout();
  std::vector<FlatRecord> rows;
  for (const py::handle record : records) rows.push_back(flatten(to_json(record), layout));
  return columns_to_python(rows, layout);
}

}  // namespace

void bind_books(py::module_& module) {
  module.def("price", price);
  module.def("scenarios", scenarios);
  module.def("study", study);
  module.def("tabulate", tabulate);
  module.def("parse_request", [](py::handle request) { request_from_json(to_json(request)); });
}

}  // namespace tightmc::python
