#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "host/base/atomic_file.hpp"
#include "host/base/names.hpp"
#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/gdal.hpp"
#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using AsciiHeader = std::map<std::string, double, std::less<>>;

std::string usual_key(std::string_view word) {
  static const std::map<std::string, std::string> synonyms{
      {"xllcentre", "xllcenter"}, {"yllcentre", "yllcenter"}, {"nodata", "nodata_value"}};
  const std::string key = lower_case(word);
  const auto synonym = synonyms.find(key);
  return synonym == synonyms.end() ? key : synonym->second;
}

// ArcGIS writes decimal commas in some locales. R and old Windows programs have their own NaNs.
std::optional<double> parse_grid_value(std::string_view word) {
  if (const auto number = parse_number(word, DecimalMark::point_or_comma)) return number;
  if (word == "NA" || word.ends_with(".#QNAN") || word.ends_with(".#IND")) return std::nan("");
  return std::nullopt;
}

void add_header_line(const LineReader& reader, std::string_view line, AsciiHeader& header) {
  static const std::vector<std::string> keys{"ncols",     "nrows",       "xllcorner", "yllcorner",
                                             "xllcenter", "yllcenter",   "cellsize",  "dx",
                                             "dy",        "nodata_value"};
  const std::string_view word = take_word(line);
  const std::string key = usual_key(word);
  if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
    if (header.empty() && !nearest_name(key, keys)) return;  // the caller names the formats
    throw reader.error(fmt::format("unknown header key {}; {}", excerpt(word), suggest(key, keys)));
  }
  const auto value = parse_grid_value(trim(line));
  if (!value)
    throw reader.error(fmt::format("{} needs a number, not {}", key, excerpt(trim(line))));
  if (!header.emplace(key, *value).second) throw reader.error(key + " is given twice");
}

// Leaves the first line of values in `line`.
AsciiHeader read_ascii_header(LineReader& reader, std::string_view& line) {
  AsciiHeader header;
  while (reader.next(line)) {
    line = trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    std::string_view rest = line;
    if (is_digit(line.front()) || line.front() == '-' || parse_grid_value(take_word(rest))) break;
    add_header_line(reader, std::exchange(line, {}), header);
    if (header.empty()) break;
  }
  if (line.starts_with('#')) line = {};
  if (header.empty()) {
    throw bad_file(reader.path(),
                   "this is not a .npy file, an image, a GeoTIFF or other map that is read, an RLE "
                   "pattern or an ESRI ASCII grid (which "
                   "begins with ncols and nrows)");
  }
  return header;
}

double required_key(const std::filesystem::path& path, const AsciiHeader& header,
                    std::string_view key, std::string_view other_key = {}) {
  const auto first = header.find(key);
  const auto second = header.find(other_key);
  if (first == header.end() && second == header.end()) {
    throw bad_file(path, fmt::format("the header has no {}", key));
  }
  if (first != header.end() && second != header.end() && first->second != second->second) {
    throw bad_file(path, fmt::format("the header has both {} and {}", key, other_key));
  }
  return (first != header.end() ? first : second)->second;
}

std::uint64_t required_length(const std::filesystem::path& path, const AsciiHeader& header,
                              std::string_view key) {
  const double length = required_key(path, header, key);
  if (!(length >= 1 && length <= longest_raster_side) || length != std::floor(length)) {
    throw bad_file(path, fmt::format("{} is {}, but must be a whole number from 1 to {}", key,
                                     format_number(length), longest_raster_side));
  }
  return static_cast<std::uint64_t>(length);
}

Georeference place_from(const std::filesystem::path& path, const AsciiHeader& header,
                        std::uint64_t rows) {
  Georeference place;
  place.cell_width = required_key(path, header, "cellsize", "dx");
  place.cell_height = required_key(path, header, "cellsize", "dy");
  place.left = required_key(path, header, "xllcorner", "xllcenter");
  place.top = required_key(path, header, "yllcorner", "yllcenter");
  if (header.contains("xllcenter")) place.left -= place.cell_width / 2;
  if (header.contains("yllcenter")) place.top -= place.cell_height / 2;
  place.top += static_cast<double>(rows) * place.cell_height;
  return place;
}

void read_ascii_values(LineReader& reader, std::string_view line, Raster& raster) {
  const std::uint64_t count = raster.width * raster.height;
  const std::string expected =
      fmt::format("ncols {} times nrows {} is {}", raster.width, raster.height, count);
  raster.values.reserve(count);
  std::string odd_line;  // the first that is no whole row, in case the count comes out wrong
  do {
    line = line.starts_with('#') ? std::string_view() : trim(line);
    const std::size_t before = raster.values.size();
    while (!line.empty()) {
      const std::string_view word = take_word(line);
      const auto value = parse_grid_value(word);
      if (!value) throw reader.error(excerpt(word) + " is not a number");
      if (raster.values.size() == count) {
        throw reader.error(fmt::format("too many values: {}{}", expected, odd_line));
      }
      raster.values.push_back(*value);
    }
    const std::size_t added = raster.values.size() - before;
    if (odd_line.empty() && added % raster.width != 0) {
      odd_line = fmt::format(" (line {} has {})", reader.number(), counted(added, "value"));
    }
  } while (reader.next(line));
  if (raster.values.size() < count) {
    throw reader.error(fmt::format("the grid ends after {}, but {}{}",
                                   counted(raster.values.size(), "value"), expected, odd_line));
  }
}

void mark_ascii_no_data(const AsciiHeader& header, Raster& raster) {
  const auto given = header.find("nodata_value");
  const std::uint64_t marked =
      mark_no_data(raster.values, given != header.end() ? given->second : written_no_data);
  if (given == header.end() && marked > 0) {
    raster.remarks.notes.push_back(fmt::format(
        "there is no NODATA_value line; took -9999 as no data in {}", counted(marked, "cell")));
  }
}

}  // namespace

Raster read_esri_ascii(const InputFile& input) {
  const std::filesystem::path& path = input.file;
  LineReader reader(input);
  std::string_view line;
  const AsciiHeader header = read_ascii_header(reader, line);
  Raster raster{required_length(path, header, "ncols"), required_length(path, header, "nrows")};
  raster.georeference = place_from(path, header, raster.height);
  require_raster_size(path, raster.width, raster.height, sizeof(double), most_unpacked_bytes(path));
  for (const std::filesystem::path& prj : sidecars_of(path)) gdal_for(prj).read_prj(prj, raster);
  measure_cells(path, raster);
  read_ascii_values(reader, line, raster);
  mark_ascii_no_data(header, raster);
  raster.remarks.add(reader.remarks());
  return raster;
}

void write_esri_ascii(const std::filesystem::path& path, const Raster& raster) {
  const auto rows = static_cast<double>(raster.height);
  const Georeference place = raster.georeference.value_or(Georeference{.top = rows});
  AtomicFile file(path);
  const auto write_key = [&](std::string_view key, double value) {
    file.write(fmt::format("{:<13}{}\n", key, format_number(value)));
  };
  write_key("ncols", static_cast<double>(raster.width));
  write_key("nrows", rows);
  write_key("xllcorner", place.left);
  write_key("yllcorner", place.top - rows * place.cell_height);
  const bool square = std::abs(place.cell_width - place.cell_height) <= place.cell_width * 1e-12;
  write_key(square ? "cellsize" : "dx", place.cell_width);
  if (!square) write_key("dy", place.cell_height);
  write_key("NODATA_value", written_no_data);
  for (std::size_t i = 0; i < raster.values.size(); ++i) {
    file.write(format_number(std::isnan(raster.values[i]) ? written_no_data : raster.values[i]));
    file.write((i + 1) % raster.width == 0 ? "\n" : " ");
  }
  file.commit();

  const auto prj = std::filesystem::path(path).replace_extension(".prj");
  const std::string system = place.wkt.empty() ? "" : gdal_for(prj).prj_text_of(place.wkt);
  if (!system.empty()) {
    write_file(prj, system + "\n");
  } else {
    std::error_code ignored;
    remove(prj, ignored);  // one left by an earlier result would misplace this one
  }
}

}  // namespace tessera::host
