// How kernels divide a grid: the index arithmetic, run on the CPU.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "src/lattice/busy_regions.hpp"
#include "tessera/lattice/engine/tile_cover.hpp"
#include "tessera/lattice/engine/warp_tiling.hpp"

namespace tessera::lattice {
namespace {

Geometry random_geometry(std::mt19937& random, int widest, int highest, int cells_a_word) {
  Sides sides;
  if (random() % 2 == 0) sides.left = sides.right = Boundary::closed;
  if (random() % 2 == 0) sides.top = sides.bottom = Boundary::closed;
  return {int(1 + random() % widest), int(1 + random() % highest), 1, cells_a_word, sides};
}

struct Owners {
  int columns;
  std::vector<int> counts;

  explicit Owners(const Geometry& geometry)
      : columns(geometry.columns), counts(static_cast<size_t>(columns) * geometry.height) {}

  void add(const Patch& patch) {
    for (int row = patch.rows.first; row < patch.rows.end; ++row) {
      for (int column = patch.columns.first; column < patch.columns.end; ++column)
        ++counts.at(row * columns + column);
    }
  }
  [[nodiscard]] bool one_each() const { return counts == std::vector<int>(counts.size(), 1); }
};

/// Cells in the lanes on one side of `index` that carry on its row, within the warp.
int cells_beside(const Geometry& geometry, const WarpTiling& tiling, int64_t warp, int index,
                 int side) {
  const WarpTiling::Lane own = tiling.lane(geometry, warp, index);
  int cells = 0;
  for (int other = index + side; other >= 0 && other < WarpTiling::kLanes; other += side) {
    const WarpTiling::Lane lane = tiling.lane(geometry, warp, other);
    int expected = own.first_column + (other - index) * tiling.lane_columns;
    if (WarpTiling::is_seamless(geometry, tiling.lane_columns))
      expected = wrap(expected, geometry.columns);
    if (lane.rows.first != own.rows.first || lane.first_column != expected) break;
    for (int column = expected; column < expected + tiling.lane_columns; ++column)
      cells += column == geometry.columns - 1 ? geometry.last_cells : geometry.cells_per_word;
  }
  return cells;
}

TEST(WarpTiling, StripsWithEnoughHaloAndTheirRimOwnEachWordOnce) {
  std::mt19937 random(11);
  int planned = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const int lane_columns = 1 << random() % 3;
    Pass pass{random_geometry(random, trial % 2 == 0 ? 200 : 3000, 90, random() % 2 == 0 ? 1 : 32)};
    const Geometry& geometry = pass.geometry;
    pass.written = {0, geometry.height};
    const int reach = int(1 + random() % (8UL * lane_columns));
    const WarpTiling tiling = WarpTiling::plan(pass, reach, lane_columns, int(1 + random() % 60));
    if (tiling.chunks == 0) continue;
    ++planned;
    Owners owners(geometry);
    for (const Patch& rim : tiling.rim(pass)) owners.add(rim);
    for (int64_t warp = 0; warp < tiling.warps(); ++warp) {
      for (int index = 0; index < WarpTiling::kLanes; ++index) {
        const WarpTiling::Lane lane = tiling.lane(geometry, warp, index);
        ASSERT_EQ(lane.first_column % lane_columns, 0) << trial;
        ASSERT_LE(lane.first_column + lane_columns, geometry.columns) << trial;
        if (!lane.owns) continue;
        ASSERT_GE(cells_beside(geometry, tiling, warp, index, -1), reach) << trial;
        ASSERT_GE(cells_beside(geometry, tiling, warp, index, 1), reach) << trial;
        owners.add({{lane.first_column, lane.first_column + lane_columns},
                    lane.rows.within(tiling.inside.rows)});
      }
    }
    ASSERT_TRUE(owners.one_each()) << trial;
  }
  EXPECT_GT(planned, 150);
}

TEST(WarpTiling, TheLastLaneOfAHugeGridOwnsItsLastCorner) {
  Pass pass{{1 << 20, 1 << 20, 2, 1}};
  pass.written = {0, 1 << 20};
  const WarpTiling tiling = WarpTiling::plan(pass, 8, 4, 1056);
  WarpTiling::Lane last{};
  for (int index = 0; index < WarpTiling::kLanes; ++index) {
    const WarpTiling::Lane lane = tiling.lane(pass.geometry, tiling.warps() - 1, index);
    if (lane.owns) last = lane;
  }
  EXPECT_EQ(last.first_column, (1 << 20) - 4);
  EXPECT_TRUE(last.rows.holds((1 << 20) - 1));
  EXPECT_LE(tiling.chunk_rows * 4, kMostTermsAtOnce);
}

/// Each side of what a tile owns has a wall, the tile's own other end, or a whole halo.
bool sees_enough(const TileLine& line, const TileLine::Place& place, int size, int reach) {
  const int end = place.origin + line.span;
  if (line.between_walls != 0 && (place.origin < 0 || end > size)) return false;
  if (line.between_walls == 0 && line.span % size == 0 && line.halo == 0) return true;
  return (place.low_wall || place.own.first - place.origin >= reach) &&
         (place.high_wall || end - place.own.end >= reach);
}

TEST(TileCover, TilesWithEnoughHaloOwnEachWordOnceAndShareNoSlot) {
  std::mt19937 random(13);
  int planned = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Geometry geometry = random_geometry(random, trial % 2 == 0 ? 40 : 400, 300, 1);
    const int reach = int(1 + random() % 3);
    const TileKernel kernel{
        1 << random() % 3, 1 << random() % 4, reach, reach, 1, 64, 164, 512, 48 << 10, 7};
    const Patch all{{0, geometry.columns}, {0, geometry.height}};
    const TilePlan plan =
        plan_tiles(kernel, geometry, {all, int(1 + random() % 100), false, 1, true, true});
    if (plan.steps == 0) continue;
    ++planned;
    const TileCover& cover = plan.cover;
    ASSERT_LE(cover.slots() * kernel.slot_bytes, kernel.shared_bytes);
    Owners owners(geometry);
    for (int tile = 0; tile < cover.tiles(); ++tile) {
      const TileLine::Place across = cover.x.place(all.columns, tile % cover.x.tiles);
      const TileLine::Place down = cover.y.place(all.rows, tile / cover.x.tiles);
      ASSERT_TRUE(sees_enough(cover.x, across, geometry.columns, plan.steps * reach)) << trial;
      ASSERT_TRUE(sees_enough(cover.y, down, geometry.height, plan.steps * reach)) << trial;
      owners.add({across.own, down.own});
      if (tile > 0 && tile + 1 < cover.tiles()) continue;
      std::vector<int> users(cover.slots());
      for (int row = -int{down.low_wall}; row < cover.y.threads + int{down.high_wall}; ++row) {
        for (int column = -int{across.low_wall}; column < cover.x.threads + int{across.high_wall};
             ++column)
          ASSERT_EQ(++users.at(cover.slot(across, down, column, row)), 1) << trial;
      }
    }
    ASSERT_TRUE(owners.one_each()) << trial;
  }
  EXPECT_GT(planned, 150);
}

TEST(BusyPatches, HoldEachWordNearABusyOneOnce) {
  std::mt19937 random(17);
  for (int trial = 0; trial < 100; ++trial) {
    const Geometry geometry = random_geometry(random, 700, 200, trial % 2 == 0 ? 1 : 32);
    const int reach = int(random() % 70);
    std::vector<Patch> busy;
    std::vector<Point> cells;
    for (int dot = 0; dot < 4; ++dot) {
      const Point cell = cells.emplace_back(
          Point{int(random() % geometry.width), int(random() % geometry.height)});
      const int word = cell.x / geometry.cells_per_word;
      busy.push_back({{word, word + 1}, {cell.y, cell.y + 1}});
    }
    Owners owners(geometry);
    for (const Patch& patch : patches_around(busy, reach, geometry, 14, kPatchRows)) {
      ASSERT_TRUE(patch.columns.count() <= 14 && patch.rows.count() <= kPatchRows);
      owners.add(patch);
    }
    ASSERT_LE(*std::max_element(owners.counts.begin(), owners.counts.end()), 1) << trial;
    const auto move = [](int from, int by, int size, bool wraps) {
      return wraps ? wrap(from + by, size) : std::clamp(from + by, 0, size - 1);
    };
    for (const Point cell : cells) {
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) {
          const int x = move(cell.x, dx, geometry.width, geometry.wraps_x());
          const int y = move(cell.y, dy, geometry.height, geometry.wraps_y());
          ASSERT_EQ(owners.counts[y * geometry.columns + x / geometry.cells_per_word], 1) << trial;
        }
      }
    }
  }
}

}  // namespace
}  // namespace tessera::lattice
