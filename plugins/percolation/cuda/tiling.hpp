// How flat samples are cut up for the GPU. A thread takes a patch, one word wide and a few rows
// high. A tile is a rectangle of patches within one block; small samples are a tile each, many to a
// block.
#pragma once

#include <cstdint>
#include <limits>

#include "../tally.hpp"

namespace percolation {

inline constexpr std::uint32_t kBlockThreads = 128;
/// The most runs in a patch. Their nodes fill shared memory, which limits the resident threads.
inline constexpr std::uint32_t kPatchRuns = 64;

TESSERA_RULE constexpr std::uint32_t patch_rows(bool bonds) {
  return kPatchRuns / most_runs_in_word(bonds);
}

struct TilePlace {
  std::uint32_t sample;  ///< within the batch
  std::uint32_t x;       ///< in tiles
  std::uint32_t y;
  std::uint32_t seams;  ///< the sides at which another tile follows
};

struct Tiling {
  std::uint32_t columns_log2 = 0;  ///< of the patches across a tile
  std::uint32_t threads_log2 = 0;  ///< of the patches in a tile
  std::uint32_t width = 0;         ///< of a tile, in sites
  std::uint32_t height = 0;
  std::uint32_t across = 0;  ///< tiles in a sample
  std::uint32_t down = 0;
  std::uint32_t most_nodes = 0;  ///< the most clusters that can touch a tile's seams

  [[nodiscard]] TESSERA_RULE std::uint32_t columns() const { return 1U << columns_log2; }
  [[nodiscard]] TESSERA_RULE std::uint32_t threads() const { return 1U << threads_log2; }
  [[nodiscard]] TESSERA_RULE std::uint32_t per_sample() const { return across * down; }
  [[nodiscard]] TESSERA_RULE std::uint32_t perimeter() const { return 2 * (width + height); }
  [[nodiscard]] TESSERA_RULE bool has_seams() const { return across > 1 || down > 1; }

  [[nodiscard]] TESSERA_RULE TilePlace place(std::uint32_t tile) const {
    const std::uint32_t row = tile / across;
    const std::uint32_t x = tile % across;
    const std::uint32_t y = row % down;
    return {row / down, x, y,
            (y > 0 ? kTopSide : 0U) | (x > 0 ? kLeftSide : 0U) | (y + 1 < down ? kBottomSide : 0U) |
                (x + 1 < across ? kRightSide : 0U)};
  }
};

/// The tiles that waste the least on seams and on sites outside the lattice.
inline Tiling choose_tiling(const Lattice& lattice) {
  constexpr double kSeamCost = 8;  // of a site on a seam, in sites
  Tiling best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::uint32_t threads = 0; 1U << threads <= kBlockThreads; ++threads) {
    for (std::uint32_t columns = 0; columns <= threads; ++columns) {
      Tiling tiling{columns, threads, kWordBits << columns,
                    patch_rows(lattice.bonds) << (threads - columns)};
      tiling.across = tessera::divide_up(lattice.width, tiling.width);
      tiling.down = tessera::divide_up(lattice.height, tiling.height);
      tiling.most_nodes = tiling.perimeter() / (lattice.bonds || lattice.honeycomb() ? 1 : 2);
      const double seams =
          tiling.has_seams() || lattice.periodic ? kSeamCost * tiling.perimeter() : 0;
      const double cost = (tiling.width * tiling.height + seams) * tiling.across * tiling.down;
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = tiling;
    }
  }
  return best;
}

}  // namespace percolation
