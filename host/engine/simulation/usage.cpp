#include "host/engine/simulation/usage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/instance.hpp"

namespace tessera::host {
namespace {

void for_each_change(const RunSpec& spec, const std::function<void(const Change&)>& take) {
  for (const Change& change : spec.changes) take(change);
  for (const Trigger& trigger : spec.triggers) take(trigger.change);
}

}  // namespace

Usage usage_of(const LoadedModel& model, const Values& values,
               const std::vector<InputFile>& inputs) {
  Usage usage{std::vector<std::string>(values.size())};
  const auto* table = model.extension<tessera_ext_usage>();
  if (table == nullptr) return usage;
  const AbiValues abi(values);
  std::vector<const char*> fields;
  fields.reserve(inputs.size());
  for (const InputFile& input : inputs) fields.push_back(input.field.c_str());
  const auto mark = [](void* context, uint64_t parameter, const char* reason) {
    std::vector<std::string>& unused = static_cast<Usage*>(context)->unused;
    if (parameter >= unused.size() || !unused[parameter].empty()) return;
    unused[parameter] = reason != nullptr && *reason != '\0' ? reason : "of the other settings";
  };
  tessera_usage query{sizeof(tessera_usage), TESSERA_ENDING_UNKNOWN, abi.data(), abi.size(),
                      fields.data(),         fields.size(),          &usage,     mark};
  tessera_error error = blank_error();
  const tessera_status status = table->query(&model.abi(), &query, &error);
  // Settings that the model refuses are for the run to report.
  if (status == TESSERA_INVALID) return {std::vector<std::string>(values.size())};
  check_status(status, error, model.descriptor().name);
  if (query.ending <= TESSERA_ENDING_NEVER) usage.ending = Ending{query.ending};
  return usage;
}

Ending ending_of(const LoadedModel& model, const RunSpec& spec, const Setup& setup) {
  Values values = setup.values;
  Ending ending = usage_of(model, values, setup.inputs).ending;
  for_each_change(spec, [&](const Change& change) {
    if (ending == Ending::unknown) return;
    apply_settings(model.descriptor(), change.set, values);
    if (usage_of(model, values, setup.inputs).ending != ending) ending = Ending::unknown;
  });
  return ending;
}

void require_ending(const LoadedModel& model, Ending ending) {
  const std::string& name = model.descriptor().name;
  if (ending == Ending::impossible) {
    throw bad_input(
        fmt::format("{} never finishes with these settings, so steps must be a number", name));
  }
  if (ending == Ending::unknown)
    note(fmt::format("{} may never finish with these settings; Ctrl-C keeps what is done", name));
}

UnusedKeys::UnusedKeys(const LoadedModel& model, const RunSpec& spec) : model_(model), spec_(spec) {
  const bool is_record = !spec.record.plugin_version.empty();
  for (const Setting& setting : spec.parameters) {
    const bool is_flag = setting.source.starts_with("--");
    if (!setting.value.empty() && (is_flag || !is_record)) suspect(setting.name);
  }
  if (is_record) return;
  for_each_change(spec, [&](const Change& change) {
    for (const Setting& setting : change.set) suspect(setting.name);
  });
}

void UnusedKeys::add_run(const Setup& setup) {
  Values values = setup.values;
  acquit_used(values, setup.inputs);
  for_each_change(spec_, [&](const Change& change) {
    if (!has_suspects()) return;
    apply_settings(model_.descriptor(), change.set, values);
    acquit_used(values, setup.inputs);
  });
}

void UnusedKeys::acquit_used(const Values& values, const std::vector<InputFile>& inputs) {
  constexpr uint64_t most_queries = 100'000;
  if (++queries_ > most_queries) reasons_.clear();
  if (!has_suspects()) return;
  const Usage usage = usage_of(model_, values, inputs);
  for (auto& [key, reason] : reasons_) {
    for (const size_t index : parameters_named(model_.descriptor(), key)) {
      reason = usage.unused[index];
      if (reason.empty()) break;
    }
  }
  std::erase_if(reasons_, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<std::string> UnusedKeys::warnings() const {
  std::vector<std::string> sentences;
  sentences.reserve(reasons_.size());
  for (const auto& [key, reason] : reasons_)
    sentences.push_back(fmt::format("{} has no effect, because {}", key, reason));
  return sentences;
}

}  // namespace tessera::host
