// Several steps in one pass over a large grid. A warp streams down a strip of columns, and keeps
// the last rows of each stage of each step in registers. Side neighbours come by shuffle, and the
// halo is computed again.
#pragma once

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/cuda/row_reader.cuh"
#include "tessera/lattice/engine/gpu_shapes.hpp"
#include "tessera/lattice/engine/warp_tiling.hpp"

namespace tessera::lattice {

enum class StripKind {
  quick,      ///< only the tallies, and the rule's shortcut
  recording,  ///< every total, and the shortcut
  general,    ///< the totals that the pass asks for, and no shortcut
};

template <class Rule, StripKind kKind>
class Strip {
  static constexpr int kColumns = StripShape<Rule>::kColumns;
  static constexpr bool kShortcut = kKind != StripKind::general;
  /// Three rows a turn let the rolling rows be renamed rather than moved.
  static constexpr int kUnroll =
      kPlanes<Rule> * kColumns <= 16 && kLargestRadius<Rule> == 1 && kShortcut ? 3 : 1;

  template <int kStage>
  struct Row {
    StageInput<Rule, kStage> cell[kColumns];
  };

  struct NoWindows {};
  template <int kStage>
  struct Windows {
    Row<kStage> rows[StripShape<Rule>::kDepth][2 * kRadius<Rule, kStage>];
    std::conditional_t<kStage + 1 < kStages<Rule>, Windows<kStage + 1>, NoWindows> later;
  };

  struct Turn {
    int number;
    int newest_y;
    bool filling;
  };

 public:
  static constexpr int kDepth =
      kKind == StripKind::quick ? StripShape<Rule>::kDepth : StripShape<Rule>::kRecordingDepth;

  __device__ __forceinline__ Strip(const Rule& rule, const Pass& pass, const WarpTiling& tiling,
                                   const WarpTiling::Lane& lane)
      : rule_(rule),
        pass_(pass),
        column_(lane.first_column),
        top_(lane.rows.first - kLag),
        own_rows_(lane.owns ? lane.rows.within(tiling.inside.rows).count() : 0) {
    const RowRange counted = RowRange{top_ + kLag, top_ + kLag + own_rows_}.within(pass.counted);
    first_counted_ = counted.first - top_;
    counted_rows_ = counted.count();
#pragma unroll
    for (auto& level : totals) level.clear();
  }

  [[nodiscard]] __device__ __forceinline__ bool records() const {
    return kKind == StripKind::recording || (kKind == StripKind::general && pass_.record);
  }

  /// `rows` is the lane's count, but from where the compiler can see that all lanes agree;
  /// otherwise it guards every shuffle.
  __device__ __forceinline__ void run(int rows) {
    const int turns = rows + 2 * kLag;
    RowReader<kPlanes<Rule>, kColumns> reader(pass_, top_, column_);
    Windows<0> windows = {};
    int newest_y = wrap(top_, pass_.geometry.height);
    std::uint32_t* target = pass_.target_row(top_ + kLag) + column_;

    const auto take_turn = [&](int number, bool filling) {
      const auto words = reader.next();
      Row<0> row;
#pragma unroll
      for (int i = 0; i < kColumns; ++i) row.cell[i] = to_cell<State<Rule>>(words.cell[i]);
#pragma unroll
      for (int step = 0; step < kDepth; ++step)
        row = take_stages(windows, row, step, {number, newest_y, filling});
      newest_y = newest_y + 1 == pass_.geometry.height ? 0 : newest_y + 1;
      if (static_cast<unsigned>(number - 2 * kLag) < static_cast<unsigned>(own_rows_)) {
        store(row, target);
        target += pass_.geometry.row_words();
      }
    };
    const int first_turns = kUnroll == 1 ? turns : 2 * kLag;
#pragma unroll 1
    for (int turn = 0; turn < first_turns; ++turn) take_turn(turn, true);
    if constexpr (kUnroll > 1) {
#pragma unroll 1
      for (int first = first_turns; first < turns; first += kUnroll) {
#pragma unroll
        for (int turn = 0; turn < kUnroll; ++turn) take_turn(first + turn, false);
      }
    }
  }

  Accumulator<std::uint32_t> totals[kDepth];
  std::uint32_t faults = 0;

 private:
  /// Rows by which the last stage's output trails the newest that was read.
  static constexpr int kLag = kDepth * kReach<Rule>;

  template <int kStage>
  __device__ __forceinline__ Row<0> take_stages(Windows<kStage>& windows, const Row<kStage>& newest,
                                                int step, const Turn& turn) {
    constexpr int kKept = 2 * kRadius<Rule, kStage>;
    constexpr int kNext = (kStage + 1) % kStages<Rule>;
    Row<kStage>(&kept)[kKept] = windows.rows[step];
    const int lag = step * kReach<Rule> + kReach<Rule, kStage + 1>;
    const int row = turn.number - lag;
    const int y = turn.newest_y - lag + (turn.newest_y < lag ? pass_.geometry.height : 0);
    const bool counts =
        static_cast<unsigned>(row - first_counted_) < static_cast<unsigned>(counted_rows_);

    Row<kNext> next = {};
    if constexpr (kStages<Rule> == 1) next = kept[kKept / 2];  // which needs no other registers
    // Until a level has all its rows, it has nothing to do.
    if (!turn.filling || row >= lag) {
      if constexpr (OnBitPlanes<Rule>) {
        step_bits(kept[0], kept[1], newest, next, step, y);
      } else {
        step_cells<kStage>(kept, newest, next, step, y, counts, row);
      }
      if constexpr (kNext == 0 && kMeasuresResults<Rule>) measure(next, step, counts);
    }
#pragma unroll
    for (int older = 0; older + 1 < kKept; ++older) kept[older] = kept[older + 1];
    kept[kKept - 1] = newest;
    if constexpr (kNext == 0) {
      return next;
    } else {
      return take_stages(windows.later, next, step, turn);
    }
  }

  __device__ __forceinline__ void store(const Row<0>& row, std::uint32_t* target) {
#pragma unroll
    for (int plane = 0; plane < kPlanes<Rule>; ++plane) {
      Packet<kColumns> packet;
#pragma unroll
      for (int i = 0; i < kColumns; ++i) packet.word[i] = to_words(row.cell[i])[plane];
      *reinterpret_cast<Packet<kColumns>*>(target + std::int64_t{plane} * pass_.geometry.pitch) =
          packet;
    }
    bool nan = false;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) nan |= has_nan(row.cell[i]);
    if (nan) faults |= kNanFault;
  }

  __device__ __forceinline__ void measure(const Row<0>& row, int step, bool counts) {
    const auto measure_all = [&](auto sink) {
#pragma unroll
      for (int i = 0; i < kColumns; ++i) measure_word(rule_, row.cell[i], ~0U, sink);
    };
    if constexpr (OnBitPlanes<Rule>) {
      // Hidden from the compiler, which would turn each multiply-add by it into a select and an
      // add.
      std::uint32_t weight = counts ? 1U : 0U;
      asm volatile("" : "+r"(weight));
      if (records()) return measure_all(Gather<std::uint32_t>{{totals[step], true}, weight});
      measure_all(Gather<std::uint32_t>{{totals[step], false}, weight});
    } else if (counts) {
      gather_cells(rule_, Gather<std::uint32_t>{{totals[step], records()}}, measure_all);
    }
  }

  template <class Cell>
  __device__ __forceinline__ static Cell from_lane(const Cell& cell, int side) {
    auto words = to_words(cell);
#pragma unroll
    for (int plane = 0; plane < kSeenPlanes<Cell>; ++plane) {
      words[plane] = side < 0 ? __shfl_up_sync(cuda::kWholeWarp, words[plane], 1)
                              : __shfl_down_sync(cuda::kWholeWarp, words[plane], 1);
    }
    return to_cell<Cell>(words);
  }

  struct BitSource {
    const Row<0>& north;
    const Row<0>& middle;
    const Row<0>& south;
    int index;

    __device__ __forceinline__ const State<Rule>& centre() const { return middle.cell[index]; }

    template <class OfColumn>
    __device__ __forceinline__ auto column(int dx, OfColumn of_column) const {
      const int i = (index + dx + kColumns) % kColumns;
      const auto value = of_column(north.cell[i], middle.cell[i], south.cell[i]);
      return i == index + dx ? value : from_lane(value, dx);
    }
  };

  __device__ __forceinline__ void step_bits(const Row<0>& north, const Row<0>& middle,
                                            const Row<0>& south, Row<0>& next, int step,
                                            int y) const {
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      next.cell[i] = update_bits<kShortcut>(rule_, pass_, BitSource{north, middle, south, i}, step,
                                            static_cast<std::uint32_t>(column_ + i), y, false);
    }
  }

  template <int kStage, int kKept, class NextRow>
  __device__ __forceinline__ void step_cells(const Row<kStage> (&kept)[kKept],
                                             const Row<kStage>& newest, NextRow& next, int step,
                                             int y, bool counts, int row) {
    constexpr int kFar = kKept / 2;
    // Shuffles whose results the rule never reads are dropped.
    StageInput<Rule, kStage> window[kKept + 1][kColumns + kKept];
#pragma unroll
    for (int j = 0; j <= kKept; ++j) {
#pragma unroll
      for (int i = -kFar; i < kColumns + kFar; ++i) {
        const int own = (i + kColumns) % kColumns;
        const auto cell = j < kKept ? kept[j % kKept].cell[own] : newest.cell[own];
        window[j][i + kFar] = i == own ? cell : from_lane(cell, i < 0 ? -1 : 1);
      }
    }
    const auto around = [&](int i) {
      return StageBlock<Rule, kStage>::of(
          [&](int dx, int dy) { return window[kFar + dy][kFar + i + dx]; });
    };
    if constexpr (kStage == 0 && kMeasuresSources<Rule>) {
      const auto measure_all = [&](auto sink) {
#pragma unroll
        for (int i = 0; i < kColumns; ++i) {
          measure_around(Context<Rule>{rule_, pass_, totals[step].faults, false}, around(i), step,
                         column_ + i, y, sink);
        }
      };
      if (counts)
        gather_cells(rule_, Gather<std::uint32_t>{{totals[step], records()}}, measure_all);
    }
    std::uint32_t row_faults = 0;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      next.cell[i] = update_cell<kStage, kShortcut>(Context<Rule>{rule_, pass_, row_faults, false},
                                                    around(i), step, column_ + i, y);
    }
    if (static_cast<unsigned>(row - kLag) < static_cast<unsigned>(own_rows_)) faults |= row_faults;
  }

  const Rule& rule_;
  const Pass& pass_;
  const int column_;
  const int top_;
  const int own_rows_;
  int first_counted_;  ///< from top_
  int counted_rows_;
};

template <class Rule, StripKind kKind>
__global__ void __launch_bounds__(kStripThreads, StripShape<Rule>::kWarps / kStripWarps)
    strip_kernel(const __grid_constant__ StripLaunch<Rule> launch) {
  constexpr int kDepth = Strip<Rule, kKind>::kDepth;
  const Pass& pass = launch.pass;
  const BlockTotals<kDepth * kStripWarps * kMostPartialWords> block(pass.format, kDepth);
  const std::int64_t warp = std::int64_t{blockIdx.x} * kStripWarps + threadIdx.x / cuda::kWarpLanes;
  const WarpTiling::Lane lane =
      launch.tiling.lane(pass.geometry, warp, threadIdx.x % cuda::kWarpLanes);
  await_last_kernel();
  admit_next_kernel();
  if (OnCells<Rule> && has_stopped(pass)) return;
  if (__any_sync(cuda::kWholeWarp, lane.owns)) {
    Strip<Rule, kKind> strip(launch.rule, pass, launch.tiling, lane);
    strip.run(launch.tiling.chunk_rows);
#pragma unroll
    for (int step = 0; step < kDepth; ++step)
      flush_totals(launch.rule, strip.totals[step], strip.records(), block.level(step));
    pass.report(strip.faults);
  }
  if (pass.measures())
    block.publish(pass.partials - (kMeasuresSources<Rule> ? pass.format.words : 0), kDepth);
}

}  // namespace tessera::lattice
