#pragma once

#include "host/tools/bench/workloads.hpp"

namespace tessera::host {

/// Times `tessera run` as a process of its own, or as ranks under mpirun. Results go to a folder
/// for temporary files.
[[nodiscard]] Measurement measure_command(const LoadedModel& model, const Workload& workload,
                                          const Setup& setup);

}  // namespace tessera::host
