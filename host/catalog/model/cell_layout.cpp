#include "host/catalog/model/cell_layout.hpp"

#include <cmath>
#include <numbers>

namespace tessera::host {
namespace {

// From a hexagon's centre to its top corner.
constexpr double hexagon_radius = std::numbers::inv_sqrt3;

double row_shift(int64_t row) { return (row & 1) != 0 ? 0.5 : 0; }

int64_t floored(double number) { return static_cast<int64_t>(std::floor(number)); }

}  // namespace

double CellLayout::row_height() const {
  if (lattice == Lattice::line) return static_cast<double>(columns) / static_cast<double>(rows);
  return lattice == Lattice::hexagonal ? std::numbers::sqrt3 / 2 : 1;
}

Region CellLayout::bounds(const View& cells) const {
  const auto corner = [height = row_height()](double x, double y) { return Point{x, y * height}; };
  Region region{corner(cells.x, cells.y), corner(cells.x + cells.width, cells.y + cells.height)};
  if (lattice == Lattice::hexagonal) {
    region.max.x += 0.5;
    region.max.y += hexagon_radius / 2;
  }
  return region;
}

Point CellLayout::centre(GridPlace cell) const {
  if (lattice != Lattice::hexagonal) return {cell.x + 0.5, (cell.y + 0.5) * row_height()};
  return {cell.x + 0.5 + row_shift(cell.y), hexagon_radius + cell.y * row_height()};
}

GridPlace CellLayout::cell_at(Point point) const {
  if (lattice != Lattice::hexagonal) return {floored(point.x), floored(point.y / row_height())};
  // The nearest centre is in the row just above the point, or in the one just below.
  const int64_t row = floored((point.y - hexagon_radius) / row_height());
  const GridPlace above{floored(point.x - row_shift(row)), row};
  const GridPlace below{floored(point.x - row_shift(row + 1)), row + 1};
  const auto distance_squared = [&](GridPlace cell) {
    const Point middle = centre(cell);
    return (point.x - middle.x) * (point.x - middle.x) +
           (point.y - middle.y) * (point.y - middle.y);
  };
  return distance_squared(above) <= distance_squared(below) ? above : below;
}

}  // namespace tessera::host
