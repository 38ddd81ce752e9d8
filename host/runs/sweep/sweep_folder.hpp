#pragma once

#include <filesystem>

#include "host/results/output_folder.hpp"
#include "host/runs/sweep/runner.hpp"
#include "host/runs/sweep/summary.hpp"

namespace tessera::host {

struct SweepOutcome {
  uint64_t done_before = 0;
  uint64_t done_now = 0;  ///< failed runs aside
  uint64_t updates = 0;   ///< by those done now
  double seconds = 0;     ///< for the runs, without the tables and figures
  bool interrupted = false;
  uint64_t failed = 0;
  RunResult first_failure;
};

/// Does the runs that the folder's journal lacks, and unless interrupted writes all the results.
/// With `force` it starts afresh. Without, a folder with any other results is bad input.
SweepOutcome run_sweep(const Sweep& sweep, const std::filesystem::path& folder, bool force,
                       const RunnerOptions& options, Cluster* cluster);

}  // namespace tessera::host
