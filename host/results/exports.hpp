#pragma once

#include <filesystem>
#include <vector>

#include "host/engine/loop/time_average.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::host {

/// A network's nodes, one a row: `id`, as in the graph's file, and each stored field.
void write_nodes(const std::filesystem::path& path, Simulation& simulation);

/// One row for each scalar observable: `observable`, `mean`, `variance`, `samples`.
void write_averages(const std::filesystem::path& path, const InstanceInfo& info,
                    const TimeAverage& average);

/// The fields that go out as maps, when an input said where the lattice lies: those that the model
/// computes, which are the shown one and all that cannot be inputs.
[[nodiscard]] std::vector<size_t> mapped_fields(const Simulation& simulation);

/// A lattice's field with the inputs' georeference, and NaN where a value is missing.
[[nodiscard]] Raster raster_of(Simulation& simulation, size_t field);

}  // namespace tessera::host
