#pragma once

#include "host/tools/bench/workloads.hpp"

// Workloads with a memory limit, many runs or a command, whose rates are shares of an ordinary
// one's.

namespace tessera::host {

/// As measure_workload, but sliced, as a sweep or as a command where the workload says so. A
/// sweep's time includes making each run and reading it out, and its hash is the sum over the runs
/// checked.
[[nodiscard]] Measurement measure_at_scale(const LoadedModel& model, const Workload& workload,
                                           const Setup& setup);

/// As plain_hash. A sweep's runs are taken one by one.
[[nodiscard]] uint64_t plain_hash_at_scale(const LoadedModel& model, const Workload& workload,
                                           const Setup& setup);

/// The first steps of a workload so long that the CPU's plain path would take many minutes.
[[nodiscard]] std::optional<Workload> part_to_check(const Workload& workload,
                                                    const Measurement& measurement);

/// What the workload's rate is compared with, if anything.
[[nodiscard]] std::optional<Workload> baseline_of(const LoadedModel& model,
                                                  const Workload& workload);

}  // namespace tessera::host
