#pragma once

#include <vector>

#include "host/engine/simulation/setup.hpp"

namespace tessera::host {

/// Those of the spec or of its file: checked, named, and with each value in the one spelling that
/// results use.
[[nodiscard]] std::vector<Scenario> resolved_scenarios(const ModelDescriptor& model,
                                                       const RunSpec& spec);

/// Its inputs, and its parameters that name files.
[[nodiscard]] std::vector<std::filesystem::path> files_of(const ModelDescriptor& model,
                                                          const Scenario& scenario);

/// An input that is replaced keeps its options.
void give_inputs(const Scenario& scenario, std::vector<InputFile>& inputs);

}  // namespace tessera::host
