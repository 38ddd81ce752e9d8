#include "host/formats/rasters/coordinate_system.hpp"

#include <fmt/core.h>
#include <proj.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

constexpr double one_degree = std::numbers::pi / 180;
constexpr double equatorial_radius = 6378137;  // WGS 84; other ellipsoids differ by far under 0.1%
constexpr double eccentricity_squared = 0.00669437999014;

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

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

}  // namespace

CoordinateSystem::CoordinateSystem()
    : context_(proj_context_create(), proj_context_destroy), system_(nullptr, proj_destroy) {
  proj_log_func(context_.get(), nullptr, [](void*, int, const char*) {});
  proj_context_set_enable_network(context_.get(), 0);
}

bool CoordinateSystem::adopt(PJ* object) {
  system_.reset(object);
  while (system_) {
    const PJ_TYPE type = proj_get_type(system_.get());
    if (type == PJ_TYPE_BOUND_CRS) {
      system_.reset(proj_get_source_crs(context_.get(), system_.get()));
    } else if (type == PJ_TYPE_COMPOUND_CRS) {
      system_.reset(proj_crs_get_sub_crs(context_.get(), system_.get(), 0));
    } else {
      return proj_is_crs(system_.get()) != 0 && unit() > 0;
    }
  }
  return false;
}

std::optional<CoordinateSystem> CoordinateSystem::from_wkt(const std::string& wkt) {
  if (wkt.empty()) return std::nullopt;
  CoordinateSystem system;
  const std::array<const char*, 2> options{"STRICT=NO", nullptr};
  PJ* object =
      proj_create_from_wkt(system.context_.get(), wkt.c_str(), options.data(), nullptr, nullptr);
  if (!system.adopt(object)) return std::nullopt;
  return system;
}

std::optional<CoordinateSystem> CoordinateSystem::from_definition(const std::string& text) {
  CoordinateSystem system;
  if (!system.adopt(proj_create(system.context_.get(), text.c_str()))) return std::nullopt;
  return system;
}

bool CoordinateSystem::has_database() { return from_definition("EPSG:4326").has_value(); }

std::string CoordinateSystem::name() const { return text_or_empty(proj_get_name(system_.get())); }

std::string CoordinateSystem::wkt() const {
  return text_or_empty(proj_as_wkt(context_.get(), system_.get(), PJ_WKT2_2019, nullptr));
}

std::string CoordinateSystem::esri_wkt() const {
  const char* text = proj_as_wkt(context_.get(), system_.get(), PJ_WKT1_ESRI, nullptr);
  return text != nullptr ? text : wkt();
}

std::optional<int> CoordinateSystem::epsg_code() const {
  constexpr int confidence_of_equivalence = 70;
  int* confidences = nullptr;
  const std::unique_ptr<PJ_OBJ_LIST, void (*)(PJ_OBJ_LIST*)> matches(
      proj_identify(context_.get(), system_.get(), "EPSG", nullptr, &confidences),
      proj_list_destroy);
  const std::unique_ptr<int, void (*)(int*)> owner(confidences, proj_int_list_destroy);
  if (!matches || proj_list_get_count(matches.get()) == 0 ||
      confidences[0] < confidence_of_equivalence) {
    return std::nullopt;
  }
  const Object best(proj_list_get(context_.get(), matches.get(), 0), proj_destroy);
  return static_cast<int>(
      std::strtol(text_or_empty(proj_get_id_code(best.get(), 0)).c_str(), nullptr, 10));
}

bool CoordinateSystem::is_geographic() const {
  const PJ_TYPE type = proj_get_type(system_.get());
  return type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
}

double CoordinateSystem::unit() const {
  const Object axes(proj_crs_get_coordinate_system(context_.get(), system_.get()), proj_destroy);
  double factor = 0;
  if (axes) {
    proj_cs_get_axis_info(context_.get(), axes.get(), 0, nullptr, nullptr, nullptr, &factor,
                          nullptr, nullptr, nullptr);
  }
  return factor;
}

bool CoordinateSystem::is_web_mercator() const {
  return wkt().find("Pseudo Mercator") != std::string::npos;
}

std::string local_wkt(double metres_per_unit) {
  return fmt::format(R"(LOCAL_CS["unknown",UNIT["unit",{}]])", metres_per_unit);
}

void measure_cells(const std::filesystem::path& path, Raster& raster) {
  Georeference& place = *raster.georeference;
  const double bottom = place.top - place.cell_height * static_cast<double>(raster.height);
  if (!(place.cell_width > 0 && place.cell_height > 0) ||
      !std::isfinite(place.left + place.cell_width + bottom)) {
    throw bad_file(path, fmt::format("cells of {} x {} from ({}, {}) make no grid; sizes must be "
                                     "positive and all must be finite",
                                     place.cell_width, place.cell_height, place.left, place.top));
  }
  const auto system = CoordinateSystem::from_wkt(place.wkt);
  const double middle = (place.top + bottom) / 2;
  std::string reason;
  if (system ? system->is_geographic() : looks_geographic(place, bottom)) {
    const double unit = system ? system->unit() : one_degree;
    if (std::abs(middle * unit) >= 90 * one_degree) {
      throw bad_file(path, fmt::format("its coordinate system is longitude and latitude, but {} is "
                                       "no latitude",
                                       middle));
    }
    measure_on_globe(place, middle * unit, unit);
    reason = system ? "the coordinates are longitude and latitude"
                    : "no coordinate system is given, and the coordinates look like degrees";
  } else {
    double metres = system ? system->unit() : 1;
    if (metres != 1) reason = "the coordinates are not in metres (values are not converted)";
    if (system && system->is_web_mercator()) {
      metres /= std::cosh(middle * metres / equatorial_radius);
      reason = "Web Mercator stretches distances";
    }
    place.cell_width_metres = place.cell_width * metres;
    place.cell_height_metres = place.cell_height * metres;
  }
  if (reason.empty()) return;
  raster.notes.push_back(fmt::format("{}: a cell is taken as {:.4g} x {:.4g} m", reason,
                                     place.cell_width_metres, place.cell_height_metres));
}

}  // namespace tessera::host
