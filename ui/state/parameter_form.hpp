#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::ui {

/// The preset with which the window opens a model, unless it is told how.
inline constexpr const char* showcase_preset = "showcase";

/// What the user has asked for, beside what the running model has. Entries that the model cannot
/// take while it runs wait here for a restart.
class ParameterForm {
 public:
  /// Throws if the spec does not suit the model.
  ParameterForm(host::ModelDescriptor model, const host::RunSpec& spec);

  [[nodiscard]] const host::ModelDescriptor& model() const { return model_; }
  [[nodiscard]] const host::Value& shown(size_t index) const;
  [[nodiscard]] bool is_live(size_t index) const;
  [[nodiscard]] bool is_default(size_t index) const;
  [[nodiscard]] bool waits_for_restart(size_t index) const;
  [[nodiscard]] bool needs_restart() const;
  [[nodiscard]] const std::string& error(size_t index) const { return entries_[index].error; }
  /// A refusal that names no parameter.
  [[nodiscard]] const std::string& general_error() const { return general_error_; }
  /// The preset that the values now amount to; null if none.
  [[nodiscard]] const host::Preset* preset() const;

  /// Each gives the setting to send to the running model, if there is one to send.
  std::optional<host::Setting> enter(size_t index, const std::string& text);
  std::optional<host::Setting> reset(size_t index);
  /// For the next restart.
  void choose_preset(const host::Preset& preset);

  uint64_t seed = 1;
  uint64_t replica = 0;
  std::vector<host::InputFile> inputs;

  /// What the form holds waits for a restart, wherever the next start differs from it.
  void await_restart();
  /// As a restart would give them to the model.
  [[nodiscard]] host::Values next_values() const;
  /// `spec` with what the form holds, as a restart would run it.
  [[nodiscard]] host::RunSpec filled(host::RunSpec spec) const;

  // What the worker answered.
  void started(const host::RunSpec& spec, const host::Values& resolved);
  void start_refused(const std::string& message);
  void follow(const host::Values& current);
  void edit_accepted(const host::Setting& setting);
  void edit_refused(const std::string& name, const std::string& message);
  /// Nothing runs, so that every entry waits for a restart.
  void stopped();

 private:
  struct Entry {
    host::Value started;  ///< as asked for at the start
    host::Value current;  ///< as the model has it now
    std::optional<host::Value> wanted;
    bool sent = false;    ///< `wanted` is on its way to the model
    bool edited = false;  ///< the user changed it during the run
    std::string error;
  };

  std::optional<host::Setting> want(size_t index, const host::Value& value);
  [[nodiscard]] host::Value for_restart(size_t index) const;
  [[nodiscard]] bool same(size_t index, const host::Value& a, const host::Value& b) const;

  host::ModelDescriptor model_;
  std::vector<Entry> entries_;
  std::optional<host::RunSpec> running_;
  std::string general_error_;
};

/// The spec with its preset spelled out, and without what a rebuilt model no longer takes. Each
/// loss adds a sentence to `losses`. A default that was edited in a model file beats a setting.
[[nodiscard]] host::RunSpec adapted_spec(const host::RunSpec& spec,
                                         const host::ModelDescriptor& old,
                                         const host::ModelDescriptor& rebuilt,
                                         std::vector<std::string>& losses);

}  // namespace tessera::ui
