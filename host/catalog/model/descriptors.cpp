#include "host/catalog/model/descriptors.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace tessera::host {

std::string to_string(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

std::string to_string(ParameterType type) {
  constexpr std::array names{"bool", "integer", "real",  "choice", "color",
                             "text", "image",   "graph", "table"};
  return names.at(static_cast<size_t>(type) - TESSERA_PARAMETER_BOOL);
}

std::string to_string(Lattice lattice) {
  constexpr std::array names{"square", "hexagonal", "line"};
  return names.at(static_cast<size_t>(lattice));
}

bool Parameter::is_number() const {
  return type == ParameterType::integer || type == ParameterType::real;
}

bool Parameter::is_file() const {
  return type == ParameterType::image || type == ParameterType::graph ||
         type == ParameterType::table;
}

bool Field::is_real() const {
  return element == TESSERA_ELEMENT_F32 || element == TESSERA_ELEMENT_F64;
}

std::optional<double> Field::stored_missing() const {
  if (!has(TESSERA_FIELD_HAS_MISSING)) return std::nullopt;
  return element == TESSERA_ELEMENT_F32 ? static_cast<float>(missing) : missing;
}

size_t element_bytes(tessera_element element) {
  constexpr std::array<size_t, 5> bytes{1, 4, 8, 4, 8};
  return bytes.at(element - TESSERA_ELEMENT_U8);
}

std::string element_name(tessera_element element) {
  constexpr std::array names{"uint8", "int32", "int64", "float32", "float64"};
  return names.at(element - TESSERA_ELEMENT_U8);
}

double element_at(tessera_element element, const void* data, size_t index) {
  switch (element) {
    case TESSERA_ELEMENT_U8:
      return static_cast<const uint8_t*>(data)[index];
    case TESSERA_ELEMENT_I32:
      return static_cast<const int32_t*>(data)[index];
    case TESSERA_ELEMENT_I64:
      return static_cast<double>(static_cast<const int64_t*>(data)[index]);
    case TESSERA_ELEMENT_F32:
      return static_cast<const float*>(data)[index];
    default:
      return static_cast<const double*>(data)[index];
  }
}

bool ModelDescriptor::supports(Backend backend) const {
  return std::find(backends.begin(), backends.end(), backend) != backends.end();
}

bool ModelDescriptor::offers(const std::string& extension) const {
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

uint64_t InstanceInfo::cell_count() const {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

size_t InstanceInfo::shown_field() const {
  const auto merit = [](const Field& field) {
    return field.has(TESSERA_FIELD_SHOWN) ? 2 : (field.has(TESSERA_FIELD_OVERLAY) ? 0 : 1);
  };
  return std::ranges::max_element(fields, {}, merit) - fields.begin();
}

std::vector<size_t> InstanceInfo::overlays_on(size_t field) const {
  std::vector<size_t> overlays;
  for (size_t index = 0; index < fields.size(); ++index) {
    if (index != field && fields[index].has(TESSERA_FIELD_OVERLAY)) overlays.push_back(index);
  }
  return overlays;
}

std::optional<size_t> InstanceInfo::time_column() const {
  size_t column = 0;
  for (const Observable& observable : observables) {
    if (observable.is_time()) return column;
    if (observable.length == 0) ++column;
  }
  return std::nullopt;
}

std::vector<Observable> InstanceInfo::scalar_observables() const {
  std::vector<Observable> scalars = observables;
  std::erase_if(scalars, [](const Observable& observable) { return observable.length != 0; });
  return scalars;
}

std::vector<Observable> InstanceInfo::array_observables() const {
  std::vector<Observable> arrays = observables;
  std::erase_if(arrays, [](const Observable& observable) { return observable.length == 0; });
  return arrays;
}

}  // namespace tessera::host
