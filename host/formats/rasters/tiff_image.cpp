#include <algorithm>
#include <array>
#include <cmath>

#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/tiff_file.hpp"

namespace tessera::host {
namespace {

// Reals run from 0 to 1, and integers from 0 to their largest value.
double full_scale(const SampleType& type) {
  if (type.kind == SampleType::Kind::real) return 1;
  const int bits = static_cast<int>(type.bits);
  return std::ldexp(1, type.kind == SampleType::Kind::signed_integer ? bits - 1 : bits) - 1;
}

// Sets `channels` channels of each pixel, from `first_channel` on.
TiffReader::SampleSink level_sink(const TiffReader& tiff, Image& image, unsigned first_channel,
                                  unsigned channels) {
  const double factor = 255 / full_scale(tiff.type);
  const bool inverted = tiff.photometric == PHOTOMETRIC_MINISWHITE;
  return [=, &image](std::uint64_t pixel, std::span<const double> samples) {
    for (const double sample : samples) {
      const double scaled = sample * factor;
      const auto level = static_cast<int>(std::lround(scaled > 0 ? std::min(scaled, 255.0) : 0));
      std::fill_n(&image.rgb[pixel++ * 3 + first_channel], channels,
                  inverted ? 255 - level : level);
    }
  };
}

void read_palette_pixels(TiffReader& tiff, Image& image) {
  std::array<const std::uint16_t*, 3> maps{};
  if (tiff.type.kind != SampleType::Kind::unsigned_integer || tiff.type.bits > 16 ||
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0) {
    throw tiff.unreadable();
  }
  // Writers make 16 bits of a level by multiplying by 256 or by 257, or, long ago, not at all.
  std::uint16_t brightest = 0;
  for (const std::uint16_t* map : maps) {
    brightest = std::max(brightest, *std::max_element(map, map + (1U << tiff.type.bits)));
  }
  const int shift = brightest < 256 ? 0 : 8;
  tiff.read_bands({[&](std::uint64_t pixel, std::span<const double> samples) {
    std::uint8_t* out = &image.rgb[pixel * 3];
    for (const double index : samples) {
      for (const std::uint16_t* map : maps) {
        *out++ = static_cast<std::uint8_t>(map[static_cast<std::size_t>(index)] >> shift);
      }
    }
  }});
}

// libtiff converts CMYK, YCbCr and Lab. It would also blend alpha, so it gets no other kinds.
void read_converted_pixels(TiffReader& tiff, Image& image, int orientation) {
  tiff.require_size(sizeof(std::uint32_t));
  std::vector<std::uint32_t> pixels(image.width * image.height);
  if (TIFFReadRGBAImageOriented(tiff.get(), static_cast<std::uint32_t>(image.width),
                                static_cast<std::uint32_t>(image.height), pixels.data(),
                                orientation, 1) == 0 ||
      tiff.has_problem()) {
    throw tiff.unreadable();
  }
  for (std::size_t i = 0; i < image.rgb.size(); ++i) {
    image.rgb[i] = static_cast<std::uint8_t>(pixels[i / 3] >> (i % 3 * 8));
  }
}

}  // namespace

Image read_tiff_image(const std::filesystem::path& path) {
  TiffReader tiff(path);
  return read_tiff_page(tiff);
}

Image read_tiff_page(TiffReader& tiff) {
  const auto orientation = tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION);
  tiff.require_size(orientation > 1 ? 6 : 3);
  Image image{tiff.width, tiff.height, std::vector<std::uint8_t>(tiff.width * tiff.height * 3)};
  switch (tiff.photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
      tiff.read_bands({level_sink(tiff, image, 0, 3)});
      break;
    case PHOTOMETRIC_RGB:
      tiff.read_bands({level_sink(tiff, image, 0, 1), level_sink(tiff, image, 1, 1),
                       level_sink(tiff, image, 2, 1)});
      break;
    case PHOTOMETRIC_PALETTE:
      read_palette_pixels(tiff, image);
      break;
    default:
      read_converted_pixels(tiff, image, orientation);
  }
  return upright(std::move(image), orientation);
}

}  // namespace tessera::host
