#pragma once

#include "host/engine/simulation/simulation.hpp"

// How a run goes on when its equations are edited. The window and `tessera run` both come here,
// which is why a saved session replays to the same hash.

namespace tessera::host {

[[nodiscard]] bool has_same_grid(const InstanceInfo& first, const InstanceInfo& second);

/// Gives `next`, which is at step 0, the step and the time of `former` and its fields of the same
/// names. Other fields keep their start, as do values that are not finite. An integer field gets
/// the nearest value that it can hold.
void hand_over(Simulation& former, Simulation& next);

/// Takes the spec's simulation from step 0 to the end of its `earlier` parts.
void replay_earlier_parts(const RunSpec& spec, Simulation& simulation);

}  // namespace tessera::host
