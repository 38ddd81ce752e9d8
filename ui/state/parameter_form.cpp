#include "ui/state/parameter_form.hpp"

#include <algorithm>
#include <cctype>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "tessera/ext/live.h"

namespace tessera::ui {
namespace {

// Where the word first stands by itself in the text.
size_t find_word(const std::string& text, const std::string& word) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  size_t at = text.find(word);
  while (at != std::string::npos && (is_letter(at - 1) || is_letter(at + word.size()))) {
    at = text.find(word, at + 1);
  }
  return at;
}

// Defaults are left out, so that the model may still overrule them.
std::vector<host::Setting> given_settings(const host::ModelDescriptor& model, host::Values values) {
  for (host::Value& value : values) {
    if (value.origin != host::Origin::given) value = {};
  }
  return host::settings_of(model, values);
}

}  // namespace

ParameterForm::ParameterForm(host::ModelDescriptor model, const host::RunSpec& spec)
    : seed(spec.seed), replica(spec.replica), inputs(spec.inputs), model_(std::move(model)) {
  for (const host::Value& value : host::resolve_values(model_, spec.preset, spec.parameters)) {
    entries_.push_back({value, value});
  }
}

const host::Value& ParameterForm::shown(size_t index) const {
  const Entry& entry = entries_[index];
  return entry.wanted ? *entry.wanted : entry.current;
}

bool ParameterForm::is_live(size_t index) const {
  return model_.parameters[index].is_live() && model_.offers(TESSERA_EXT_LIVE);
}

bool ParameterForm::same(size_t index, const host::Value& a, const host::Value& b) const {
  const host::Parameter& parameter = model_.parameters[index];
  return host::format_value(parameter, a) == host::format_value(parameter, b);
}

bool ParameterForm::is_default(size_t index) const {
  return same(index, shown(index), model_.parameters[index].default_value) ||
         (!is_live(index) && for_restart(index).origin != host::Origin::given);
}

bool ParameterForm::waits_for_restart(size_t index) const {
  return entries_[index].wanted && !entries_[index].sent;
}

bool ParameterForm::needs_restart() const {
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (waits_for_restart(index)) return true;
  }
  return running_ &&
         (seed != running_->seed || replica != running_->replica || inputs != running_->inputs);
}

const host::Preset* ParameterForm::preset() const {
  host::Values values;
  for (size_t index = 0; index < entries_.size(); ++index) values.push_back(shown(index));
  const host::Preset* closest = nullptr;
  for (const host::Preset& preset : model_.presets) {
    host::Values with_preset = values;
    host::apply_settings(model_, preset.settings, with_preset);
    bool matches = closest == nullptr || preset.settings.size() > closest->settings.size();
    for (size_t index = 0; matches && index < values.size(); ++index) {
      matches = same(index, values[index], with_preset[index]);
    }
    if (matches) closest = &preset;
  }
  return closest;
}

std::optional<host::Setting> ParameterForm::enter(size_t index, const std::string& text) {
  const host::Parameter& parameter = model_.parameters[index];
  try {
    host::Values values(entries_.size());
    host::apply_settings(model_, {{parameter.name, text}}, values);
    return want(index, values[index]);
  } catch (const host::Error& error) {
    entries_[index].error = error.what();
    return std::nullopt;
  }
}

std::optional<host::Setting> ParameterForm::reset(size_t index) {
  return want(index, model_.parameters[index].default_value);
}

std::optional<host::Setting> ParameterForm::want(size_t index, const host::Value& value) {
  Entry& entry = entries_[index];
  entry.error.clear();
  const bool is_present = value.origin == host::Origin::given
                              ? same(index, value, entry.current)
                              : value == (is_live(index) ? entry.current : entry.started);
  if (is_present && !entry.sent) {
    entry.wanted.reset();
    return std::nullopt;
  }
  entry.wanted = value;
  entry.sent = running_ && is_live(index);
  if (!entry.sent) return std::nullopt;
  const host::Parameter& parameter = model_.parameters[index];
  return host::Setting{parameter.name, host::format_value(parameter, value)};
}

void ParameterForm::choose_preset(const host::Preset& preset) {
  // What only other presets set goes back to its default. The user's size and files stay.
  const host::Values values = host::resolve_values(model_, preset.name, {});
  for (const host::Preset& any : model_.presets) {
    for (const host::Setting& setting : any.settings) {
      for (const size_t index : host::parameters_named(model_, setting.name)) {
        // The showcase chooses a size too, but one of the user's own is not its to take back.
        if (any.name == showcase_preset && values[index].origin != host::Origin::given &&
            host::format_value(model_.parameters[index], shown(index)) != setting.value) {
          continue;
        }
        entries_[index].wanted = values[index];
        entries_[index].sent = false;
      }
    }
  }
}

host::Value ParameterForm::for_restart(size_t index) const {
  const Entry& entry = entries_[index];
  return entry.wanted.value_or(entry.edited ? entry.current : entry.started);
}

void ParameterForm::await_restart() {
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (!is_live(index)) entries_[index].wanted = entries_[index].started;
  }
}

host::Values ParameterForm::next_values() const {
  host::Values values;
  for (size_t index = 0; index < entries_.size(); ++index) values.push_back(for_restart(index));
  return values;
}

host::RunSpec ParameterForm::filled(host::RunSpec spec) const {
  spec.preset.clear();
  spec.parameters = given_settings(model_, next_values());
  spec.seed = seed;
  spec.replica = replica;
  spec.inputs = inputs;
  return spec;
}

void ParameterForm::started(const host::RunSpec& spec, const host::Values& resolved) {
  const host::Values asked = host::resolve_values(model_, spec.preset, spec.parameters);
  for (size_t index = 0; index < entries_.size(); ++index) {
    Entry fresh{asked[index], resolved[index]};
    // What was entered while the model started is still to come.
    const Entry& old = entries_[index];
    if (old.wanted && !same(index, *old.wanted, asked[index])) {
      fresh.wanted = old.wanted;
      fresh.sent = old.sent;
    }
    entries_[index] = std::move(fresh);
  }
  for (const host::Change& change : spec.changes) {
    for (const host::Setting& setting : change.set) {
      const auto index = host::index_of(model_.parameters, setting.name);
      if (index && change.source.empty()) entries_[*index].edited = true;
    }
  }
  running_ = spec;
  general_error_.clear();
}

void ParameterForm::start_refused(const std::string& message) {
  // The culprit is the first parameter that the message names, preferably one that was changed.
  std::optional<size_t> culprit;
  std::pair<bool, size_t> best{true, std::string::npos};
  for (size_t index = 0; index < entries_.size(); ++index) {
    const host::Parameter& parameter = model_.parameters[index];
    entries_[index].error.clear();
    size_t at = find_word(message, parameter.name);
    if (parameter.is_file() && !shown(index).text.empty()) {
      at = std::min(at, message.find(shown(index).text));
    }
    const std::pair rank{!waits_for_restart(index), at};
    if (at == std::string::npos || rank >= best) continue;
    best = rank;
    culprit = index;
  }
  general_error_ = culprit ? "" : message;
  if (culprit) entries_[*culprit].error = message;
}

void ParameterForm::follow(const host::Values& current) {
  for (size_t index = 0; index < std::min(entries_.size(), current.size()); ++index) {
    entries_[index].current = current[index];
  }
}

void ParameterForm::edit_accepted(const host::Setting& setting) {
  const size_t index = host::parameters_named(model_, setting.name).front();
  Entry& entry = entries_[index];
  entry.current = host::parse_value(model_.parameters[index], setting.value);
  entry.edited = true;
  entry.error.clear();
  if (entry.wanted && same(index, *entry.wanted, entry.current)) {
    entry.wanted.reset();
    entry.sent = false;
  }
}

void ParameterForm::edit_refused(const std::string& name, const std::string& message) {
  const std::optional<size_t> index = host::index_of(model_.parameters, name);
  if (!index) return;  // the equations have lost it meanwhile
  Entry& entry = entries_[*index];
  // A text is too much work to lose, and a restart may take it.
  if (model_.parameters[*index].type != host::ParameterType::text) entry.wanted.reset();
  entry.sent = false;
  entry.error = message;
}

void ParameterForm::stopped() {
  running_.reset();
  for (Entry& entry : entries_) {
    if (std::exchange(entry.sent, false)) entry.wanted.reset();
  }
}

host::RunSpec adapted_spec(const host::RunSpec& spec, const host::ModelDescriptor& old,
                           const host::ModelDescriptor& rebuilt, std::vector<std::string>& losses) {
  const auto is_lost = [&](const host::Setting& setting) {
    try {
      (void)host::resolve_values(rebuilt, "", {setting});
      return false;
    } catch (const host::Error& error) {
      losses.emplace_back(error.what());
      return true;
    }
  };
  host::RunSpec adapted = spec;
  adapted.preset.clear();
  adapted.parameters = given_settings(old, host::resolve_values(old, spec.preset, spec.parameters));
  std::erase_if(adapted.parameters, [&](const host::Setting& setting) {
    const auto before = host::index_of(old.parameters, setting.name);
    const auto now = host::index_of(rebuilt.parameters, setting.name);
    return !rebuilt.source.empty() && before && now &&
           old.parameters[*before].default_value != rebuilt.parameters[*now].default_value;
  });
  std::erase_if(adapted.parameters, is_lost);
  for (host::Change& change : adapted.changes) std::erase_if(change.set, is_lost);
  for (host::Trigger& trigger : adapted.triggers) std::erase_if(trigger.change.set, is_lost);
  return adapted;
}

}  // namespace tessera::ui
