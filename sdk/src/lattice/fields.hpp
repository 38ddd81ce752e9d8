// Writing and drawing fields, for whole grids and for bands.
#pragma once

#include "tessera/lattice/engine/queue.hpp"
#include "tessera/lattice/rule/describe.hpp"
#include "tessera/lattice/rule/prepare.hpp"

namespace tessera::lattice {

const char* name_of(Boundary boundary);

/// Throws unless the field can hold the value.
void check_value(const FieldPlan& field, double value, Point cell);
void write_value(const FieldPlan& field, const void* rule, const CellWriter& cell, double value);

/// The rows from the first to the last that a view or a patch touches.
template <class Box>
RowRange rows_of_box(const Geometry& geometry, const Box& box) {
  return {static_cast<int>(box.z * geometry.height + box.y),
          static_cast<int>((box.z + box.depth - 1) * geometry.height + box.y + box.height)};
}

void check_patch(const FieldPlan& field, const tessera_patch& patch);
/// Writes what lies in the target's written rows, which must be in main memory.
void write_patch(const FieldPlan& field, const Job& job, const tessera_patch& patch,
                 std::uint64_t step);

/// Rows of a view's pixels.
struct PixelRows {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// Those whose first cells lie in these rows of the grid.
PixelRows pixel_rows_in(const Geometry& geometry, const tessera_view& view, RowRange rows);
void render_layer(const Prepare::ValueAt& layer, const tessera_view& view, PixelRows rows,
                  void* pixels);

}  // namespace tessera::lattice
