#pragma once

#include <filesystem>
#include <span>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Describes the frames of a lattice's fields.h5 beside it as a time series, for ParaView.
void write_xdmf(const std::filesystem::path& path, const Simulation& simulation,
                std::span<const double> frame_times);

}  // namespace tessera::host
