// The reader of each format. Callers outside this folder use read_image() and read_raster().
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::host {

/// The whole of an image file, unpacked if it is gzipped.
[[nodiscard]] std::string read_image_bytes(const std::filesystem::path& path);

// `path` serves for messages.
[[nodiscard]] Image decode_bmp(const std::filesystem::path& path, std::string_view bytes);
[[nodiscard]] Image decode_png(const std::filesystem::path& path, std::string_view bytes);
[[nodiscard]] Image decode_jpeg(const std::filesystem::path& path, std::string_view bytes);
/// Sixteen bits of grey keep their samples, as height maps need. Alpha is ignored, with a warning.
[[nodiscard]] Raster decode_png_raster(const InputFile& input, std::string_view bytes);

[[nodiscard]] Raster read_npy(const std::filesystem::path& path);
[[nodiscard]] Raster read_esri_ascii(const InputFile& input);
[[nodiscard]] bool is_rle(const InputFile& input);
[[nodiscard]] Raster read_rle(const InputFile& input);

/// Checks the georeference just read, works out its cell size in metres, and notes any conversion.
void measure_cells(const std::filesystem::path& path, Raster& raster);

}  // namespace tessera::host
