#pragma once

#include "host/engine/loop/run_loop.hpp"
#include "host/engine/loop/time_average.hpp"

namespace tessera::host {

/// Prints a run's outcome on standard output, as text or as one JSON object. `average` may be null.
void print_outcome(const Simulation& simulation, const RunOutcome& outcome,
                   const TimeAverage* average, const std::vector<Trigger>& triggers, bool as_json);

}  // namespace tessera::host
