#pragma once

#include "host/worker/protocol/channel.hpp"

namespace tessera::host {

/// Runs the sweep, and tells the window of each run.
void serve_sweep(const request::Sweep& request, Channel& channel);

}  // namespace tessera::host
