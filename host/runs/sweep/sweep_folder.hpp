#pragma once

#include <filesystem>

#include "host/engine/simulation/launch.hpp"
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
  bool kept_earlier = false;  ///< the folder still holds the results that it was to replace
};

/// Runs share a process, so a plugin that crashes in one takes the others along. A supervisor can
/// start the sweep again, which then goes one run at a time, so that the next crash names its run.
struct CrashWatch {
  static constexpr int64_t no_run = -2;
  static constexpr int64_t several_runs = -1;

  std::atomic<int64_t> in_flight = no_run;  ///< or the number of the only one
  int earlier_signal = 0;                   ///< that ended the attempt before this one
  int64_t earlier_in_flight = no_run;
};

struct SweepRequest {
  std::filesystem::path folder;
  bool force = false;  ///< start afresh; without it, a folder with other results is bad input
  bool allow_changed_plugin = false;
  Cluster* cluster = nullptr;
  CrashWatch* crashes = nullptr;
  /// After each run: how many are done or have failed, and the outcome so far.
  std::function<void(uint64_t ended, const SweepOutcome&)> progress;
  bool figures = true;  ///< false for no PNG file
  /// Gets the runs that the journal holds, and then each new one.
  std::function<void(const RunResult&)> result;

  [[nodiscard]] bool follows_a_crash() const {
    return crashes != nullptr && crashes->earlier_signal != 0;
  }
};

/// As choose_backend, but with no wish the CPU if the GPU cannot run the model, or if the whole
/// sweep would not repay its start.
[[nodiscard]] BackendChoice choose_sweep_backend(const Sweep& sweep, const SweepRequest& request,
                                                 const Setup& setup, std::optional<Backend> wish);

/// Does the runs that the folder's journal lacks, and unless interrupted writes all the results.
SweepOutcome run_sweep(const Sweep& sweep, const SweepRequest& request, RunnerOptions options);

}  // namespace tessera::host
