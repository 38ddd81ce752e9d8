// TIFF files as libtiff writes them.
#pragma once

#include <tiffio.h>

#include <array>
#include <functional>

#include "tests/host/rasters/samples.hpp"

namespace tessera::host {

inline constexpr int pixel_scale_tag = 33550;
inline constexpr int tie_point_tag = 33922;
inline constexpr int transform_tag = 34264;
inline constexpr int geo_keys_tag = 34735;

// libtiff writes only the tags that it has been told of.
inline void add_map_tags(TIFF* tiff) {
  const auto field = [](std::uint32_t tag, TIFFDataType type) {
    const unsigned char has_count = type == TIFF_ASCII ? 0 : 1;
    return TIFFFieldInfo{tag, TIFF_VARIABLE, TIFF_VARIABLE,        type, FIELD_CUSTOM,
                         1,   has_count,     const_cast<char*>("")};
  };
  const std::array fields{
      field(pixel_scale_tag, TIFF_DOUBLE),      field(tie_point_tag, TIFF_DOUBLE),
      field(transform_tag, TIFF_DOUBLE),        field(geo_keys_tag, TIFF_SHORT),
      field(TIFFTAG_GDAL_METADATA, TIFF_ASCII), field(TIFFTAG_GDAL_NODATA, TIFF_ASCII)};
  TIFFMergeFieldInfo(tiff, fields.data(), fields.size());
}

struct TiffSpec {
  std::uint32_t width = 2;
  std::uint32_t height = 1;
  int bands = 1;
  int photometric = PHOTOMETRIC_MINISBLACK;
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  const char* mode = "w";
  std::function<void(TIFF*)> more_tags = [](TIFF*) {};
};

template <class Sample>
void write_tiles(TIFF* tiff, const TiffSpec& spec, const std::vector<Sample>& samples) {
  constexpr std::uint32_t side = 16;
  TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
  TIFFSetField(tiff, TIFFTAG_TILELENGTH, side);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
  for (int band = 0; band < spec.bands; ++band) {
    for (std::uint32_t top = 0; top < spec.height; top += side) {
      for (std::uint32_t left = 0; left < spec.width; left += side) {
        std::vector<Sample> tile(side * side);
        for (std::uint32_t i = 0; i < tile.size(); ++i) {
          const std::size_t pixel = (top + i / side) * spec.width + left + i % side;
          tile[i] = samples[(pixel * spec.bands + band) % samples.size()];
        }
        TIFFWriteTile(tiff, tile.data(), left, top, 0, static_cast<std::uint16_t>(band));
      }
    }
  }
}

template <class Sample>
std::string tiff_file(const TiffSpec& spec, std::vector<Sample> samples) {
  const test::TempFolder folder;
  {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> file(
        TIFFOpen((folder / "a.tif").c_str(), spec.mode), TIFFClose);
    TIFF* tiff = file.get();
    add_map_tags(tiff);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, spec.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, spec.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, spec.bands);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Sample)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP
                 : std::is_signed_v<Sample>       ? SAMPLEFORMAT_INT
                                                  : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, spec.photometric);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, spec.compression);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    spec.more_tags(tiff);
    if (spec.tiled) {
      write_tiles(tiff, spec, samples);
    } else {
      TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 8);
      for (std::uint32_t y = 0; y < spec.height; ++y) {
        TIFFWriteScanline(tiff, &samples[y * spec.width * spec.bands], y, 0);
      }
    }
  }
  return test::file_contents(folder / "a.tif");
}

template <class Value>
void set_list(TIFF* tiff, int tag, const std::vector<Value>& values) {
  TIFFSetField(tiff, tag, static_cast<int>(values.size()), values.data());
}

inline void place_in(TIFF* tiff, std::uint16_t epsg_code, std::uint16_t raster_type = 1,
                     double x = 500, double y = 8400000) {
  set_list<double>(tiff, pixel_scale_tag, {30, 20, 0});
  set_list<double>(tiff, tie_point_tag, {1, 1, 0, x + 30, y - 20, 0});
  set_list<std::uint16_t>(
      tiff, geo_keys_tag,
      {1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, raster_type, 3072, 0, 1, epsg_code});
}

}  // namespace tessera::host
