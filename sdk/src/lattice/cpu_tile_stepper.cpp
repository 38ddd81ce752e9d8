// Several steps on one tile of the grid. Each stage of each step is a level, which keeps a few
// rolling rows that stay in cache, so the grid is read and written once a pass. The halo is
// computed again, not shared.
#include <atomic>

#include "src/lattice/cpu_tile_rows.hpp"
#include "src/lattice/cpu_tile_scratch.hpp"

namespace tessera::lattice {
namespace {

template <cpu::Isa isa>
class TileStepper {
 public:
  TESSERA_RULE TileStepper(const RowKernels& kernels, const Job& job, const CpuTiling& tiling,
                           TileScratch& scratch, std::uint64_t* partials)
      : kernels_(kernels),
        pass_(job.pass),
        tiling_(tiling),
        scratch_(scratch),
        tile_(scratch.tile),
        rows_(kernels, job.pass, tiling, scratch.tile),
        partials_(partials),
        job_(rows_.job_for(job)) {}

  TESSERA_RULE void run() {
    if (on_bit_planes_) scratch_.counts.assign(pass_.steps * kCountsALevel, 0);
    if (tiling_.holds_all_rows) {
      take_level_by_level();
    } else {
      stream_down();
    }
    if (nan_) pass_.report(kNanFault);
    if (on_bit_planes_ && pass_.measures()) add_up_counts();
  }

 private:
  static constexpr int kCountsALevel = kMostTotals * kTileGrain;

  TESSERA_RULE void stream_down() {
    const std::span<const Level> levels = scratch_.levels;
    const RowRange own = tile_.rows;
    const int lag = levels.back().lag;
    const RowRange grid =
        tiling_.across.wraps ? own.widened(lag) : RowRange{0, tiling_.across.size};
    const bool too_large_for_cache = pass_.geometry.row_bytes() * pass_.held.count() > (2U << 20);
    const auto shares = static_cast<int>(levels.size());
    const RowRange plain_turns = turns_without_exceptions();
    for (const Level& level : levels) {
      for (int row = 0; row < 2 * level.radius; ++row) level.window[row] = level.inputs->take();
    }
    for (int newest = own.first - lag, turn = 0; newest < own.end + lag; ++newest, ++turn) {
      std::uint32_t* row = levels[0].inputs->take();
      if (grid.holds(newest)) load(newest, row);
      const std::uint32_t* const next_source = pass_.source_row(newest + 1);
      const std::uint32_t* const next_target = pass_.target_row(max(newest - lag, own.first));
      if (plain_turns.holds(newest)) {
        row =
            take_plain_turn(newest, row, too_large_for_cache ? next_source : nullptr, next_target);
      } else {
        int share = 0;
        for (const Level& level : levels) {
          std::uint32_t** const window = level.window;
          window[2 * level.radius] = row;
          row = level.outputs->take();
          if (turn >= 2 * level.lag && grid.holds(newest - level.lag)) {
            if (too_large_for_cache) rows_.prefetch(next_source, next_target, share++, shares);
            step(level, newest - level.lag, window + level.radius, row);
          }
          level.inputs->give_back(window[0]);
          if (level.radius == 1) {
            window[0] = window[1];
            window[1] = window[2];
          } else {
            std::copy_n(window + 1, 2 * level.radius, window);
          }
        }
      }
      if (turn >= 2 * lag) nan_ |= rows_.store(newest - lag, row);
      levels[0].inputs->give_back(row);
    }
    for (const Level& level : levels) {
      for (int row = 0; row < 2 * level.radius; ++row) level.inputs->give_back(level.window[row]);
    }
  }

  /// The newest rows at which every level takes a row that is the tile's own, and meets no wall.
  [[nodiscard]] TESSERA_RULE RowRange turns_without_exceptions() const {
    if (kernels_.stages.size() > 1 || scratch_.levels[0].radius != 1 || meets_wall_ ||
        has_fixed_cells_ || (!on_bit_planes_ && pass_.measures())) {
      return {};
    }
    const RowRange rows =
        (pass_.measures() ? counted_rows_ : tile_.rows).within({1, tiling_.across.size - 1});
    return {rows.first + pass_.steps, rows.end + 1};
  }

  /// Most turns are these, and a short row takes no longer than asking about the exceptions would.
  TESSERA_RULE std::uint32_t* take_plain_turn(int newest, std::uint32_t* row,
                                              const std::uint32_t* next_source,
                                              const std::uint32_t* next_target) {
    const Level& first = scratch_.levels[0];
    const auto kernel = first.step;
    const int steps = pass_.steps;
    std::uint32_t* const counts = pass_.measures() ? scratch_.counts.data() : nullptr;
    std::uint32_t* spare = first.outputs->take();
    std::uint32_t** window = first.window;
    job_.owned = true;
    job_.has_edge = tile_.has_edge;
    job_.near_edge = tile_.near_edge.data();
    for (int level = 0; level < steps; ++level, window += 3) {
      if (next_source != nullptr) rows_.prefetch(next_source, next_target, level, steps);
      window[2] = row;
      job_.rows = window + 1;
      job_.out = row = spare;
      job_.level = level;
      job_.place = newest - level - 1;
      job_.counts = counts == nullptr ? nullptr : counts + level * kCountsALevel;
      kernel(job_);
      spare = std::exchange(window[0], std::exchange(window[1], window[2]));
    }
    first.outputs->give_back(spare);
    return row;
  }

  TESSERA_RULE void take_level_by_level() {
    const int count = tiling_.across.size;
    std::vector<std::uint32_t*> rows(count);
    std::vector<std::uint32_t*> next(count);
    RowPool& stored = scratch_.pools[0];
    for (int row = 0; row < count; ++row) load(row, rows[row] = stored.take());
    for (const Level& level : scratch_.levels) {
      for (int row = 0; row < count; ++row) {
        for (int dy = -level.radius; dy <= level.radius; ++dy)
          level.window[level.radius + dy] = rows[wrap(row + dy, count)];
        step(level, row, level.window + level.radius, next[row] = level.outputs->take());
      }
      for (std::uint32_t* const row : rows) level.inputs->give_back(row);
      rows.swap(next);
    }
    for (int row = 0; row < count; ++row) {
      nan_ |= rows_.store(row, rows[row]);
      stored.give_back(rows[row]);
    }
  }

  [[nodiscard]] TESSERA_RULE int place_of(int row) const {
    return RowRange{0, tiling_.across.size}.holds(row) ? row : wrap(row, tiling_.across.size);
  }

  TESSERA_RULE void load(int row, std::uint32_t* target) {
    rows_.load(row, target);
    if (meets_wall_) rows_.make_end_ghosts(kernels_.stages[0], job_, 0, place_of(row), target);
  }

  TESSERA_RULE void step(const Level& level, int row, std::uint32_t* const* window,
                         std::uint32_t* out) {
    const bool counted = counted_rows_.holds(row);
    job_.rows = window;
    job_.out = out;
    job_.level = level.number;
    job_.place = place_of(row);
    job_.owned = tile_.rows.holds(row);
    const bool near_wall = !tiling_.across.wraps &&
                           !RowRange{level.radius, tiling_.across.size - level.radius}.holds(row);
    if (near_wall) make_ghost_rows(level, row, window);
    if (on_bit_planes_) {
      job_.counts = counted ? &scratch_.counts[level.number * kCountsALevel] : nullptr;
      const bool fixed = near_wall && pass_.geometry.fixes_row(row);
      job_.has_edge = fixed || tile_.has_edge;
      job_.near_edge = fixed ? scratch_.all_near_edge.data() : tile_.near_edge.data();
      level.step(job_);
    } else {
      if (counted && kernels_.measures_sources && level.begins_step) measure(level);
      level.step(job_);
      if (level.ends_step && has_fixed_cells_)
        rows_.keep_fixed_cells(row, rows_.is_fixed(tiling_.across, row), out);
      if (counted && !kernels_.measures_sources && level.ends_step) {
        job_.rows = &job_.out;
        measure(level);
      }
      if (meets_wall_)
        rows_.make_end_ghosts(*level.next, job_, level.number + (level.ends_step ? 1 : 0),
                              job_.place, out);
    }
    for (; near_wall && !scratch_.ghosts.empty(); scratch_.ghosts.pop_back())
      level.inputs->give_back(scratch_.ghosts.back());
  }

  TESSERA_RULE void measure(const Level& level) const {
    const auto kernel = tiling_.turned ? kernels_.measure_turned : kernels_.measure;
    if (kernel != nullptr) kernel(job_, partials_ + level.number * pass_.format.words);
  }

  /// Gives the job a window in which the rows beyond a wall are what the boundary has there.
  __attribute__((noinline)) void make_ghost_rows(const Level& level, int row,
                                                 std::uint32_t* const* window) {
    const int size = tiling_.across.size;
    std::uint32_t** const seen = scratch_.seen.data() + level.radius;
    for (int dy = -level.radius; dy <= level.radius; ++dy) {
      const int other = row + dy;
      const int image = RowRange{0, size}.holds(other) ? other : mirrored(other, size);
      seen[dy] = window[image - row];
      const Side side = other < 0 ? tiling_.across.low : tiling_.across.high;
      const Boundary boundary = pass_.geometry.sides.of(side);
      if (image == other || (boundary != Boundary::closed && boundary != Boundary::given)) continue;
      std::uint32_t* const ghosts = scratch_.ghosts.emplace_back(level.inputs->take());
      level.kernels->make_ghosts(job_, {side, other < 0 ? -other : other - size + 1, tile_.span,
                                        seen[dy], 0, image, ghosts, 0});
      seen[dy] = ghosts;
    }
    job_.rows = seen;
  }

  /// On bit planes, each total is a count of one word.
  TESSERA_RULE void add_up_counts() const {
    const int words = pass_.format.words;
    for (int step = 0; step < pass_.steps; ++step) {
      const std::uint32_t* lanes = &scratch_.counts[step * kCountsALevel];
      for (int word = kFirstTotalWord; word < words; ++word, lanes += kTileGrain) {
        for (int lane = 0; lane < kTileGrain; ++lane) partials_[step * words + word] += lanes[lane];
      }
    }
  }

  const RowKernels& kernels_;
  const Pass& pass_;
  const CpuTiling& tiling_;
  TileScratch& scratch_;
  const Tile& tile_;
  const TileRows<isa> rows_;
  std::uint64_t* partials_;
  RowJob job_;
  const bool on_bit_planes_ = pass_.geometry.cells_per_word > 1;
  const bool meets_wall_ = !on_bit_planes_ && rows_.meets_wall();
  const bool has_fixed_cells_ = pass_.geometry.sides.has(Boundary::fixed);
  const RowRange counted_rows_ =
      pass_.measures() ? tile_.rows.within(tiling_.across.counted) : RowRange{};
  bool nan_ = false;
};

}  // namespace

void step_tiles(const CpuQueue& queue, const RowKernels& kernels, const Job& job) {
  static std::atomic<std::uint64_t> passes = 0;
  const std::uint64_t pass_number = ++passes;
  const CpuTiling tiling(kernels, job, queue.isa, queue.host.threads());
  Pass gathered = job.pass;
  if (kernels.measures_sources) gathered.partials -= gathered.format.words;
  // Patches are small, so a task takes several.
  const std::uint64_t each = job.patches.empty() ? 1 : 8;
  const auto step_some = [&](std::uint64_t task, std::uint64_t* partials) {
    thread_local TileScratch scratch;
    if (std::exchange(scratch.pass_number, pass_number) != pass_number)
      scratch.prepare(kernels, tiling, job.pass.steps);
    for (std::uint64_t index = task * each; index < min((task + 1) * each, tiling.count());
         ++index) {
      scratch.tile.place(job.pass.geometry, tiling, index);
      if (job.pass.geometry.volume) {
        step_volume_tile(kernels, job, tiling, scratch, queue.isa, partials);
        continue;
      }
      cpu::dispatch(queue.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
        TileStepper<isa>(kernels, job, tiling, scratch, partials).run();
      });
    }
  };
  queue.gather(gathered, divide_up(tiling.count(), each), step_some);
}

}  // namespace tessera::lattice
