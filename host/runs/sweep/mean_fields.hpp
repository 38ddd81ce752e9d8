#pragma once

#include "host/runs/sweep/summary.hpp"

namespace tessera::host {

/// Gives a run's simulation at step 0, which knows the shape, backdrop and georeference.
using RunMaker = std::function<std::unique_ptr<Simulation>(uint64_t run)>;

/// For each --mean-field and point, mean_NAME.png and .h5, and where an input says where it lies,
/// .tif and .asc. With several points, the name ends in the point's row of summary.csv, from 0,
/// unless they are pooled.
void write_mean_fields(const Sweep& sweep, const Journal& journal, const RunMaker& make,
                       const OutputFolder& folder, bool with_pictures);

/// Refuses, before the runs, a folder that cannot take those files.
void require_free_for_mean_fields(const Sweep& sweep, const OutputFolder& folder);

}  // namespace tessera::host
