#pragma once

#include "interpreter/code.hpp"

namespace tessera::equations {

/// Writes the job's span of its `out`. `wall_depth` is for the code of a wall.
void run_code(const Code& code, const lattice::RowJob& job, int wall_depth = 0);

}  // namespace tessera::equations
