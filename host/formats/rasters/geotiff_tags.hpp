#pragma once

#include "host/formats/rasters/raster.hpp"
#include "host/formats/rasters/tiff_file.hpp"

namespace tessera::host {

[[nodiscard]] bool has_georeference(const TiffReader& tiff);

/// Gives the raster its georeference, if the file has one, and turns it so that north is up.
void read_georeference(const TiffReader& tiff, Raster& raster);

void write_georeference(const TiffFile& tiff, const Georeference& place);

}  // namespace tessera::host
