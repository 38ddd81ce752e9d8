#include "host/formats/rasters/raster.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/formats/rasters/coordinate_system.hpp"
#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"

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
  if (const auto system = CoordinateSystem::from_wkt(place.wkt)) text += " in " + system->name();
  return text;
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
  if (first_wkt == second_wkt) return false;
  const auto code = [](const std::string& wkt) {
    const auto system = CoordinateSystem::from_wkt(wkt);
    return system ? system->epsg_code() : std::nullopt;
  };
  const std::optional<int> first = code(first_wkt);
  const std::optional<int> second = code(second_wkt);
  return first && second && first != second;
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

}  // namespace

Raster grey_levels(const std::filesystem::path& path, const Image& image) {
  require_raster_size(path, image.width, image.height, sizeof(double));
  Raster raster{image.width, image.height};
  raster.white = 255;
  raster.values.reserve(image.width * image.height);
  bool colored = false;
  for (std::size_t i = 0; i < image.rgb.size(); i += 3) {
    const unsigned red = image.rgb[i];
    const unsigned green = image.rgb[i + 1];
    const unsigned blue = image.rgb[i + 2];
    colored = colored || red != green || red != blue;
    raster.values.push_back(level_of(299 * red + 587 * green + 114 * blue, 255000));  // BT.601
  }
  if (colored) raster.notes.emplace_back("took the image's colours as grey levels from 0 to 255");
  return raster;
}

Raster read_raster(const std::filesystem::path& path, Pages pages) {
  const std::string head = read_head(path, signature_bytes);
  if (head.empty()) throw bad_file(path, "the file is empty");
  if (head.starts_with("\x93NUMPY")) return read_npy(path);
  if (head.starts_with("PK\3\4")) {
    throw bad_file(path, "this is a zip or .npz archive; unpack the one raster that you want");
  }
  const ImageFormat format = image_format(head);
  if (format == ImageFormat::tiff) return read_tiff_raster(path, pages);
  if (format == ImageFormat::png) return decode_png_raster(path, read_image_bytes(path));
  if (format != ImageFormat::none) return grey_levels(path, read_image(path));
  return is_rle(path) ? read_rle(path) : read_esri_ascii(path);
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
