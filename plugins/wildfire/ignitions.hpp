// The cells that burn at step 0.
#pragma once

#include <vector>

#include "landscape.hpp"

namespace wildfire {

/// From `ignite`, `ignite_at` and `ignitions` together; without them or an input `state`, the
/// centre.
std::vector<tessera::Point> first_fires(tessera::Prepare& grid, const Landscape& land);

}  // namespace wildfire
