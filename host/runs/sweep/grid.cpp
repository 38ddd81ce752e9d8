#include "host/runs/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/names.hpp"
#include "host/catalog/model/named_numbers.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"
#include "host/runs/sweep/scenarios.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t most_values_of_a_key = 1'000'000;
constexpr int tidy_digits = 13;

// Drops the noise of the arithmetic, so that 0.1:0.3:3 gives 0.2, as the user would type it.
std::string tidy_number(double value, double scale) {
  const int magnitude = scale == 0 ? 0 : static_cast<int>(std::floor(std::log10(scale)));
  const std::string rounded = fmt::format("{:.{}f}", value, std::max(0, tidy_digits - magnitude));
  return format_number(parse_number(rounded).value_or(value) + 0.0);
}

std::vector<std::string> expand_range(const Parameter& parameter, const std::string& text) {
  const std::vector<std::string> parts = split_list(text, ':');
  const bool geometric = parts.size() == 4 && lower_case(parts[3]) == "log";
  if (parts.size() != 3 && !geometric) {
    throw bad_input(
        fmt::format("a range is LO:HI:COUNT or LO:HI:COUNT:log, not {}", excerpt(text)));
  }
  const auto end = [&](const std::string& part) {
    const Value value = parse_value(parameter, part);
    if (!value.is_set()) throw bad_input(fmt::format("the range {} lacks an end", excerpt(text)));
    return parameter.type == ParameterType::real ? value.real : static_cast<double>(value.integer);
  };
  const double low = end(parts[0]);
  const double high = end(parts[1]);
  const uint64_t count =
      parse_whole_number(parts[2], "the COUNT of LO:HI:COUNT", low == high ? 1 : 2);
  if (count > most_values_of_a_key) {
    throw bad_input(fmt::format("a range has {} values at most", most_values_of_a_key));
  }
  if (geometric && !(low * high > 0)) throw bad_input("a log range cannot reach or cross 0");

  std::vector<std::string> values{parts[0]};
  for (uint64_t index = 1; index + 1 < count; ++index) {
    const double share = static_cast<double>(index) / static_cast<double>(count - 1);
    const double value = geometric ? low * std::pow(high / low, share) : low + (high - low) * share;
    values.push_back(
        tidy_number(value, geometric ? std::abs(value) : std::max(std::abs(low), std::abs(high))));
  }
  if (count > 1) values.push_back(parts[1]);
  return values;
}

GridKey expand_axis(const ModelDescriptor& model, const SweepAxis& given) {
  const Parameter parameter = parameter_named(model, given.name);
  std::vector<std::string> typed = given.values;
  if (typed.empty()) {
    const bool is_range = parameter.is_number() && given.text.find(':') != std::string::npos;
    typed = is_range ? expand_range(parameter, given.text) : split_list(given.text);
    if (std::find(typed.begin(), typed.end(), "") != typed.end()) {
      throw bad_input(fmt::format("{} has an empty value in {}", given.name, excerpt(given.text)));
    }
  }
  GridKey axis{given.name, {}, parameter.is_number()};
  std::set<std::string> seen;
  for (const std::string& text : typed) {
    Value value = parse_value(parameter, text);
    if (parameter.is_file() && !value.text.empty())
      value.text = typed_path(value.text, given.folder);
    axis.values.push_back(format_value(parameter, value));
    axis.numeric = axis.numeric && value.is_set();
    if (!seen.insert(axis.values.back()).second) {
      throw bad_input(fmt::format("{} has the value {} twice", given.name, excerpt(text)));
    }
  }
  return axis;
}

std::vector<std::string> names_set_by(const ModelDescriptor& model, const std::string& key) {
  if (may_name_a_number(model, key)) return {key};
  std::vector<std::string> names;
  for (const size_t index : parameters_named(model, key))
    names.push_back(model.parameters[index].name);
  return names;
}

// Where a scenario sets nothing, the value is the spec's.
std::vector<GridKey> keys_of(const std::vector<Scenario>& scenarios, const ModelDescriptor& model,
                             const RunSpec& spec) {
  std::vector<GridKey> parameters;
  std::vector<GridKey> inputs;
  GridKey weights{"weight", {}, true};
  const Values base = resolve_values(model, spec.preset, spec.parameters);
  const auto column = [&](std::vector<GridKey>& keys, const std::string& name,
                          const std::string& usual, bool numeric) -> std::vector<std::string>& {
    if (const auto index = index_of(keys, name)) return keys[*index].values;
    return keys.emplace_back(GridKey{name, std::vector(scenarios.size(), usual), numeric}).values;
  };
  for (size_t row = 0; row < scenarios.size(); ++row) {
    for (const Setting& setting : scenarios[row].set) {
      column(parameters, setting.name, format_key(model, base, setting.name),
             parameter_named(model, setting.name).is_number())[row] = setting.value;
    }
    for (const InputFile& input : scenarios[row].inputs) {
      const auto found = std::ranges::find(spec.inputs, input.field, &InputFile::field);
      const InputFile usual = found == spec.inputs.end() ? InputFile{} : *found;
      if (!input.file.empty())
        column(inputs, "input." + input.field, usual.file, false)[row] = input.file;
      for (const InputOption& option : input_options) {
        if ((input.*option.member).empty()) continue;
        column(inputs, option.key + ("." + input.field), usual.*option.member, false)[row] =
            input.*option.member;
      }
    }
    weights.values.push_back(format_number(scenarios[row].weight));
  }
  parameters.insert(parameters.end(), inputs.begin(), inputs.end());
  if (std::ranges::count(weights.values, "1") < std::ssize(scenarios))
    parameters.push_back(weights);
  return parameters;
}

}  // namespace

SweepGrid::SweepGrid(const ModelDescriptor& model, const RunSpec& spec)
    : scenarios_(resolved_scenarios(model, spec)),
      scenario_keys_(keys_of(scenarios_, model, spec)) {
  std::set<std::string> in_scenarios;
  for (const Scenario& each : scenarios_) {
    for (const Setting& setting : each.set) {
      for (const std::string& name : names_set_by(model, setting.name)) in_scenarios.insert(name);
    }
  }
  if (!scenarios_.empty()) {
    axes_.push_back({"scenario", names_of(scenarios_)});
    points_ = scenarios_.size();
  }
  std::set<std::string> varied;
  for (const SweepAxis& given : spec.sweep.vary) {
    try {
      for (const std::string& name : names_set_by(model, given.name)) {
        if (in_scenarios.contains(name))
          throw bad_input(name + " is varied, and set by a scenario too");
        if (!varied.insert(name).second) throw bad_input(name + " is varied twice");
      }
      axes_.push_back(expand_axis(model, given));
      points_ *= axes_.back().values.size();
      if (points_ > most_sweep_runs) {
        throw bad_input(fmt::format("a sweep has {} runs at most", most_sweep_runs));
      }
    } catch (const Error& error) {
      throw located(given.source, error);
    }
  }
}

size_t SweepGrid::place(uint64_t point, size_t axis) const {
  for (size_t later = axis + 1; later < axes_.size(); ++later) point /= axes_[later].values.size();
  return point % axes_[axis].values.size();
}

const Scenario& SweepGrid::scenario(uint64_t point) const {
  static const Scenario none;
  return scenarios_.empty() ? none : scenarios_[place(point, 0)];
}

std::vector<Setting> SweepGrid::settings(uint64_t point) const {
  std::vector<Setting> all = scenario(point).set;
  for (size_t axis = axes_.size() - varied().size(); axis < axes_.size(); ++axis) {
    all.push_back({axes_[axis].name, axes_[axis].values[place(point, axis)]});
  }
  return all;
}

std::string SweepGrid::label(uint64_t point, size_t except) const {
  std::vector<std::string> parts;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    if (axis == except) continue;
    const std::string& value = axes_[axis].values[place(point, axis)];
    const bool is_name = axis == 0 && !scenarios_.empty() && !is_plain_integer(value);
    parts.push_back(is_name ? value : axes_[axis].name + "=" + value);
  }
  return join(parts);
}

}  // namespace tessera::host
