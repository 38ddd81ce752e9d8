// The kernels that the engine is given, and the change from interpreted to compiled ones.
#pragma once

#include "model/tuning.hpp"

namespace tessera::equations {

/// Each pass is interpreted, unless the rule's Tuning has its kernels ready.
lattice::Kernels cpu_kernels();

/// The first state is still interpreted, in main memory, where the user's inputs are.
lattice::Kernels gpu_kernels(const lattice::Kernels& compiled);

/// Those of the rule's Tuning, if it has any yet. Tells the user if it never will.
const lattice::Kernels* compiled_kernels(const void* rule);

}  // namespace tessera::equations
