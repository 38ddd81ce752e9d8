// How a pass is cut into tiles for the CPU's threads, and how a tile's rows map onto the grid.
#pragma once

#include <vector>

#include "tessera/lattice/cpu/row_kernels.hpp"

namespace tessera::lattice {

/// A tile's rows run along the grid's or, where that is narrow, down its columns.
struct TileAxis {
  int size;
  Side low;
  Side high;
  bool wraps;
  RowRange written;
  RowRange counted;
};

/// What all the tiles of a pass share.
struct CpuTiling {
  CpuTiling(const RowKernels& kernels, const Job& job, cpu::Isa isa, unsigned threads);

  [[nodiscard]] std::uint64_t count() const;
  /// The words (as `columns`) and the rows that a tile writes.
  [[nodiscard]] Patch own(std::uint64_t index) const;
  /// In a volume, `across` is z, and a tile writes these y of each of its slices.
  [[nodiscard]] RowRange own_lines(std::uint64_t index) const;

  bool turned;
  TileAxis along;
  TileAxis across;
  /// A tile holds every row at once, and so needs no halo across them.
  bool holds_all_rows;
  int halo;            ///< words, on each side
  int grain;           ///< a span is a multiple of it
  int slab_lines = 1;  ///< rows in a tile's slice of a volume, with their halo

 private:
  std::span<const Patch> patches_;
  int tiles_along_ = 1;
  int tiles_across_ = 1;
  int words_ = 0;
  int rows_ = 0;
  RowRange all_lines_{0, 1};
  int tiles_of_lines_ = 1;
  int lines_ = 1;
};

struct Tile {
  /// Words that are neighbours both in the grid and in the tile.
  struct Run {
    int in_tile;
    int in_grid;
    int words;
  };

  /// Keeps its memory from one tile to the next.
  void place(const Geometry& geometry, const CpuTiling& tiling, std::uint64_t index);

  RowRange words;
  RowRange rows;
  RowRange lines;
  int origin = 0;  ///< where the span's first word lies, before wrapping
  int span = 0;
  int loaded = 0;  ///< words of the span
  std::vector<Run> runs;
  // As in RowJob.
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> own_bits;
  std::vector<std::uint8_t> near_edge;
  bool has_edge = false;
};

}  // namespace tessera::lattice
