#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "host/base/atomic_file.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/named_numbers.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/text/words.hpp"

// Written directly, since toml++ would sort the keys and print 0.1 with seventeen digits.

namespace tessera::host {
namespace {

std::string toml_list(std::vector<std::string> texts) {
  for (std::string& text : texts) text = toml_string(text);
  return "[" + join(texts) + "]";
}

// TOML's integers are signed.
std::string toml_count(uint64_t count) {
  const std::string digits = std::to_string(count);
  return count > std::numeric_limits<int64_t>::max() ? toml_string(digits) : digits;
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
    const Parameter parameter = parameter_named(model, setting->name);
    lines.push_back(toml_key(setting->name) + " = " + toml_value(parameter, *setting));
  }
  return lines;
}

std::string section(const std::string& heading, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : "\n" + heading + "\n" + join(lines, "\n") + "\n";
}

std::string input_line(const InputFile& input) {
  const std::string file = toml_string(input.file.string());
  std::vector<std::string> parts;
  for (const InputOption& option : input_options) {
    if (!(input.*option.member).empty())
      parts.push_back(fmt::format("{} = {}", option.key, toml_string(input.*option.member)));
  }
  if (parts.empty()) return toml_key(input.field) + " = " + file;
  if (!input.file.empty()) parts.insert(parts.begin(), "file = " + file);
  return toml_key(input.field) + " = { " + join(parts) + " }";
}

std::string stroke_line(const Stroke& stroke) {
  std::string ends = fmt::format("x = {}, y = {}, ", stroke.x, stroke.y);
  if (stroke.z) ends += fmt::format("z = {}, ", *stroke.z);
  if (stroke.to_x != stroke.x || stroke.to_y != stroke.y)
    ends += fmt::format("to_x = {}, to_y = {}, ", stroke.to_x, stroke.to_y);
  if (stroke.z && stroke.to_z != *stroke.z) ends += fmt::format("to_z = {}, ", stroke.to_z);
  return fmt::format(
      "  {{ field = {}, {}radius = {}, value = {} }},", toml_string(stroke.field), ends,
      toml_real(stroke.radius),
      stroke.category.empty() ? toml_real(stroke.value) : toml_string(stroke.category));
}

// `lines` say when.
std::string change_section(std::vector<std::string> lines, const Change& change,
                           const ModelDescriptor& model) {
  if (change.after_triggers) lines.emplace_back("after_triggers = true");
  if (!change.set.empty())
    lines.push_back("set = { " + join(assignments(change.set, model)) + " }");
  if (!change.paint.empty()) {
    lines.emplace_back("paint = [");
    for (const Stroke& stroke : change.paint) lines.push_back(stroke_line(stroke));
    lines.emplace_back("]");
  }
  return section("[[change]]", lines);
}

std::string scenario_line(const Scenario& scenario, const ModelDescriptor& model) {
  std::vector<std::string> parts{"name = " + toml_string(scenario.name)};
  if (scenario.weight != 1) parts.push_back("weight = " + toml_real(scenario.weight));
  if (!scenario.set.empty())
    parts.push_back("set = { " + join(assignments(scenario.set, model)) + " }");
  std::vector<std::string> inputs(scenario.inputs.size());
  std::ranges::transform(scenario.inputs, inputs.begin(), input_line);
  if (!inputs.empty()) parts.push_back("inputs = { " + join(inputs) + " }");
  return "  { " + join(parts) + " },";
}

std::string sweep_section(const SweepSpec& sweep, const ModelDescriptor& model) {
  std::vector<std::string> lines;
  if (sweep.replicas) lines.push_back("replicas = " + toml_count(*sweep.replicas));
  for (const SweepAxis& axis : sweep.vary) {
    lines.push_back(
        fmt::format("vary.{} = {}", toml_key(axis.name),
                    axis.values.empty() ? toml_string(axis.text) : toml_list(axis.values)));
  }
  if (!sweep.scenario_file.empty()) {
    lines.push_back("scenarios = " + toml_string(sweep.scenario_file.string()));
  } else if (!sweep.scenarios.empty()) {
    lines.emplace_back("scenarios = [");
    for (const Scenario& scenario : sweep.scenarios)
      lines.push_back(scenario_line(scenario, model));
    lines.emplace_back("]");
  }
  std::vector<std::string> quantiles(sweep.quantiles.size());
  std::ranges::transform(sweep.quantiles, quantiles.begin(), format_number);
  if (!quantiles.empty()) lines.push_back("quantiles = [" + join(quantiles) + "]");
  if (sweep.keep_series) lines.emplace_back("keep_series = true");
  if (!sweep.mean_fields.empty()) lines.push_back("mean_field = " + toml_list(sweep.mean_fields));
  if (sweep.pool) lines.emplace_back("pool = true");
  if (!sweep.figure.plot.empty()) lines.push_back("plot = " + toml_list(sweep.figure.plot));
  if (!sweep.figure.kind.empty()) lines.push_back("figure = " + toml_string(sweep.figure.kind));
  return section("[sweep]", lines);
}

// Plain members come before tables, as TOML demands.
class RunFileWriter {
 public:
  RunFileWriter(const RunSpec& spec, const ModelDescriptor& model) : spec_(spec), model_(model) {
    put("format", uint64_t{run_file_format});
    put_members(spec);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  using Key = const std::string&;

  template <typename Whole>
  void put_members(const Whole& whole) {
    Whole::for_each_member(whole,
                           [&](Key key, const auto& member, auto...) { this->put(key, member); });
  }

  void assign(Key key, const std::string& value) { text_ += key + " = " + value + "\n"; }

  void put(Key key, const std::string& value) {
    if (!value.empty()) assign(key, toml_lines(value));
  }

  void put(Key key, std::optional<uint64_t> count) {
    if (!count) return;
    assign(key, key == "steps" && count == until_finished ? toml_string(until_finished_name)
                                                          : toml_count(*count));
  }

  void put(Key key, const std::vector<std::string>& values) {
    if (!values.empty()) assign(key, toml_list(values));
  }

  void put(Key key, const std::vector<Setting>& settings) {
    text_ += section("[" + key + "]", assignments(settings, model_));
  }

  void put(Key key, const std::vector<InputFile>& inputs) {
    std::vector<std::string> lines;
    lines.reserve(inputs.size());
    for (const InputFile& input : inputs) lines.push_back(input_line(input));
    text_ += section("[" + key + "]", lines);
  }

  void put(Key /*key*/, const std::vector<Change>& changes) {
    for (const Change& change : changes)
      text_ += change_section({"step = " + toml_count(change.step)}, change, model_);
  }

  void put(Key /*key*/, const std::vector<Trigger>& triggers) {
    for (const Trigger& trigger : triggers) {
      std::vector<std::string> lines{"when = " + toml_string(trigger.when)};
      if (trigger.delay > 0) lines.push_back("delay = " + toml_count(trigger.delay));
      if (trigger.repeat) lines.emplace_back("repeat = true");
      text_ += change_section(std::move(lines), trigger.change, model_);
    }
  }

  void put(Key /*key*/, const std::vector<std::filesystem::path>& tables) {
    for (const std::filesystem::path& file : tables)
      text_ += change_section({"table = " + toml_string(file.string())}, {}, model_);
  }

  void put(Key key, const TriggerLog::Steps& steps) {
    if (std::ranges::all_of(steps, [](const auto& each) { return each.empty(); })) return;
    std::vector<std::string> lists;
    for (const std::vector<uint64_t>& each : steps) {
      std::vector<std::string> counts(each.size());
      std::ranges::transform(each, counts.begin(), toml_count);
      lists.push_back("[" + join(counts) + "]");
    }
    assign(key, "[" + join(lists) + "]");
  }

  void put(Key /*key*/, const SweepSpec& sweep) { text_ += sweep_section(sweep, model_); }

  void put(Key key, const RunRecord& record) {
    text_ += section("[" + key + "]", {"tessera_version = " + toml_string(TESSERA_VERSION)});
    put_members(record);
  }

  // The record's last member, and its only table.
  void put(Key key, const std::map<std::string, std::string>& by_file) {
    std::vector<std::string> defaults;
    for (const Setting& setting : spec_.parameters) {
      std::erase(defaults, setting.name);
      if (setting.was_default) defaults.push_back(setting.name);
    }
    put("defaults", defaults);
    std::vector<std::string> lines;
    lines.reserve(by_file.size());
    for (const auto& [file, value] : by_file)
      lines.push_back(toml_string(file) + " = " + toml_string(value));
    text_ += section("[record." + key + "]", lines);
  }

  const RunSpec& spec_;
  const ModelDescriptor& model_;
  std::string text_;
};

}  // namespace

std::string format_run_file(const RunSpec& spec, const ModelDescriptor& model) {
  return RunFileWriter(spec, model).text();
}

void write_run_file(const std::filesystem::path& file, const RunSpec& spec,
                    const ModelDescriptor& model) {
  write_file(file, format_run_file(spec, model));
}

}  // namespace tessera::host
