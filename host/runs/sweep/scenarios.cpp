#include "host/runs/sweep/scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/catalog/model/named_numbers.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/setting_tables.hpp"
#include "host/engine/simulation/setup.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::vector<std::filesystem::path> files_of(const ModelDescriptor& model,
                                            const Scenario& scenario) {
  std::vector<std::filesystem::path> files;
  for (const Setting& setting : scenario.set) {
    const Parameter& parameter = model.parameters[parameters_named(model, setting.name).front()];
    if (parameter.is_file() && !setting.value.empty()) files.emplace_back(setting.value);
  }
  for (const InputFile& input : scenario.inputs) {
    if (!input.file.empty()) files.push_back(input.file);
  }
  return files;
}

void check_files(const ModelDescriptor& model, const Scenario& scenario) {
  (void)make_setup(model, {.inputs = scenario.inputs});
  for (const std::filesystem::path& file : files_of(model, scenario)) {
    std::error_code ignored;
    if (!exists(file, ignored)) throw bad_file(file, "there is no such file");
  }
}

}  // namespace

std::vector<Scenario> resolved_scenarios(const ModelDescriptor& model, const RunSpec& spec) {
  std::vector<Scenario> scenarios =
      spec.sweep.scenario_file.empty() ? spec.sweep.scenarios : read_scenarios(spec, model);
  const Values base = resolve_values(model, spec.preset, spec.parameters);
  std::set<std::string> names;
  for (Scenario& scenario : scenarios) {
    Values values = base;
    apply_settings(model, scenario.set, values);
    for (Setting& setting : scenario.set) setting.value = format_key(model, values, setting.name);
    if (scenario.name.empty()) scenario.name = std::to_string(names.size() + 1);
    try {
      if (!names.insert(scenario.name).second)
        throw bad_input(fmt::format("two scenarios are named {}", excerpt(scenario.name)));
      if (!std::isfinite(scenario.weight) || scenario.weight < 0)
        throw bad_input("weight must be at least 0, not " + format_number(scenario.weight));
      check_files(model, scenario);
    } catch (const Error& error) {
      throw located(scenario.source, error);
    }
  }
  if (!scenarios.empty() && std::ranges::max(scenarios, {}, &Scenario::weight).weight == 0)
    throw bad_input("every scenario has the weight 0");
  return scenarios;
}

}  // namespace tessera::host
