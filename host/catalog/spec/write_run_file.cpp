#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "host/base/atomic_file.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/words.hpp"

// Written directly, since toml++ would sort the keys and print 0.1 with seventeen digits.

namespace tessera::host {
namespace {

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool control = (letter >= 0 && letter < ' ') || letter == '\x7f';
    result += control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return result + '"';
}

std::string toml_key(const std::string& name) {
  const bool bare = !name.empty() && std::all_of(name.begin(), name.end(), [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '-';
  });
  return bare ? name : toml_string(name);
}

std::string toml_list(std::vector<std::string> texts) {
  for (std::string& text : texts) text = toml_string(text);
  return "[" + join(texts) + "]";
}

// TOML's integers are signed.
std::string toml_count(uint64_t count) {
  const std::string digits = std::to_string(count);
  return count > std::numeric_limits<int64_t>::max() ? toml_string(digits) : digits;
}

std::string toml_real(double number) {
  const std::string text = format_number(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string toml_value(const Parameter& parameter, const Setting& setting) {
  const Value value = parse_value(parameter, setting.value);
  if (!value.is_set()) return toml_string("");
  if (parameter.type == ParameterType::real) return toml_real(value.real);
  if (parameter.is_file() && !value.text.empty()) {
    return toml_string(typed_path(value.text, setting.folder).string());
  }
  const std::string text = format_value(parameter, value);
  const bool bare = parameter.is_number() || parameter.type == ParameterType::boolean;
  return bare ? text : toml_string(text);
}

// "key = value" for each setting that no later one of its name replaces.
std::vector<std::string> assignments(const std::vector<Setting>& settings,
                                     const ModelDescriptor& model) {
  std::vector<std::string> lines;
  for (auto setting = settings.begin(); setting != settings.end(); ++setting) {
    const auto same_name = [&](const Setting& later) { return later.name == setting->name; };
    if (std::any_of(setting + 1, settings.end(), same_name)) continue;
    const Parameter& parameter = model.parameters[parameters_named(model, setting->name).front()];
    lines.push_back(toml_key(setting->name) + " = " + toml_value(parameter, *setting));
  }
  return lines;
}

std::string section(const std::string& heading, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : "\n" + heading + "\n" + join(lines, "\n") + "\n";
}

std::string input_line(const InputFile& input) {
  std::string options;
  for (const auto& [key, member] : input_options) {
    if (!(input.*member).empty())
      options += fmt::format(", {} = {}", key, toml_string(input.*member));
  }
  const std::string file = toml_string(input.file.string());
  return toml_key(input.field) + " = " +
         (options.empty() ? file : "{ file = " + file + options + " }");
}

std::string stroke_line(const Stroke& stroke) {
  const bool is_line = stroke.to_x != stroke.x || stroke.to_y != stroke.y;
  return fmt::format(
      "  {{ field = {}, x = {}, y = {}, {}radius = {}, value = {} }},", toml_string(stroke.field),
      stroke.x, stroke.y,
      is_line ? fmt::format("to_x = {}, to_y = {}, ", stroke.to_x, stroke.to_y) : "",
      toml_real(stroke.radius),
      stroke.category.empty() ? toml_real(stroke.value) : toml_string(stroke.category));
}

std::string change_section(const Change& change, const ModelDescriptor& model) {
  std::vector<std::string> lines{"step = " + toml_count(change.step)};
  if (!change.set.empty())
    lines.push_back("set = { " + join(assignments(change.set, model)) + " }");
  if (!change.paint.empty()) {
    lines.emplace_back("paint = [");
    for (const Stroke& stroke : change.paint) lines.push_back(stroke_line(stroke));
    lines.emplace_back("]");
  }
  return section("[[change]]", lines);
}

std::string sweep_section(const SweepSpec& sweep) {
  std::vector<std::string> lines;
  if (sweep.replicas) lines.push_back("replicas = " + toml_count(*sweep.replicas));
  for (const SweepAxis& axis : sweep.vary) {
    lines.push_back(
        fmt::format("vary.{} = {}", toml_key(axis.name),
                    axis.values.empty() ? toml_string(axis.text) : toml_list(axis.values)));
  }
  if (!sweep.mean_fields.empty()) lines.push_back("mean_field = " + toml_list(sweep.mean_fields));
  if (!sweep.figure.plot.empty()) lines.push_back("plot = " + toml_list(sweep.figure.plot));
  if (!sweep.figure.kind.empty()) lines.push_back("figure = " + toml_string(sweep.figure.kind));
  return section("[sweep]", lines);
}

std::string record_sections(const RunSpec& spec) {
  const RunRecord& record = spec.record;
  std::vector<std::string> lines{"tessera_version = " + toml_string(TESSERA_VERSION)};
  const auto add = [&](const std::string& key, const std::string& text) {
    if (!text.empty()) lines.push_back(key + " = " + toml_string(text));
  };
  add("plugin_version", record.plugin_version);
  add("backend", record.backend);
  if (record.steps_done) lines.push_back("steps_done = " + toml_count(*record.steps_done));
  add("state_hash", record.state_hash);

  std::vector<std::string> defaults;
  for (const Setting& setting : spec.parameters) {
    std::erase(defaults, setting.name);
    if (setting.was_default) defaults.push_back(setting.name);
  }
  if (!defaults.empty()) lines.push_back("defaults = " + toml_list(defaults));

  std::vector<std::string> hashes;
  for (const auto& [file, hash] : record.sha256) {
    hashes.push_back(toml_string(file) + " = " + toml_string(hash));
  }
  return section("[record]", lines) + section("[record.sha256]", hashes);
}

std::string top_section(const RunSpec& spec) {
  std::string text =
      fmt::format("format = {}\nmodel = {}\n", run_file_format, toml_string(spec.model));
  if (!spec.preset.empty()) text += "preset = " + toml_string(spec.preset) + "\n";
  const auto add = [&](const char* key, std::optional<uint64_t> count) {
    if (count) text += fmt::format("{} = {}\n", key, toml_count(*count));
  };
  add("steps", spec.steps);
  add("seed", spec.seed);
  add("replica", spec.replica);
  add("every", spec.every);
  add("frames", spec.frames);
  add("average_from", spec.average_from);
  return text;
}

}  // namespace

std::string format_run_file(const RunSpec& spec, const ModelDescriptor& model) {
  std::string text =
      top_section(spec) + section("[parameters]", assignments(spec.parameters, model));
  std::vector<std::string> inputs;
  for (const InputFile& input : spec.inputs) inputs.push_back(input_line(input));
  text += section("[inputs]", inputs);
  for (const Change& change : spec.changes) text += change_section(change, model);
  return text + sweep_section(spec.sweep) + record_sections(spec);
}

void write_run_file(const std::filesystem::path& file, const RunSpec& spec,
                    const ModelDescriptor& model) {
  write_file(file, format_run_file(spec, model));
}

}  // namespace tessera::host
