// The module that gdal_for loads.
#include <algorithm>
#include <array>
#include <cmath>

#include "host/formats/rasters/gdal/coordinate_system.hpp"
#include "host/formats/rasters/gdal/page.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

void place_dataset(GDALDatasetH dataset, const Georeference& place) {
  std::array grid{place.left, place.cell_width, 0.0, place.top, 0.0, -place.cell_height};
  GDALSetGeoTransform(dataset, grid.data());
  if (place.wkt.empty()) return;
  const CoordinateSystem system(CoordinateSystem(place.wkt).wkt(stored_wkt));
  const CoordinateSystem registered = system.registered();
  if (system.get() != nullptr)
    GDALSetSpatialRef(dataset, registered.get() != nullptr ? registered.get() : system.get());
}

bool write_rows(GDALRasterBandH band, const Raster& raster) {
  GDALSetRasterNoDataValue(band, written_no_data);
  const int width = static_cast<int>(raster.width);
  std::vector<double> row(raster.width);
  for (std::uint64_t y = 0; y < raster.height; ++y) {
    std::ranges::replace_copy_if(
        std::span(raster.values).subspan(y * raster.width, raster.width), row.begin(),
        [](double value) { return std::isnan(value); }, written_no_data);
    if (GDALRasterIO(band, GF_Write, 0, static_cast<int>(y), width, 1, row.data(), width, 1,
                     GDT_Float64, 0, 0) != CE_None) {
      return false;
    }
  }
  return true;
}

class GdalModule : public Gdal {
 public:
  GdalModule() { register_drivers(); }

  [[nodiscard]] Raster read_raster(const GdalFile& file, Pages pages) const override {
    if (image_format(read_head(file.input.file, signature_bytes)) == ImageFormat::tiff)
      return read_tiff(file, pages);
    Dataset dataset(file);
    return read_page(dataset, nullptr);
  }

  [[nodiscard]] Image read_tiff_image(const GdalFile& file) const override {
    TiffDirectory tiff(file.input.file);
    Dataset dataset(file);
    return read_page_image(dataset, tiff);
  }

  void read_prj(const std::filesystem::path& file, Raster& raster) const override {
    const GdalCalls calls;
    read_prj_file(file, raster);
  }

  [[nodiscard]] std::string write_geotiff(const std::filesystem::path& file,
                                          const Raster& raster) const override {
    GdalCalls calls(GdalCalls::Purpose::writing);
    const bool needs_doubles =
        raster.needs_doubles ||
        std::ranges::any_of(raster.values, [](double value) { return std::abs(value) > 0x1p24; });
    const std::array<const char*, 3> options{"COMPRESS=DEFLATE", "BIGTIFF=IF_SAFER", nullptr};
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), absolute(file).c_str(),
                   static_cast<int>(raster.width), static_cast<int>(raster.height), 1,
                   needs_doubles ? GDT_Float64 : GDT_Float32, const_cast<char**>(options.data()));
    if (dataset == nullptr) return "GDAL: " + calls.take_problem();
    calls.take_problem();
    if (raster.georeference) place_dataset(dataset, *raster.georeference);
    const bool is_written = write_rows(GDALGetRasterBand(dataset, 1), raster);
    GDALClose(dataset);
    const std::string problem = calls.take_problem();
    return is_written && problem.empty() ? "" : "GDAL: " + problem;
  }

  [[nodiscard]] std::optional<GroundScale> scale_at(const std::string& wkt, double x,
                                                    double y) const override {
    const GdalCalls calls;
    return CoordinateSystem(wkt).scale_at(x, y);
  }

  [[nodiscard]] std::string name_of(const std::string& wkt) const override {
    const GdalCalls calls;
    return CoordinateSystem(wkt).name();
  }

  [[nodiscard]] std::string epsg_code_of(const std::string& wkt) const override {
    const GdalCalls calls;
    const CoordinateSystem system = CoordinateSystem(wkt).registered();
    return system.get() != nullptr ? text_or_empty(OSRGetAuthorityCode(system.get(), nullptr)) : "";
  }

  [[nodiscard]] std::string prj_text_of(const std::string& wkt) const override {
    const GdalCalls calls;
    const CoordinateSystem system(wkt);
    const std::string text = system.wkt("FORMAT=WKT1_ESRI");
    return text.empty() ? system.wkt(stored_wkt) : text;
  }
};

}  // namespace

const Gdal* tessera_gdal() {
  static const GdalModule module;
  return &module;
}

}  // namespace tessera::host
