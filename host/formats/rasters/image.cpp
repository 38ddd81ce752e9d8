#include "host/formats/rasters/image.hpp"

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {

ImageFormat image_format(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("BM")) return ImageFormat::bmp;
  if (head.starts_with("\x89PNG")) return ImageFormat::png;
  if (head.starts_with("\xFF\xD8")) return ImageFormat::jpeg;
  for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (head.starts_with(signature)) return ImageFormat::tiff;
  }
  return ImageFormat::none;
}

std::string read_image_bytes(const std::filesystem::path& path) {
  constexpr std::uint64_t unpacked_limit = std::uint64_t{256} << 20;
  const std::uint64_t size = readable_file_size(path);
  require_memory(size, path.string());
  return read_bytes(path, std::max(size, unpacked_limit));
}

Image read_image(const std::filesystem::path& path) {
  const std::string head = read_head(path, signature_bytes);
  const ImageFormat format = image_format(head);
  if (format == ImageFormat::none) {
    throw bad_file(
        path, head.empty() ? "the file is empty" : "this is not a BMP, PNG, JPEG or TIFF image");
  }
  if (format == ImageFormat::tiff) return read_tiff_image(path);

  const std::string bytes = read_image_bytes(path);
  if (format == ImageFormat::bmp) return decode_bmp(path, bytes);
  return format == ImageFormat::png ? decode_png(path, bytes) : decode_jpeg(path, bytes);
}

Image upright(Image image, unsigned orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool columns_reversed = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool rows_reversed =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image turned{
      transposed ? image.height : image.width, transposed ? image.width : image.height, {}};
  turned.rgb.resize(image.rgb.size());
  std::uint8_t* out = turned.rgb.data();
  for (std::uint64_t y = 0; y < turned.height; ++y) {
    for (std::uint64_t x = 0; x < turned.width; ++x) {
      std::uint64_t column = transposed ? y : x;
      std::uint64_t row = transposed ? x : y;
      if (columns_reversed) column = image.width - 1 - column;
      if (rows_reversed) row = image.height - 1 - row;
      out = std::copy_n(&image.rgb[(row * image.width + column) * 3], 3, out);
    }
  }
  return turned;
}

}  // namespace tessera::host
