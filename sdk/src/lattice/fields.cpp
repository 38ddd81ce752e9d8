#include "src/lattice/fields.hpp"

#include <cmath>
#include <limits>

namespace tessera {

void CellWriter::set_planes(int first, int planes, std::uint32_t number) const {
  const std::uint32_t bit = 1U << (x_ % 32);
  for (int digit = 0; digit < planes; ++digit, number >>= 1) {
    std::uint32_t& word = row_[(first + digit) * pitch_ + x_ / 32];
    word = (number & 1U) != 0 ? word | bit : word & ~bit;
  }
}

}  // namespace tessera

namespace tessera::lattice {
namespace {

std::pair<double, double> limits_of(const FieldPlan& field) {
  const std::size_t categories = field.field->data().categories.size();
  if (categories > 0) return {0, static_cast<double>(categories - 1)};
  switch (field.layout.kind) {
    case FieldLayout::Kind::real:
      return {-std::numeric_limits<float>::max(), std::numeric_limits<float>::max()};
    case FieldLayout::Kind::double_real:
      return {-std::numeric_limits<double>::max(), std::numeric_limits<double>::max()};
    case FieldLayout::Kind::integer:
      return {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()};
    case FieldLayout::Kind::natural:
      return {0, std::numeric_limits<std::uint32_t>::max()};
    case FieldLayout::Kind::digits:
      return {0, std::ldexp(1.0, field.layout.planes) - 1};
    case FieldLayout::Kind::any_digit:
      break;
  }
  return {0, 1};
}

}  // namespace

void check_value(const FieldPlan& field, double value, Point cell) {
  const auto [low, high] = limits_of(field);
  const bool whole = field.layout.kind > FieldLayout::Kind::double_real;
  if (value >= low && value <= high && (!whole || value == std::floor(value))) return;
  throw invalid("the field '", field.field->data().name, "' cannot hold ",
                std::isnan(value) ? "a missing value" : text(value), " (at ", cell.x, ",", cell.y,
                cell.z != 0 ? text(",", cell.z) : "", "); it takes ",
                whole ? text("whole numbers from ", static_cast<std::int64_t>(low), " to ",
                             static_cast<std::int64_t>(high))
                      : "finite numbers");
}

void write_value(const FieldPlan& field, const void* rule, const CellWriter& cell, double value) {
  const FieldLayout& layout = field.layout;
  if (field.write) {
    field.write(rule, cell, value);
  } else if (layout.kind == FieldLayout::Kind::real) {
    cell.set_member(layout.plane, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  } else if (layout.kind == FieldLayout::Kind::double_real) {
    cell.set_member(layout.plane, low_word(std::bit_cast<std::uint64_t>(value)));
    cell.set_member(layout.plane + 1, high_word(std::bit_cast<std::uint64_t>(value)));
  } else if (layout.on_bit_planes()) {
    cell.set_planes(layout.plane, layout.planes, static_cast<std::uint32_t>(value));
  } else {
    cell.set_member(layout.plane, static_cast<std::uint32_t>(static_cast<std::int64_t>(value)));
  }
}

void check_patch(const FieldPlan& field, const tessera_patch& patch) {
  for (std::uint64_t index = 0; index < patch.width * patch.height * patch.depth; ++index) {
    if (std::isnan(patch.values[index])) continue;
    check_value(field, patch.values[index],
                {static_cast<int>(patch.x + index % patch.width),
                 static_cast<int>(patch.y + index / patch.width % patch.height),
                 static_cast<int>(patch.z + index / patch.width / patch.height)});
  }
}

void write_patch(const FieldPlan& field, const Job& job, const tessera_patch& patch,
                 std::uint64_t step) {
  const RowRange rows = job.pass.written.within(rows_of_box(job.pass.geometry, patch));
  for (int row = rows.first; row < rows.end; ++row) {
    const Line line = job.pass.geometry.line_of(row);
    if (line.y - patch.y >= patch.height) continue;
    const double* const values =
        patch.values + ((line.z - patch.z) * patch.height + line.y - patch.y) * patch.width;
    for (std::uint64_t x = 0; x < patch.width; ++x) {
      if (std::isnan(values[x])) continue;
      write_value(field, job.rule,
                  CellWriter(job.pass.target_row(row), job.pass.geometry.pitch, patch.x + x, step),
                  values[x]);
    }
  }
}

PixelRows pixel_rows_in(const Geometry& geometry, const tessera_view& view, RowRange rows) {
  const auto pixels_before = [](int cell, std::uint64_t origin, std::uint64_t cells,
                                std::uint64_t pixels) {
    return divide_up((clamp<std::uint64_t>(cell, origin, origin + cells) - origin) * pixels, cells);
  };
  const auto first_from = [&](int row) {
    if (!geometry.volume) return pixels_before(row, view.y, view.height, view.pixels_y);
    return pixels_before(row / geometry.height, view.z, view.depth, view.pixels_z) * view.pixels_y;
  };
  return {first_from(rows.first), first_from(rows.end) - first_from(rows.first)};
}

void render_layer(const Prepare::ValueAt& layer, const tessera_view& view, PixelRows rows,
                  void* pixels) {
  for (std::uint64_t row = rows.first; row < rows.first + rows.count; ++row) {
    const auto y =
        static_cast<int>(first_cell(view.y, view.height, view.pixels_y, row % view.pixels_y));
    const auto z =
        static_cast<int>(first_cell(view.z, view.depth, view.pixels_z, row / view.pixels_y));
    for (std::uint64_t column = 0; column < view.pixels_x; ++column) {
      const auto x = static_cast<int>(first_cell(view.x, view.width, view.pixels_x, column));
      static_cast<float*>(pixels)[row * view.pixels_x + column] =
          static_cast<float>(layer(x, y, z));
    }
  }
}

}  // namespace tessera::lattice
