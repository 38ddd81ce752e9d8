#include "host/formats/rasters/gdal/bands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

Bands bands_where(const Dataset& dataset, const auto& test) {
  Bands found;
  for (int band = 1; band <= dataset.bands; ++band) {
    if (test(band)) found.push_back(band);
  }
  return found;
}

Bands bands_showing(const Dataset& dataset, GDALColorInterp color) {
  return bands_where(dataset, [&](int band) {
    return GDALGetRasterColorInterpretation(dataset.band(band)) == color;
  });
}

// Its description, or else its colour.
std::string band_name(const Dataset& dataset, int band) {
  const std::string description = text_or_empty(GDALGetDescription(dataset.band(band)));
  const GDALColorInterp color = GDALGetRasterColorInterpretation(dataset.band(band));
  return description.empty() && color >= GCI_RedBand ? GDALGetColorInterpretationName(color)
                                                     : description;
}

std::string band_list(const Dataset& dataset) {
  constexpr int most_listed = 12;
  std::vector<std::string> names;
  for (int band = 1; band <= std::min(dataset.bands, most_listed); ++band) {
    const std::string name = band_name(dataset, band);
    if (!name.empty()) names.push_back(fmt::format("{} {}", band, excerpt(name)));
  }
  return counted(dataset.bands, "band") + (names.empty() ? "" : " (" + join(names) + ")");
}

int stated_band(const Dataset& dataset, const std::string& text) {
  const auto number = parse_count(text);
  const Bands found = bands_where(dataset, [&](int band) {
    return number ? *number == static_cast<std::uint64_t>(band)
                  : !text.empty() && lower_case(band_name(dataset, band)) == lower_case(text);
  });
  if (found.size() == 1) return found.front();
  throw bad_file(dataset.path(), fmt::format("{} names no single band; it has {}, counted from 1",
                                             excerpt(text), band_list(dataset)));
}

// Such as ELEV for elevation, or "Fuel models" for fuel.
bool is_named_like(std::string_view description, std::string_view field) {
  constexpr std::size_t shortest_abbreviation = 4;
  const std::string word = lower_case(take_word(description));
  return !word.empty() &&
         (word == field || (word.size() >= shortest_abbreviation && field.starts_with(word)));
}

// Reals run from 0 to 1, and integers from 0 to their largest value.
double full_scale(const SampleType& type) {
  if (type.kind == SampleType::Kind::real) return 1;
  const int bits = static_cast<int>(type.bits);
  return std::ldexp(1, type.kind == SampleType::Kind::signed_integer ? bits - 1 : bits) - 1;
}

// Blanks the cells in which all these masks are 0.
std::uint64_t blank_where_zero(Dataset& dataset, const std::vector<GDALRasterBandH>& masks,
                               Raster& raster) {
  std::uint64_t blanked = 0;
  std::vector<double> row(raster.width);
  std::vector<bool> is_shown;
  for (std::uint64_t y = 0; y < raster.height && !masks.empty(); ++y) {
    is_shown.assign(raster.width, false);
    for (GDALRasterBandH mask : masks) {
      dataset.read_rows(mask, y, row);
      for (std::uint64_t x = 0; x < raster.width; ++x) is_shown[x] = is_shown[x] || row[x] != 0;
    }
    for (std::uint64_t x = 0; x < raster.width; ++x) {
      if (is_shown[x]) continue;
      raster.values[y * raster.width + x] = std::nan("");
      ++blanked;
    }
  }
  return blanked;
}

}  // namespace

Bands chosen_bands(const Dataset& dataset, Remarks& remarks) {
  Bands bands;
  for (const std::string& part : option_parts(dataset.input().band))
    bands.push_back(stated_band(dataset, part));
  if (!bands.empty() || dataset.bands == 1) return bands;
  bands = bands_where(dataset, [&](int band) {
    return is_named_like(text_or_empty(GDALGetDescription(dataset.band(band))),
                         lower_case(dataset.input().field));
  });
  if (bands.size() != 1) return {};
  remarks.notes.push_back(fmt::format("read band {} of {}, which is called {}", bands[0],
                                      dataset.bands, excerpt(band_name(dataset, bands[0]))));
  return bands;
}

Bands usual_bands(const Dataset& dataset, Remarks& remarks) {
  Bands colors;
  for (const GDALColorInterp color : {GCI_RedBand, GCI_GreenBand, GCI_BlueBand}) {
    if (const Bands found = bands_showing(dataset, color); !found.empty())
      colors.push_back(found[0]);
  }
  if (colors.size() == 3) return colors;
  if (dataset.bands - std::ssize(bands_showing(dataset, GCI_AlphaBand)) > 1) {
    remarks.warnings.push_back(fmt::format("read the first of its {}; {} chooses",
                                           band_list(dataset), dataset.input().flag("band", "N")));
  }
  return {1};
}

std::optional<double> no_data_of(const Dataset& dataset, int band) {
  int is_given = 0;
  const double value = GDALGetRasterNoDataValue(dataset.band(band), &is_given);
  if (is_given == 0) return std::nullopt;
  return GDALGetRasterDataType(dataset.band(band)) == GDT_Float32 ? as_float(value) : value;
}

Raster read_numbers(Dataset& dataset, int band, bool heeds_no_data) {
  const SampleType type = dataset.sample_type(band);
  dataset.require_size(sizeof(double));
  Raster raster{dataset.width, dataset.height};
  raster.values.resize(raster.cell_count());
  dataset.read_rows(dataset.band(band), 0, raster.values);
  if (const auto no_data = no_data_of(dataset, band); no_data && heeds_no_data)
    mark_no_data(raster.values, *no_data);
  const double scale = GDALGetRasterScale(dataset.band(band), nullptr);
  const double offset = GDALGetRasterOffset(dataset.band(band), nullptr);
  if (scale != 1 || offset != 0) {
    for (double& value : raster.values) value = std::fma(value, scale, offset);
    raster.remarks.notes.push_back(
        fmt::format("applied the file's scale {} and offset {}", scale, offset));
  } else if (type.kind == SampleType::Kind::unsigned_integer && type.bits <= 16) {
    raster.white = full_scale(type);
  }
  return raster;
}

Image read_levels(Dataset& dataset, const Bands& bands) {
  dataset.require_size(6);  // it may have to be turned
  Image image{dataset.width, dataset.height,
              std::vector<std::uint8_t>(dataset.width * dataset.height * 3)};
  std::vector<double> row(image.width);
  for (std::uint64_t y = 0; y < image.height; ++y) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const int band = bands[channel % bands.size()];
      const double factor = 255 / full_scale(dataset.sample_type(band));
      if (channel < bands.size()) dataset.read_rows(dataset.band(band), y, row);
      for (std::uint64_t x = 0; x < image.width; ++x) {
        const double scaled = row[x] * factor;
        image.rgb[(y * image.width + x) * 3 + channel] =
            static_cast<std::uint8_t>(std::lround(scaled > 0 ? std::min(scaled, 255.0) : 0));
      }
    }
  }
  return image;
}

void apply_masks(Dataset& dataset, const Bands& bands, bool heeds_alpha, Raster& raster) {
  // read_numbers has seen to one band's no-data value. GDAL's masks cover alpha only in part.
  std::vector<GDALRasterBandH> masks;
  for (const int band : bands) {
    const int flags = GDALGetMaskFlags(dataset.band(band));
    const bool is_by_value = (flags & GMF_NODATA) != 0;
    if ((flags & (GMF_ALL_VALID | GMF_ALPHA)) != 0 || (is_by_value && !heeds_alpha) ||
        (flags == GMF_NODATA && bands.size() == 1)) {
      masks.clear();
      break;
    }
    masks.push_back(GDALGetMaskBand(dataset.band(band)));
  }
  const auto is_mask = [](const auto& file) {
    return lower_case(file.extension().string()) == ".msk";
  };
  if (masks.empty() && std::ranges::any_of(dataset.sidecars(), is_mask))
    raster.remarks.warnings.emplace_back(
        "the .msk file beside it is no mask that GDAL made, and is ignored");
  if (const std::uint64_t blanked = blank_where_zero(dataset, masks, raster))
    raster.remarks.notes.push_back("its mask leaves out " + counted(blanked, "cell"));
  for (const int alpha : bands_showing(dataset, GCI_AlphaBand)) {
    if (!heeds_alpha || std::ranges::count(bands, alpha) > 0) return;
    if (const std::uint64_t blanked = blank_where_zero(dataset, {dataset.band(alpha)}, raster)) {
      raster.remarks.notes.push_back(
          fmt::format("its alpha band, {}, leaves out {}", alpha, counted(blanked, "cell")));
    }
  }
}

std::uint64_t count_transparent(Dataset& dataset) {
  std::uint64_t count = 0;
  std::vector<double> row(dataset.width);
  for (const int alpha : bands_showing(dataset, GCI_AlphaBand)) {
    for (std::uint64_t y = 0; y < dataset.height; ++y) {
      dataset.read_rows(dataset.band(alpha), y, row);
      count += std::ranges::count(row, 0);
    }
  }
  return count;
}

}  // namespace tessera::host
