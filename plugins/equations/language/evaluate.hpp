// Blocks that the host works out, in double precision.
#pragma once

#include "graph.hpp"
#include "language.hpp"

namespace tessera::equations {

/// The nodes as they are, all wide.
Block host_block(Graph& graph, const std::vector<Id>& roots);

/// The outputs of a block whose only sources are constants and Op::setting.
std::vector<double> evaluate_with(const Block& block, const Setting& setting);

}  // namespace tessera::equations
