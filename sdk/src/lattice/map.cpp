#include "tessera/lattice/rule/map.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "tessera/ext/map.h"

namespace tessera {
namespace {

std::optional<tessera_map_place> place_on_map(const Host& host) {
  const auto* const table = std::bit_cast<const tessera_host*>(host);  // all that a Host holds
  const auto* const map = static_cast<const tessera_ext_map*>(
      table->extension(table->context, TESSERA_EXT_MAP, TESSERA_EXT_MAP_REVISION));
  tessera_map_place place{sizeof place};
  if (map == nullptr || map->place(table->context, &place) == 0) return std::nullopt;
  return place;
}

/// Six digits, as in other messages, are too few for a coordinate.
std::string coordinate_text(double coordinate) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  return {
      first,
      std::to_chars(first, first + digits.size(), coordinate, std::chars_format::general, 10).ptr};
}

/// Between commas, spaces or brackets. Empty if anything else stands there.
std::vector<double> coordinates_in(std::string_view pair) {
  constexpr std::string_view kBetween = ", \t()[]";
  std::vector<double> numbers;
  for (std::size_t first = pair.find_first_not_of(kBetween); first != std::string_view::npos;) {
    const std::size_t end = std::min(pair.find_first_of(kBetween, first), pair.size());
    double& number = numbers.emplace_back(NAN);
    if (std::from_chars(&pair[first], pair.data() + end, number).ptr != pair.data() + end ||
        !std::isfinite(number)) {
      return {};
    }
    first = pair.find_first_not_of(kBetween, end);
  }
  return numbers;
}

Point cell_under(const Prepare& grid, const tessera_map_place& map, std::string_view pair,
                 const std::string& parameter) {
  const std::vector<double> at = coordinates_in(pair);
  if (at.size() != 2) {
    throw invalid(parameter, ": '", pair, "' is not a place; write east,north with decimal ",
                  "points, several joined by ';'");
  }
  const double right = map.left + map.cell_width * grid.width();
  const double bottom = map.top - map.cell_height * grid.height();
  const auto on_map = [&](double east, double north) {
    return east >= map.left && east <= right && north >= bottom && north <= map.top;
  };
  if (!on_map(at[0], at[1])) {
    throw invalid(parameter, ": '", pair, "' is off the map, where east is ",
                  coordinate_text(map.left), " to ", coordinate_text(right), " and north is ",
                  coordinate_text(bottom), " to ", coordinate_text(map.top),
                  on_map(at[1], at[0]) ? "; east, or the longitude, comes first"
                                       : "; coordinates are the maps' own, and are not converted");
  }
  return {std::min(static_cast<int>((at[0] - map.left) / map.cell_width), grid.width() - 1),
          std::min(static_cast<int>((map.top - at[1]) / map.cell_height), grid.height() - 1)};
}

}  // namespace

std::vector<Point> map_points(Prepare& grid, const std::string& parameter) {
  std::vector<Point> cells;
  for (std::string_view rest = grid.values().text(parameter); !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of(";\r\n"), rest.size());
    const std::string_view pair = rest.substr(0, end);
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (pair.find_first_not_of(" \t") == std::string_view::npos) continue;
    const std::optional<tessera_map_place> map = place_on_map(grid.host());
    if (!map) {
      throw invalid(parameter, " needs an input that says where it lies, such as a GeoTIFF or an ",
                    "ESRI ASCII grid");
    }
    cells.push_back(cell_under(grid, *map, pair, parameter));
  }
  return cells;
}

}  // namespace tessera
