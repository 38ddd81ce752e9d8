#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/rasters/georeference.hpp"
#include "host/formats/text/input_file.hpp"
#include "host/formats/text/remarks.hpp"
#include "tessera/abi/input.h"

namespace tessera::host {

struct Raster {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::vector<double> values;  ///< row by row from the top; NaN where there is no data
  std::optional<Georeference> georeference;
  Remarks remarks;
  double white = 0;                   ///< the level of white if the file is a picture, otherwise 0
  bool is_pattern = false;            ///< it is meant to lie within a larger grid
  bool needs_doubles = false;         ///< written as floats, it would lose digits that matter
  std::uint64_t depth = 1;            ///< planes, one after another
  bool is_volume = false;             ///< it has three axes, even if only one plane
  bool may_be_one_cell_wide = false;  ///< a volume, if its array's last axis of 1 is no channel
  std::string unit;                   ///< of the values, as the file names it
  double metres_per_unit = 0;         ///< if that is a length

  [[nodiscard]] std::uint64_t cell_count() const { return width * height * depth; }
  /// Points into this raster.
  [[nodiscard]] tessera_raster abi() const {
    return {sizeof(tessera_raster),
            0,
            width,
            height,
            values.data(),
            georeference ? georeference->cell_width_metres : 0,
            georeference ? georeference->cell_height_metres : 0,
            depth};
  }
};

/// Which to read of a TIFF that has several.
enum class Pages { all, first };

/// .npy, ESRI ASCII, RLE, a map or a TIFF that GDAL reads, or an image as grey levels from 0 to
/// `white`; told by content. An array of three axes and a stack of TIFF pages are volumes.
[[nodiscard]] Raster read_raster(const InputFile& input, Pages pages = Pages::all);
[[nodiscard]] inline Raster read_raster(const std::filesystem::path& path) {
  return read_raster(InputFile{.file = path});
}

/// Bad input, with both descriptions, unless the rasters have the same size and, where both say
/// where they lie, the same position and coordinate system.
void require_same_grid(const Raster& first, const std::string& first_name, const Raster& second,
                       const std::string& second_name);

inline constexpr double written_no_data = -9999;

/// Whether GDAL is there. If not, it warns once.
[[nodiscard]] bool can_write_geotiff();

/// Both write atomically, with the raster's georeference and with NaN as -9999.
/// A GeoTIFF holds 32-bit floats, or 64-bit ones where the raster or its whole numbers need them.
void write_geotiff(const std::filesystem::path& path, const Raster& raster);
/// Also writes a .prj file beside it, if the coordinate system is known.
void write_esri_ascii(const std::filesystem::path& path, const Raster& raster);

}  // namespace tessera::host
