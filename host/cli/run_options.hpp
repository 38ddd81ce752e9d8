#pragma once

#include <optional>

#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/loading/loader.hpp"
#include "host/cli/arguments.hpp"
#include "host/engine/simulation/setup.hpp"

// The options that several subcommands share, each group with the function that reads it.

namespace tessera::host {

[[nodiscard]] Option json_option();

/// The folders of --plugins.
[[nodiscard]] std::vector<std::filesystem::path> given_plugin_folders(const Arguments& arguments);

/// Searches for plugins, and logs those that are broken or hidden.
[[nodiscard]] Catalog read_catalog(const Arguments& arguments, const std::string& wanted = {});
/// From a model's name, a model file, a run file or a result folder.
[[nodiscard]] RunSpec spec_named(const std::string& argument);
[[nodiscard]] LoadedModel read_model_of(const Arguments& arguments, const RunSpec& spec);

[[nodiscard]] Option slice_option();

/// MODEL (or a run file), --preset, --set, --input, --changes, --steps, --seed, --replica, --every,
/// --average-from and --slice.
[[nodiscard]] Options spec_options();

[[nodiscard]] std::optional<uint64_t> read_steps(const Arguments& arguments);

/// The run file, if one is named, with the flags laid over it.
[[nodiscard]] RunSpec read_spec(const Arguments& arguments);

/// --backend, --threads and --device.
[[nodiscard]] Options machine_options();

/// None for `auto`.
[[nodiscard]] std::optional<Backend> read_backend(const Arguments& arguments);

/// 0 for one for each core.
[[nodiscard]] unsigned read_threads(const Arguments& arguments);
[[nodiscard]] uint32_t read_device(const Arguments& arguments);

/// make_setup, with the threads and the device that the flags ask for.
[[nodiscard]] Setup read_setup(const Arguments& arguments, const ModelDescriptor& model,
                               const RunSpec& spec);

[[nodiscard]] Option memory_limit_option();

/// In bytes, from such as 65536, 512M, 1.5G or 8GiB. The units are powers of 1024.
[[nodiscard]] std::optional<uint64_t> read_size(const Arguments& arguments,
                                                const std::string& name);
[[nodiscard]] std::optional<uint64_t> read_memory_limit(const Arguments& arguments);

[[nodiscard]] Option changed_plugin_option();

/// --out and --force.
[[nodiscard]] Options output_options();

}  // namespace tessera::host
