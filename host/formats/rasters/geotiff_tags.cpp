#include "host/formats/rasters/geotiff_tags.hpp"

#include <fmt/core.h>
#include <geo_normalize.h>
#include <geotiffio.h>
#include <proj.h>
#include <xtiffio.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/formats/rasters/coordinate_system.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

// How ArcGIS and GDAL store a system that the keys cannot express.
constexpr std::string_view esri_citation = "ESRI PE String = ";

void ignore_geotiff_message(GTIF*, int, const char*, ...) {}

class GeoKeyAccess {
 public:
  explicit GeoKeyAccess(const TiffFile& tiff)
      : keys_(GTIFNewEx(tiff.get(), ignore_geotiff_message, nullptr), GTIFFree) {}

  [[nodiscard]] GTIF* get() const { return keys_.get(); }

  /// 0 if the key is missing.
  [[nodiscard]] int code(geokey_t key) const {
    unsigned short value = 0;
    GTIFKeyGetSHORT(get(), key, &value, 0, 1);
    return value;
  }

  [[nodiscard]] std::string text(geokey_t key) const {
    std::string value(static_cast<std::size_t>(GTIFKeyInfo(get(), key, nullptr, nullptr)) + 1,
                      '\0');
    GTIFKeyGetASCII(get(), key, value.data(), static_cast<int>(value.size()));
    return value.substr(0, value.find('\0'));
  }

  void set(geokey_t key, int value) const { GTIFKeySet(get(), key, TYPE_SHORT, 1, value); }

 private:
  std::unique_ptr<GTIF, void (*)(GTIF*)> keys_;
};

/// The code says in what unit the cells are measured, so it must not be passed over in silence.
std::optional<CoordinateSystem> system_by_code(int code, const std::filesystem::path& path,
                                               std::vector<std::string>& notes) {
  const std::string name = "EPSG:" + std::to_string(code);
  if (auto system = CoordinateSystem::from_definition(name)) return system;
  if (!CoordinateSystem::has_database()) {
    throw failure(
        fmt::format("cannot look up {}, the coordinate system of {}: PROJ's database "
                    "proj.db was not found. Install proj-data, or name its folder in PROJ_DATA",
                    name, path.string()));
  }
  notes.push_back(name + " is not in PROJ's database, so the size of a cell may be wrong");
  return std::nullopt;
}

std::optional<CoordinateSystem> system_by_name(const GeoKeyAccess& keys,
                                               const std::filesystem::path& path,
                                               std::vector<std::string>& notes) {
  const bool geographic = keys.code(GTModelTypeGeoKey) == ModelTypeGeographic;
  const int code = keys.code(geographic ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
  if (code != 0 && code != KvUserDefined) return system_by_code(code, path, notes);
  const std::string citation = keys.text(PCSCitationGeoKey);
  if (!citation.starts_with(esri_citation)) return std::nullopt;
  return CoordinateSystem::from_wkt(citation.substr(esri_citation.size()));
}

std::string wkt_of_keys(const GeoKeyAccess& keys, const std::filesystem::path& path,
                        std::vector<std::string>& notes) {
  auto system = system_by_name(keys, path, notes);
  GTIFDefn definition{};
  proj_log_func(static_cast<PJ_CONTEXT*>(GTIFGetPROJContext(keys.get(), 1, nullptr)), nullptr,
                [](void*, int, const char*) {});
  if (GTIFGetDefn(keys.get(), &definition) == 0) return system ? system->wkt() : "";

  // A key may override the unit that the code implies.
  const double unit = definition.UOMLengthInMeters;
  const bool other_unit = system && !system->is_geographic() &&
                          keys.code(ProjLinearUnitsGeoKey) != 0 &&
                          std::abs(unit / system->unit() - 1) > 1e-9;
  if (!system || other_unit) {
    const std::unique_ptr<char, void (*)(char*)> text(GTIFGetProj4Defn(&definition),
                                                      GTIFFreeMemory);
    system = CoordinateSystem::from_definition(std::string(text ? text.get() : "") + " +type=crs");
  }
  if (system) return system->wkt();
  return unit > 0 && unit != 1 ? local_wkt(unit) : "";
}

// The cell height is negative where the file's rows run northwards.
std::optional<Georeference> grid_of_tags(const TiffReader& tiff) {
  const auto scale = tiff.list_tag<double>(TIFFTAG_GEOPIXELSCALE);
  const auto tie = tiff.list_tag<double>(TIFFTAG_GEOTIEPOINTS);
  const auto matrix = tiff.list_tag<double>(TIFFTAG_GEOTRANSMATRIX);
  if (scale.size() >= 2 && tie.size() >= 6) {
    // As GDAL does, take a negative scale for its writer's slip.
    const double cell_height = std::abs(scale[1]);
    return Georeference{tie[3] - tie[0] * scale[0], tie[4] + tie[1] * cell_height, scale[0],
                        cell_height};
  }
  if (matrix.size() == 16 &&
      std::abs(matrix[1]) + std::abs(matrix[4]) <= 1e-9 * std::abs(matrix[0])) {
    return Georeference{matrix[3], matrix[7], matrix[0], -matrix[5]};
  }
  if (matrix.empty() && tie.empty()) return std::nullopt;
  throw bad_file(tiff.path,
                 "this raster is rotated or placed by control points; make north point up with "
                 "gdalwarp");
}

void put_north_up(Raster& raster) {
  Georeference& place = *raster.georeference;
  place.cell_height = -place.cell_height;
  place.top += place.cell_height * static_cast<double>(raster.height);
  const auto row = [&](std::uint64_t y) { return raster.values.data() + y * raster.width; };
  for (std::uint64_t y = 0; y < raster.height / 2; ++y) {
    std::swap_ranges(row(y), row(y + 1), row(raster.height - 1 - y));
  }
  raster.notes.emplace_back(
      "the file's rows run from south to north; row 0 is now the northern one");
}

void write_keys_of(const TiffFile& tiff, const CoordinateSystem& system) {
  const GeoKeyAccess keys(tiff);
  const std::optional<int> code = system.epsg_code();
  if (code && *code < KvUserDefined) {
    const bool geographic = system.is_geographic();
    keys.set(GTModelTypeGeoKey, geographic ? ModelTypeGeographic : ModelTypeProjected);
    keys.set(geographic ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey, *code);
  } else {
    keys.set(GTModelTypeGeoKey, KvUserDefined);
    const std::string citation = std::string(esri_citation) + system.esri_wkt();
    GTIFKeySet(keys.get(), PCSCitationGeoKey, TYPE_ASCII, 0, citation.c_str());
  }
  keys.set(GTRasterTypeGeoKey, RasterPixelIsArea);
  GTIFWriteKeys(keys.get());
}

void write_kept_keys(const TiffFile& tiff, GeoKeys keys) {
  // Each entry is a key, where its value is kept, a count and the value. The origin is a corner
  // now.
  for (std::size_t i = 4; i + 3 < keys.directory.size(); i += 4) {
    if (keys.directory[i] == GTRasterTypeGeoKey) keys.directory[i + 3] = RasterPixelIsArea;
  }
  TIFFSetField(tiff.get(), TIFFTAG_GEOKEYDIRECTORY, static_cast<int>(keys.directory.size()),
               keys.directory.data());
  if (!keys.numbers.empty()) {
    TIFFSetField(tiff.get(), TIFFTAG_GEODOUBLEPARAMS, static_cast<int>(keys.numbers.size()),
                 keys.numbers.data());
  }
  if (!keys.text.empty()) TIFFSetField(tiff.get(), TIFFTAG_GEOASCIIPARAMS, keys.text.c_str());
}

}  // namespace

bool has_georeference(const TiffReader& tiff) { return grid_of_tags(tiff).has_value(); }

void read_georeference(const TiffReader& tiff, Raster& raster) {
  raster.georeference = grid_of_tags(tiff);
  if (!raster.georeference) return;
  Georeference& place = *raster.georeference;
  place.keys = {tiff.list_tag<std::uint16_t>(TIFFTAG_GEOKEYDIRECTORY),
                tiff.list_tag<double>(TIFFTAG_GEODOUBLEPARAMS),
                tiff.text_tag(TIFFTAG_GEOASCIIPARAMS)};
  const GeoKeyAccess keys(tiff);
  if (keys.get() == nullptr) throw bad_file(tiff.path, "its GeoTIFF keys are damaged");
  if (!place.keys.directory.empty()) place.wkt = wkt_of_keys(keys, tiff.path, raster.notes);
  if (keys.code(GTRasterTypeGeoKey) == RasterPixelIsPoint) {
    place.left -= place.cell_width / 2;
    place.top += place.cell_height / 2;
  }
  if (place.cell_height < 0) put_north_up(raster);
  measure_cells(tiff.path, raster);
  if (const int unit = keys.code(VerticalUnitsGeoKey); unit != 0 && unit != Linear_Meter) {
    raster.notes.emplace_back("the file's heights are not in metres, and are not converted");
  }
}

void write_georeference(const TiffFile& tiff, const Georeference& place) {
  const std::array<double, 3> scale{place.cell_width, place.cell_height, 0};
  const std::array<double, 6> tie{0, 0, 0, place.left, place.top, 0};
  TIFFSetField(tiff.get(), TIFFTAG_GEOPIXELSCALE, 3, scale.data());
  TIFFSetField(tiff.get(), TIFFTAG_GEOTIEPOINTS, 6, tie.data());
  if (!place.keys.directory.empty()) {
    write_kept_keys(tiff, place.keys);
  } else if (const auto system = CoordinateSystem::from_wkt(place.wkt)) {
    write_keys_of(tiff, *system);
  }
}

}  // namespace tessera::host
