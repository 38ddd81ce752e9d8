// Several steps on a tile of a volume, which a block streams through z. Each stage of each step is
// a level, which keeps a few rolling slices in registers. A thread holds a few cells of each: those
// beside them come by shuffle, and those above and below through shared memory, with one barrier a
// level. The compiler drops the neighbours that the rule does not read.
#pragma once

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/cuda/row_reader.cuh"
#include "tessera/lattice/engine/gpu_shapes.hpp"

namespace tessera::lattice {

/// Where the warps show a stage's outer rows: in a ring of slices, with a slot for each warp.
template <class Rule, int kStage>
struct Edges {
  using Shape = VolumeShape<Rule>;
  static constexpr int kRing = 2 * kLargestRadius<Rule> + 1;
  static constexpr int kRows = tessera::min(2 * kRadius<Rule, kStage>, +Shape::kRows);
  static constexpr int kShown = kSeenPlanes<StageInput<Rule, kStage>>;
  static constexpr int kLineWords = cuda::kWarpLanes * Shape::kColumns;
  static constexpr int kSlotWords = kRows * kShown * kLineWords;
  /// Warps beyond a wall, whose own slots are filled for them, all write to the last, which nothing
  /// reads. That is faster than a branch.
  static constexpr int kSliceWords = (Shape::kWarps + 1) * kSlotWords;

  TESSERA_RULE static constexpr bool holds(int j) {
    return j < kRadius<Rule, kStage> || j >= Shape::kRows - kRadius<Rule, kStage>;
  }
  TESSERA_RULE static constexpr int word_of(int j, int plane) {
    return ((j < kRadius<Rule, kStage> ? j : j - Shape::kRows + kRows) * kShown + plane) *
           kLineWords;
  }
};

template <class Rule, std::size_t... kStage>
constexpr int edge_words(std::index_sequence<kStage...> /*stages*/) {
  return (0 + ... + (Edges<Rule, kStage>::kRing * Edges<Rule, kStage>::kSliceWords));
}

/// Of the first stages, by default all of a step.
template <class Rule, int kFirstStages = kStages<Rule>>
inline constexpr int kEdgeWords = edge_words<Rule>(std::make_index_sequence<kFirstStages>());

template <class Rule, bool kMeasuring>
class VolumeThread {
  using Shape = VolumeShape<Rule>;
  static constexpr int kDepth = kMeasuring ? Shape::kMeasuringDepth : Shape::kDepth;
  static constexpr int kColumns = Shape::kColumns;
  static constexpr int kRows = Shape::kRows;
  static constexpr int kRing = Edges<Rule, 0>::kRing;

  template <int kStage>
  struct Row {
    StageInput<Rule, kStage> cell[kColumns];
  };
  template <int kStage>
  struct Slice {
    Row<kStage> row[kRows];
  };
  /// What a step's stages, from this one on, keep from turn to turn. The oldest comes first.
  template <int kStage, bool kExists = (kStage < kStages<Rule>)>
  struct Windows {
    Slice<kStage> slice[2 * kRadius<Rule, kStage>];
    Windows<kStage + 1> later;
  };
  template <int kStage>
  struct Windows<kStage, false> {};
  /// All the rows that a thread's cells can see, in its own columns.
  template <int kStage>
  struct Near {
    Row<kStage> row[2 * kRadius<Rule, kStage> + 1][kRows + 2 * kRadius<Rule, kStage>];
  };

 public:
  using Totals = StepTotals<Shape::kWarps * cuda::kWarpLanes>;

  __device__ __forceinline__ VolumeThread(const Rule& rule, const Pass& pass,
                                          const VolumeCover& cover, const Totals& block)
      : rule_(rule),
        pass_(pass),
        block_(block),
        slices_(cover.chunk(blockIdx.x / cover.x.tiles / cover.y.tiles)) {
    const Geometry& geometry = pass.geometry;
    const VolumeAxis::Place across = cover.x.place(blockIdx.x % cover.x.tiles);
    const VolumeAxis::Place down = cover.y.place(blockIdx.x / cover.x.tiles % cover.y.tiles);
    left_ = across.origin + lane() * kColumns;
    top_ = down.origin + warp() * kRows;
    const auto meets_wall = [](bool wraps, int origin, int span, int size) {
      return !wraps && (origin < 0 || origin + span > size);
    };
    meets_sides_ =
        meets_wall(geometry.wraps_x(), across.origin, cuda::kWarpLanes * kColumns, geometry.width);
    meets_ends_ =
        meets_wall(geometry.wraps_y(), down.origin, Shape::kWarps * kRows, geometry.height);
    slot_ = meets_ends_ && (top_ + kRows <= 0 || top_ >= geometry.height) ? Shape::kWarps : warp();
#pragma unroll
    for (int i = 0; i < kColumns; ++i)
      x_[i] = place_of(left_ + i, geometry.width, geometry.wraps_x());
    const int column = wrap(left_, geometry.width);
#pragma unroll
    for (int j = 0; j < kRows; ++j) {
      y_[j] = place_of(top_ + j, geometry.height, geometry.wraps_y());
      first_byte_[j] = byte_of(y_[j], column);
    }
    second_byte_ = 4U * (wrap(left_ + 1, geometry.width) - column);
    prefetched_byte_ = byte_of(place_of(top_ + lane() % kRows, geometry.height, geometry.wraps_y()),
                               lane() / kRows % kPlanes<Rule> * geometry.pitch + column);
    for_each_cell([&](int i, int j) {
      if (across.own.holds(left_ + i) && down.own.holds(top_ + j)) owned_ |= bit(i, j);
      if (geometry.fixes_column(x_[i]) || geometry.fixes_row(y_[j])) fixed_ |= bit(i, j);
    });
#pragma unroll
    for (auto& level : totals_) level.clear();
  }

  __device__ __forceinline__ void run() {
    const RowRange turns = slices_.widened(pass_.steps * kReach<Rule>);
    const RowRange plain = turns.within(plain_turns());
    Windows<0> windows[kDepth] = {};
    coming_ = source_slice(turns.first);
    Slice<0> ahead = load_next<false>();
    for (int newest = turns.first; newest < turns.end;) {
#pragma unroll 1
      while (plain.holds(newest)) take_turn<true>(windows, ahead, newest++);
      if (newest < turns.end) take_turn<false>(windows, ahead, newest++);
    }
    pass_.report(faults_);
    if constexpr (kMeasuring) {
#pragma unroll
      for (int step = 0; step < kDepth; ++step) {
        if (step < pass_.steps)
          flush_totals(rule_, totals_[step], pass_.record, block_.level(step));
      }
    }
  }

 private:
  /// Most turns meet no wall, and asking would cost as much as a small rule.
  __device__ __forceinline__ RowRange plain_turns() const {
    if (meets_sides_ || meets_ends_ || has_fixed_cells_ || !in_packets() || pass_.steps != kDepth)
      return {};
    constexpr int kWholeReach = kDepth * kReach<Rule>;
    if (pass_.geometry.wraps_z()) return slices_.widened(kWholeReach);
    return {kWholeReach + kLargestRadius<Rule>, pass_.geometry.depth - kLargestRadius<Rule>};
  }

  template <bool kPlain>
  __device__ __forceinline__ void take_turn(Windows<0> (&windows)[kDepth], Slice<0>& ahead,
                                            int newest) {
    const int steps = kPlain ? kDepth : pass_.steps;
    Slice<0> slice = ahead;
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      // The later it is loaded, the longer the levels have its registers.
      if (step == (kPlain ? kDepth - 1 : 0)) ahead = load_next<kPlain>();
      if (step == 0 || step < steps)
        slice = take_stages<kPlain>(windows[step], slice, step, newest - step * kReach<Rule>);
    }
    const int made = newest - steps * kReach<Rule>;
    if (made >= slices_.first) store<kPlain>(slice, made);
    ring_ = ring_ + 1 == kRing ? 0 : ring_ + 1;
  }

  __device__ __forceinline__ static int lane() { return threadIdx.x % cuda::kWarpLanes; }
  __device__ __forceinline__ static int warp() { return threadIdx.x / cuda::kWarpLanes; }
  __device__ __forceinline__ static std::uint32_t bit(int i, int j) {
    return 1U << (j * kColumns + i);
  }
  __device__ __forceinline__ bool owns(int i, int j) const { return (owned_ & bit(i, j)) != 0; }
  /// Only the first mirror image matters.
  __device__ __forceinline__ static int place_of(int index, int size, bool wraps) {
    if (wraps) return wrap(index, size);
    return tessera::clamp(tessera::min(tessera::max(index, -1 - index), 2 * size - 1 - index), 0,
                          size - 1);
  }

  template <class Visit>
  __device__ __forceinline__ static void for_each_cell(const Visit& visit) {
#pragma unroll
    for (int cell = 0; cell < kRows * kColumns; ++cell) visit(cell % kColumns, cell / kColumns);
  }

  __device__ __forceinline__ bool in_packets() const {
    return pass_.geometry.width % kColumns == 0;
  }

  /// In a slice, which `cover_volume` keeps within 4 GiB.
  __device__ __forceinline__ std::uint32_t byte_of(int y, int word) const {
    return 4U * (y * static_cast<int>(pass_.geometry.row_words()) + word);
  }
  __device__ __forceinline__ const char* source_slice(int z) const {
    return reinterpret_cast<const char*>(pass_.source_row(z * pass_.geometry.height));
  }

  /// Also has the cache fetch the slice after it, which goes on from the first past the last.
  template <bool kPlain>
  __device__ __forceinline__ Slice<0> load_next() {
    const Slice<0> slice = load<kPlain>(coming_);
    coming_ += slice_bytes_;
    if (coming_ == source_end_) coming_ = reinterpret_cast<const char*>(pass_.source);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(coming_ + prefetched_byte_));
    return slice;
  }

  template <bool kPlain>
  __device__ __forceinline__ Slice<0> load(const char* source) const {
    const Geometry& geometry = pass_.geometry;
    CellWords<State<Rule>> words[kRows][kColumns];
    const auto read = [&](auto packet) {
      constexpr int kAtOnce = sizeof packet / 4;
#pragma unroll
      for (int i = 0; i < kColumns; i += kAtOnce) {
        const std::uint32_t beside = i == 0 ? 0 : second_byte_;
#pragma unroll
        for (int line = 0; line < kRows * kPlanes<Rule>; ++line) {
          const int j = line / kPlanes<Rule>;
          const int plane = line % kPlanes<Rule>;
          packet = *reinterpret_cast<const decltype(packet)*>(
              source + (first_byte_[j] + 4U * plane * geometry.pitch + beside));
#pragma unroll
          for (int next = 0; next < kAtOnce; ++next) words[j][i + next][plane] = packet.word[next];
        }
      }
    };
    if (kPlain || in_packets()) {
      read(Packet<kColumns>{});
    } else {
      read(Packet<1>{});
    }
    Slice<0> slice;
    for_each_cell([&](int i, int j) { slice.row[j].cell[i] = to_cell<State<Rule>>(words[j][i]); });
    return slice;
  }

  template <bool kPlain>
  __device__ __forceinline__ void store(const Slice<0>& slice, int z) {
    auto* const target = reinterpret_cast<char*>(pass_.target_row(z * pass_.geometry.height));
    const int pitch = pass_.geometry.pitch;
    const auto write = [&](auto packet) {
      constexpr int kAtOnce = sizeof packet / 4;
      for_each_cell([&](int i, int j) {
        if (i % kAtOnce != 0 || !owns(i, j)) return;
        bool nan = false;
#pragma unroll
        for (int next = 0; next < kAtOnce; ++next) nan |= has_nan(slice.row[j].cell[i + next]);
        if (nan) faults_ |= kNanFault;
#pragma unroll
        for (int plane = 0; plane < kPlanes<Rule>; ++plane) {
#pragma unroll
          for (int next = 0; next < kAtOnce; ++next)
            packet.word[next] = to_words(slice.row[j].cell[i + next])[plane];
          const std::uint32_t byte = first_byte_[j] + (i == 0 ? 0 : second_byte_);
          *reinterpret_cast<decltype(packet)*>(target + (byte + 4U * plane * pitch)) = packet;
        }
      });
    };
    if (kPlain || in_packets()) {
      write(Packet<kColumns>{});
    } else {
      write(Packet<1>{});
    }
  }

  template <int kStage>
  __device__ __forceinline__ Packet<kColumns>& edge(int step, int age, int slot, int j,
                                                    int plane) const {
    using Own = Edges<Rule, kStage>;
    extern __shared__ uint4 volume_edges[];
    const int slice = ring_ >= age ? ring_ - age : ring_ - age + kRing;
    return *reinterpret_cast<Packet<kColumns>*>(reinterpret_cast<std::uint32_t*>(volume_edges) +
                                                step * kEdgeWords<Rule> + kEdgeWords<Rule, kStage> +
                                                slice * Own::kSliceWords + slot * Own::kSlotWords +
                                                Own::word_of(j, plane) + lane() * kColumns);
  }

  template <int kStage>
  __device__ __forceinline__ void show(const Row<kStage>& row, int step, int slot, int j) const {
#pragma unroll
    for (int plane = 0; plane < Edges<Rule, kStage>::kShown; ++plane) {
      Packet<kColumns> packet;
#pragma unroll
      for (int i = 0; i < kColumns; ++i) packet.word[i] = to_words(row.cell[i])[plane];
      edge<kStage>(step, 0, slot, j, plane) = packet;
    }
  }

  template <int kStage>
  __device__ __forceinline__ Row<kStage> shown(int step, int age, int slot, int j) const {
    CellWords<StageInput<Rule, kStage>> words[kColumns] = {};
#pragma unroll
    for (int plane = 0; plane < Edges<Rule, kStage>::kShown; ++plane) {
      const Packet<kColumns> packet = edge<kStage>(step, age, slot, j, plane);
#pragma unroll
      for (int i = 0; i < kColumns; ++i) words[i][plane] = packet.word[i];
    }
    Row<kStage> row;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) row.cell[i] = to_cell<StageInput<Rule, kStage>>(words[i]);
    return row;
  }

  template <class Cell>
  __device__ __forceinline__ static Cell in_lane(const Cell& cell, int other) {
    auto words = to_words(cell);
#pragma unroll
    for (int plane = 0; plane < kSeenPlanes<Cell>; ++plane)
      words[plane] = __shfl_sync(cuda::kWholeWarp, words[plane], other);
    return to_cell<Cell>(words);
  }

  template <int kStage>
  __device__ __forceinline__ Row<kStage> beyond(Row<kStage> row, Side side, int distance, int step,
                                                Line line) const {
    const Boundary boundary = pass_.geometry.sides.of(side);
#pragma unroll
    for (int i = 0; i < kColumns; ++i)
      row.cell[i] = beyond_wall(rule_, boundary, side, distance, row.cell[i],
                                site_of(pass_, step, x_[i], line));
    return row;
  }

  /// The lane beyond a side wall takes the mirror image of the one beside it.
  template <int kStage>
  __device__ __forceinline__ void mend_sides(Slice<kStage>& slice, int step, int z) const {
    const bool on_left = left_ + kColumns == 0;
    const bool is_ghost = on_left || left_ == pass_.geometry.width;
    const Side side = on_left ? Side::left : Side::right;
    const Boundary boundary = on_left ? pass_.geometry.sides.left : pass_.geometry.sides.right;
    const Slice<kStage> before = slice;
    for_each_cell([&](int i, int j) {
      const auto image = in_lane(before.row[j].cell[kColumns - 1 - i], lane() + (on_left ? 1 : -1));
      if (is_ghost)
        slice.row[j].cell[i] = beyond_wall(rule_, boundary, side, on_left ? kColumns - i : i + 1,
                                           image, site_of(pass_, step, x_[i], {y_[j], z}));
    });
  }

  /// A warp beside the top or the bottom fills the slot of the one beyond it.
  template <int kStage>
  __device__ __forceinline__ void show_ghost_rows(const Slice<kStage>& slice, int step,
                                                  int z) const {
#pragma unroll
    for (int j = 0; j < kRadius<Rule, kStage>; ++j) {
      const int last = kRows - 1 - j;
      if (top_ == 0 && warp() > 0)
        show(beyond(slice.row[j], Side::top, j + 1, step, {y_[j], z}), step, warp() - 1, last);
      if (top_ + kRows == pass_.geometry.height && warp() + 1 < Shape::kWarps)
        show(beyond(slice.row[last], Side::bottom, j + 1, step, {y_[last], z}), step, warp() + 1,
             j);
    }
  }

  /// Replaces the slices that lie beyond the front or the back.
  template <int kStage>
  __device__ __forceinline__ void mend_slices(Near<kStage>& near, int step, int z) const {
    constexpr int kFar = kRadius<Rule, kStage>;
    const Geometry& geometry = pass_.geometry;
#pragma unroll
    for (int way = -1; way <= 1; way += 2) {
#pragma unroll
      for (int gap = 0; gap < kFar; ++gap) {
        if (z != (way < 0 ? gap : geometry.depth - 1 - gap)) continue;
#pragma unroll
        for (int distance = 1; gap + distance <= kFar; ++distance) {
          const int image = way * (gap + 1 - distance);
#pragma unroll
          for (int j = 0; j < kRows + 2 * kFar; ++j) {
            const Line line(place_of(top_ + j - kFar, geometry.height, geometry.wraps_y()),
                            z + image);
            near.row[kFar + way * (gap + distance)][j] =
                beyond(near.row[kFar + image][j], way < 0 ? Side::front : Side::back, distance,
                       step, line);
          }
        }
      }
    }
  }

  /// measure_cell(i, j, sink) measures one, and returns its faults.
  template <class MeasureCell>
  __device__ __forceinline__ void measure(int step, int z, const MeasureCell& measure_cell) {
    if (!slices_.holds(z) || !pass_.counted.holds(z * pass_.geometry.height)) return;
    Accumulator<std::uint32_t>& totals = totals_[step];
    const auto measure_all = [&](auto sink) {
      for_each_cell([&](int i, int j) {
        const std::uint32_t faults = measure_cell(i, j, OnlyIf<decltype(sink)>{sink, owns(i, j)});
        totals.faults |= owns(i, j) ? faults : 0;
      });
    };
    // Asked once, and not for each term.
    if (pass_.record)
      return gather_cells(rule_, Gather<std::uint32_t>{{totals, true}}, measure_all);
    gather_cells(rule_, Gather<std::uint32_t>{{totals, false}}, measure_all);
  }

  /// They never change, so the source still has their values.
  __device__ __forceinline__ void keep_fixed_cells(Slice<0>& slice, int z) const {
    const bool all = z >= 0 && pass_.geometry.fixes_slice(z);
    if (!all && fixed_ == 0) return;
    const Slice<0> kept = load<false>(source_slice(z));
    for_each_cell([&](int i, int j) {
      if (all || (fixed_ & bit(i, j)) != 0) slice.row[j].cell[i] = kept.row[j].cell[i];
    });
  }

  /// Takes in the slice at `newest`, and gives the step's result at a reach before that.
  template <bool kPlain, int kStage>
  __device__ __forceinline__ Slice<0> take_stages(Windows<kStage>& windows, Slice<kStage> slice,
                                                  int step, int newest) {
    using Cell = StageInput<Rule, kStage>;
    constexpr int kFar = kRadius<Rule, kStage>;
    constexpr int kNext = (kStage + 1) % kStages<Rule>;
    const Geometry& geometry = pass_.geometry;
    if (!kPlain && meets_sides_) mend_sides(slice, step, wrap(newest, geometry.depth));
    Near<kStage> near;
    const auto gather = [&](int k, const Slice<kStage>& own) {
#pragma unroll
      for (int j = 0; j < kRows; ++j) near.row[k][kFar + j] = own.row[j];
#pragma unroll
      for (int j = 0; j < kFar; ++j) {
        near.row[k][j] =
            shown<kStage>(step, 2 * kFar - k, tessera::max(warp() - 1, 0), kRows - kFar + j);
        near.row[k][kFar + kRows + j] =
            shown<kStage>(step, 2 * kFar - k, tessera::min(warp() + 1, Shape::kWarps - 1), j);
      }
    };
    // The older slices are read before the barrier, which so also guards filling their slots again.
#pragma unroll
    for (int k = 0; k < 2 * kFar; ++k) gather(k, windows.slice[k]);
#pragma unroll
    for (int j = 0; j < kRows; ++j) {
      if (Edges<Rule, kStage>::holds(j)) show(slice.row[j], step, slot_, j);
    }
    if (!kPlain && meets_ends_) show_ghost_rows(slice, step, wrap(newest, geometry.depth));
    __syncthreads();
    gather(2 * kFar, slice);
    const int z = newest - kFar;
    if (!kPlain && !geometry.wraps_z() && (z < kFar || z >= geometry.depth - kFar))
      mend_slices(near, step, z);

    Cell wide[2 * kFar + 1][kRows + 2 * kFar][kColumns + 2 * kFar];
#pragma unroll
    for (int k = 0; k <= 2 * kFar; ++k) {
#pragma unroll
      for (int j = 0; j < kRows + 2 * kFar; ++j) {
        if (k > 0 && j >= kFar && j < kFar + kRows)
          windows.slice[k - 1].row[j - kFar] = near.row[k][j];
#pragma unroll
        for (int i = -kFar; i < kColumns + kFar; ++i) {
          const Cell& own = near.row[k][j].cell[(i + kColumns) % kColumns];
          wide[k][j][kFar + i] =
              i >= 0 && i < kColumns ? own : in_lane(own, lane() + (i < 0 ? -1 : 1));
        }
      }
    }
    const auto around = [&](int i, int j) {
      return StageBlock<Rule, kStage>::of(
          [&](int dx, int dy, int dz) { return wide[kFar + dz][kFar + j + dy][kFar + i + dx]; });
    };

    const int place = wrap(z, geometry.depth);
    if constexpr (kMeasuring && kStage == 0 && kMeasuresSources<Rule>) {
      measure(step, z, [&](int i, int j, auto sink) {
        std::uint32_t faults = 0;
        measure_around(Context<Rule>{rule_, pass_, faults}, around(i, j), step, x_[i],
                       {y_[j], place}, sink);
        return faults;
      });
    }
    Slice<kNext> next;
    for_each_cell([&](int i, int j) {
      std::uint32_t faults = 0;
      next.row[j].cell[i] = update_cell<kStage>(Context<Rule>{rule_, pass_, faults}, around(i, j),
                                                step, x_[i], {y_[j], place});
      if (owns(i, j) && slices_.holds(z)) faults_ |= faults;
    });
    if constexpr (kNext != 0) {
      return take_stages<kPlain>(windows.later, next, step, z);
    } else {
      if (!kPlain && has_fixed_cells_) keep_fixed_cells(next, z);
      if constexpr (kMeasuring && kMeasuresResults<Rule>) {
        measure(step, z, [&](int i, int j, auto sink) {
          measure_word(rule_, next.row[j].cell[i], ~0U, sink);
          return 0U;
        });
      }
      return next;
    }
  }

  const Rule& rule_;
  const Pass& pass_;
  const Totals& block_;
  const RowRange slices_;
  const bool has_fixed_cells_ = pass_.geometry.sides.has(Boundary::fixed);
  // Of the whole block: the side walls, and the top or the bottom.
  bool meets_sides_;
  bool meets_ends_;
  int left_;  ///< these two before wrapping
  int top_;
  int x_[kColumns];
  int y_[kRows];
  std::uint32_t first_byte_[kRows];
  std::uint32_t second_byte_;  ///< from the first of a row, since the grid may wrap between them
  std::uint32_t prefetched_byte_;  ///< the lanes share out their warp's rows and planes
  const char* coming_;
  const std::size_t slice_bytes_ = pass_.geometry.row_bytes() * pass_.geometry.height;
  const char* const source_end_ =
      reinterpret_cast<const char*>(pass_.source) + pass_.geometry.row_bytes() * pass_.held.count();
  int slot_;
  int ring_ = 0;  ///< where the newest slice is shown
  Accumulator<std::uint32_t> totals_[kDepth];

  // A bit for each cell.
  std::uint32_t owned_ = 0;
  std::uint32_t fixed_ = 0;
  std::uint32_t faults_ = 0;
};

template <class Rule>
__global__ void __launch_bounds__(VolumeShape<Rule>::kWarps* cuda::kWarpLanes, 1)
    volume_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                  const __grid_constant__ VolumeCover cover) {
  // Whatever a rule finds in a halo must be a cell, since it might index a table by it.
  extern __shared__ uint4 volume_edges[];
  for (int index = threadIdx.x; index < pass.steps * kEdgeWords<Rule> / 4; index += blockDim.x)
    volume_edges[index] = {};
  const typename VolumeThread<Rule, false>::Totals block(pass.format, pass.steps);
  if (has_stopped(pass)) return;
  if constexpr (kMeasuresSources<Rule> || kMeasuresResults<Rule>) {
    if (pass.measures()) {
      VolumeThread<Rule, true>(rule, pass, cover, block).run();
      block.publish(pass.partials - (kMeasuresSources<Rule> ? pass.format.words : 0), pass.steps);
      return;
    }
  }
  VolumeThread<Rule, false>(rule, pass, cover, block).run();
}

}  // namespace tessera::lattice
