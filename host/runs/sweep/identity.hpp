#pragma once

#include <string>

namespace tessera::host {

// A sweep's identity is its resolved run file, as Sweep::identity gives it.

/// The first thing that one has and the other lacks; empty if they are the same sweep. Where the
/// input files lie does not count, nor does the plugin's hash.
[[nodiscard]] std::string sweep_difference(const std::string& earlier, const std::string& now);

/// Empty in an identity of 1.0.
[[nodiscard]] std::string plugin_sha256_in(const std::string& identity);

}  // namespace tessera::host
