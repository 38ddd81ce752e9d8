#pragma once

#include <optional>

#include "host/runs/sweep/run_queue.hpp"
#include "host/runs/sweep/sweep.hpp"

namespace tessera::host {

/// Where and how a process does its runs. None of it changes a result.
struct RunnerOptions {
  Setup setup;  ///< make_setup's for the sweep's spec, with back end, threads and `cancel`
  bool may_use_cpu = false;  ///< for a run that the GPU declines
  std::optional<uint64_t> memory_limit;
  RankPlace place;
  std::optional<bool> batched;  ///< by default on the GPU alone
  std::filesystem::path spool;  ///< a file beside which long series wait; empty for memory
};

/// Does the queue's runs until it is empty: side by side on the cores, or on the GPU in batches, a
/// few at once. Runs too large for that come last, one by one.
void work_through(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options);

/// The same, but strictly in order.
void work_one_by_one(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options,
                     const std::function<void(uint64_t run)>& before_each);

/// One run's simulation, with all the memory that the options allow.
[[nodiscard]] std::unique_ptr<Simulation> make_run_alone(const Sweep& sweep, uint64_t run,
                                                         const RunnerOptions& options);

/// Does the runs of the queue on all ranks, this one included.
void work_on_all_ranks(RunQueue& queue, const Sweep& sweep, RunnerOptions options,
                       Cluster& cluster);

/// What a rank other than 0 does for Job::sweep.
void follow_sweep(Cluster& cluster, MessageReader& job);

}  // namespace tessera::host
