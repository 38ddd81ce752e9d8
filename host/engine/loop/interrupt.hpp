#pragma once

#include <atomic>

namespace tessera::host {

/// From now on SIGINT and SIGTERM raise this flag instead of ending the process. Another one, a
/// second or more later, does end it.
const std::atomic<bool>& catch_interrupts();

}  // namespace tessera::host
