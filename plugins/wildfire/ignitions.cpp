#include "ignitions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <span>

#include "common.hpp"
#include "tessera/lattice/rule/map.hpp"

namespace wildfire {
namespace {

/// Apart from the draws of the cells.
constexpr std::uint32_t kIgnitionPurpose = 200;

using HasTree = std::function<bool(int x, int y)>;

/// Searches ever larger squares around the centre.
std::optional<tessera::Point> tree_near_centre(const tessera::Prepare& grid,
                                               const HasTree& has_tree) {
  const tessera::Point centre{grid.width() / 2, grid.height() / 2};
  for (int reach = 0; reach <= std::max(centre.x, centre.y); ++reach) {
    const int bottom = std::min(centre.y + reach, grid.height() - 1);
    for (int y = std::max(centre.y - reach, 0); y <= bottom; ++y) {
      const int stride = std::abs(y - centre.y) == reach ? 1 : 2 * reach;
      for (int x = centre.x - reach; x <= centre.x + reach; x += stride) {
        if (x >= 0 && x < grid.width() && has_tree(x, y)) return tessera::Point{x, y};
      }
    }
  }
  return std::nullopt;
}

void warn_of_bare_cell(tessera::Prepare& grid, const Landscape& land,
                       std::span<const tessera::Point> cells, const char* lead) {
  for (const tessera::Point cell : cells) {
    if (land.fuel(cell.x, cell.y).factor > 0) continue;
    return grid.host().warn(
        tessera::text(lead, cell.x, ",", cell.y, " holds no fuel, but is lit; ",
                      "x counts columns from the left, and y rows from the top"));
  }
}

/// With the weights laid end to end, the one that lies under this share of their length.
int weighted_choice(std::span<const double> weights, double share) {
  double left = share * std::accumulate(weights.begin(), weights.end(), 0.0);
  int chosen = -1;
  for (int index = 0; index < std::ssize(weights) && left >= 0; ++index) {
    if (weights[index] > 0) chosen = index;
    left -= weights[index];
  }
  return chosen;
}

/// One after another, each in proportion to its weight among the cells that are left.
std::vector<tessera::Point> draw_by_weight(tessera::Prepare& grid, std::uint64_t count,
                                           const HasTree& has_tree) {
  const tessera::Prepare::ValueAt weight_at = grid.starting("ignition_weight");
  std::set<std::pair<int, int>> taken;
  std::vector<double> row(grid.width());
  const auto read_row = [&](int y) {
    for (int x = 0; x < grid.width(); ++x) {
      const double weight = weight_at(x, y) == kNoData ? 0 : weight_at(x, y);
      if (!(weight >= 0 && weight <= 1e30)) {
        throw tessera::invalid("ignition_weight is ", weight, " at ", x, ",", y,
                               "; it must be from 0 to 1e30, or the file's NODATA value");
      }
      row[x] = weight > 0 && has_tree(x, y) && !taken.contains({x, y}) ? weight : 0;
    }
    return std::accumulate(row.begin(), row.end(), 0.0);
  };
  std::vector<double> rows(grid.height());
  for (int y = 0; y < grid.height(); ++y) rows[y] = read_row(y);

  std::vector<tessera::Point> cells;
  for (std::uint32_t index = 0; index < count; ++index) {
    grid.host().stop_if_cancelled();
    const tessera::RandomSource<std::uint32_t> source{grid.setup().key(), index, 0, 0,
                                                      kIgnitionPurpose};
    const tessera::RandomBlock<std::uint32_t> drawn = source.block(0);
    const int y = weighted_choice(rows, (drawn.word[0] + 0.5) * 0x1p-32);
    if (y < 0) break;
    read_row(y);
    cells.push_back({weighted_choice(row, (drawn.word[1] + 0.5) * 0x1p-32), y});
    taken.emplace(cells.back().x, y);
    rows[y] = read_row(y);
  }
  if (cells.empty()) throw tessera::invalid("ignition_weight is above 0 on no cell with fuel");
  return cells;
}

/// Among the cells with fuel that are not lit already.
void add_random_fires(tessera::Prepare& grid, const HasTree& has_tree,
                      std::vector<tessera::Point>& fires) {
  const bool weighted = grid.input("ignition_weight") != nullptr;
  if (weighted && !grid.values().given("ignitions"))
    grid.setup().values.resolve_integer("ignitions", 1);
  const auto count = static_cast<std::uint64_t>(grid.values().integer("ignitions"));
  if (count == 0) return;
  std::set<std::pair<int, int>> lit;
  for (const tessera::Point cell : fires) lit.emplace(cell.x, cell.y);
  const HasTree can_catch = [&](int x, int y) { return has_tree(x, y) && !lit.contains({x, y}); };
  const std::vector<tessera::Point> drawn =
      weighted ? draw_by_weight(grid, count, can_catch) : grid.pick(count, can_catch);
  if (drawn.size() < count) {
    grid.host().warn(
        tessera::text("ignitions is ", count, ", but only ", drawn.size(), " cells can be lit"));
  }
  fires.insert(fires.end(), drawn.begin(), drawn.end());
}

}  // namespace

std::vector<tessera::Point> first_fires(tessera::Prepare& grid, const Landscape& land) {
  const tessera::Prepare::ValueAt state = grid.starting("state");
  const HasTree has_tree = [&](int x, int y) {
    return land.fuel(x, y).factor > 0 && state(x, y) == double{kTree};
  };
  const bool left_edge = grid.values().text("ignite") == "left-edge";
  std::vector<tessera::Point> fires;
  if (left_edge) {
    for (int y = 0; y < grid.height(); ++y) {
      if (has_tree(0, y)) fires.push_back({0, y});
    }
    if (fires.empty()) grid.host().warn("the left edge has no fuel to light");
  } else {
    fires = grid.points("ignite", "left-edge; map coordinates go in ignite_at");
    warn_of_bare_cell(grid, land, fires, "ignite: ");
  }
  const std::vector<tessera::Point> places = tessera::map_points(grid, "ignite_at");
  warn_of_bare_cell(grid, land, places, "ignite_at: the cell ");
  fires.insert(fires.end(), places.begin(), places.end());
  add_random_fires(grid, has_tree, fires);

  if (left_edge || !fires.empty() || grid.input("state") != nullptr) return fires;
  if (const auto cell = tree_near_centre(grid, has_tree)) return {*cell};
  grid.host().warn("no cell has fuel");
  return {};
}

}  // namespace wildfire
