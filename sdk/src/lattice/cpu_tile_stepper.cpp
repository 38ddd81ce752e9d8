// Several steps on one tile of the grid. Each stage of each step is a level, which keeps a few
// rolling rows that stay in cache, so the grid is read and written once a pass. The halo is
// computed again, not shared.
#include <atomic>

#include "src/lattice/cpu_tile_rows.hpp"
#include "tessera/cpu/buffer.hpp"

namespace tessera::lattice {
namespace {

/// The rows that hold one stage's cells. The last one given back is the first taken again, since
/// it is still in the first-level cache. They never change stage, so whatever a rule finds beyond
/// a span is zero or once was a cell.
struct RowPool {
  std::vector<std::uint32_t*> rows;
  std::uint32_t** free_end = nullptr;

  std::uint32_t* take() { return *--free_end; }
  void give_back(std::uint32_t* row) { *free_end++ = row; }
};

struct Level {
  const StageKernels* kernels;
  void (*step)(const RowJob& job);
  RowPool* inputs;
  RowPool* outputs;
  const StageKernels* next;  ///< that reads its output
  int number;                ///< of its step
  bool begins_step;
  bool ends_step;
  int radius;  ///< in rows
  int lag;     ///< rows by which its output trails the newest that was loaded
  std::uint32_t** window;
};

/// A thread's memory, laid out again for each pass.
struct TileScratch {
  void prepare(const RowKernels& kernels, const CpuTiling& tiling, int steps);

  std::uint64_t pass_number = 0;
  Tile tile;
  cpu::Buffer<std::uint32_t> words;
  std::vector<RowPool> pools;
  std::vector<Level> levels;
  std::vector<std::uint32_t*> windows;
  std::vector<std::uint32_t*> seen;
  std::vector<std::uint32_t*> ghosts;
  std::vector<std::uint32_t> counts;
  std::vector<std::uint8_t> all_near_edge;
};

void TileScratch::prepare(const RowKernels& kernels, const CpuTiling& tiling, int steps) {
  const std::size_t stages = kernels.stages.size();
  const auto radius_of = [&](const StageKernels& stage) {
    return kernels.on_line ? 0 : stage.radius;
  };
  const auto rows_of = [&](const StageKernels& stage) {
    const int ghost_rows = tiling.across.wraps ? 0 : 2 * radius_of(stage);
    return ghost_rows +
           (tiling.holds_all_rows ? 2 * tiling.across.size : steps * 2 * radius_of(stage) + 2);
  };
  const int margin = kernels.pitch - kernels.widest;
  std::size_t needed = 2 * margin;
  std::size_t window_rows = 0;
  for (const StageKernels& stage : kernels.stages) {
    needed += static_cast<std::size_t>(rows_of(stage)) * stage.planes * kernels.pitch;
    window_rows = max<std::size_t>(window_rows, 2 * radius_of(stage) + 1);
  }
  if (words.size() < needed) words = cpu::Buffer<std::uint32_t>(needed);
  std::memset(words.data(), 0, needed * sizeof(std::uint32_t));

  pools.resize(stages);
  std::uint32_t* row = words.data() + margin;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    pools[stage].rows.resize(rows_of(kernels.stages[stage]));
    for (std::uint32_t*& each : pools[stage].rows) {
      each = row;
      row += kernels.stages[stage].planes * kernels.pitch;
    }
    pools[stage].free_end = pools[stage].rows.data() + pools[stage].rows.size();
  }

  all_near_edge.assign(kernels.pitch / kTileGrain, 1);
  seen.resize(window_rows);
  windows.resize(steps * stages * window_rows);
  levels.clear();
  for (int level = 0, lag = 0; level < steps * static_cast<int>(stages); ++level) {
    const std::size_t stage = level % stages;
    const std::size_t next = (stage + 1) % stages;
    const StageKernels& own = kernels.stages[stage];
    lag += radius_of(own);
    levels.push_back({&own, tiling.turned ? own.step_turned : own.step, &pools[stage], &pools[next],
                      &kernels.stages[next], level / static_cast<int>(stages), stage == 0,
                      next == 0, radius_of(own), lag, &windows[level * window_rows]});
  }
}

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
        partials_(partials) {
    const RowRange counted = tile_.words.within(tiling.along.counted);
    job_ = {job.rule,
            &job.pass,
            isa,
            tile_.span,
            {counted.first - tile_.origin, counted.end - tile_.origin},
            tile_.places.data(),
            tile_.own_bits.data()};
  }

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
    if (meets_wall_) make_end_ghosts(kernels_.stages[0], 0, place_of(row), target);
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
      if (level.ends_step && has_fixed_cells_) keep_fixed_cells(row, out);
      if (counted && !kernels_.measures_sources && level.ends_step) {
        job_.rows = &job_.out;
        measure(level);
      }
      if (meets_wall_)
        make_end_ghosts(*level.next, level.number + (level.ends_step ? 1 : 0), job_.place, out);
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

  /// On cells, the walls at the ends of a row are made by mending the words beyond them. Those
  /// words take their images' places, since a corner is made from them.
  TESSERA_RULE void make_end_ghosts(const StageKernels& reader, int step, int place,
                                    std::uint32_t* row) {
    const int size = tiling_.along.size;
    const RowRange span{0, tile_.span};
    job_.level = step;
    for (int depth = 1; depth <= reader.radius; ++depth) {
      for (const int beyond : {-depth, size - 1 + depth}) {
        const int to = beyond - tile_.origin;
        const int from = mirrored(beyond, size) - tile_.origin;
        if (!span.holds(to) || !span.holds(from)) continue;
        scratch_.tile.places[to] = tile_.places[from];
        reader.make_ghosts(job_, {beyond < 0 ? tiling_.along.low : tiling_.along.high, depth, 1,
                                  row, from, place, row, to});
      }
    }
  }

  /// They never change, so the source still has their values.
  TESSERA_RULE void keep_fixed_cells(int row, std::uint32_t* out) const {
    const auto is_fixed = [this](Side side) {
      return pass_.geometry.sides.of(side) == Boundary::fixed;
    };
    if ((row == 0 && is_fixed(tiling_.across.low)) ||
        (row == tiling_.across.size - 1 && is_fixed(tiling_.across.high))) {
      return rows_.load(row, out);
    }
    const auto keep = [&](int word) {
      rows_.load_words(row, RowRange{0, tile_.span}.within({word, word + 1}), out);
    };
    if (is_fixed(tiling_.along.low)) keep(-tile_.origin);
    if (is_fixed(tiling_.along.high)) keep(tiling_.along.size - 1 - tile_.origin);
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
  const bool on_bit_planes_ = pass_.geometry.cells_per_word > 1;
  const bool meets_wall_ = !on_bit_planes_ && !tiling_.along.wraps &&
                           (tile_.origin < 0 || tile_.origin + tile_.span > tiling_.along.size);
  const bool has_fixed_cells_ = pass_.geometry.sides.has(Boundary::fixed);
  const RowRange counted_rows_ =
      pass_.measures() ? tile_.rows.within(tiling_.across.counted) : RowRange{};
  RowJob job_{};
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
      cpu::dispatch(queue.isa, [&]<cpu::Isa isa>(cpu::IsaTag<isa>) {
        TileStepper<isa>(kernels, job, tiling, scratch, partials).run();
      });
    }
  };
  queue.gather(gathered, divide_up(tiling.count(), each), step_some);
}

}  // namespace tessera::lattice
