#pragma once

#include <memory>
#include <vector>

#include "host/worker/protocol/protocol.hpp"
#include "host/worker/timeline.hpp"

namespace tessera::host {

/// The edited equations are valid, but cannot go on from the state of the old ones.
class OtherGrid : public Error {
 public:
  OtherGrid() : Error(Kind::bad_input, "its grid has changed") {}
};

/// Starts the run, and takes it as near to the wanted step as saved states allow. `present` is the
/// run so far, if there is one.
[[nodiscard]] std::unique_ptr<Timeline> open_run(const LoadedModel& model,
                                                 const request::Open& open,
                                                 const std::vector<Snapshot>& snapshots,
                                                 const Timeline* present);

}  // namespace tessera::host
