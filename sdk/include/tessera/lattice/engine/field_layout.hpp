// Where a field lies in the stored planes, and which cell a pixel shows.
#pragma once

#include <bit>
#include <cstdint>

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/math.hpp"
#include "tessera/model/simulation.hpp"

namespace tessera::lattice {

struct FieldLayout {
  enum class Kind : std::int32_t { real, double_real, integer, natural, digits, any_digit };
  enum class Pooling : std::int32_t { first, largest, on_top };

  Kind kind = Kind::real;
  int plane = 0;
  int planes = 1;
  tessera_element element = TESSERA_ELEMENT_F32;
  Pooling pooling = Pooling::first;
  std::uint32_t top_value = 0;

  [[nodiscard]] TESSERA_RULE bool on_bit_planes() const { return kind >= Kind::digits; }

  [[nodiscard]] std::size_t element_bytes() const {
    return element == TESSERA_ELEMENT_U8 ? 1 : (takes_eight_bytes() ? 8 : 4);
  }
  [[nodiscard]] TESSERA_RULE bool takes_eight_bytes() const {
    return element == TESSERA_ELEMENT_I64 || element == TESSERA_ELEMENT_F64;
  }

  /// The bits of a cell's value.
  [[nodiscard]] TESSERA_RULE std::uint64_t read(const std::uint32_t* row, std::size_t pitch,
                                                std::uint64_t x) const {
    if (kind == Kind::double_real)
      return std::uint64_t{row[(plane + 1) * pitch + x]} << 32 | row[plane * pitch + x];
    if (!on_bit_planes()) return row[plane * pitch + x];
    std::uint32_t value = 0;
    for (int digit = 0; digit < planes; ++digit) {
      value |= (row[(plane + digit) * pitch + x / 32] >> (x % 32) & 1U) << digit;
    }
    return kind == Kind::any_digit && value != 0 ? 1 : value;
  }

  [[nodiscard]] TESSERA_RULE double number(std::uint64_t bits) const {
    if (kind == Kind::double_real) return std::bit_cast<double>(bits);
    const auto value = static_cast<std::uint32_t>(bits);
    if (kind == Kind::real) return std::bit_cast<float>(value);
    return kind == Kind::integer ? static_cast<double>(static_cast<std::int32_t>(value)) : value;
  }

  /// Whether any cell from x to end - 1 holds the top value.
  [[nodiscard]] TESSERA_RULE bool finds_top(const std::uint32_t* row, std::size_t pitch,
                                            std::uint64_t x, std::uint64_t end) const {
    if (kind != Kind::digits) {
      while (x < end && read(row, pitch, x) != top_value) ++x;
      return x < end;
    }
    for (std::uint64_t word = x / 32; word <= (end - 1) / 32; ++word) {
      std::uint32_t matches = word == x / 32 ? ~0U << (x % 32) : ~0U;
      if (word == (end - 1) / 32) matches &= ~0U >> (31 - (end - 1) % 32);
      for (int digit = 0; digit < planes; ++digit) {
        matches &= row[(plane + digit) * pitch + word] ^ ((top_value >> digit & 1U) - 1U);
      }
      if (matches != 0) return true;
    }
    return false;
  }

  TESSERA_RULE void store(std::uint64_t value, void* pixels, std::uint64_t index) const {
    if (element == TESSERA_ELEMENT_U8) {
      static_cast<std::uint8_t*>(pixels)[index] = static_cast<std::uint8_t>(value);
    } else if (takes_eight_bytes()) {
      static_cast<std::uint64_t*>(pixels)[index] = value;
    } else {
      static_cast<std::uint32_t*>(pixels)[index] = static_cast<std::uint32_t>(value);
    }
  }
};

/// The cells of a field that lies in the source, for `pixel_value`.
struct StoredField {
  const Pass& pass;
  const FieldLayout& field;

  [[nodiscard]] TESSERA_RULE std::uint64_t read(int x, int y) const {
    return field.read(pass.source_row(y), pass.geometry.pitch, x);
  }
  [[nodiscard]] TESSERA_RULE bool finds_top(RowRange columns, int y) const {
    return field.finds_top(pass.source_row(y), pass.geometry.pitch, columns.first, columns.end);
  }
};

/// The cells under one row or column of pixels, as far as `end`.
TESSERA_RULE RowRange cells_of_pixel(std::uint64_t origin, std::uint64_t cells,
                                     std::uint64_t pixels, std::uint64_t pixel, int end) {
  if (cells == pixels)
    return {static_cast<int>(origin + pixel), static_cast<int>(origin + pixel + 1)};
  const auto first = static_cast<int>(first_cell(origin, cells, pixels, pixel));
  const auto next = static_cast<int>(first_cell(origin, cells, pixels, pixel + 1));
  return {first, tessera::clamp(next, first + 1, end)};
}

/// The rows under a row of pixels: those of `ys`, in each slice of `zs`.
struct RowsOfPixel {
  /// A volume's rows of pixels are counted through all their slices.
  TESSERA_RULE RowsOfPixel(const Pass& pass, const tessera_view& view, std::uint64_t pixel_row)
      : height(pass.geometry.height) {
    if (pass.geometry.volume) {
      ys = cells_of_pixel(view.y, view.height, view.pixels_y, pixel_row % view.pixels_y, height);
      zs = cells_of_pixel(view.z, view.depth, view.pixels_z, pixel_row / view.pixels_y,
                          pass.counted.end / height);
    } else {
      ys = cells_of_pixel(view.y, view.height, view.pixels_y, pixel_row, pass.counted.end);
    }
  }

  [[nodiscard]] TESSERA_RULE int first() const { return zs.first * height + ys.first; }

  int height;
  RowRange ys;
  RowRange zs{0, 1};
};

/// The value that one pixel of a view shows.
template <class FieldCells>
TESSERA_RULE std::uint64_t pixel_value(const FieldCells& cells, const tessera_view& view,
                                       std::uint64_t pixel_x, const RowsOfPixel& rows) {
  const FieldLayout& field = cells.field;
  const RowRange columns = cells_of_pixel(view.x, view.width, view.pixels_x, pixel_x, kLargestSide);
  std::uint64_t shown = cells.read(columns.first, rows.first());
  if (field.pooling == FieldLayout::Pooling::first) return shown;

  for (int z = rows.zs.first; z < rows.zs.end; ++z) {
    for (int row = z * rows.height + rows.ys.first; row < z * rows.height + rows.ys.end; ++row) {
      if (field.pooling == FieldLayout::Pooling::on_top) {
        if (cells.finds_top(columns, row)) return field.top_value;
        continue;
      }
      for (int x = columns.first; x < columns.end; ++x) {
        const std::uint64_t value = cells.read(x, row);
        if (field.number(value) > field.number(shown)) shown = value;
      }
    }
  }
  return shown;
}

/// A stored word's share of the state hash, over all its planes.
TESSERA_RULE std::uint64_t hash_word(const Geometry& geometry, const std::uint32_t* row_words,
                                     int column, int row) {
  const std::uint32_t* const words = row_words + column;
  const std::uint64_t index = static_cast<std::uint64_t>(row) * geometry.columns + column;
  std::uint64_t sum = 0;
  for (int plane = 0; plane < geometry.planes; ++plane) {
    sum += tessera_hash_term(plane, index, words[static_cast<std::size_t>(plane) * geometry.pitch]);
  }
  return sum;
}

}  // namespace tessera::lattice
