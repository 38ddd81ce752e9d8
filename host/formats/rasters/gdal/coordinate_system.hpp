#pragma once

#include <ogr_srs_api.h>

#include <memory>
#include <string>
#include <type_traits>

#include "host/formats/rasters/gdal/dataset.hpp"
#include "host/formats/rasters/gdal/tiff_directory.hpp"

namespace tessera::host {

inline constexpr const char* stored_wkt = "FORMAT=WKT2_2019";

/// It may be empty, and then answers nothing. Use it while some GdalCalls live.
class CoordinateSystem {
 public:
  explicit CoordinateSystem(const std::string& wkt);
  /// Copies it, unless it is null.
  explicit CoordinateSystem(OGRSpatialReferenceH system);

  [[nodiscard]] OGRSpatialReferenceH get() const { return system_.get(); }
  [[nodiscard]] std::string name() const;
  /// Of the horizontal part, as results have no heights.
  [[nodiscard]] std::string wkt(const char* format) const;
  /// The entry of the EPSG registry that is equivalent to the horizontal part.
  [[nodiscard]] CoordinateSystem registered() const;
  [[nodiscard]] std::optional<GroundScale> scale_at(double x, double y) const;
  /// Gives the raster the unit of its heights, if it has none.
  void give_height_unit(Raster& raster) const;

 private:
  [[nodiscard]] CoordinateSystem horizontal() const;

  std::unique_ptr<std::remove_pointer_t<OGRSpatialReferenceH>, void (*)(OGRSpatialReferenceH)>
      system_;
};

/// Gives the raster its georeference, if the data set has one, and turns it so that north is up.
void read_georeference(Dataset& dataset, TiffDirectory* tiff, Raster& raster);
void read_value_unit(const Dataset& dataset, int band, Raster& raster);
void read_prj_file(const std::filesystem::path& file, Raster& raster);

}  // namespace tessera::host
