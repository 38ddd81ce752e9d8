#pragma once

#include "host/catalog/spec/run_spec.hpp"

// CSV files whose columns are a model's parameters. An empty cell sets nothing.

namespace tessera::host {

/// The names under which a spec's `inputs` have the options for reading these.
inline constexpr const char* changes_input = "changes";
inline constexpr const char* scenarios_input = "scenarios";

/// The spec with the rows of its change tables among its changes, in place of those files.
[[nodiscard]] RunSpec with_change_tables_read(RunSpec spec, const ModelDescriptor& model);

/// Those of the spec's `scenario_file`.
[[nodiscard]] std::vector<Scenario> read_scenarios(const RunSpec& spec,
                                                   const ModelDescriptor& model);

}  // namespace tessera::host
