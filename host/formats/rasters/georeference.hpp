#pragma once

#include <string>

namespace tessera::host {

/// Where a raster lies. North is up.
struct Georeference {
  double left = 0;  ///< the outer corner of the first cell, in the coordinate system's units
  double top = 0;
  double cell_width = 1;
  double cell_height = 1;
  double cell_width_metres = 1;  ///< on the ground, at the raster's centre
  double cell_height_metres = 1;
  std::string wkt;  ///< the coordinate system; empty if unknown
};

}  // namespace tessera::host
