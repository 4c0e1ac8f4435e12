#include "convert.hpp"

#include <cmath>
#include <unordered_map>

namespace tightmc::python {
namespace {

Json whole_number(py::handle value) {
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0) return small;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(value.ptr());  // A seed needs all 64 bits.
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return std::strtod(std::string(py::str(value)).c_str(), nullptr);
}

Json members(const py::dict& mapping, std::size_t depth) {
  Json object(Json::value_t::object);
  auto& pairs = object.get_ref<Json::object_t&>();
  pairs.reserve(mapping.size());
  for (const auto& [key, value] : mapping)
    pairs.emplace_back(std::string(py::str(key)), to_json(value, depth));
  return object;
}

Json items(py::handle sequence, std::size_t depth) {
  Json::array_t array;
  array.reserve(py::len_hint(sequence));
  for (const py::handle item : sequence) array.push_back(to_json(item, depth));
  return array;
}

// What is not one of Python's own types.
Json foreign(py::handle value, std::size_t depth) {
  const py::module_ collections = py::module_::import("collections.abc");
  if (py::isinstance(value, collections.attr("Mapping")))
    return members(py::reinterpret_borrow<py::object>(value), depth);
  if (py::getattr(value, "ndim", py::none()).equal(py::int_(0))) {
    // NumPy would give a date as a count of nanoseconds.
    const bool is_date = py::str(value.attr("dtype")).attr("startswith")("datetime").cast<bool>();
    return to_json(
        (is_date ? value.attr("astype")("datetime64[s]") : py::reinterpret_borrow<py::object>(value))
            .attr("item")(),
        depth);
  }
  if (py::isinstance(value, collections.attr("Collection")) && !py::isinstance<py::bytes>(value))
    return items(value, depth);
  if (py::hasattr(value, "__float__")) return value.attr("__float__")().cast<double>();
  return std::string(py::str(value));
}

// Records repeat their keys, so they share one object for each.
py::object key_object(const std::string& key) {
  constexpr std::size_t kMostKept = 1000;
  static auto& kept = *new std::unordered_map<std::string, py::object>;  // It outlives the interpreter.
  if (const auto found = kept.find(key); found != kept.end()) return found->second;
  py::object made = py::str(key);
  if (kept.size() < kMostKept) kept.emplace(key, made);
  return made;
}

}  // namespace

Json to_json(py::handle value, std::size_t depth) {
  PyObject* object = value.ptr();
  if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
  if (PyUnicode_Check(object)) return std::string(py::str(value));
  if (PyBool_Check(object)) return object == Py_True;
  if (PyLong_Check(object)) return whole_number(value);
  if (value.is_none()) return nullptr;
  if (++depth > kMostNesting)
    throw InputError("the nesting is over " + std::to_string(kMostNesting) + " levels deep; use fewer");
  if (PyDict_Check(object)) return members(py::reinterpret_borrow<py::dict>(value), depth);
  return PyList_Check(object) || PyTuple_Check(object) ? items(value, depth) : foreign(value, depth);
}

py::object to_python(const Json& value) {
  if (value.is_number_float()) return py::float_(value.get<double>());
  if (value.is_number_unsigned()) return py::int_(value.get<std::uint64_t>());
  if (value.is_number_integer()) return py::int_(value.get<std::int64_t>());
  if (value.is_boolean()) return py::bool_(value.get<bool>());
  if (value.is_string()) {
    // A message may quote text that was cut in the middle of a letter.
    const auto& text = value.get_ref<const std::string&>();
    return py::reinterpret_steal<py::object>(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  }
  if (value.is_array()) {
    py::list list;
    for (const Json& item : value) list.append(to_python(item));
    return list;
  }
  if (!value.is_object()) return py::none();
  py::dict dict;
  for (const auto& [key, member] : value.get_ref<const Json::object_t&>())
    dict[key_object(key)] = to_python(member);
  return dict;
}

std::string to_cell(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number_float() && !std::isfinite(value.get<double>()))
    return std::to_string(value.get<double>());
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

}  // namespace tightmc::python
