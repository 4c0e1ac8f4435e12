#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "tightmc/io/json.hpp"
#include "tightmc/io/names.hpp"

// The small parts that records are built from.
namespace tightmc {

/// An empty object with room for `size` members: one that grows copies all that it holds.
inline Json object_for(std::size_t size) {
  Json object(Json::value_t::object);
  object.get_ref<Json::object_t&>().reserve(size);
  return object;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Enum>
Json names_of(const std::vector<Enum>& values) {
  Json names = Json::array();
  for (const Enum value : values) names.emplace_back(name_of(value));
  return names;
}

}  // namespace tightmc
