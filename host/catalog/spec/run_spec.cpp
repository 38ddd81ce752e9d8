#include "host/catalog/spec/run_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// A preset may set an optional parameter that the user then took away again.
void keep_unset(const ModelDescriptor& model, const Values& values, RunSpec& spec) {
  const Values preset = resolve_values(model, spec.preset, {});
  for (size_t index = 0; index < values.size(); ++index) {
    const Parameter& parameter = model.parameters[index];
    if (!values[index].is_set() && preset[index].is_set() && !parameter.default_value.is_set()) {
      spec.parameters.push_back({parameter.name, ""});
    }
  }
}

}  // namespace

void Scenario::lay_inputs_over(std::vector<InputFile>& usual) const {
  for (const InputFile& input : inputs) input_named(usual, input.field).lay_over(input);
}

uint64_t parse_steps(std::string_view text, std::string_view name) {
  if (trim(text) == until_finished_name) return until_finished;
  try {
    return parse_whole_number(text, name);
  } catch (const Error& error) {
    if (parse_number(text) || std::ranges::any_of(text, is_digit)) throw;
    throw bad_input(fmt::format("{}; or give {}", error.what(), until_finished_name));
  }
}

void RunSpec::set_model(const ModelDescriptor& descriptor) {
  model = descriptor.name;
  source = descriptor.source;
}

void RunSpec::set_input(const std::string& field, const std::filesystem::path& file) {
  std::erase_if(inputs, [&](const InputFile& input) { return input.field == field; });
  inputs.push_back({field, typed_path(file.string())});
}

RunSpec resolved_spec(RunSpec spec, const ModelDescriptor& model, const Values& values) {
  spec.set_model(model);
  spec.parameters = settings_of(model, values);
  keep_unset(model, values, spec);
  spec.steps = spec.steps.value_or(model.default_steps);
  spec.record = {model.version};
  const auto remember = [&](const std::filesystem::path& file, bool has_sidecars) {
    std::error_code ignored;
    if (is_regular_file(file, ignored)) record_file(spec.record, file, has_sidecars);
  };
  for (size_t index = 0; index < values.size(); ++index) {
    const Parameter& parameter = model.parameters[index];
    if (parameter.is_file()) remember(values[index].text, parameter.type == ParameterType::image);
  }
  for (const InputFile& input : spec.inputs) remember(input.file, true);
  return spec;
}

std::string format_hash(uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace tessera::host
