// How a grid lies in memory, and what one pass over it is to do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tessera/lattice/engine/partials.hpp"
#include "tessera/portable.hpp"
#include "tessera/random.hpp"

namespace tessera {

/// What lies beyond the edge.
enum class Boundary : std::int32_t {
  periodic,  ///< the opposite edge
  closed,    ///< cells that are `Cell{}`, or zero in every plane
  no_flux,   ///< a mirror image
  fixed,     ///< nothing that matters: the outermost cells keep their values
  given,     ///< what the rule's `beyond` makes of the mirror image
};

}  // namespace tessera

namespace tessera::lattice {

inline constexpr int kLargestSide = 1 << 30;
inline constexpr int kLargestVolumeSide = 1 << 20;
/// The least that a GPU reads or writes at once.
inline constexpr int kSectorWords = 8;

/// z runs from the front to the back.
enum class Side : std::int32_t { left, right, top, bottom, front, back };

/// Opposite sides are periodic together, or not at all.
struct Sides {
  Boundary left = Boundary::periodic;
  Boundary right = Boundary::periodic;
  Boundary top = Boundary::periodic;
  Boundary bottom = Boundary::periodic;
  Boundary front = Boundary::periodic;
  Boundary back = Boundary::periodic;

  TESSERA_RULE static Sides all(Boundary boundary) {
    return {boundary, boundary, boundary, boundary, boundary, boundary};
  }
  [[nodiscard]] TESSERA_RULE Boundary of(Side side) const {
    if (side == Side::left) return left;
    if (side == Side::right) return right;
    if (side == Side::top) return top;
    if (side == Side::bottom) return bottom;
    return side == Side::front ? front : back;
  }
  [[nodiscard]] TESSERA_RULE bool has(Boundary boundary) const {
    return left == boundary || right == boundary || top == boundary || bottom == boundary ||
           front == boundary || back == boundary;
  }
};

/// The cell whose mirror image lies at `index`, between walls `size` cells apart.
TESSERA_RULE int mirrored(int index, int size) {
  if (index >= -size && index < 0) return -1 - index;
  if (index >= size && index - size < size) return size - 1 - (index - size);
  const std::int64_t period = std::int64_t{2} * size;
  const auto folded = wrap<std::int64_t>(index, period);
  return static_cast<int>(folded < size ? folded : period - 1 - folded);
}

/// Where a row lies.
struct Line {
  // NOLINTNEXTLINE(google-explicit-constructor): on a flat lattice it is just its y
  TESSERA_RULE Line(int down, int back = 0) : y(down), z(back) {}

  int y;
  int z;
};

/// A row is its planes one after another, each `pitch` words long. A word is one member of one
/// cell, half of a double, or one bit of each of 32 cells. Words and bits past the width are zero.
/// A volume is its slices one after another, so that row z * height + y lies at y and z.
struct Geometry {
  int width = 1;
  int height = 1;
  int planes = 1;
  int cells_per_word = 1;
  Sides sides;
  int depth = 1;
  bool volume = false;
  int columns = divide_up(width, cells_per_word);
  int pitch = round_up(columns, kSectorWords);
  /// Cells in a row's last word.
  int last_cells = width - (columns - 1) * cells_per_word;

  [[nodiscard]] TESSERA_RULE std::size_t row_words() const {
    return static_cast<std::size_t>(pitch) * planes;
  }
  [[nodiscard]] TESSERA_RULE std::size_t row_bytes() const { return row_words() * 4; }
  [[nodiscard]] TESSERA_RULE double cells() const { return static_cast<double>(width) * rows(); }
  [[nodiscard]] TESSERA_RULE int rows() const { return height * depth; }
  [[nodiscard]] TESSERA_RULE bool wraps_x() const { return sides.left == Boundary::periodic; }
  [[nodiscard]] TESSERA_RULE bool wraps_y() const { return sides.top == Boundary::periodic; }
  [[nodiscard]] TESSERA_RULE bool wraps_z() const { return sides.front == Boundary::periodic; }

  /// Bands, reaches and margins count slabs: the rows of a flat lattice, or the slices of a volume.
  [[nodiscard]] TESSERA_RULE int slab_rows() const { return volume ? height : 1; }
  [[nodiscard]] TESSERA_RULE bool wraps_slabs() const { return volume ? wraps_z() : wraps_y(); }

  /// Without the padding that would dwarf a narrow grid. Saved rows and bands keep theirs.
  [[nodiscard]] Geometry compact() const {
    Geometry result = *this;
    if (columns < kSectorWords) result.pitch = columns;
    return result;
  }

  /// The row of the grid for which a ghost row stands.
  [[nodiscard]] TESSERA_RULE int y_of(int row) const {
    return row >= 0 && row < height ? row : wrap(row, height);
  }

  /// The z of a ghost row lies outside the volume.
  [[nodiscard]] TESSERA_RULE Line line_of(int row) const {
    if (!volume) return row;
    const int y = wrap(row, height);
    return {y, (row - y) / height};
  }

  [[nodiscard]] TESSERA_RULE bool fixes_column(int x) const {
    return fixes(x, width, sides.left, sides.right);
  }
  [[nodiscard]] TESSERA_RULE bool fixes_row(int y) const {
    return fixes(y, height, sides.top, sides.bottom);
  }
  [[nodiscard]] TESSERA_RULE bool fixes_slice(int z) const {
    return fixes(z, depth, sides.front, sides.back);
  }
  /// Without a branch.
  TESSERA_RULE static bool fixes(int index, int size, Boundary low, Boundary high) {
    const int first = low == Boundary::fixed ? 0 : -1;
    const int last = high == Boundary::fixed ? size - 1 : -1;
    return (index == first) | (index == last);
  }

  /// The bits of a word that belong to cells.
  [[nodiscard]] TESSERA_RULE std::uint32_t used_bits(int column) const {
    return column == columns - 1 ? ~0U >> (cells_per_word - last_cells) : ~0U;
  }

  /// Words that a tile needs on each side to see this many cells.
  [[nodiscard]] TESSERA_RULE int halo_columns(int cells) const {
    if (cells_per_word == 1) return cells;
    if (columns == 1) return divide_up(cells, width);
    return 1 + divide_up(cells > last_cells ? cells - last_cells : 0, cells_per_word);
  }
};

/// Rows first to end - 1. Ghost rows of a periodic grid lie below 0 or from its height on.
struct RowRange {
  int first = 0;
  int end = 0;

  [[nodiscard]] TESSERA_RULE int count() const { return end > first ? end - first : 0; }
  [[nodiscard]] TESSERA_RULE bool holds(int row) const { return row >= first && row < end; }
  [[nodiscard]] TESSERA_RULE RowRange within(const RowRange& other) const {
    return {first > other.first ? first : other.first, end < other.end ? end : other.end};
  }
  [[nodiscard]] TESSERA_RULE RowRange joined(const RowRange& other) const {
    return {first < other.first ? first : other.first, end > other.end ? end : other.end};
  }
  [[nodiscard]] TESSERA_RULE RowRange widened(int rows) const { return {first - rows, end + rows}; }
};

/// A rectangle of stored words.
struct Patch {
  RowRange columns;
  RowRange rows;

  [[nodiscard]] TESSERA_RULE bool empty() const {
    return columns.count() == 0 || rows.count() == 0;
  }
  TESSERA_RULE void take_in(int column, int row) {
    columns = columns.joined({column, column + 1});
    rows = rows.joined({row, row + 1});
  }
};

/// Physical time, which runs on from where `dt` last changed.
struct Clock {
  double origin = 0;
  std::uint64_t origin_step = 0;
  double dt = 1;

  [[nodiscard]] TESSERA_RULE double at(std::uint64_t step) const {
    return origin + static_cast<double>(static_cast<std::int64_t>(step - origin_step)) * dt;
  }
};

/// Why a run cannot go on. Once it is set, later passes do nothing, so that the source of the one
/// that failed is kept for a replay.
struct Stop {
  std::uint64_t faults = 0;
  std::uint64_t pass_step = 0;  ///< steps done before that pass
  std::uint64_t arrivals = 0;   ///< of blocks, at the ends of passes that one kernel takes
};

struct Pass {
  Geometry geometry;
  RoundKeys key;
  const void* ground = nullptr;  ///< one Rule::Ground for each cell of the whole grid
  std::uint32_t* source = nullptr;
  std::uint32_t* target = nullptr;
  /// For kernels that take one stage at a time: the held rows of the stages between, in turn.
  std::uint32_t* between[2] = {};
  RowRange held;           ///< by all buffers; reading past its ends wraps round
  RowRange written;        ///< to the target
  RowRange counted;        ///< in the totals
  std::uint64_t step = 0;  ///< steps done before this pass
  Clock clock;
  int steps = 0;
  bool record = false;  ///< take every total, not just the tallies
  bool has_tallies = false;
  /// One partial sum for each step, of the state after it. A `measure` that sees neighbours is
  /// given each step's source instead, so those of its pass begin one earlier.
  std::uint64_t* partials = nullptr;
  PartialFormat format;
  const double* totals = nullptr;  ///< of the source, for a rule that reads them
  Stop* stop = nullptr;
  int convolutions = 0;  ///< for which a kernel makes room
  /// A GPU flushes no denormal double, so in a rule that stores doubles the CPU must not either.
  bool keeps_denormals = false;

  [[nodiscard]] TESSERA_RULE std::size_t held_index(int row) const {
    return held.holds(row) ? row - held.first : wrap(row - held.first, held.count());
  }
  [[nodiscard]] TESSERA_RULE const std::uint32_t* source_row(int row) const {
    return source + held_index(row) * geometry.row_words();
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t* target_row(int row) const {
    return target + (row - held.first) * geometry.row_words();
  }
  [[nodiscard]] TESSERA_RULE bool measures() const { return record || has_tallies; }
  /// Whether it writes all rows and no ghost rows, so that the last may be followed by the first.
  [[nodiscard]] TESSERA_RULE bool takes_whole_grid() const {
    return held.first == 0 && held.end == geometry.rows() && written.count() == geometry.rows();
  }
  /// The held rows that lie within so many slabs of these.
  [[nodiscard]] TESSERA_RULE RowRange around(RowRange rows, int slabs) const {
    const std::int64_t more = std::int64_t{slabs} * geometry.slab_rows();
    return {more < rows.first - held.first ? rows.first - static_cast<int>(more) : held.first,
            more < held.end - rows.end ? rows.end + static_cast<int>(more) : held.end};
  }

  /// Moves on to the pass that follows `passes` passes of `steps_taken` steps in all.
  TESSERA_RULE void skip(int passes, int steps_taken) {
    if (passes % 2 != 0) {
      std::uint32_t* const old_source = source;
      source = target;
      target = old_source;
    }
    step += steps_taken;
    partials += steps_taken * format.words;
  }

  TESSERA_RULE void report(std::uint32_t faults) const {
    if (faults == 0) return;
#ifdef __CUDA_ARCH__
    atomicOr(reinterpret_cast<unsigned long long*>(&stop->faults), faults);
    atomicMax(reinterpret_cast<unsigned long long*>(&stop->pass_step), step);
#else
    __atomic_fetch_or(&stop->faults, faults, __ATOMIC_RELAXED);
    __atomic_store_n(&stop->pass_step, step, __ATOMIC_RELAXED);
#endif
  }
};

}  // namespace tessera::lattice
