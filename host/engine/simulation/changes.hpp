#pragma once

#include <vector>

#include "host/catalog/spec/run_spec.hpp"
#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Applies the change now, whatever its step. The window and `tessera run` both change a simulation
/// through this call alone, which is why a saved session replays to the same hash.
void apply_change(Simulation& simulation, const Change& change);

/// Refuses, before any step is spent, changes that the simulation could not take.
void check_changes(const Simulation& simulation, const std::vector<Change>& changes);

}  // namespace tessera::host
