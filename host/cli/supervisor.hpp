#pragma once

#include "host/runs/sweep/sweep_folder.hpp"

namespace tessera::host {

/// Returns only in a child process, which does the sweep. This process passes requests to stop on
/// to it, starts another if it crashes in a run, and ends as the last one does. Call it before any
/// thread is started.
[[nodiscard]] CrashWatch& supervise_sweep();

}  // namespace tessera::host
