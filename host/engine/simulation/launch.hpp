#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// "auto" gives none.
[[nodiscard]] std::optional<Backend> parse_backend(std::string_view name);

struct BackendChoice {
  Backend backend = Backend::cpu;
  std::string reason;  ///< such as the GPU's name, or "no NVIDIA driver is installed"
};

/// With no wish, the GPU if the model and the machine allow. A wish that cannot be met is bad
/// input. The driver is left alone when the wish is for the CPU.
[[nodiscard]] BackendChoice choose_backend(const ModelDescriptor& model,
                                           std::optional<Backend> wish, uint32_t device);

using SimulationMaker =
    std::function<std::unique_ptr<Simulation>(const LoadedModel&, const Setup&)>;

/// Makes a simulation, by default a whole one, on the back end that choose_backend gives in place
/// of the setup's. With no wish it logs its choice and the reason, and turns to the CPU if the GPU
/// cannot run the model or hold it, or if the planned steps would not repay its start. A line that
/// is to be pictured keeps its SpaceTime.
[[nodiscard]] std::unique_ptr<Simulation> launch(
    const LoadedModel& model, Setup setup, std::optional<Backend> wish,
    const SimulationMaker& make = {}, std::optional<uint64_t> planned_steps = std::nullopt);

}  // namespace tessera::host
