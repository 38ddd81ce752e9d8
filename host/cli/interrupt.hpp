#pragma once

#include <atomic>
#include <vector>

namespace tessera::host {

/// SIGINT, SIGTERM, and unless `nohup` has turned it off, SIGHUP.
[[nodiscard]] std::vector<int> stop_signals();

/// From now on those raise this flag instead of ending the process. Another SIGINT
/// or SIGTERM, a second or more later, does end it.
const std::atomic<bool>& catch_interrupts();

}  // namespace tessera::host
