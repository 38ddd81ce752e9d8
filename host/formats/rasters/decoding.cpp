#include "host/formats/rasters/decoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/base/memory.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::uint64_t most_raster_cells = std::uint64_t{1} << 40;

double from_half_float(std::uint64_t pattern) {
  const int exponent = static_cast<int>(pattern >> 10 & 31);
  const auto fraction = static_cast<double>(pattern & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return (pattern & 0x8000) != 0 ? -size : size;
}

void require_cells(const std::filesystem::path& path, std::uint64_t width, std::uint64_t height,
                   std::uint64_t depth, std::uint64_t bytes_per_cell, std::uint64_t most_cells) {
  const std::string size = cells_text(width, height, depth);
  const std::string claim = fmt::format("its header claims {} cells", size);
  if (width == 0 || height == 0 || depth == 0) throw bad_file(path, claim + ", which is empty");
  if (std::max({width, height, depth}) > longest_raster_side ||
      width * height > most_raster_cells / depth) {
    throw bad_file(path, claim + "; a side must be below 2^31 and the whole at most 2^40");
  }
  if (width * height * depth > most_cells) {
    throw bad_file(path, claim + ", more than the file holds; it is cut off or damaged");
  }
  require_memory(width * height * depth * bytes_per_cell,
                 fmt::format("{} ({})", path.string(), size));
}

}  // namespace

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

void require_raster_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t bytes_per_cell,
                         std::uint64_t most_cells) {
  require_cells(path, width, height, 1, bytes_per_cell, most_cells);
}

void require_volume_size(const std::filesystem::path& path, std::uint64_t width,
                         std::uint64_t height, std::uint64_t depth, std::uint64_t most_cells) {
  require_cells(path, width, height, depth, sizeof(double), most_cells);
}

std::string cells_text(std::uint64_t width, std::uint64_t height, std::uint64_t depth) {
  return depth == 1 ? fmt::format("{} x {}", width, height)
                    : fmt::format("{} x {} x {}", width, height, depth);
}

bool SampleType::is_supported() const {
  if (kind == Kind::real) return bits == 16 || bits == 32 || bits == 64;
  return (bits >= 1 && bits <= 32) || bits == 64;
}

double SampleType::value(std::uint64_t pattern) const {
  if (kind == Kind::unsigned_integer) return static_cast<double>(pattern);
  if (kind == Kind::signed_integer) {
    return static_cast<double>(static_cast<std::int64_t>(pattern << (64 - bits)) >> (64 - bits));
  }
  if (bits == 16) return from_half_float(pattern);
  if (bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  return std::bit_cast<double>(pattern);
}

double as_float(double number) {
  return std::abs(number) <= std::numeric_limits<float>::max() ? static_cast<float>(number)
                                                               : number;
}

std::uint64_t mark_no_data(std::span<double> values, double no_data) {
  // The lowest float is a common choice, and is often written with fewer digits.
  const double tolerance =
      std::abs(no_data) > 1e30 && std::isfinite(no_data) ? std::abs(no_data) * 1e-5 : 0;
  std::uint64_t marked = 0;
  for (double& value : values) {
    if (value != no_data && !(std::abs(value - no_data) <= tolerance)) continue;
    value = std::nan("");
    ++marked;
  }
  return marked;
}

Raster grey_levels(const InputFile& input, const Image& image, bool has_palette) {
  require_raster_size(input.file, image.width, image.height, sizeof(double));
  Raster raster{image.width, image.height};
  raster.white = 255;
  raster.values.reserve(image.width * image.height);
  bool colored = false;
  for (std::size_t i = 0; i < image.rgb.size(); i += 3) {
    const unsigned red = image.rgb[i];
    const unsigned green = image.rgb[i + 1];
    const unsigned blue = image.rgb[i + 2];
    colored = colored || red != green || red != blue;
    raster.values.push_back(level_of(299 * red + 587 * green + 114 * blue, 255000));  // BT.601
  }
  if (colored && has_palette) {
    raster.remarks.warnings.push_back(
        fmt::format("took the colours of its palette as grey levels from 0 to 255; {} takes the "
                    "palette's indices, which are the codes in a map or a mask",
                    input.flag("band", "1")));
  } else if (colored) {
    raster.remarks.notes.push_back(
        fmt::format("took the image's colours as grey levels from 0 to 255; {} takes one band",
                    input.flag("band", "N")));
  }
  return raster;
}

void warn_of_transparency(const InputFile& input, std::uint64_t pixels, Remarks& remarks) {
  if (pixels == 0) return;
  remarks.warnings.push_back(
      fmt::format("took the colours of {} as if they were seen; {} reads the transparency instead",
                  counted(pixels, "transparent pixel"), input.flag("band", "alpha")));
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
