#include "host/formats/rasters/gdal/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/rasters/gdal/coordinate_system.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

// TIFF's photometric interpretations.
constexpr std::uint64_t zero_is_white = 0;
constexpr std::uint64_t zero_is_black = 1;
constexpr std::uint64_t by_palette = 3;

std::uint64_t photometric_of(TiffDirectory* tiff) {
  return tiff != nullptr ? tiff->number(TiffTag::photometric, zero_is_black) : zero_is_black;
}

unsigned orientation_of(TiffDirectory* tiff) {
  return tiff != nullptr ? static_cast<unsigned>(tiff->number(TiffTag::orientation, 1)) : 1;
}

Image read_palette_colors(Dataset& dataset, TiffDirectory& tiff) {
  const SampleType type = dataset.sample_type(1);
  const std::size_t colors = std::size_t{1} << std::min(type.bits, 16U);
  const std::vector<std::uint64_t> levels = tiff.numbers(TiffTag::palette, 3 * colors);
  if (type.kind != SampleType::Kind::unsigned_integer || type.bits > 16 ||
      levels.size() < 3 * colors)
    throw bad_file(dataset.path(), "this TIFF's palette is damaged");
  // Writers make 16 bits of a level by multiplying by 256 or by 257, or, long ago, not at all.
  const int shift = std::ranges::max(levels) < 256 ? 0 : 8;
  dataset.require_size(6);
  Image image{dataset.width, dataset.height};
  image.rgb.reserve(image.width * image.height * 3);
  std::vector<double> row(image.width);
  for (std::uint64_t y = 0; y < image.height; ++y) {
    dataset.read_rows(dataset.band(1), y, row);
    for (const double sample : row) {
      const std::size_t index = std::min(static_cast<std::size_t>(sample), colors - 1);
      for (const std::size_t channel : {0, 1, 2})
        image.rgb.push_back(static_cast<std::uint8_t>(levels[channel * colors + index] >> shift));
    }
  }
  return image;
}

// As a viewer shows it.
Image read_appearance(Dataset& dataset, TiffDirectory* tiff, const Bands& bands) {
  const std::uint64_t photometric = bands.size() == 1 ? photometric_of(tiff) : zero_is_black;
  Image image =
      photometric == by_palette ? read_palette_colors(dataset, *tiff) : read_levels(dataset, bands);
  if (photometric == zero_is_white) {
    for (std::uint8_t& level : image.rgb) level = 255 - level;
  }
  return upright(std::move(image), orientation_of(tiff));
}

// tifffile marks an array of bool as having white for 0, though it leaves the bits as they are.
bool is_bool_array(const Dataset& dataset) {
  return dataset.sample_type(1).bits == 1 &&
         (dataset.metadata("TIFFTAG_SOFTWARE").starts_with("tifffile") ||
          dataset.metadata("TIFFTAG_IMAGEDESCRIPTION").starts_with(tifffile_shape));
}

// In a map, a palette only decorates the codes. In a picture, the colours are what was meant.
bool holds_numbers(const Dataset& dataset, TiffDirectory* tiff, bool is_map) {
  const std::uint64_t photometric = photometric_of(tiff);
  if (photometric == zero_is_black) return is_map || orientation_of(tiff) == 1;
  return is_map || !dataset.input().label.empty() ||
         (photometric == zero_is_white && is_bool_array(dataset));
}

// What lies beside a picture may place it, but does not change the scale of its levels.
bool has_levels(const Dataset& dataset, TiffDirectory* tiff) {
  if (tiff == nullptr) {
    const std::string driver = dataset.driver();
    return driver == "PNG" || driver == "JPEG" || driver == "BMP";
  }
  return !tiff->has(TiffTag::tie_points) && !tiff->has(TiffTag::transform) &&
         !tiff->has(TiffTag::no_data);
}

// Gives whether they were chosen, by the user or by their name.
bool find_bands(const Dataset& dataset, Bands& bands, Remarks& remarks) {
  bands = chosen_bands(dataset, remarks);
  if (bands.size() == 1 || bands.size() == 3) return true;
  if (!bands.empty())
    throw dataset.input().bad_option("band", dataset.input().band, "one band, or three as R,G,B");
  bands = usual_bands(dataset, remarks);
  return false;
}

}  // namespace

Image read_page_image(Dataset& dataset, TiffDirectory& tiff) {
  Remarks remarks;
  Bands bands;
  Image image = find_bands(dataset, bands, remarks)
                    ? upright(read_levels(dataset, bands), orientation_of(&tiff))
                    : read_appearance(dataset, &tiff, bands);
  image.remarks = remarks;
  return image;
}

Raster read_plane(Dataset& dataset, TiffDirectory& tiff) {
  Remarks remarks;
  Bands bands;
  find_bands(dataset, bands, remarks);
  Raster plane = bands.size() == 1
                     ? read_numbers(dataset, bands[0], true)
                     : grey_levels(dataset.input(), read_appearance(dataset, &tiff, bands));
  if (bands.size() == 1 && !has_levels(dataset, &tiff)) plane.white = 0;
  plane.remarks.add(remarks);
  return plane;
}

Raster read_page(Dataset& dataset, TiffDirectory* tiff) {
  Remarks remarks;
  Bands bands;
  const bool are_chosen = find_bands(dataset, bands, remarks);
  std::array<double, 6> grid{};
  // What GDAL calls a PNG's no-data value is its transparent colour.
  const bool is_map = GDALGetGeoTransform(dataset.get(), grid.data()) == CE_None ||
                      (no_data_of(dataset, bands[0]) && dataset.driver() != "PNG");
  Raster raster;
  if (bands.size() == 1 && (are_chosen || holds_numbers(dataset, tiff, is_map))) {
    raster = read_numbers(dataset, bands[0], is_map);
    if (!has_levels(dataset, tiff)) raster.white = 0;
    read_value_unit(dataset, bands[0], raster);
  } else {
    const std::uint64_t photometric = photometric_of(tiff);
    raster = grey_levels(dataset.input(), read_appearance(dataset, tiff, bands),
                         photometric == by_palette);
    if (photometric == zero_is_white) {
      remarks.warnings.push_back(
          fmt::format("it says that its 0 is white, so 0 became 255 and its top value 0; {} takes "
                      "its numbers as they are",
                      dataset.input().flag("band", "1")));
    }
  }
  if (raster.width == dataset.width && (is_map || orientation_of(tiff) == 1))
    apply_masks(dataset, bands, is_map || raster.white == 0, raster);
  if (!is_map && raster.white > 0 && !are_chosen)
    warn_of_transparency(dataset.input(), count_transparent(dataset), remarks);
  read_georeference(dataset, tiff, raster);
  if (dataset.calls().has_said("IO error"))
    remarks.warnings.emplace_back("some of its tags cannot be read; it may be cut off");
  raster.remarks.add(remarks);
  return raster;
}

}  // namespace tessera::host
