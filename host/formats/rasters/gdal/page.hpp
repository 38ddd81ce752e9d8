#pragma once

#include "host/formats/rasters/gdal/bands.hpp"
#include "host/formats/rasters/gdal/tiff_directory.hpp"

namespace tessera::host {

/// How Python's tifffile begins to describe the array that it saved.
inline constexpr std::string_view tifffile_shape = R"({"shape": [)";

/// One image, as numbers or as a picture's grey levels. `tiff` is its page, if it is a TIFF's.
[[nodiscard]] Raster read_page(Dataset& dataset, TiffDirectory* tiff);
/// A stack's palette, such as the inverted one of ImageJ's masks, is only a way to show its
/// numbers.
[[nodiscard]] Raster read_plane(Dataset& dataset, TiffDirectory& tiff);
[[nodiscard]] Image read_page_image(Dataset& dataset, TiffDirectory& tiff);

/// A TIFF's one image, its first, or its stack.
[[nodiscard]] Raster read_tiff(const GdalFile& file, Pages pages);

}  // namespace tessera::host
