#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "host/formats/rasters/raster.hpp"

struct pj_ctx;
struct PJconsts;

namespace tessera::host {

/// A horizontal coordinate system, as the PROJ library understands it.
class CoordinateSystem {
 public:
  /// From WKT of any dialect. None if it describes no coordinate system.
  [[nodiscard]] static std::optional<CoordinateSystem> from_wkt(const std::string& wkt);
  /// From "EPSG:32611" or a PROJ string.
  [[nodiscard]] static std::optional<CoordinateSystem> from_definition(const std::string& text);
  /// Whether codes can be looked up at all.
  [[nodiscard]] static bool has_database();

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string wkt() const;
  /// The dialect of .prj files, or else wkt().
  [[nodiscard]] std::string esri_wkt() const;
  [[nodiscard]] std::optional<int> epsg_code() const;
  [[nodiscard]] bool is_geographic() const;
  /// Metres, or radians if it is geographic.
  [[nodiscard]] double unit() const;
  /// Mercator stretches the ground by far more than other projections in use.
  [[nodiscard]] bool is_web_mercator() const;

 private:
  using Object = std::unique_ptr<PJconsts, PJconsts* (*)(PJconsts*)>;

  CoordinateSystem();
  bool adopt(PJconsts* object);

  std::unique_ptr<pj_ctx, pj_ctx* (*)(pj_ctx*)> context_;
  Object system_;
};

/// WKT for a plane of which only the unit is known.
[[nodiscard]] std::string local_wkt(double metres_per_unit);

/// Checks the georeference just read, works out its cell size in metres, and notes any conversion.
void measure_cells(const std::filesystem::path& path, Raster& raster);

}  // namespace tessera::host
