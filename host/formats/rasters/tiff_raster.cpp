#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/base/atomic_file.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/geotiff_tags.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double largest_float = std::numeric_limits<float>::max();

std::optional<double> no_data_of(const TiffReader& tiff) {
  const std::string text = tiff.text_tag(TIFFTAG_GDAL_NODATA);
  if (trim(text).empty()) return std::nullopt;
  const auto value = parse_number(trim(text), DecimalMark::point_or_comma);
  if (!value) throw bad_file(tiff.path, "its no-data value " + excerpt(text) + " is not a number");
  if (tiff.type.kind != SampleType::Kind::real || tiff.type.bits != 32 || std::isinf(*value)) {
    return value;
  }
  // The text is decimal, and the extreme floats are often rounded in it.
  if (std::abs(*value) > largest_float * (1 - 1e-5)) return std::copysign(largest_float, *value);
  return static_cast<float>(*value);
}

// GDAL's metadata holds items such as <Item name="SCALE" sample="0" role="scale">0.1</Item>.
double first_band_item(std::string_view metadata, std::string_view role, double fallback) {
  const std::string opening = fmt::format(R"(sample="0" role="{}">)", role);
  const std::size_t found = metadata.find(opening);
  if (found == std::string_view::npos) return fallback;
  metadata.remove_prefix(found + opening.size());
  return parse_number(metadata.substr(0, metadata.find('<'))).value_or(fallback);
}

bool is_map(const TiffReader& tiff) { return has_georeference(tiff) || no_data_of(tiff); }

// In a map, a palette only decorates the codes. In a picture, the colours are what was meant.
bool holds_numbers(const TiffReader& tiff) {
  if (tiff.photometric == PHOTOMETRIC_MINISBLACK) {
    return is_map(tiff) || tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT;
  }
  return is_map(tiff) &&
         (tiff.photometric == PHOTOMETRIC_PALETTE || tiff.photometric == PHOTOMETRIC_MINISWHITE);
}

template <class Real>
bool write_real_rows(const TiffFile& tiff, const Raster& raster) {
  TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Real)));
  TIFFSetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
  std::vector<Real> row(raster.width);
  for (std::uint32_t y = 0; y < raster.height; ++y) {
    const double* values = raster.values.data() + y * raster.width;
    std::transform(values, values + raster.width, row.begin(), [](double value) {
      return static_cast<Real>(std::isnan(value) ? written_no_data : value);
    });
    if (TIFFWriteScanline(tiff.get(), row.data(), y, 0) < 0) return false;
  }
  return TIFFFlush(tiff.get()) != 0;
}

bool write_tiff_content(const TiffFile& tiff, const Raster& raster) {
  TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(raster.width));
  TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(raster.height));
  TIFFSetField(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, 1);
  TIFFSetField(tiff.get(), TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff.get(), TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff.get(), TIFFTAG_GDAL_NODATA, format_number(written_no_data).c_str());
  if (raster.georeference) write_georeference(tiff, *raster.georeference);
  const bool needs_doubles =
      raster.needs_doubles || std::any_of(raster.values.begin(), raster.values.end(),
                                          [](double value) { return std::abs(value) > 0x1p24; });
  return needs_doubles ? write_real_rows<double>(tiff, raster)
                       : write_real_rows<float>(tiff, raster);
}

}  // namespace

Raster read_first_band(TiffReader& tiff) {
  tiff.require_size(sizeof(double));
  const std::optional<double> no_data = no_data_of(tiff);
  const std::string metadata = tiff.text_tag(TIFFTAG_GDAL_METADATA);
  const double scale = first_band_item(metadata, "scale", 1);
  const double offset = first_band_item(metadata, "offset", 0);
  const bool scaled = scale != 1 || offset != 0;
  Raster raster{tiff.width, tiff.height};
  raster.values.assign(tiff.width * tiff.height, no_data ? std::nan("") : offset);
  tiff.read_bands({[&](std::uint64_t cell, std::span<const double> samples) {
    for (const double sample : samples) {
      const double value = scaled ? std::fma(sample, scale, offset) : sample;
      raster.values[cell++] = sample == no_data ? std::nan("") : value;
    }
  }});
  if (tiff.type.kind == SampleType::Kind::unsigned_integer && tiff.type.bits <= 16 && !scaled &&
      !is_map(tiff)) {
    raster.white = (1 << tiff.type.bits) - 1;
  }
  if (scaled) {
    raster.notes.push_back(fmt::format("applied the file's scale {} and offset {}", scale, offset));
  }
  if (tiff.bands > 1) raster.notes.push_back(fmt::format("read the first of {} bands", tiff.bands));
  return raster;
}

Raster read_tiff_raster(const std::filesystem::path& path, Pages pages) {
  if (pages == Pages::all) {
    if (std::optional<Raster> stack = read_tiff_stack(path)) return std::move(*stack);
  }
  TiffReader tiff(path);
  const bool has_numbers = holds_numbers(tiff);
  Raster raster = has_numbers ? read_first_band(tiff) : grey_levels(path, read_tiff_page(tiff));
  read_georeference(tiff, raster);
  if (!has_numbers && tiff.photometric == PHOTOMETRIC_MINISWHITE)
    raster.notes.emplace_back("it says that its 0 is white, so 0 became 255 and its top value 0");
  if (pages == Pages::all && tiff.bands >= 3 &&
      tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION).starts_with(tifffile_shape)) {
    raster.notes.emplace_back(
        "it is one colour picture; if it was a volume, save it with photometric='minisblack'");
  }
  if (pages == Pages::first && is_tiff_stack(tiff))
    raster.notes.emplace_back("read only the first page of this stack, since the model is not 3D");
  return raster;
}

void write_geotiff(const std::filesystem::path& path, const Raster& raster) {
  AtomicFile file(path);
  {
    const bool needs_big_tiff = raster.values.size() * sizeof(double) > std::uint64_t{3} << 30;
    TiffFile tiff(file.temporary_path(), needs_big_tiff ? "w8" : "w");
    errno = 0;
    if (!tiff.is_open() || !write_tiff_content(tiff, raster)) {
      const std::string cause = errno != 0 ? std::strerror(errno) : tiff.take_problem();
      throw failure(fmt::format("cannot write {}: {}", path.string(), cause));
    }
  }
  file.commit();
}

}  // namespace tessera::host
