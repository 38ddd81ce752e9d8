#pragma once

#include <cstdint>

#include "host/catalog/model/descriptors.hpp"
#include "host/catalog/model/view.hpp"

namespace tessera::host {

struct Point {
  double x = 0;
  double y = 0;
};

struct Region {
  Point min;
  Point max;

  [[nodiscard]] Point size() const { return {max.x - min.x, max.y - min.y}; }
};

/// A column and a row, which may lie outside the grid.
struct GridPlace {
  int64_t x = 0;
  int64_t y = 0;

  bool operator==(const GridPlace&) const = default;
};

/// Where the cells of a picture lie in the plane, whose unit is the width of a cell.
struct CellLayout {
  uint64_t columns = 1;
  uint64_t rows = 1;
  Lattice lattice = Lattice::square;

  [[nodiscard]] static CellLayout of(const InstanceInfo& info) {
    return {info.picture_width, info.picture_height, info.lattice};
  }

  /// From one row to the next. A line's rows are steps, and together they fill a square.
  [[nodiscard]] double row_height() const;
  [[nodiscard]] Point size() const { return bounds({0, 0, 0, columns, rows}).max; }
  [[nodiscard]] Region bounds(const View& cells) const;
  [[nodiscard]] Point centre(GridPlace cell) const;
  [[nodiscard]] GridPlace cell_at(Point point) const;
};

}  // namespace tessera::host
