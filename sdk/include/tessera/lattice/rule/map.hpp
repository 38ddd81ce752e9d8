// Cells by their coordinates on the map that a lattice's inputs come from.
#pragma once

#include <string>
#include <vector>

#include "tessera/lattice/rule/prepare.hpp"

namespace tessera {

/// The cells under the places that a text parameter names as "east,north; east,north", in the
/// inputs' coordinate system. Throws if a place is off the map, or if no input says where it lies.
std::vector<Point> map_points(Prepare& grid, const std::string& parameter);

}  // namespace tessera
