#pragma once

#include "host/engine/simulation/gpu.hpp"
#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

struct DeviceField {
  std::unique_ptr<GpuMemory> values;
  bool was_uploaded = false;  ///< because the model holds it in main memory, or cannot say
};

/// A copy of a whole field on the simulation's GPU, in the field's own type.
[[nodiscard]] DeviceField copy_to_device(Simulation& simulation, size_t field);

}  // namespace tessera::host
