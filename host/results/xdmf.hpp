#pragma once

#include <filesystem>
#include <span>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Describes the frames of a lattice's fields.h5 beside it as a time series, for ParaView.
void write_xdmf(const std::filesystem::path& path, const Simulation& simulation,
                std::span<const double> frame_times);

/// Describes one dataset of doubles, which has the lattice's shape, in the file `source` beside it.
void write_xdmf(const std::filesystem::path& path, const Simulation& simulation,
                const std::string& source, const std::string& dataset);

}  // namespace tessera::host
