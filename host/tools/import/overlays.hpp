#pragma once

#include "host/tools/import/keywords.hpp"

namespace tessera::host::ready {

/// An assignment of a model file's `start`.
struct Assignment {
  size_t chemical = 0;
  Term value;
};

/// What the overlays of an <initial_pattern_generator> do, in order.
[[nodiscard]] std::vector<Assignment> convert_overlays(const Element& generator,
                                                       Keywords& keywords);

}  // namespace tessera::host::ready
