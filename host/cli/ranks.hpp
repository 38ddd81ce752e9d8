#pragma once

#include <functional>
#include <span>

namespace tessera::host {

/// Runs `program`. If mpirun has started a command that ranks can share, it runs on rank 0 while
/// the others follow its orders. Errors are printed here. Gives the exit status.
int run_on_ranks(std::span<char* const> arguments, const std::function<int()>& program);

}  // namespace tessera::host
