#include "host/formats/rasters/gdal/coordinate_system.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double survey_foot = 1200.0 / 3937;

using SpacePoint = std::array<double, 3>;

// From the globe's centre, where distances need no care at the poles or the date line.
SpacePoint point_in_space(OGRSpatialReferenceH globe, double longitude, double latitude) {
  const double radians = OSRGetAngularUnits(globe, nullptr);
  const double major = OSRGetSemiMajor(globe, nullptr);
  const double squash = std::pow(OSRGetSemiMinor(globe, nullptr) / major, 2);
  const double sine = std::sin(latitude * radians);
  const double normal = major / std::sqrt(1 - (1 - squash) * sine * sine);
  const double radius = normal * std::cos(latitude * radians);
  return {radius * std::cos(longitude * radians), radius * std::sin(longitude * radians),
          normal * squash * sine};
}

void set_unit(std::string_view name, Raster& raster) {
  static const std::map<std::string, double> lengths{{"m", 1},
                                                     {"metre", 1},
                                                     {"meter", 1},
                                                     {"ft", 0.3048},
                                                     {"foot", 0.3048},
                                                     {"feet", 0.3048},
                                                     {"internationalfoot", 0.3048},
                                                     {"ftus", survey_foot},
                                                     {"usft", survey_foot},
                                                     {"footus", survey_foot},
                                                     {"ussurveyfoot", survey_foot},
                                                     {"ussurveyfeet", survey_foot},
                                                     {"dm", 0.1},
                                                     {"decimetre", 0.1},
                                                     {"decimeter", 0.1},
                                                     {"cm", 0.01},
                                                     {"centimetre", 0.01},
                                                     {"centimeter", 0.01},
                                                     {"mm", 0.001},
                                                     {"millimetre", 0.001},
                                                     {"millimeter", 0.001},
                                                     {"km", 1000},
                                                     {"kilometre", 1000},
                                                     {"kilometer", 1000}};
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c < 'a' || c > 'z'; });
  if (key.empty() || key == "unknown" || key == "no") return;
  if (!lengths.contains(key) && key.ends_with('s')) key.pop_back();
  raster.unit = name;
  raster.metres_per_unit = lengths.contains(key) ? lengths.at(key) : 0;
}

// Lines such as "Units FEET".
CoordinateSystem from_arcinfo(const std::string& text) {
  const CPLStringList lines(CSLTokenizeString2(text.c_str(), "\n", 0));
  OGRSpatialReferenceH system = OSRNewSpatialReference(nullptr);
  const bool is_read =
      OSRImportFromESRI(system, const_cast<char**>(lines.List())) == OGRERR_NONE &&
      OSRGetName(system) != nullptr &&
      (OSRIsGeographic(system) == 0 || lower_case(text).find("geographic") != std::string::npos);
  CoordinateSystem copy(is_read ? system : nullptr);
  OSRRelease(system);
  return copy;
}

void put_north_up(Raster& raster) {
  Georeference& place = *raster.georeference;
  place.cell_height = -place.cell_height;
  place.top += place.cell_height * static_cast<double>(raster.height);
  const auto row = [&](std::uint64_t y) { return raster.values.data() + y * raster.width; };
  for (std::uint64_t y = 0; y < raster.height / 2; ++y) {
    std::swap_ranges(row(y), row(y + 1), row(raster.height - 1 - y));
  }
  raster.remarks.notes.emplace_back(
      "the file's rows run from south to north; row 0 is now the northern one");
}

// The system says in what unit the cells are measured, so it must not be lost in silence.
void check_look_up(const Dataset& dataset, Raster& raster) {
  if (dataset.calls().has_said("proj.db")) {
    throw failure(fmt::format(
        "cannot look up the coordinate system of {}: PROJ's database proj.db was not found, or is "
        "another version's. Install proj-data, or name its folder in PROJ_DATA",
        dataset.path().string()));
  }
  if (dataset.calls().has_said("GeoTIFF tags apparently corrupt"))
    throw bad_file(dataset.path(), "its GeoTIFF keys are damaged");
  if (dataset.calls().has_said("crs not found")) {
    raster.remarks.warnings.emplace_back(
        "its coordinate system is not in PROJ's database, so the size of a cell may be wrong");
  }
}

// GDAL makes a local system of keys that name none, and can lose their unit in doing so.
std::string wkt_of_keys(const CoordinateSystem& system, TiffDirectory* tiff) {
  constexpr std::uint64_t unit_key = 3076;
  constexpr std::uint64_t foot_code = 9002;  // the survey foot's comes next
  if (system.get() == nullptr || OSRIsLocal(system.get()) == 0) return system.wkt(stored_wkt);
  const std::vector<std::uint64_t> keys =
      tiff != nullptr ? tiff->numbers(TiffTag::geo_keys, 1024) : std::vector<std::uint64_t>();
  for (std::size_t at = 4; at + 3 < keys.size(); at += 4) {
    if (keys[at] == unit_key && keys[at + 3] - foot_code < 2)
      OSRSetLinearUnits(system.get(), "foot", keys[at + 3] == foot_code ? 0.3048 : survey_foot);
  }
  char* name = nullptr;
  const bool says_nothing =
      OSRGetLinearUnits(system.get(), &name) == 1 && text_or_empty(name) == "unknown";
  return says_nothing ? "" : system.wkt(stored_wkt);
}

}  // namespace

CoordinateSystem::CoordinateSystem(OGRSpatialReferenceH system)
    : system_(system != nullptr ? OSRClone(system) : nullptr, OSRRelease) {}

CoordinateSystem::CoordinateSystem(const std::string& wkt)
    : system_(OSRNewSpatialReference(nullptr), OSRRelease) {
  char* text = const_cast<char*>(wkt.c_str());
  if (OSRImportFromWkt(get(), &text) != OGRERR_NONE) system_.reset();
}

CoordinateSystem CoordinateSystem::horizontal() const {
  CoordinateSystem copy(get());
  if (!system_) return copy;
  OSRDemoteTo2D(copy.get(), nullptr);
  OSRSetAxisMappingStrategy(copy.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return copy;
}

std::string CoordinateSystem::name() const {
  return system_ ? text_or_empty(OSRGetName(get())) : "";
}

std::string CoordinateSystem::wkt(const char* format) const {
  const std::array<const char*, 3> options{format, "MULTILINE=NO", nullptr};
  char* text = nullptr;
  if (system_) OSRExportToWktEx(horizontal().get(), &text, options.data());
  const std::unique_ptr<char, void (*)(void*)> owner(text, VSIFree);
  return text_or_empty(text);
}

CoordinateSystem CoordinateSystem::registered() const {
  constexpr int confidence_of_equivalence = 70;
  const auto is_epsg = [](OGRSpatialReferenceH each) {
    return text_or_empty(OSRGetAuthorityName(each, nullptr)) == "EPSG";
  };
  CoordinateSystem own = horizontal();
  if (!system_ || is_epsg(own.get())) return own;
  int count = 0;
  int* confidences = nullptr;
  const std::unique_ptr<OGRSpatialReferenceH, void (*)(OGRSpatialReferenceH*)> matches(
      OSRFindMatches(own.get(), nullptr, &count, &confidences), OSRFreeSRSArray);
  const std::unique_ptr<int, void (*)(void*)> owner(confidences, VSIFree);
  for (int index = 0; index < count && confidences[index] >= confidence_of_equivalence; ++index) {
    if (is_epsg(matches.get()[index])) return CoordinateSystem(matches.get()[index]);
  }
  return CoordinateSystem(OGRSpatialReferenceH{});
}

std::optional<GroundScale> CoordinateSystem::scale_at(double x, double y) const {
  if (!system_) return std::nullopt;
  const CoordinateSystem map = horizontal();
  if (OSRIsGeographic(map.get()) != 0)
    return GroundScale{.is_geographic = true, .unit = OSRGetAngularUnits(map.get(), nullptr)};
  GroundScale scale{.is_web_mercator = wkt(stored_wkt).find("Pseudo Mercator") != std::string::npos,
                    .unit = OSRGetLinearUnits(map.get(), nullptr)};
  if (!(scale.unit > 0)) return std::nullopt;
  if (OSRIsProjected(map.get()) == 0) return scale;

  constexpr double step_metres = 10;
  const decltype(system_) globe(OSRCloneGeogCS(map.get()), OSRRelease);
  if (globe) OSRSetAxisMappingStrategy(globe.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const std::unique_ptr<std::remove_pointer_t<OGRCoordinateTransformationH>,
                        void (*)(OGRCoordinateTransformationH)>
      to_globe(globe ? OCTNewCoordinateTransformation(map.get(), globe.get()) : nullptr,
               OCTDestroyCoordinateTransformation);
  std::array xs{x, x + step_metres / scale.unit, x};
  std::array ys{y, y, y + step_metres / scale.unit};
  scale.length = scale.area = std::nan("");
  if (!to_globe || OCTTransform(to_globe.get(), 3, xs.data(), ys.data(), nullptr) == 0)
    return scale;
  const auto side = [&](int corner) {
    const SpacePoint from = point_in_space(globe.get(), xs[0], ys[0]);
    SpacePoint to = point_in_space(globe.get(), xs[corner], ys[corner]);
    for (const int axis : {0, 1, 2}) to[axis] = (to[axis] - from[axis]) / step_metres;
    return to;
  };
  const SpacePoint a = side(1);
  const SpacePoint b = side(2);
  const double area =
      std::hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
  if (!(area > 0)) return scale;
  scale.length = std::hypot(a[0], a[1], a[2]);
  scale.area = area;
  return scale;
}

void CoordinateSystem::give_height_unit(Raster& raster) const {
  if (!system_ || OSRIsCompound(get()) == 0 || raster.metres_per_unit > 0) return;
  char* name = nullptr;
  const double metres = OSRGetTargetLinearUnits(get(), "VERT_CS", &name);
  if (!(metres > 0) || (!raster.unit.empty() && raster.unit != text_or_empty(name))) return;
  raster.unit = text_or_empty(name);
  raster.metres_per_unit = metres;
}

void read_value_unit(const Dataset& dataset, int band, Raster& raster) {
  set_unit(text_or_empty(GDALGetMetadataItem(dataset.band(band), "ELEVATION_UNIT_NAME", nullptr)),
           raster);
  set_unit(text_or_empty(GDALGetRasterUnitType(dataset.band(band))), raster);
}

void read_prj_file(const std::filesystem::path& file, Raster& raster) {
  const std::string text(trim(read_text(file)));
  if (text.empty()) return;
  if (const CoordinateSystem system(text); system.get() != nullptr) {
    raster.georeference->wkt = text;
    return system.give_height_unit(raster);
  }
  std::string& wkt = raster.georeference->wkt = from_arcinfo(text).wkt(stored_wkt);
  // A projection that lacks its zone still has a unit.
  if (wkt.empty() && lower_case(text).find("units") != std::string::npos)
    wkt = from_arcinfo("Projection unknown\n" + text).wkt(stored_wkt);
  if (wkt.empty())
    throw bad_file(file, "this is not a coordinate system; mend the file or remove it");
  for (std::string_view rest = text; !rest.empty();) {
    if (lower_case(take_word(rest)) == "zunits") set_unit(take_word(rest), raster);
  }
}

void read_georeference(Dataset& dataset, TiffDirectory* tiff, Raster& raster) {
  std::array<double, 6> grid{};
  const bool is_placed = GDALGetGeoTransform(dataset.get(), grid.data()) == CE_None &&
                         grid != std::array<double, 6>{0, 1, 0, 0, 0, 1};
  if (is_placed ? std::abs(grid[2]) + std::abs(grid[4]) > 1e-9 * std::abs(grid[1])
                : GDALGetGCPCount(dataset.get()) > 0) {
    throw bad_file(dataset.path(),
                   "this raster is rotated or placed by control points; make north point up with "
                   "gdalwarp");
  }
  const auto& sidecars = dataset.sidecars();
  const auto world_file = std::ranges::find_if(sidecars, is_world_file);
  if (!is_placed && world_file != sidecars.end())
    throw bad_file(*world_file, "this world file places nothing; mend it or remove it");
  if (!is_placed) return;

  const CoordinateSystem system(GDALGetSpatialRef(dataset.get()));
  check_look_up(dataset, raster);
  raster.georeference = {grid[0], grid[3], grid[1], -grid[5], 1, 1, wkt_of_keys(system, tiff)};
  system.give_height_unit(raster);
  if (raster.georeference->cell_height < 0) put_north_up(raster);
  for (const std::filesystem::path& file : sidecars) {
    if (raster.georeference->wkt.empty() && lower_case(file.extension().string()) == ".prj")
      read_prj_file(file, raster);
  }
}

}  // namespace tessera::host
