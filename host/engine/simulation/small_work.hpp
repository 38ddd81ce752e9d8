#pragma once

#include <optional>
#include <string>

#include "host/catalog/loading/loader.hpp"
#include "host/engine/simulation/setup.hpp"

namespace tessera::host {

/// All that a process has to do, where that is known beforehand.
struct PlannedWork {
  uint64_t steps = 0;
  uint64_t runs = 1;
};

/// The cells or nodes that the parameters ask for, as far as their usual names tell; else 1.
[[nodiscard]] double stated_cells(const ModelDescriptor& model, const Values& values);

/// Says why, if the CPU would have done the work by the time that a GPU has started. It finds out
/// by timing a few steps of the setup, which should be that of the largest run. It says nothing
/// where there is no choice to make, and never starts the driver.
[[nodiscard]] std::optional<std::string> why_cpu_is_sooner(const LoadedModel& model, Setup setup,
                                                           const PlannedWork& work);

}  // namespace tessera::host
