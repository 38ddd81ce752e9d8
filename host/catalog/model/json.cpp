#include "host/catalog/model/json.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "host/catalog/model/values.hpp"
#include "tessera/ext/names.h"

namespace tessera::host {
namespace {

// JSON writes numbers that are not finite as null.
constexpr double endless = std::numeric_limits<double>::infinity();

double number_or(const Json& json, double if_null) {
  return json.is_null() ? if_null : json.get<double>();
}

using FlagName = std::pair<const char*, uint64_t>;

constexpr std::array parameter_flags{FlagName{"live", TESSERA_PARAMETER_LIVE},
                                     FlagName{"logarithmic", TESSERA_PARAMETER_LOGARITHMIC},
                                     FlagName{"names_numbers", TESSERA_PARAMETER_NAMES_NUMBERS}};
constexpr std::array field_flags{FlagName{"input", TESSERA_FIELD_INPUT},
                                 FlagName{"writable", TESSERA_FIELD_WRITABLE},
                                 FlagName{"shown", TESSERA_FIELD_SHOWN},
                                 FlagName{"display_only", TESSERA_FIELD_DISPLAY_ONLY},
                                 FlagName{"labels", TESSERA_FIELD_LABELS},
                                 FlagName{"overlay", TESSERA_FIELD_OVERLAY},
                                 FlagName{"names_nodes", TESSERA_FIELD_NAMES_NODES},
                                 FlagName{"names_categories", TESSERA_FIELD_NAMES_CATEGORIES}};
constexpr std::array observable_flags{FlagName{"integer", TESSERA_OBSERVABLE_INTEGER},
                                      FlagName{"time", TESSERA_OBSERVABLE_TIME}};

void put_flags(Json& json, const auto& names, uint64_t flags) {
  for (const FlagName& flag : names) json[flag.first] = (flags & flag.second) != 0;
}

uint64_t get_flags(const Json& json, const auto& names) {
  uint64_t flags = 0;
  for (const FlagName& flag : names) flags |= json.at(flag.first) == true ? flag.second : 0;
  return flags;
}

// The value from 1 to `last` that has this name.
template <typename Code>
Code code_named(const Json& json, Code last, std::string (*name_of)(Code)) {
  const auto name = json.get<std::string>();
  for (uint32_t code = 1; code <= static_cast<uint32_t>(last); ++code) {
    if (name_of(static_cast<Code>(code)) == name) return static_cast<Code>(code);
  }
  throw failure(fmt::format("unknown name '{}' in a model's description", name));
}

Json default_to_json(const Parameter& parameter) {
  const Value& value = parameter.default_value;
  if (!value.is_set()) return nullptr;
  if (parameter.type == ParameterType::boolean) return value.integer != 0;
  if (parameter.type == ParameterType::integer) return value.integer;
  if (parameter.type == ParameterType::real) return value.real;
  return format_value(parameter, value);
}

Value default_from_json(const Json& json, const Parameter& parameter) {
  if (json.is_null()) return {};
  if (parameter.type == ParameterType::text || parameter.is_file()) {
    return {.origin = Origin::by_default, .text = json.get<std::string>()};
  }
  Value value = parse_value(parameter, json.is_string() ? json.get<std::string>() : json.dump());
  value.origin = Origin::by_default;
  return value;
}

Json preset_to_json(const Preset& preset) {
  Json settings = Json::object();
  for (const Setting& setting : preset.settings) settings[setting.name] = setting.value;
  return {{"name", preset.name}, {"help", preset.help}, {"settings", settings}};
}

Preset preset_from_json(const Json& json) {
  Preset preset{json.at("name").get<std::string>(), json.at("help").get<std::string>()};
  for (const auto& item : json.at("settings").items()) {
    preset.settings.push_back(
        {item.key(), item.value().get<std::string>(), fmt::format("preset '{}'", preset.name)});
  }
  return preset;
}

}  // namespace

void to_json(Json& json, const Value& value) {
  json = {{"origin", static_cast<uint32_t>(value.origin)},
          {"integer", value.integer},
          {"real", value.real},
          {"text", value.text}};
}

void from_json(const Json& json, Value& value) {
  value = {Origin{json.at("origin").get<uint32_t>()}, json.at("integer").get<int64_t>(),
           json.at("real").get<double>(), json.at("text").get<std::string>()};
}

void to_json(Json& json, const Setting& setting) {
  json = {{"name", setting.name},
          {"value", setting.value},
          {"source", setting.source},
          {"folder", setting.folder},
          {"was_default", setting.was_default}};
}

void from_json(const Json& json, Setting& setting) {
  json.at("name").get_to(setting.name);
  json.at("value").get_to(setting.value);
  json.at("source").get_to(setting.source);
  json.at("folder").get_to(setting.folder);
  json.at("was_default").get_to(setting.was_default);
}

void to_json(Json& json, const Parameter& parameter) {
  json = {{"name", parameter.name},
          {"type", to_string(parameter.type)},
          {"default", default_to_json(parameter)},
          {"help", parameter.help},
          {"unit", parameter.unit},
          {"group", parameter.group}};
  if (parameter.is_number()) {
    json["minimum"] = parameter.minimum;
    json["maximum"] = parameter.maximum;
  }
  if (parameter.type == ParameterType::choice) json["choices"] = parameter.choices;
  put_flags(json, parameter_flags, parameter.flags);
}

void from_json(const Json& json, Parameter& parameter) {
  parameter = {json.at("name").get<std::string>(),
               code_named(json.at("type"), ParameterType::table, to_string)};
  json.at("help").get_to(parameter.help);
  json.at("unit").get_to(parameter.unit);
  json.at("group").get_to(parameter.group);
  if (parameter.is_number()) {
    parameter.minimum = number_or(json.at("minimum"), -endless);
    parameter.maximum = number_or(json.at("maximum"), endless);
  }
  if (parameter.type == ParameterType::choice) json.at("choices").get_to(parameter.choices);
  parameter.flags = get_flags(json, parameter_flags);
  parameter.default_value = default_from_json(json.at("default"), parameter);
}

void to_json(Json& json, const Field& field) {
  json = {{"name", field.name},       {"type", element_name(field.element)},
          {"help", field.help},       {"unit", field.unit},
          {"palette", field.palette}, {"minimum", field.minimum},
          {"maximum", field.maximum}, {"categories", Json::array()}};
  for (const Category& category : field.categories) {
    json["categories"].push_back({{"name", category.name},
                                  {"color", fmt::format("#{:06x}", category.color)},
                                  {"backdrop_opacity", category.backdrop_opacity}});
  }
  if (field.has(TESSERA_FIELD_HAS_MISSING)) json["missing"] = field.missing;
  if (!field.vector.empty()) json.update({{"vector", field.vector}, {"axis", field.axis}});
  put_flags(json, field_flags, field.flags);
}

void from_json(const Json& json, Field& field) {
  field = {json.at("name").get<std::string>(),
           code_named<tessera_element>(json.at("type"), TESSERA_ELEMENT_F64, element_name)};
  json.at("help").get_to(field.help);
  json.at("unit").get_to(field.unit);
  json.at("palette").get_to(field.palette);
  json.at("minimum").get_to(field.minimum);
  json.at("maximum").get_to(field.maximum);
  for (const Json& category : json.at("categories")) {
    const auto color = std::stoul(category.at("color").get<std::string>().substr(1), nullptr, 16);
    field.categories.push_back({category.at("name").get<std::string>(),
                                static_cast<uint32_t>(color),
                                category.at("backdrop_opacity").get<uint32_t>()});
  }
  field.vector = json.value("vector", "");
  field.axis = json.value("axis", 0U);
  field.flags = get_flags(json, field_flags);
  if (json.contains("missing")) {
    field.flags |= TESSERA_FIELD_HAS_MISSING;
    field.missing = number_or(json["missing"], std::numeric_limits<double>::quiet_NaN());
  }
}

void to_json(Json& json, const Observable& observable) {
  json = {{"name", observable.name},
          {"help", observable.help},
          {"unit", observable.unit},
          {"length", observable.length},
          {"bin_edges", observable.bin_edges}};
  put_flags(json, observable_flags, observable.flags);
}

void from_json(const Json& json, Observable& observable) {
  observable = {json.at("name").get<std::string>(), json.at("help").get<std::string>(),
                json.at("unit").get<std::string>(), json.at("length").get<uint64_t>()};
  for (const Json& edge : json.at("bin_edges")) {
    observable.bin_edges.push_back(
        number_or(edge, observable.bin_edges.empty() ? -endless : endless));
  }
  observable.flags = static_cast<uint32_t>(get_flags(json, observable_flags));
}

void to_json(Json& json, const ModelDescriptor& model) {
  json = {{"name", model.name},
          {"summary", model.summary},
          {"version", model.version},
          {"backends", Json::array()},
          {"default_steps", model.default_steps},
          {"parameters", model.parameters},
          {"presets", Json::array()},
          {"fields", model.fields},
          {"observables", model.observables},
          {"extensions", model.extensions},
          {"has_depth", model.has_depth},
          {"about", model.about}};
  if (!model.source.empty())
    json.update({{"file", model.source.file}, {"text", model.source.text}});
  for (const Backend backend : model.backends) json["backends"].push_back(to_string(backend));
  for (const Preset& preset : model.presets) json["presets"].push_back(preset_to_json(preset));
}

void from_json(const Json& json, ModelDescriptor& model) {
  model = {json.at("name").get<std::string>(), json.at("summary").get<std::string>(),
           json.at("version").get<std::string>()};
  for (const Json& backend : json.at("backends")) {
    model.backends.push_back(code_named(backend, Backend::cuda, to_string));
  }
  json.at("default_steps").get_to(model.default_steps);
  json.at("parameters").get_to(model.parameters);
  for (const Json& preset : json.at("presets")) model.presets.push_back(preset_from_json(preset));
  json.at("fields").get_to(model.fields);
  json.at("observables").get_to(model.observables);
  json.at("extensions").get_to(model.extensions);
  json.at("about").get_to(model.about);
  if (json.contains("text")) model.source = {json.at("file"), json.at("text")};
  model.has_depth = json.value("has_depth", false);
}

void to_json(Json& json, const InstanceInfo& info) {
  json = {{"shape", info.shape},
          {"picture_width", info.picture_width},
          {"picture_height", info.picture_height},
          {"fields", info.fields},
          {"observables", info.observables},
          {"values", info.values},
          {"updates_per_step", info.updates_per_step},
          {"memory_bytes", info.memory_bytes},
          {"kernels", info.kernels},
          {"lattice", static_cast<uint32_t>(info.lattice)}};
}

void from_json(const Json& json, InstanceInfo& info) {
  json.at("shape").get_to(info.shape);
  json.at("picture_width").get_to(info.picture_width);
  json.at("picture_height").get_to(info.picture_height);
  json.at("fields").get_to(info.fields);
  json.at("observables").get_to(info.observables);
  json.at("values").get_to(info.values);
  json.at("updates_per_step").get_to(info.updates_per_step);
  json.at("memory_bytes").get_to(info.memory_bytes);
  json.at("kernels").get_to(info.kernels);
  info.lattice = Lattice{json.at("lattice").get<uint32_t>()};
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tessera::host
