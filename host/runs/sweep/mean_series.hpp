#pragma once

#include "host/runs/sweep/summary.hpp"

namespace tessera::host {

/// series.csv and series.png: each point's observables over time, averaged over replicas. A run
/// that has finished counts with its final values, which can no longer change.
void write_mean_series(const Sweep& sweep, const Journal& journal, const Summary& summary,
                       const OutputFolder& folder, bool with_figure);

/// run_series.csv: each run's own rows, as `tessera run` would write them.
void write_run_series(const Sweep& sweep, const Journal& journal, const Summary& summary,
                      const OutputFolder& folder);

}  // namespace tessera::host
