#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "host/base/names.hpp"
#include "host/catalog/model/json.hpp"
#include "host/catalog/model/values.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/text_table.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::string with_remarks(const std::string& help, std::vector<std::string> remarks) {
  std::erase(remarks, "");
  if (remarks.empty()) return help;
  return help + (help.empty() ? "[" : " [") + join(remarks, "; ") + "]";
}

std::vector<std::string> parameter_row(const Parameter& parameter) {
  const std::string value = format_value(parameter, parameter.default_value);
  return {parameter.name, to_string(parameter.type), value.empty() ? "-" : value,
          with_remarks(parameter.help, {format_range(parameter), parameter.unit,
                                        parameter.is_live() ? "live" : ""})};
}

std::vector<std::string> preset_row(const Preset& preset) {
  std::vector<std::string> settings;
  for (const Setting& setting : preset.settings)
    settings.push_back(setting.name + "=" + setting.value);
  return {preset.name, with_remarks(preset.help, {join(settings, " ")})};
}

std::vector<std::string> field_row(const Field& field) {
  std::vector<std::string> categories;
  for (const Category& category : field.categories) {
    categories.push_back(fmt::format("{} {}", categories.size(), category.name));
  }
  return {
      field.name, element_name(field.element),
      with_remarks(field.help,
                   {join(categories), field.unit, field.has(TESSERA_FIELD_INPUT) ? "input" : "",
                    field.has(TESSERA_FIELD_WRITABLE) ? "can be painted" : "",
                    field.vector.empty() ? "" : field.axis_name() + " component of " + field.vector,
                    field.has(TESSERA_FIELD_OVERLAY) ? "overlay" : "",
                    field.has(TESSERA_FIELD_DISPLAY_ONLY) ? "not stored" : ""})};
}

std::vector<std::string> observable_row(const Observable& observable) {
  const std::string length =
      observable.length > 0 ? fmt::format("{} values", observable.length) : "";
  return {observable.name,
          with_remarks(observable.help,
                       {length, observable.unit, observable.is_time() ? "physical time" : ""})};
}

template <typename Item>
void print_items(const std::string& heading, const std::vector<Item>& items,
                 std::vector<std::string> (*row_of)(const Item&)) {
  TextRows rows;
  for (const Item& item : items) rows.push_back(row_of(item));
  print_section(heading, rows);
}

void print_model(const CatalogEntry& entry) {
  const ModelDescriptor& model = entry.model;
  fmt::print("{} {}: {}\n", model.name, model.version, model.summary);
  fmt::print("From {}; runs {} steps unless told otherwise.\n", entry.origin(),
             model.default_steps);
  if (!model.about.empty()) fmt::print("\n{}\n", trim(model.about));
  print_items("Parameters, with their defaults (--set KEY=VALUE)", model.parameters, parameter_row);
  print_items("Presets (--preset NAME)", model.presets, preset_row);
  print_items("Fields", model.fields, field_row);
  print_items("Observables", model.observables, observable_row);
}

CatalogEntry described_entry(const Arguments& arguments) {
  const RunSpec spec = spec_named(arguments.text("MODEL").value_or(""));
  if (spec.source.empty()) return read_catalog(arguments, spec.model).find(spec.model);
  return {read_model_of(arguments, spec).descriptor()};
}

int describe_model(const Arguments& arguments) {
  const CatalogEntry entry = described_entry(arguments);
  if (arguments.has("--json")) {
    Json json = entry.model;
    json["file"] = entry.origin();
    fmt::print("{}\n", to_text(json, 2));
  } else {
    print_model(entry);
  }
  return 0;
}

}  // namespace

Subcommand describe_command() {
  return {"describe",
          "Show a model's parameters, presets, fields and observables",
          {{"MODEL", "", "A name from 'tessera list', or a model file", Option::Count::required},
           json_option()},
          describe_model};
}

}  // namespace tessera::host
