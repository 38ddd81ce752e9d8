#pragma once

#include "host/engine/bands/band_share.hpp"

namespace tessera::host {

/// A whole simulation where it fits the memory limit and the GPU, and otherwise a banded one, as
/// always over several ranks. What cannot fit is a PluginError with TESSERA_OUT_OF_MEMORY.
[[nodiscard]] std::unique_ptr<Simulation> make_fitting_simulation(const LoadedModel& model,
                                                                  const Setup& setup,
                                                                  const BandOptions& options);

}  // namespace tessera::host
