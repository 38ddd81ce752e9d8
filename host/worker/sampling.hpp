#pragma once

#include "host/engine/simulation/pictures.hpp"
#include "host/engine/simulation/simulation.hpp"
#include "host/worker/protocol/protocol.hpp"

// What the worker reads from a simulation for the window.

namespace tessera::host {

/// None if the cell lies outside the picture.
[[nodiscard]] std::optional<event::Reading> read_cell(Simulation& simulation, request::Cell cell,
                                                      const Slice& slice);

/// False if it was meant for another run.
[[nodiscard]] bool suits(const request::Look& look, const InstanceInfo& info);

/// All but its observables.
[[nodiscard]] event::Frame frame_for(Simulation& simulation, const request::Look& look);

/// The region as the window colours it: a cell a pixel, unless a side would pass `longest_side`.
[[nodiscard]] Picture picture_for(Simulation& simulation, const request::Save& save,
                                  uint64_t longest_side);

}  // namespace tessera::host
