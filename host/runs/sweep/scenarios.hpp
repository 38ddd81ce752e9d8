#pragma once

#include <vector>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// Those of the spec or of its file: checked, named, and with each value in the one spelling that
/// results use.
[[nodiscard]] std::vector<Scenario> resolved_scenarios(const ModelDescriptor& model,
                                                       const RunSpec& spec);

}  // namespace tessera::host
