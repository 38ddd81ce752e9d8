#pragma once

#include <exception>

#include "host/engine/loop/run_loop.hpp"

namespace tessera::host {

/// Takes each loop to its plan's end, all of them stepping in one call of the model's batch
/// extension. Their simulations are whole ones of one model. Gives what each threw, or null.
[[nodiscard]] std::vector<std::exception_ptr> advance_in_lockstep(std::span<RunLoop* const> loops);

}  // namespace tessera::host
