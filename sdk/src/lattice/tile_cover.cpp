#include "tessera/lattice/engine/tile_cover.hpp"

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace tessera::lattice {
namespace {

struct LineToCover {
  int size;
  int cells_a_thread;
  bool walls;
  int length;  ///< of the area
  bool whole;
  int halo;
  bool ends_at_wall;
};

/// The ways to cover it, with no more threads than each number of tiles needs.
std::vector<TileLine> ways_to_cover(const LineToCover& line, int most_threads) {
  std::vector<TileLine> ways;
  const int between_walls = line.walls ? line.size : 0;
  for (int threads = 1; threads <= most_threads; ++threads) {
    const int span = threads * line.cells_a_thread;
    if (line.walls && span > line.size) break;
    if (line.whole && span % line.size == 0) {
      ways.push_back({threads, span, 0, 1, between_walls});
      break;
    }
    // The wall moves such a tile back, so that all of its halo lies on the other side.
    if (line.ends_at_wall && span >= line.length + line.halo) {
      ways.push_back({threads, span, (span - line.length) / 2, 1, between_walls});
      break;
    }
    if (span <= 2 * line.halo) continue;
    const int tiles = divide_up(line.length, span - 2 * line.halo);
    if (ways.empty() || tiles < ways.back().tiles)
      ways.push_back({threads, span, line.halo, tiles, between_walls});
  }
  return ways;
}

/// In cycles, as fitted on an H200. A multiprocessor has four schedulers, and a warp's work grows
/// with its words.
double time_of_pass(const TileKernel& kernel, const TileCover& cover, int steps,
                    const TileRequest& request) {
  constexpr double kLaunch = 6000;
  constexpr double kSetUp = 6000;
  constexpr double kMeeting = 2500;
  constexpr double kWaitAStage = 250;
  constexpr double kWorkAStage = 50;
  constexpr double kWorkAWord = 11;
  constexpr double kLoneWarpsWaitAWord = 4;
  constexpr double kLoadingAWord = 10;
  constexpr double kTrafficAnOwnWord = 0.3;
  constexpr int kStaticBytes = 10 << 10;
  const int warps = divide_up(cover.threads(), 32);
  const std::int64_t blocks = divide_up<std::int64_t>(
      std::int64_t{cover.x.tiles} * cover.y.tiles * request.copies, kernel.multiprocessors);
  const int at_once =
      clamp(kernel.shared_bytes / (cover.slots() * kernel.slot_bytes + kStaticBytes), 1,
            max(kernel.most_threads / (32 * warps), 1));
  const bool stays = request.stays && blocks <= at_once;
  const double stages = static_cast<double>(steps) * kernel.stages;
  const double words = max(kernel.words, 16);
  const auto round_of = [&](std::int64_t together) {
    if (together == 0) return 0.0;
    const auto in_turn = divide_up<std::int64_t>(together * warps, 4);
    const double work = stages * (kWorkAStage + words * kWorkAWord) + words * kLoadingAWord;
    const double wait_a_stage =
        kWaitAStage + (in_turn == 1 ? (words - 16) * kLoneWarpsWaitAWord : 0);
    const double waiting = stages * wait_a_stage + (stays ? 0 : kSetUp);
    // Blocks that share a multiprocessor hide each other's waiting.
    return static_cast<double>(in_turn) * work +
           (blocks > at_once && together > 1 ? waiting / 2 : waiting);
  };
  const double own_words = static_cast<double>(request.area.columns.count()) *
                           request.area.rows.count() * request.copies * kernel.words /
                           (kernel.columns * kernel.rows);
  const std::int64_t full_rounds = blocks / at_once;
  return (stays ? kMeeting : kLaunch) + kTrafficAnOwnWord * own_words / kernel.multiprocessors +
         static_cast<double>(full_rounds) * round_of(at_once) + round_of(blocks % at_once);
}

bool ends_at_wall(const TileRequest& request, RowRange area, bool wraps, int size) {
  return request.is_rim && !wraps && (area.first == 0 || area.end == size);
}

TilePlan search(const TileKernel& kernel, const Geometry& geometry, const TileRequest& request) {
  std::vector<int> depths = {request.steps};
  for (const int steps : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    if (!request.exactly && steps < request.steps) depths.push_back(steps);
  }
  const bool on_bit_planes = geometry.cells_per_word > 1;
  const bool at_wall_x = !on_bit_planes && ends_at_wall(request, request.area.columns,
                                                        geometry.wraps_x(), geometry.columns);
  const bool at_wall_y =
      ends_at_wall(request, request.area.rows, geometry.wraps_y(), geometry.height);
  TilePlan best;
  for (const int steps : depths) {
    // Whole packets, so that a thread's words are aligned.
    const int halo = round_up(geometry.halo_columns(steps * kernel.reach), min(kernel.columns, 4));
    const LineToCover columns{geometry.columns,
                              kernel.columns,
                              !geometry.wraps_x() && !on_bit_planes,
                              request.area.columns.count(),
                              request.whole_columns,
                              halo,
                              at_wall_x};
    const LineToCover rows{geometry.height,
                           kernel.rows,
                           !geometry.wraps_y(),
                           request.area.rows.count(),
                           request.whole_rows,
                           steps * kernel.row_reach,
                           at_wall_y};
    const std::vector<TileLine> downs = ways_to_cover(rows, kernel.most_threads);
    for (const TileLine& across : ways_to_cover(columns, kernel.most_threads)) {
      for (const TileLine& down : downs) {
        const TileCover cover{request.area, across, down};
        if (cover.threads() > kernel.most_threads ||
            cover.slots() * kernel.slot_bytes > kernel.shared_bytes) {
          break;
        }
        const double time = time_of_pass(kernel, cover, steps, request) / steps;
        if (best.steps != 0 && time >= best.cycles_a_step) continue;
        best = {steps, cover, time};
      }
    }
  }
  return best;
}

}  // namespace

int blocks_for_rim(int strip_rows, int tiles, int tile_threads, int threads_a_block) {
  constexpr int kStripRowsATile = 10;
  return divide_up(tiles,
                   max(strip_rows / kStripRowsATile, 1) * max(threads_a_block / tile_threads, 1));
}

TilePlan plan_tiles(const TileKernel& kernel, const Geometry& geometry,
                    const TileRequest& request) {
  // Close enough counts as the same, so that a trip's passes, and a run's trips, share their plans.
  TileRequest rounded = request;
  const auto roughly = [](int count) {
    return round_up(
        count, 1 << max(static_cast<int>(std::bit_width(static_cast<unsigned>(count))) - 4, 0));
  };
  rounded.copies = roughly(request.copies);
  constexpr int kDeepestWithHalo = 64;
  if (!request.exactly) rounded.steps = min(request.steps, kDeepestWithHalo);
  const std::array<int, 9> asked{
      geometry.width,
      geometry.height,
      geometry.cells_per_word,
      request.area.columns.count(),
      request.area.rows.count(),
      rounded.steps,
      rounded.copies,
      2 * geometry.wraps_x() + geometry.wraps_y(),
      32 * ends_at_wall(request, request.area.columns, geometry.wraps_x(), geometry.columns) +
          16 * ends_at_wall(request, request.area.rows, geometry.wraps_y(), geometry.height) +
          8 * request.stays + 4 * request.exactly + 2 * request.whole_columns + request.whole_rows};
  const std::pair key{std::bit_cast<std::array<int, sizeof kernel / sizeof(int)>>(kernel), asked};

  constexpr std::size_t kMostRemembered = 4096;
  static std::mutex mutex;
  static std::map<std::remove_const_t<decltype(key)>, TilePlan> plans;
  const std::scoped_lock lock(mutex);
  if (plans.size() > kMostRemembered) plans.clear();
  auto found = plans.find(key);
  if (found == plans.end()) found = plans.emplace(key, search(kernel, geometry, rounded)).first;
  TilePlan plan = found->second;
  plan.cover.area = request.area;
  if (plan.steps > 0 && plan.cover.x.halo == 0 && plan.cover.y.halo == 0)
    plan.steps = request.steps;
  return plan;
}

}  // namespace tessera::lattice
