#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

inline constexpr int64_t run_file_format = 1;
/// The run file in a result folder.
inline constexpr const char* record_name = "run.toml";

/// A bare word is a model's name, even where a folder or file is called so.
[[nodiscard]] bool names_a_file(const std::string& model);

/// Whether it has a [model] table, where a run file has a `model` string. It need not be valid.
[[nodiscard]] bool is_model_text(std::string_view text);

/// Checks the file's own keys and types. Parameters are checked when they meet their model.
/// A model file stands for a run of that model with its defaults.
[[nodiscard]] RunSpec read_run_file(const std::filesystem::path& file);

/// A run file from text, without reading the model file that it may name. `file` is for messages,
/// and paths are relative to it.
[[nodiscard]] RunSpec parse_run_file(std::string_view text, const std::filesystem::path& file);

/// TOML that reads back as the same run from any folder. The model says how to spell each value.
[[nodiscard]] std::string format_run_file(const RunSpec& spec, const ModelDescriptor& model);

/// Writes atomically.
void write_run_file(const std::filesystem::path& file, const RunSpec& spec,
                    const ModelDescriptor& model);

}  // namespace tessera::host
