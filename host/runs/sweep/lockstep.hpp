#pragma once

#include <exception>
#include <span>

#include "host/engine/loop/run_loop.hpp"
#include "host/engine/simulation/whole_simulation.hpp"

namespace tessera::host {

struct LockstepRun {
  WholeSimulation* simulation = nullptr;  ///< at step 0
  Observer* observer = nullptr;           ///< gets rows and `finish`, but no visits
  bool completed = false;
  std::exception_ptr failure;  ///< with neither, it was interrupted
};

/// Does what run_loop does for each, but steps them all in one call of the model's batch extension.
/// The observers all want the same rows. The plan's own observers are not used.
void run_in_lockstep(std::span<LockstepRun> runs, const RunPlan& plan);

}  // namespace tessera::host
