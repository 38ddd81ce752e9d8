#pragma once

#include "host/worker/protocol/protocol.hpp"
#include "host/worker/timeline.hpp"

// What the window is told of a model besides its state.

namespace tessera::host {

[[nodiscard]] event::Scene scene_of(const Simulation& simulation);

/// None unless the model gives its edges, and they are few enough to draw.
[[nodiscard]] std::optional<event::Network> network_of(Simulation& simulation);

/// `present` may be null. A preview shares its decoded files.
[[nodiscard]] event::Considered considered(const LoadedModel& model,
                                           const request::Consider& consider,
                                           const Timeline* present);

}  // namespace tessera::host
