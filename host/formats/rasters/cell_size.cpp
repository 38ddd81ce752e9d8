#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

constexpr double one_degree = std::numbers::pi / 180;
constexpr double equatorial_radius = 6378137;  // WGS 84; other ellipsoids differ by far under 0.1%
constexpr double eccentricity_squared = 0.00669437999014;

// Cells of under 5 cm, at coordinates that could be longitude and latitude.
bool looks_geographic(const Georeference& place, double bottom) {
  return place.cell_width < 0.05 && std::abs(place.left) <= 360 && place.top <= 90.05 &&
         bottom >= -90.05 && (place.left != 0 || std::abs(bottom) > place.cell_height);
}

void measure_on_globe(Georeference& place, double latitude, double radians_per_unit) {
  const double flattening = 1 - eccentricity_squared * std::pow(std::sin(latitude), 2);
  const double parallel_radius = equatorial_radius * std::cos(latitude) / std::sqrt(flattening);
  const double meridian_radius =
      equatorial_radius * (1 - eccentricity_squared) / std::pow(flattening, 1.5);
  place.cell_width_metres = place.cell_width * radians_per_unit * parallel_radius;
  place.cell_height_metres = place.cell_height * radians_per_unit * meridian_radius;
}

// Within these, as in UTM or a country's equal-area grid, a cell keeps the size that its makers
// gave it.
bool is_distorted(const GroundScale& scale) {
  return std::abs(scale.area - 1) > 0.02 || std::abs(scale.length - 1) > 0.05;
}

// Gives the reason for a size other than the one in the file.
std::string measure_on_map(Georeference& place, const GroundScale& scale, double y) {
  double along_x = scale.unit;
  double along_y = scale.unit;
  std::string reason = scale.unit != 1 ? "the coordinates are not in metres" : "";
  if (scale.is_web_mercator) {
    along_x = along_y = scale.unit / std::cosh(y * scale.unit / equatorial_radius);
    reason = "Web Mercator stretches distances";
  } else if (is_distorted(scale)) {
    along_x *= scale.length;
    along_y *= scale.area / scale.length;
    reason = "the projection distorts distances here";
  }
  place.cell_width_metres = place.cell_width * along_x;
  place.cell_height_metres = place.cell_height * along_y;
  return reason;
}

}  // namespace

void measure_cells(const std::filesystem::path& path, Raster& raster) {
  Georeference& place = *raster.georeference;
  const double bottom = place.top - place.cell_height * static_cast<double>(raster.height);
  if (!(place.cell_width > 0 && place.cell_height > 0) ||
      !std::isfinite(place.left + place.cell_width + bottom)) {
    throw bad_file(path, fmt::format("cells of {} x {} from ({}, {}) make no grid; sizes must be "
                                     "positive and all must be finite",
                                     place.cell_width, place.cell_height, place.left, place.top));
  }
  const double middle = (place.top + bottom) / 2;
  const double centre = place.left + place.cell_width * static_cast<double>(raster.width) / 2;
  const auto scale =
      place.wkt.empty() ? std::nullopt : gdal_for(path).scale_at(place.wkt, centre, middle);
  std::string reason;
  if (scale ? scale->is_geographic : looks_geographic(place, bottom)) {
    const double unit = scale ? scale->unit : one_degree;
    if (std::abs(middle * unit) >= 90 * one_degree) {
      throw bad_file(path, fmt::format("its coordinate system is longitude and latitude, but {} is "
                                       "no latitude",
                                       middle));
    }
    measure_on_globe(place, middle * unit, unit);
    reason = scale ? "the coordinates are longitude and latitude"
                   : "no coordinate system is given, and the coordinates look like degrees";
  } else {
    reason = measure_on_map(place, scale.value_or(GroundScale{}), middle);
  }
  if (scale && std::isnan(scale->area)) {
    raster.remarks.warnings.emplace_back(
        "its centre lies off the globe in its coordinate system, so the size of a cell may be "
        "wrong");
  }
  if (scale && !scale->is_geographic && scale->unit != 1 && raster.unit.empty())
    reason += " (its values have no unit, and are not converted)";
  if (reason.empty()) return;
  raster.remarks.notes.push_back(fmt::format("{}: a cell is taken as {:.4g} x {:.4g} m", reason,
                                             place.cell_width_metres, place.cell_height_metres));
}

}  // namespace tessera::host
