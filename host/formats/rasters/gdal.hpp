#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"

namespace tessera::host {

struct GdalFile {
  InputFile input;
  std::vector<std::filesystem::path> sidecars;
};

/// A horizontal coordinate system, about one of its points.
struct GroundScale {
  bool is_geographic = false;
  bool is_web_mercator = false;
  double unit = 1;  ///< in metres, or in radians if it is geographic
  /// On the ground, for a length of 1 along x and an area of 1 on the map. NaN off the globe.
  double length = 1;
  double area = 1;
};

/// What Tessera asks of GDAL. Coordinate systems are given as WKT of any dialect.
class Gdal {
 public:
  virtual ~Gdal() = default;

  /// North is up, and the cells' size in metres is still to be worked out.
  [[nodiscard]] virtual Raster read_raster(const GdalFile& file, Pages pages) const = 0;
  [[nodiscard]] virtual Image read_tiff_image(const GdalFile& file) const = 0;
  /// Gives the raster the file's coordinate system, and the unit of its heights.
  virtual void read_prj(const std::filesystem::path& file, Raster& raster) const = 0;
  /// Gives the cause of a failure, or nothing.
  [[nodiscard]] virtual std::string write_geotiff(const std::filesystem::path& file,
                                                  const Raster& raster) const = 0;

  [[nodiscard]] virtual std::optional<GroundScale> scale_at(const std::string& wkt, double x,
                                                            double y) const = 0;
  // These give nothing where there is no answer.
  [[nodiscard]] virtual std::string name_of(const std::string& wkt) const = 0;
  [[nodiscard]] virtual std::string epsg_code_of(const std::string& wkt) const = 0;
  [[nodiscard]] virtual std::string prj_text_of(const std::string& wkt) const = 0;
};

/// Loads the module on first use. If that fails, the error names the file that needs it.
[[nodiscard]] const Gdal& gdal_for(const std::filesystem::path& file);

/// The module's one symbol.
extern "C" [[gnu::visibility("default")]] const Gdal* tessera_gdal();

}  // namespace tessera::host
