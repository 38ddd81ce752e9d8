// How the GPU's tiles cover part of a grid. Plain arithmetic, so that the CPU can test it.
#pragma once

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

/// A tile never reaches past a wall: it is moved back, so that the wall is at a thread's edge.
struct TileLine {
  struct Place {
    RowRange own;
    int origin;  ///< of its first thread, before wrapping
    bool low_wall;
    bool high_wall;
  };

  int threads = 1;
  int span = 1;
  int halo = 0;  ///< none where the tile holds the whole line
  int tiles = 0;
  int between_walls = 0;  ///< the line's length, or 0 where tiles wrap round

  [[nodiscard]] TESSERA_RULE Place place(RowRange area, int tile) const {
    const int first = area.first + tile * (span - 2 * halo);
    const RowRange own = area.within({first, first + span - 2 * halo});
    if (between_walls == 0) return {own, first - halo, false, false};
    const int origin = tessera::clamp(first - halo, 0, between_walls - span);
    return {own, origin, origin == 0, origin + span == between_walls};
  }
};

struct TileCover {
  Patch area;
  TileLine x;
  TileLine y;

  [[nodiscard]] TESSERA_RULE int tiles() const { return x.tiles * y.tiles; }
  [[nodiscard]] TESSERA_RULE int threads() const { return x.threads * y.threads; }

  /// Each thread shows its outer cells in a slot of shared memory. Beyond a wall lies a ring of
  /// slots that the threads beside it fill. The last is for threads that have no cells.
  [[nodiscard]] TESSERA_RULE int slots() const {
    return threads() + 1 + (y.between_walls != 0 ? 2 * (x.threads + 2) : 0) +
           (x.between_walls != 0 ? 2 * y.threads : 0);
  }

  [[nodiscard]] TESSERA_RULE int spare_slot() const { return slots() - 1; }

  /// The slot of the thread at this column and row of the tile, each from -1 on.
  [[nodiscard]] TESSERA_RULE int slot(const TileLine::Place& across, const TileLine::Place& down,
                                      int column, int row) const {
    const bool beside =
        (column < 0 && across.low_wall) || (column == x.threads && across.high_wall);
    const bool beyond = (row < 0 && down.low_wall) || (row == y.threads && down.high_wall);
    // What lies beyond a halo does not matter, and the next slot along is in a bank that is free.
    const int along = row * x.threads + column;
    if (!beside && !beyond && x.halo > 0 && RowRange{0, y.threads}.holds(row))
      return tessera::clamp(along, 0, threads() - 1);
    if (!beside) column = column < 0 ? x.threads - 1 : (column == x.threads ? 0 : column);
    if (beyond) return threads() + (row < 0 ? 0 : x.threads + 2) + column + 1;
    row = row < 0 ? y.threads - 1 : (row == y.threads ? 0 : row);
    if (beside) return spare_slot() - (column < 0 ? 2 : 1) * y.threads + row;
    return row * x.threads + column;
  }
};

/// What a rule's tile kernel is like on one GPU.
struct TileKernel {
  int columns;  ///< of a thread
  int rows;
  int reach;  ///< of a step
  int row_reach;
  int stages;
  int words;       ///< in a thread's registers
  int slot_bytes;  ///< in both sets
  int most_threads;
  int shared_bytes;
  int multiprocessors;
};

struct TileRequest {
  Patch area;
  int steps;       ///< at most
  bool exactly;    ///< that many
  int copies = 1;  ///< of the area that run at once: grids of a batch, or patches
  /// The area is all of a grid, or else stands for one that may lie anywhere in it.
  bool whole_columns = false;
  bool whole_rows = false;
  bool is_rim = false;  ///< it lies where it says, and so may need no halo on the side of a wall
  bool stays = false;   ///< one kernel takes all passes, if all its blocks can run at once
};

struct TilePlan {
  int steps = 0;  ///< none if no tile fits
  TileCover cover;
  double cycles_a_step = 0;
};

/// The quickest by a rough model of the GPU. Plans are remembered.
TilePlan plan_tiles(const TileKernel& kernel, const Geometry& geometry, const TileRequest& request);

/// How many blocks' room a rim's tiles need, to be done when strips of this many rows are.
int blocks_for_rim(int strip_rows, int tiles, int tile_threads, int threads_a_block);

}  // namespace tessera::lattice
