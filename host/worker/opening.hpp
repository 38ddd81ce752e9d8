#pragma once

#include <memory>
#include <vector>

#include "host/worker/protocol/protocol.hpp"
#include "host/worker/timeline.hpp"

namespace tessera::host {

/// Starts the run, and takes it as near to the wanted step as saved states allow.
[[nodiscard]] std::unique_ptr<Timeline> open_run(const LoadedModel& model,
                                                 const request::Open& open,
                                                 const std::vector<Snapshot>& snapshots);

}  // namespace tessera::host
