#include <png.h>

#include <cstring>
#include <new>
#include <string>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

struct PngReader {
  explicit PngReader(std::string_view bytes)
      : unread(bytes),
        png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                   [](png_structp, png_const_charp) {})),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, on_read);
  }
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
    self.problem.assign("damaged: ").append(message);
    std::longjmp(self.escape, 1);
  }

  static void on_read(png_structp png, png_bytep out, std::size_t count) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    if (count > self.unread.size()) {
      self.problem = "cut off";
      std::longjmp(self.escape, 1);
    }
    std::memcpy(out, self.unread.data(), count);
    self.unread.remove_prefix(count);
  }

  std::string_view unread;
  std::string problem;
  std::jmp_buf escape{};
  png_structp png;
  png_infop info;
};

struct PngPixels {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::vector<std::uint8_t> bytes;
};

// `ask_for_pixels` sets the transformations that make each pixel `pixel_bytes` long.
PngPixels read_png_pixels(const std::filesystem::path& path, std::string_view bytes,
                          std::uint64_t pixel_bytes, void (*ask_for_pixels)(png_structp)) {
  PngReader reader(bytes);
  png_structp png = reader.png;
  PngPixels pixels;
  const bool whole = run_guarded(reader.escape, [&] {
    png_set_user_limits(png, longest_raster_side, longest_raster_side);
    // Skips every chunk that does not hold pixels: gamma, profiles, text.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, reader.info);
    pixels.width = png_get_image_width(png, reader.info);
    pixels.height = png_get_image_height(png, reader.info);
    require_raster_size(
        path, pixels.width, pixels.height, pixel_bytes,
        bytes.size() * best_deflate_ratio * 8 / png_get_bit_depth(png, reader.info));

    ask_for_pixels(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader.info);
    pixels.bytes.resize(pixels.width * pixels.height * pixel_bytes);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::uint64_t y = 0; y < pixels.height; ++y) {
        png_read_row(png, &pixels.bytes[y * pixels.width * pixel_bytes], nullptr);
      }
    }
    png_read_end(png, nullptr);
  });
  if (!whole) throw bad_file(path, "this PNG is " + reader.problem);
  return pixels;
}

// The header chunk comes first, so the depth and the colour type have fixed places.
constexpr std::size_t png_depth_at = 24;

bool has_png_header(std::string_view bytes) {
  return bytes.size() > png_depth_at + 1 && bytes.substr(12, 4) == "IHDR";
}

bool is_deep_grey_png(std::string_view bytes) {
  return has_png_header(bytes) && bytes[png_depth_at] == 16 &&
         (bytes[png_depth_at + 1] & PNG_COLOR_MASK_COLOR) == 0;
}

std::uint64_t count_transparent_pixels(const std::filesystem::path& path, std::string_view bytes) {
  if (!has_png_header(bytes) || (bytes[png_depth_at + 1] & PNG_COLOR_MASK_ALPHA) == 0) return 0;
  const PngPixels pixels = read_png_pixels(path, bytes, 4, [](png_structp png) {
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
  });
  std::uint64_t count = 0;
  for (std::size_t alpha = 3; alpha < pixels.bytes.size(); alpha += 4)
    count += pixels.bytes[alpha] == 0 ? 1 : 0;
  return count;
}

Raster deep_grey_levels(const std::filesystem::path& path, std::string_view bytes) {
  const PngPixels pixels = read_png_pixels(path, bytes, 2, png_set_strip_alpha);
  require_raster_size(path, pixels.width, pixels.height, sizeof(double));
  Raster raster{pixels.width, pixels.height};
  raster.white = 65535;
  raster.values.reserve(pixels.width * pixels.height);
  for (std::size_t i = 0; i < pixels.bytes.size(); i += 2) {
    raster.values.push_back(pixels.bytes[i] << 8 | pixels.bytes[i + 1]);
  }
  return raster;
}

}  // namespace

Image decode_png(const std::filesystem::path& path, std::string_view bytes) {
  PngPixels pixels = read_png_pixels(path, bytes, 3, [](png_structp png) {
    png_set_strip_alpha(png);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
  });
  return {pixels.width, pixels.height, std::move(pixels.bytes)};
}

Raster decode_png_raster(const InputFile& input, std::string_view bytes) {
  Raster raster = is_deep_grey_png(bytes) ? deep_grey_levels(input.file, bytes)
                                          : grey_levels(input, decode_png(input.file, bytes));
  warn_of_transparency(input, count_transparent_pixels(input.file, bytes), raster.remarks);
  return raster;
}

}  // namespace tessera::host
