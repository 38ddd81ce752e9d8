#pragma once

#include "host/tools/import/keywords.hpp"

namespace tessera::host::ready {

/// Adds the equations that do what the <formula> and Ready's Euler step do. A chemical that never
/// changes gets none, and so is a fixed field.
void convert_formula(const Element& formula, Keywords& keywords, Equations& equations);

}  // namespace tessera::host::ready
