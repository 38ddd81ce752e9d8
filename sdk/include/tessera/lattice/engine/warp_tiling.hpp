// How the GPU's lanes are spread over a grid. Plain arithmetic, so that the CPU can test it.
#pragma once

#include <array>
#include <cstdint>

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

/// Strips meet no wall, short word or seam that cuts a lane's columns apart: they keep to the
/// `inside`, and leave the rim to tiles. Its rows are cut into chunks. A lane streams down a few
/// columns of one chunk. The lanes of all chunks, each chunk with its halo lanes, stand in one
/// line, and each warp takes 32 of them, overlapping the next by two halos. So narrow grids fill
/// whole warps too.
struct WarpTiling {
  static constexpr int kLanes = 32;

  struct Lane {
    int first_column;  ///< always of whole words that exist
    RowRange rows;     ///< that it streams down
    bool owns;         ///< it writes and counts those of them that are inside
  };

  Patch inside;
  int lane_columns = 1;
  int halo_lanes = 1;
  int own_lanes = 1;   ///< in a chunk
  int idle_lanes = 0;  ///< after a chunk's right halo
  int chunk_rows = 1;
  int chunks = 0;

  /// `reach` is that of the whole pass. `resident_warps` is how many can run at once: the work is
  /// cut to fill whole waves of them. There are no chunks if nothing is inside.
  static WarpTiling plan(const Pass& pass, int reach, int lane_columns, int resident_warps) {
    const Geometry& geometry = pass.geometry;
    WarpTiling tiling;
    tiling.lane_columns = lane_columns;
    tiling.halo_lanes = divide_up(geometry.halo_columns(reach), lane_columns);
    tiling.inside = {{0, geometry.columns}, pass.written};
    if (!is_seamless(geometry, lane_columns)) {
      const int halo = tiling.halo_lanes * lane_columns;
      const int grain = lane_columns == 1 ? kSectorWords : lane_columns;
      tiling.inside.columns = {round_up(halo, grain), (geometry.columns - halo) / grain * grain};
    }
    if (!geometry.wraps_y())
      tiling.inside.rows = pass.written.within({reach, geometry.height - reach});
    if (tiling.inside.empty() || geometry.height < 2 * reach) return tiling;

    tiling.own_lanes = tiling.inside.columns.count() / lane_columns;
    // With single columns, four warps own whole sectors together if every chunk begins on one.
    if (lane_columns == 1 && tiling.own_lanes >= 8 * kSectorWords) {
      tiling.idle_lanes = static_cast<int>(wrap<std::int64_t>(-tiling.chunk_lanes(), kSectorWords));
    }
    const std::int64_t rows = tiling.inside.rows.count();
    const std::int64_t wave_lanes = std::int64_t{resident_warps} * tiling.fresh_lanes();
    // Warps that share sectors must stay abreast, or each sector reaches memory twice, half
    // written.
    const bool shares_sectors = geometry.planes > 8 && tiling.halo_lanes * lane_columns % 4 != 0;
    const std::int64_t most_rows = shares_sectors ? 72 : kMostTermsAtOnce / 4;
    const std::int64_t fewest_chunks = divide_up(rows, most_rows);
    const std::int64_t waves = divide_up(fewest_chunks * tiling.chunk_lanes(), wave_lanes);
    const std::int64_t chunks = waves * wave_lanes / tiling.chunk_lanes();
    tiling.chunk_rows = static_cast<int>(divide_up(rows, chunks));
    tiling.chunks = divide_up(tiling.inside.rows.count(), tiling.chunk_rows);
    return tiling;
  }

  TESSERA_RULE static bool is_seamless(const Geometry& geometry, int lane_columns) {
    return geometry.wraps_x() && geometry.columns % lane_columns == 0 &&
           geometry.last_cells == geometry.cells_per_word;
  }

  /// The written words that are not inside; some may be empty.
  [[nodiscard]] std::array<Patch, 4> rim(const Pass& pass) const {
    const int columns = pass.geometry.columns;
    return {{{{0, inside.columns.first}, inside.rows},
             {{inside.columns.end, columns}, inside.rows},
             {{0, columns}, {pass.written.first, inside.rows.first}},
             {{0, columns}, {inside.rows.end, pass.written.end}}}};
  }

  [[nodiscard]] TESSERA_RULE int fresh_lanes() const { return kLanes - 2 * halo_lanes; }
  [[nodiscard]] TESSERA_RULE std::int64_t chunk_lanes() const {
    return own_lanes + 2 * halo_lanes + idle_lanes;
  }
  [[nodiscard]] TESSERA_RULE std::int64_t warps() const {
    return divide_up<std::int64_t>(chunks * chunk_lanes() - 2 * halo_lanes, fresh_lanes());
  }

  [[nodiscard]] TESSERA_RULE Lane lane(const Geometry& geometry, std::int64_t warp,
                                       int index) const {
    const std::int64_t in_line = warp * fresh_lanes() + index;
    const auto chunk = static_cast<int>(in_line / chunk_lanes());
    const int in_chunk = static_cast<int>(in_line - chunk * chunk_lanes()) - halo_lanes;
    const int first_row = inside.rows.first + tessera::min(chunk, chunks - 1) * chunk_rows;
    const bool owns = chunk < chunks && in_chunk >= 0 && in_chunk < own_lanes &&
                      index >= halo_lanes && index < kLanes - halo_lanes;
    const int column =
        inside.columns.first + tessera::min(in_chunk, own_lanes + halo_lanes - 1) * lane_columns;
    return {wrap(column, geometry.columns), {first_row, first_row + chunk_rows}, owns};
  }
};

}  // namespace tessera::lattice
