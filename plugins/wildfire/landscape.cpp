#include "landscape.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "hills.hpp"
#include "tessera/model/scene.hpp"

namespace wildfire {
namespace {

constexpr Fuel kUnmapped{0, 0x24262B};

/// Works out each cell once, since a layer is read again whenever it is drawn.
void fill_once(tessera::Prepare& grid, const char* layer, const tessera::Prepare::ValueAt& value) {
  if (grid.input(layer) != nullptr) return;
  const std::size_t width = grid.width();
  const auto cells = std::make_shared<std::vector<float>>(width * grid.height());
  grid.host().parallel_for(grid.height(), [&](std::uint64_t y) {
    for (std::size_t x = 0; x < width; ++x) {
      (*cells)[y * width + x] = static_cast<float>(value(static_cast<int>(x), static_cast<int>(y)));
    }
  });
  grid.fill(layer, [cells, width](int x, int y) { return (*cells)[y * width + x]; });
}

void generate_hills(tessera::Prepare& grid) {
  const tessera::Values& values = grid.values();
  const Hills hills(values.integer("terrain_seed"), values.real("relief"),
                    values.real("hill_size"));
  fill_once(grid, "elevation", [&](int x, int y) { return hills.elevation(x, y); });
  const bool own_hills = grid.input("elevation") == nullptr;
  const tessera::Prepare::ValueAt elevation = grid.starting("elevation");
  // The user's own terrain gets the patches of middle heights, without lakes or bare tops.
  const double middle = values.real("relief") / 3;
  fill_once(grid, "fuel",
            [&](int x, int y) { return hills.fuel(x, y, own_hills ? elevation(x, y) : middle); });
}

FuelTable table_for(tessera::Prepare& grid, bool has_codes) {
  const tessera_table* const table = has_codes ? grid.host().table("fuel_table") : nullptr;
  return table != nullptr ? FuelTable(*table, grid.values().text("fuel_table")) : FuelTable();
}

std::string code_text(double code) {
  const bool whole = code == std::floor(code) && std::abs(code) < 1e15;
  return whole ? tessera::text(static_cast<std::int64_t>(code)) : tessera::text(code);
}

tessera::Error unknown_codes(tessera::Prepare& grid, const FuelTable& table, tessera::Point first) {
  constexpr std::size_t kMostListed = 24;
  const tessera::Prepare::ValueAt code_at = grid.starting("fuel");
  std::set<double> codes;
  for (int y = first.y; y < grid.height(); ++y) {
    for (int x = 0; x < grid.width() && codes.size() <= kMostListed; ++x) {
      const double code = code_at(x, y);
      if (code != kNoData && table.find(code) == nullptr) codes.insert(code);
    }
  }
  std::string list;
  for (const double code : codes) list += (list.empty() ? "" : ", ") + code_text(code);
  return tessera::invalid("the fuel map has unknown codes: ", list,
                          codes.size() > kMostListed ? " and perhaps more" : "",
                          " (the first is at ", first.x, ",", first.y, "); ", table.known_codes(),
                          ". List every code in a CSV file with the columns code, vegetation and ",
                          "density, and give it as fuel_table");
}

void name_fuels(const std::set<const FuelTable::Entry*>& present) {
  std::vector<FuelTable::Entry> entries;
  for (const FuelTable::Entry* entry : present) entries.push_back(*entry);
  tessera::describe_scene([entries](const tessera::Scene& scene) {
    for (const FuelTable::Entry& entry : entries)
      scene.code("fuel", entry.first, entry.last, entry.name, {entry.fuel.color});
  });
}

}  // namespace

Landscape::Landscape(tessera::Prepare& grid) : width(grid.width()), height(grid.height()) {
  const bool hills = grid.values().text("terrain") == "hills";
  const bool has_codes = hills || grid.input("fuel") != nullptr;
  uniform_ = !has_codes && grid.input("elevation") == nullptr;
  if (!uniform_) {
    const double cell_bytes = sizeof(Fuel) + sizeof(float) * (hills ? 3 : 1);
    grid.host().require_memory(cell_bytes * width * height);
  }
  if (hills) generate_hills(grid);
  if (!has_codes) grid.fill("fuel", [](int /*x*/, int /*y*/) { return double{kGrass}; });
  take_cell_size(grid);
  take_fuels(grid, table_for(grid, has_codes));
  take_elevations(grid);
}

Gradient Landscape::gradient(int x, int y) const {
  const auto along = [](float rise, int cells, double cell_metres) {
    return cells == 0 || std::isnan(rise) ? 0 : rise / static_cast<float>(cells * cell_metres);
  };
  const int west = std::max(x - 1, 0);
  const int east = std::min(x + 1, width - 1);
  const int north = std::max(y - 1, 0);
  const int south = std::min(y + 1, height - 1);
  return {along(elevation(east, y) - elevation(west, y), east - west, cell_width),
          along(elevation(x, south) - elevation(x, north), south - north, cell_height)};
}

float Landscape::largest_factor() const {
  return std::ranges::max(fuels_, {}, &Fuel::factor).factor;
}

void Landscape::take_cell_size(tessera::Prepare& grid) {
  if (grid.values().has("cell_size")) {
    cell_width = cell_height = grid.values().real("cell_size");
    return;
  }
  for (const char* const field : {"elevation", "fuel", "state", "ignition_weight"}) {
    const tessera_raster* const map = grid.input(field);
    if (map == nullptr || map->cell_width <= 0 || map->cell_height <= 0) continue;
    cell_width = map->cell_width;
    cell_height = map->cell_height;
    return;
  }
  if (grid.input("elevation") != nullptr || grid.input("fuel") != nullptr) {
    grid.host().note(tessera::text("the maps do not say how large a cell is; taking ", cell_width,
                                   " m, which cell_size changes"));
  }
}

void Landscape::take_fuels(tessera::Prepare& grid, const FuelTable& table) {
  const tessera::Prepare::ValueAt code_at = grid.starting("fuel");
  fuels_.reserve(index(width - 1, height - 1) + 1);
  double last_code = kNoData;  // most cells are like the one before
  double largest_code = 0;
  const Fuel* fuel = &kUnmapped;
  std::set<const FuelTable::Entry*> present;
  for_each_cell([&](int x, int y) {
    const double code = code_at(x, y);
    if (code == kNoData) {
      fuel = &kUnmapped;
    } else if (code != last_code) {
      const FuelTable::Entry* const entry = table.find(code);
      if (entry == nullptr) throw unknown_codes(grid, table, {x, y});
      present.insert(entry);
      fuel = &entry->fuel;
    }
    last_code = code;
    largest_code = std::max(largest_code, code);
    fuels_.push_back(*fuel);
  });
  name_fuels(present);
  if (largest_code > 999 && grid.values().text("fuel_table").empty()) {
    grid.host().warn(
        tessera::text("the fuel map holds ", code_text(largest_code),
                      ", too large for an FBP code; it counts as mixedwood, like all "
                      "from 400 up. Is it the right file, or does it need a fuel_table?"));
  }
}

void Landscape::take_elevations(tessera::Prepare& grid) {
  constexpr double kUndeclaredVoid = -32768;
  constexpr double kHighest = 1e7;
  constexpr double kBeyondEarth = 9000;
  bool may_warn = grid.input("elevation") != nullptr;
  const tessera::Prepare::ValueAt elevation_at = grid.starting("elevation");
  elevations_.reserve(fuels_.size());
  for_each_cell([&](int x, int y) {
    const double metres = elevation_at(x, y);
    const auto doubt = [&] {
      return tessera::text(
          "the elevation at ", x, ",", y, " is ", metres,
          " m; if that stands for no data, make it the file's NODATA value, or give "
          "--nodata elevation=",
          metres);
    };
    if (std::abs(metres) > kHighest || metres == kUndeclaredVoid) throw tessera::invalid(doubt());
    if (std::abs(metres) > kBeyondEarth && metres != kNoData && std::exchange(may_warn, false))
      grid.host().warn(doubt());
    if (metres == kNoData) fuels_[index(x, y)] = kUnmapped;
    elevations_.push_back(metres == kNoData ? NAN : static_cast<float>(metres));
  });
}

}  // namespace wildfire
