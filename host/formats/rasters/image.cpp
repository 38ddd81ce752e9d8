#include "host/formats/rasters/image.hpp"

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {

std::string read_image_bytes(const std::filesystem::path& path) {
  constexpr std::uint64_t unpacked_limit = std::uint64_t{256} << 20;
  const std::uint64_t size = readable_file_size(path);
  require_memory(size, path.string());
  return read_bytes(path, std::max(size, unpacked_limit));
}

Image read_image(const InputFile& input) {
  const std::filesystem::path& path = input.file;
  const std::string head = read_head(path, signature_bytes);
  const ImageFormat format = image_format(head);
  if (format == ImageFormat::none) {
    throw bad_file(
        path, head.empty() ? "the file is empty" : "this is not a BMP, PNG, JPEG or TIFF image");
  }
  if (format == ImageFormat::tiff)
    return gdal_for(path).read_tiff_image({input, sidecars_of(path)});
  if (!input.band.empty()) throw bad_file(path, "of images, only a TIFF has bands to choose");

  const std::string bytes = read_image_bytes(path);
  if (format == ImageFormat::bmp) return decode_bmp(path, bytes);
  return format == ImageFormat::png ? decode_png(path, bytes) : decode_jpeg(path, bytes);
}

}  // namespace tessera::host
