#pragma once

#include <filesystem>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Refuses, before any step is spent, a run whose results could not be written for lack of memory
/// or of disk, and warns if they may not fit. `spec` is resolved.
void require_room(const std::filesystem::path& folder, Simulation& simulation, const RunSpec& spec);

}  // namespace tessera::host
