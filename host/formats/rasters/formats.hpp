// The reader of each format. Callers outside this folder use read_image() and read_raster().
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::host {

class TiffReader;

enum class ImageFormat { none, bmp, png, jpeg, tiff };

inline constexpr std::size_t signature_bytes = 16;
/// How Python's tifffile begins to describe the array that it saved.
inline constexpr std::string_view tifffile_shape = R"({"shape": [)";

[[nodiscard]] ImageFormat image_format(std::string_view head);

/// The whole of an image file, unpacked if it is gzipped.
[[nodiscard]] std::string read_image_bytes(const std::filesystem::path& path);

// `path` serves for messages.
[[nodiscard]] Image decode_bmp(const std::filesystem::path& path, std::string_view bytes);
[[nodiscard]] Image decode_png(const std::filesystem::path& path, std::string_view bytes);
[[nodiscard]] Image decode_jpeg(const std::filesystem::path& path, std::string_view bytes);
/// Sixteen bits of grey keep their samples, as height maps need.
[[nodiscard]] Raster decode_png_raster(const std::filesystem::path& path, std::string_view bytes);

[[nodiscard]] Image read_tiff_image(const std::filesystem::path& path);
[[nodiscard]] Image read_tiff_page(TiffReader& tiff);
[[nodiscard]] Raster read_tiff_raster(const std::filesystem::path& path, Pages pages);
/// None if the file is one image.
[[nodiscard]] std::optional<Raster> read_tiff_stack(const std::filesystem::path& path);
/// Whether it has or announces more than one image. Turns the page.
[[nodiscard]] bool is_tiff_stack(TiffReader& tiff);
/// The numbers in the present page.
[[nodiscard]] Raster read_first_band(TiffReader& tiff);
[[nodiscard]] Raster read_npy(const std::filesystem::path& path);
[[nodiscard]] Raster read_esri_ascii(const std::filesystem::path& path);
[[nodiscard]] bool is_rle(const std::filesystem::path& path);
[[nodiscard]] Raster read_rle(const std::filesystem::path& path);

[[nodiscard]] Raster grey_levels(const std::filesystem::path& path, const Image& image);

/// Turns an image upright, given an orientation from 1 to 8 as in TIFF and EXIF.
[[nodiscard]] Image upright(Image image, unsigned orientation);

}  // namespace tessera::host
