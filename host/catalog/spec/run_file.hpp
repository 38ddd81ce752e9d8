#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

inline constexpr int64_t run_file_format = 1;

/// Checks the file's own keys and types. Parameters are checked when they meet their model.
[[nodiscard]] RunSpec read_run_file(const std::filesystem::path& file);

/// The same from text. `file` is for messages, and paths are relative to it.
[[nodiscard]] RunSpec parse_run_file(std::string_view text, const std::filesystem::path& file);

/// TOML that reads back as the same run from any folder. The model says how to spell each value.
[[nodiscard]] std::string format_run_file(const RunSpec& spec, const ModelDescriptor& model);

/// Writes atomically.
void write_run_file(const std::filesystem::path& file, const RunSpec& spec,
                    const ModelDescriptor& model);

}  // namespace tessera::host
