#include "host/formats/rasters/raster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/atomic_file.hpp"
#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double tolerated_shift_in_cells = 0.01;  // headers round their coordinates

std::string describe_grid(const Raster& raster) {
  std::string text = cells_text(raster.width, raster.height, raster.depth) + " cells";
  if (!raster.georeference) return text;
  const Georeference& place = *raster.georeference;
  text += fmt::format(" of {:.10g} x {:.10g} with the lower left corner at ({:.12g}, {:.12g})",
                      place.cell_width, place.cell_height, place.left,
                      place.top - static_cast<double>(raster.height) * place.cell_height);
  return place.wkt.empty() ? text
                           : text + " in " + gdal_for("a coordinate system").name_of(place.wkt);
}

bool same_span(double first_start, double first_step, double second_start, double second_step,
               std::uint64_t cells) {
  const double shift = first_start - second_start;
  const double shift_at_end = shift + (first_step - second_step) * static_cast<double>(cells);
  return std::fmax(std::abs(shift), std::abs(shift_at_end)) <=
         tolerated_shift_in_cells * std::abs(first_step);
}

// One system has many spellings, so only two different EPSG codes prove a difference.
bool systems_differ(const std::string& first_wkt, const std::string& second_wkt) {
  if (first_wkt == second_wkt || first_wkt.empty() || second_wkt.empty()) return false;
  const Gdal& gdal = gdal_for("a coordinate system");
  const std::string first = gdal.epsg_code_of(first_wkt);
  const std::string second = gdal.epsg_code_of(second_wkt);
  return !first.empty() && !second.empty() && first != second;
}

std::string_view grid_difference(const Raster& first, const Raster& second) {
  if (first.width != second.width || first.height != second.height || first.depth != second.depth)
    return "size";
  if (!first.georeference || !second.georeference) return "";
  const Georeference& a = *first.georeference;
  const Georeference& b = *second.georeference;
  if (!same_span(a.left, a.cell_width, b.left, b.cell_width, first.width) ||
      !same_span(a.top, -a.cell_height, b.top, -b.cell_height, first.height)) {
    return "position";
  }
  return systems_differ(a.wkt, b.wkt) ? "coordinate system" : "";
}

// The headers come first, so these have fixed places.
bool has_palette(ImageFormat format, std::string_view head) {
  if (head.size() < signature_bytes) return false;
  if (format == ImageFormat::png) return head[25] == 3;
  return format == ImageFormat::bmp && head[head[14] == 12 ? 24 : 28] <= 8;
}

Raster read_with_gdal(const GdalFile& file, Pages pages) {
  Raster raster = gdal_for(file.input.file).read_raster(file, pages);
  if (raster.georeference) measure_cells(file.input.file, raster);
  return raster;
}

// GDAL is asked only where the user or a file beside it says that it is more than a picture.
Raster read_picture(const InputFile& input, ImageFormat format, bool is_indexed) {
  const std::filesystem::path& path = input.file;
  const GdalFile file{input, sidecars_of(path)};
  const bool wants_samples = !input.band.empty() || (is_indexed && !input.label.empty());
  if (wants_samples || !file.sidecars.empty()) {
    Raster map = read_with_gdal(file, Pages::first);
    const auto is_missing = [](double value) { return std::isnan(value); };
    if (wants_samples || map.georeference || std::ranges::any_of(map.values, is_missing))
      return map;
  }
  if (format == ImageFormat::png && !is_indexed)
    return decode_png_raster(input, read_image_bytes(path));
  return grey_levels(input, read_image(path), is_indexed);
}

Raster read_any_raster(const InputFile& input, Pages pages) {
  const std::filesystem::path& path = input.file;
  const std::string head = read_head(path, signature_bytes);
  if (head.empty()) throw bad_file(path, "the file is empty");
  if (head.starts_with("PK\3\4")) {
    throw bad_file(path, "this is a zip or .npz archive; unpack the one raster that you want");
  }
  const bool is_npy = head.starts_with("\x93NUMPY");
  const ImageFormat format = image_format(head);
  if (format != ImageFormat::none && format != ImageFormat::tiff)
    return read_picture(input, format, has_palette(format, head));
  if (format == ImageFormat::tiff || (!is_npy && is_binary_map(path, head)))
    return read_with_gdal({input, sidecars_of(path)}, pages);
  if (!input.band.empty() && trim(input.band) != "1")
    throw bad_file(path, "this format has no bands to choose");
  if (is_npy) return read_npy(path);
  return is_rle(input) ? read_rle(input) : read_esri_ascii(input);
}

}  // namespace

Raster read_raster(const InputFile& input, Pages pages) {
  Raster raster = read_any_raster(input, pages);
  if (input.nodata.empty()) return raster;
  const auto no_data = parse_number(trim(input.nodata));
  if (!no_data) throw input.bad_option("nodata", input.nodata, "a number");
  const std::uint64_t marked =
      mark_no_data(raster.values, *no_data) + mark_no_data(raster.values, as_float(*no_data));
  raster.remarks.notes.push_back(
      fmt::format("took {} as no data in {}", input.nodata, counted(marked, "cell")));
  return raster;
}

void write_geotiff(const std::filesystem::path& path, const Raster& raster) {
  AtomicFile file(path);
  const std::string cause = gdal_for(path).write_geotiff(file.temporary_path(), raster);
  if (!cause.empty()) throw failure(cannot_write(path, cause));
  file.commit();
}

void require_same_grid(const Raster& first, const std::string& first_name, const Raster& second,
                       const std::string& second_name) {
  const std::string_view difference = grid_difference(first, second);
  if (difference.empty()) return;
  throw bad_input(fmt::format("two rasters differ in {}: {} has {}, but {} has {}", difference,
                              first_name, describe_grid(first), second_name,
                              describe_grid(second)));
}

}  // namespace tessera::host
