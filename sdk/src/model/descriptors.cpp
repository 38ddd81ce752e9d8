#include "src/model/descriptors.hpp"

namespace tessera {
namespace {

const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

const tessera_value* Descriptors::describe(const Value& value) {
  return keep(tessera_value{sizeof(tessera_value), value.origin, value.integer, value.real,
                            value.text.c_str()});
}

const tessera_parameter* Descriptors::describe(const Parameter& parameter) {
  const Parameter::Data& data = parameter.data();
  const bool optional = data.default_value.origin == TESSERA_VALUE_UNSET;
  return keep(tessera_parameter{sizeof(tessera_parameter), data.type, data.name.c_str(),
                                data.help.c_str(), text_or_null(data.unit),
                                text_or_null(data.group),
                                optional ? nullptr : describe(data.default_value), data.minimum,
                                data.maximum, list(data.choices), data.choices.size(), data.flags});
}

const tessera_setting* Descriptors::describe(const Settings::value_type& setting) {
  return keep(
      tessera_setting{sizeof(tessera_setting), 0, setting.first.c_str(), setting.second.c_str()});
}

const tessera_preset* Descriptors::describe(const Preset& preset) {
  return keep(tessera_preset{sizeof(tessera_preset), 0, preset.name.c_str(), preset.help.c_str(),
                             list(preset.settings), preset.settings.size()});
}

const tessera_category* Descriptors::describe(const Category& category) {
  return keep(tessera_category{sizeof(tessera_category), category.color, category.name.c_str(),
                               category.backdrop_opacity, 0});
}

const tessera_field* Descriptors::describe(const Field& field) {
  const Field::Data& data = field.data();
  return keep(tessera_field{sizeof(tessera_field), data.element, data.name.c_str(),
                            data.help.c_str(), text_or_null(data.unit), text_or_null(data.palette),
                            data.minimum, data.maximum, data.missing, list(data.categories),
                            data.categories.size(), data.flags, text_or_null(data.vector),
                            data.axis, 0});
}

const tessera_observable* Descriptors::describe(const Observable& observable) {
  const std::uint32_t flags = (observable.integer ? TESSERA_OBSERVABLE_INTEGER : 0) |
                              (observable.time ? TESSERA_OBSERVABLE_TIME : 0);
  return keep(
      tessera_observable{sizeof(tessera_observable), flags, observable.name.c_str(),
                         observable.help.c_str(), text_or_null(observable.unit), observable.length,
                         observable.bin_edges.empty() ? nullptr : observable.bin_edges.data()});
}

const tessera_benchmark* Descriptors::describe(const Benchmark& benchmark) {
  return keep(tessera_benchmark{
      sizeof(tessera_benchmark), benchmark.backend, benchmark.name.c_str(),
      list(benchmark.settings), benchmark.settings.size(), benchmark.lead_steps, benchmark.steps,
      benchmark.bytes_per_update, benchmark.every_step ? 1U : 0U, 0, benchmark.memory_limit,
      benchmark.runs, benchmark.baseline.empty() ? nullptr : benchmark.baseline.c_str(),
      benchmark.writes_results ? 1U : 0U, benchmark.ranks});
}

}  // namespace tessera
