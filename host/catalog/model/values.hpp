#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"
#include "host/catalog/model/descriptors.hpp"

// Every refusal here is bad input that names the key, and the nearest name or the range.

namespace tessera::host {

/// Reads a value as it is typed after --set, and checks it. Empty text unsets an optional one.
[[nodiscard]] Value parse_value(const Parameter& parameter, std::string_view text);

/// Refuses a value that lies outside the parameter's range or choices.
void check_value(const Parameter& parameter, const Value& value);

/// Text that parse_value reads back exactly; empty if the value is unset.
[[nodiscard]] std::string format_value(const Parameter& parameter, const Value& value);

/// Such as "0 to 1", "at least 1" or "periodic, closed"; empty if anything goes.
[[nodiscard]] std::string format_range(const Parameter& parameter);

/// Splits "KEY=VALUE". `source` is the flag that gave it.
[[nodiscard]] Setting parse_setting(std::string_view text, const std::string& source);

/// The parameters that a key sets: one, or for `size` the width, the height and any depth.
[[nodiscard]] std::vector<size_t> parameters_named(const ModelDescriptor& model,
                                                   std::string_view key);

[[nodiscard]] Values default_values(const ModelDescriptor& model);

/// Later settings win. Paths become absolute.
void apply_settings(const ModelDescriptor& model, const std::vector<Setting>& settings,
                    Values& values);

/// Defaults, then the preset unless its name is empty, then the settings.
[[nodiscard]] Values resolve_values(const ModelDescriptor& model, const std::string& preset,
                                    const std::vector<Setting>& settings);

/// A setting for each value that is set. They resolve to the same values.
[[nodiscard]] std::vector<Setting> settings_of(const ModelDescriptor& model, const Values& values);

/// A whole number that is not negative, such as 2000, 1e6 or 1_000. `name` is for the message.
[[nodiscard]] uint64_t parse_whole_number(std::string_view text, std::string_view name,
                                          uint64_t minimum = 0);

/// A path as it was typed, made absolute from `folder` (or the working folder), with ~/ expanded.
[[nodiscard]] std::filesystem::path typed_path(std::string_view text,
                                               const std::filesystem::path& folder = {});

/// The error with "SOURCE: " in front, unless `source` is empty.
[[nodiscard]] Error located(const std::string& source, const Error& error);

}  // namespace tessera::host
