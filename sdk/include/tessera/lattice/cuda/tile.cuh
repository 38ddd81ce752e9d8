// Any number of steps on a tile that a block keeps in registers. Each thread holds a few cells, and
// shows its outer ones to its neighbours in shared memory, with one barrier a stage. This serves
// small grids, batches of them, patches, and the rims of large grids. Walls cost next to nothing,
// and a tile that holds a whole grid has no halo.
#pragma once

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/cuda/row_reader.cuh"
#include "tessera/lattice/engine/gpu_shapes.hpp"
#include "tessera/lattice/engine/plain.hpp"
#include "tessera/lattice/engine/tile_cover.hpp"

namespace tessera::lattice {

/// Where a thread's outer cells lie in its slot.
template <class Rule, int kRows, int kStage>
struct OuterCells {
  static constexpr int kColumns = TileShape<Rule>::kColumns;
  static constexpr int kAcross = kRadius<Rule, kStage>;
  static constexpr int kDown = kRadiusY<Rule, kStage>;
  static constexpr int kInnerColumns = tessera::max(kColumns - 2 * kAcross, 0);
  static constexpr int kInnerRows = tessera::max(kRows - 2 * kDown, 0);
  static constexpr int kShown = kSeenPlanes<StageInput<Rule, kStage>>;
  static constexpr int kWords = (kColumns * kRows - kInnerColumns * kInnerRows) * kShown;

  TESSERA_RULE static constexpr bool in_inner_row(int j) { return j >= kDown && j < kRows - kDown; }
  TESSERA_RULE static constexpr bool holds(int i, int j) {
    return !in_inner_row(j) || i < kAcross || i >= kColumns - kAcross;
  }
  TESSERA_RULE static constexpr int word_of(int i, int j) {
    const int rows_passed =
        tessera::clamp(j - kDown, 0, +kInnerRows) + (in_inner_row(j) && i >= kAcross ? 1 : 0);
    return (j * kColumns + i - rows_passed * kInnerColumns) * kShown;
  }
};

/// Odd, so that the threads of a warp use different banks.
template <class Rule, int kRows, std::size_t... kStage>
constexpr int slot_words(std::index_sequence<kStage...> /*stages*/) {
  int words = 0;
  ((words = tessera::max(words, OuterCells<Rule, kRows, kStage>::kWords)), ...);
  return words | 1;
}

template <class Rule, int kRows>
inline constexpr int kSlotWords = slot_words<Rule, kRows>(EachStage<Rule>());

template <class Rule, int kRows>
class ThreadTile {
  static constexpr int kColumns = TileShape<Rule>::kColumns;
  static constexpr std::uint32_t kAllCells = ~0U >> (32 - kColumns * kRows);
  static constexpr std::uint64_t kFaultyArrival = std::uint64_t{1} << 32;
  static constexpr bool kShortcut = kRows > TileShape<Rule>::kFewerRows;
  /// A loop without totals is short, and over two steps its rows are renamed rather than moved.
  static constexpr bool kTakesPairs = (TileShape<Rule>::kRows > TileShape<Rule>::kFewerRows) &&
                                      OnCells<Rule> && (kPlanes<Rule> > 1);
  static constexpr int kPacketWords = tessera::min(kColumns, 4);

  template <int kStage>
  struct Own {
    StageInput<Rule, kStage> cell[kRows][kColumns];
  };

 public:
  __device__ __forceinline__ ThreadTile(const Rule& rule, Pass& pass, const TileCover& cover,
                                        const TileLine::Place& across, const TileLine::Place& down)
      : rule_(rule),
        pass_(pass),
        tiles_(cover.tiles()),
        active_(threadIdx.x < cover.threads()),
        other_slots_(cover.slots() * kSlotWords<Rule, kRows>) {
    const int thread = active_ ? threadIdx.x : 0;
    const int column = thread % cover.x.threads;
    const int row = thread / cover.x.threads;
#pragma unroll
    for (int near = 0; near < 9; ++near) {
      slot_[near] = cover.slot(across, down, column + near % 3 - 1, row + near / 3 - 1) *
                    kSlotWords<Rule, kRows>;
    }
    if (!active_) slot_[4] = cover.spare_slot() * kSlotWords<Rule, kRows>;
    walls_ = wall_if(across.low_wall && column == 0, Side::left) |
             wall_if(across.high_wall && column == cover.x.threads - 1, Side::right) |
             wall_if(down.low_wall && row == 0, Side::top) |
             wall_if(down.high_wall && row == cover.y.threads - 1, Side::bottom);
    record_ = pass.record;
    measures_ = pass.measures() && (kMeasuresSources<Rule> || kMeasuresResults<Rule>);
    const int left = across.origin + column * kColumns;
    top_ = down.origin + row * kRows;
    x_ = wrap(left, pass.geometry.columns);
    y_ = wrap(top_, pass.geometry.height);
    const std::uint32_t columns = active_ ? bits_within(across.own, left, kColumns) : 0;
    const std::uint32_t rows = bits_within(down.own, top_, kRows);
    const std::uint32_t counted_rows = rows & bits_within(pass.counted, top_, kRows);
#pragma unroll
    for (int j = 0; j < kRows; ++j) {
      owned_ |= (rows >> j & 1U) * columns << j * kColumns;
      counted_ |= (counted_rows >> j & 1U) * columns << j * kColumns;
    }
    left_ = left;
  }

  /// Takes passes until `all_steps` are done. For more than one, the grid must be held whole, and
  /// all blocks must be running.
  template <class Totals>
  __device__ __forceinline__ void run(const Totals& block, int all_steps) {
    const int most_held = block.most_steps();
    Own<0> own;
#pragma unroll 1
    for (bool first = true;; first = false) {
      if (first || owned_ != kAllCells)
        own = load(first ? static_cast<int>(pass_.held_index(top_)) : y_);
#pragma unroll
      for (int j = 0; j < kRows; ++j) show_row(own, j);
      if (walls_ != 0) show_walls(own, 0);
      const int steps = pass_.steps;
      int held = 0;
      const auto first_partial = [&](int steps_done) {
        return in_global_memory(pass_.partials) +
               (steps_done - held - (kMeasuresSources<Rule> ? 1 : 0)) * pass_.format.words;
      };
      int step = 0;
      if constexpr (kTakesPairs) {
#pragma unroll 1
        for (; step + 1 < (measures_ ? 0 : steps); step += 2)
          own = take_stages(take_stages(own, step, nullptr), step + 1, nullptr);
      }
#pragma unroll 1
      for (; step < steps; ++step) {
        if (held == most_held) {
          block.publish(first_partial(step), held);
          held = 0;
        }
        own = take_stages(own, step, [&] { return block.level(held++); });
      }
      all_steps -= steps;
      if (all_steps == 0) admit_next_kernel();
      // Hidden from the compiler, which would keep all that follows from them in registers.
      asm volatile("" : "+r"(owned_), "+r"(top_), "+r"(left_), "+r"(y_));
      if (owned_ != 0) store(own);
      pass_.report(faults_);
      std::uint64_t* const partials = first_partial(steps);
      if (all_steps > 0) arrive(tessera::min(steps, all_steps));
      if (measures_) block.publish(partials, held);
      if (all_steps == 0 || !await_other_blocks()) return;
    }
  }

 private:
  __device__ __forceinline__ std::uint32_t wall_if(bool there, Side side) const {
    const auto boundary = static_cast<std::uint32_t>(pass_.geometry.sides.of(side));
    return there && active_ ? boundary << 4 * static_cast<int>(side) : 0;
  }
  /// Periodic where the thread is beside none.
  __device__ __forceinline__ Boundary wall(Side side) const {
    return static_cast<Boundary>(walls_ >> 4 * static_cast<int>(side) & 0xFU);
  }
  __device__ __forceinline__ static std::uint32_t bits_within(RowRange range, int first,
                                                              int count) {
    const auto below = [&](int end) { return (1U << tessera::clamp(end - first, 0, count)) - 1; };
    return below(range.end) & ~below(range.first);
  }
  __device__ __forceinline__ static bool has(std::uint32_t bits, int i, int j) {
    return (bits >> (j * kColumns + i) & 1U) != 0;
  }

  /// A narrow grid may wrap round several times within one thread.
  __device__ __forceinline__ static int after(int index, int count, int size) {
#pragma unroll
    for (int move = 0; move < 8; ++move) {
      if (move < count) index = index + 1 == size ? 0 : index + 1;
    }
    return index;
  }
  __device__ __forceinline__ int x_of(int i) const { return after(x_, i, pass_.geometry.columns); }
  __device__ __forceinline__ int y_of(int j) const { return after(y_, j, pass_.geometry.height); }

  __device__ __forceinline__ bool is_aligned() const {
    return (x_ | pass_.geometry.pitch) % kPacketWords == 0 &&
           x_ + kColumns <= pass_.geometry.columns;
  }

  __device__ __forceinline__ Own<0> load(int held_row) const {
    CellWords<State<Rule>> words[kRows][kColumns];
    const auto read = [&](auto packet) {
      constexpr int kAtOnce = sizeof packet / 4;
      const std::int64_t pitch = pass_.geometry.pitch;
      const std::uint32_t* const source = in_global_memory(pass_.source);
#pragma unroll
      for (int j = 0; j < kRows; ++j) {
        const std::uint32_t* const row =
            source + after(held_row, j, pass_.held.count()) * pitch * kPlanes<Rule>;
#pragma unroll
        for (int word = 0; word < kPlanes<Rule> * kColumns; word += kAtOnce) {
          const int plane = word / kColumns;
          const int i = word % kColumns;
          packet = *reinterpret_cast<const decltype(packet)*>(row + plane * pitch +
                                                              (kAtOnce > 1 ? x_ + i : x_of(i)));
#pragma unroll
          for (int next = 0; next < kAtOnce; ++next) words[j][i + next][plane] = packet.word[next];
        }
      }
    };
    if (kPacketWords > 1 && is_aligned()) {
      read(Packet<kPacketWords>{});
    } else {
      read(Packet<1>{});
    }
    Own<0> own;
    for_each_cell([&](int i, int j) { own.cell[j][i] = to_cell<State<Rule>>(words[j][i]); });
    return own;
  }

  __device__ __forceinline__ void store(const Own<0>& own) {
    const Geometry geometry = pass_.geometry;
    const std::int64_t pitch = geometry.pitch;
    std::uint32_t* const first = in_global_memory(pass_.target_row(top_));
    const auto row_at = [&](int j) { return first + j * pitch * kPlanes<Rule>; };
    constexpr std::uint32_t kFirstRow = (1U << kColumns) - 1;
    const bool owns_whole_rows = owned_ == (owned_ & kAllCells / kFirstRow) * kFirstRow;
    bool nan = false;
    if (kPacketWords > 1 && owns_whole_rows && is_aligned()) {
#pragma unroll
      for (int j = 0; j < kRows; ++j) {
        if (!has(owned_, 0, j)) continue;
        store_packets(own.cell[j], row_at(j) + x_, pitch);
#pragma unroll
        for (int i = 0; i < kColumns; ++i) nan |= has_nan(own.cell[j][i]);
      }
    } else {
      for_each_cell([&](int i, int j) {
        if (!has(owned_, i, j)) return;
        store_word(geometry, to_words(own.cell[j][i]), row_at(j), left_ + i);
        nan |= has_nan(own.cell[j][i]);
      });
    }
    if (nan) faults_ |= kNanFault;
  }

  /// By intrinsics, since the compiler takes an assignment of a Packet apart here.
  __device__ __forceinline__ static void store_packets(const State<Rule> (&cells)[kColumns],
                                                       std::uint32_t* first, std::int64_t pitch) {
#pragma unroll
    for (int word = 0; word < kPlanes<Rule> * kColumns; word += kPacketWords) {
      const int plane = word / kColumns;
      const auto at = [&](int next) { return to_words(cells[word % kColumns + next])[plane]; };
      void* const place = first + plane * pitch + word % kColumns;
      if constexpr (kPacketWords == 4)
        __stwb(static_cast<uint4*>(place), uint4{at(0), at(1), at(2), at(3)});
      if constexpr (kPacketWords == 2) __stwb(static_cast<uint2*>(place), uint2{at(0), at(1)});
    }
  }

  /// The compiler cannot tell where a pointer that was kept in shared memory points.
  template <class Word>
  __device__ __forceinline__ static Word* in_global_memory(Word* words) {
    __builtin_assume(__isGlobal(words));
    return words;
  }

  /// The thread that meets the grid's other blocks. The first ones publish the totals meanwhile.
  __device__ __forceinline__ static bool is_envoy() { return threadIdx.x == blockDim.x - 1; }

  /// Tells the other blocks that this one has stored its pass, and moves on to the next. A fault
  /// counts for so many that all stop waiting, and leave.
  __device__ __forceinline__ void arrive(int next_steps) const {
    const std::uint64_t count = __syncthreads_or(faults_ != 0) != 0 ? kFaultyArrival : 1;
    if (!is_envoy()) return;
    asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(arrivals()), "l"(count)
                 : "memory");
    pass_.skip(1, pass_.steps);
    pass_.steps = next_steps;
  }

  /// Returns false if the run has stopped.
  __device__ __forceinline__ bool await_other_blocks() {
    awaited_ += tiles_;
    std::uint64_t arrived = 0;
    if (is_envoy()) {
      const std::size_t place = arrivals();
      while (arrived < awaited_)
        asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(arrived) : "l"(place) : "memory");
    }
    return __syncthreads_or(arrived >= kFaultyArrival) == 0;
  }

  __device__ __forceinline__ std::size_t arrivals() const {
    return __cvta_generic_to_global(&pass_.stop->arrivals);
  }

  template <class Visit>
  __device__ __forceinline__ static void for_each_cell(const Visit& visit) {
#pragma unroll
    for (int cell = 0; cell < kRows * kColumns; ++cell) visit(cell % kColumns, cell / kColumns);
  }

  /// There are two sets of slots: a stage reads one, and fills the other for the next.
  __device__ __forceinline__ std::uint32_t* slot(int dx, int dy, bool filled) const {
    extern __shared__ std::uint32_t tile_slots[];
    return tile_slots + (filled ? other_slots_ - slots_ : slots_) + slot_[(dy + 1) * 3 + dx + 1];
  }

  template <int kStage>
  __device__ __forceinline__ void show(int dx, int dy, int i, int j,
                                       const StageInput<Rule, kStage>& cell) const {
    using Outer = OuterCells<Rule, kRows, kStage>;
    const auto words = to_words(cell);
#pragma unroll
    for (int plane = 0; plane < Outer::kShown; ++plane)
      slot(dx, dy, true)[Outer::word_of(i, j) + plane] = words[plane];
  }

  template <int kStage>
  __device__ __forceinline__ StageInput<Rule, kStage> shown(int dx, int dy, int i, int j) const {
    using Outer = OuterCells<Rule, kRows, kStage>;
    CellWords<StageInput<Rule, kStage>> words = {};
#pragma unroll
    for (int plane = 0; plane < Outer::kShown; ++plane)
      words[plane] = slot(dx, dy, false)[Outer::word_of(i, j) + plane];
    return to_cell<StageInput<Rule, kStage>>(words);
  }

  /// Fills the slot beyond a wall, or beyond a corner, with what the boundary has there.
  template <int kStage, int kDx, int kDy>
  __device__ __forceinline__ void show_ghosts(const Own<kStage>& own, int step) const {
    constexpr Side kAcross = kDx < 0 ? Side::left : Side::right;
    constexpr Side kDown = kDy < 0 ? Side::top : Side::bottom;
    if (wall(kDx != 0 ? kAcross : kDown) == Boundary::periodic) return;
    for_each_cell([&](int i, int j) {
      const int depth_x = kDx < 0 ? i + 1 : kColumns - i;
      const int depth_y = kDy < 0 ? j + 1 : kRows - j;
      if (kDx != 0 && depth_x > kRadius<Rule, kStage>) return;
      if (kDy != 0 && depth_y > kRadiusY<Rule, kStage>) return;
      const Site site = site_of(pass_, step, x_of(i), y_of(j));
      auto cell = own.cell[j][i];
      if (kDx != 0) cell = beyond_wall(rule_, wall(kAcross), kAcross, depth_x, cell, site);
      if (kDy != 0) cell = beyond_wall(rule_, wall(kDown), kDown, depth_y, cell, site);
      show<kStage>(kDx, kDy, kDx != 0 ? kColumns - 1 - i : i, kDy != 0 ? kRows - 1 - j : j, cell);
    });
    // On bit planes, the walls at the sides lie within a word.
    if constexpr (kDx == 0 && OnCells<Rule>) {
      show_ghosts<kStage, -1, kDy>(own, step);
      show_ghosts<kStage, 1, kDy>(own, step);
    }
  }

  template <int kStage>
  __device__ __forceinline__ void show_row(const Own<kStage>& own, int j) const {
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      if (OuterCells<Rule, kRows, kStage>::holds(i, j)) show<kStage>(0, 0, i, j, own.cell[j][i]);
    }
  }

  template <int kStage>
  __device__ __forceinline__ void show_walls(const Own<kStage>& own, int step) const {
    if constexpr (OnCells<Rule>) {
      show_ghosts<kStage, -1, 0>(own, step);
      show_ghosts<kStage, 1, 0>(own, step);
    }
    if constexpr (!kOnLine<Rule>) {
      show_ghosts<kStage, 0, -1>(own, step);
      show_ghosts<kStage, 0, 1>(own, step);
    }
  }

  template <int kStage>
  __device__ __forceinline__ StageInput<Rule, kStage> fetch(const Own<kStage>& own, int i,
                                                            int j) const {
    const int dx = i < 0 ? -1 : (i >= kColumns ? 1 : 0);
    const int dy = j < 0 ? -1 : (j >= kRows ? 1 : 0);
    if (dx == 0 && dy == 0) return own.cell[j][i];
    return shown<kStage>(dx, dy, i - dx * kColumns, j - dy * kRows);
  }

  template <int kStage>
  __device__ __forceinline__ auto around(const Own<kStage>& own, int i, int j) const {
    return StageBlock<Rule, kStage>::of([&](int dx, int dy) { return fetch(own, i + dx, j + dy); });
  }

  struct BitSource {
    const ThreadTile& tile;
    const Own<0>& own;
    int j;

    __device__ __forceinline__ const State<Rule>& centre() const { return own.cell[j][0]; }

    template <class OfColumn>
    __device__ __forceinline__ auto column(int dx, OfColumn of_column) const {
      return of_column(tile.fetch(own, dx, j - 1), tile.fetch(own, dx, j),
                       tile.fetch(own, dx, j + 1));
    }
  };

  /// As update_bits. With no store or branch between them, the rows share their loads and masks.
  __device__ __forceinline__ Own<0> update_words(const Own<0>& own, int step) const {
    const auto for_each_word = [&](const Own<0>& words, const auto& visit) {
#pragma unroll
      for (int j = 0; j < kRows; ++j) {
        visit(j, bit_cells(pass_, BitSource{*this, words, j}, step, static_cast<std::uint32_t>(x_),
                           y_of(j), true));
      }
    };
    Own<0> next;
    for_each_word(own, [&](int j, const auto& cells) {
      next.cell[j][0] = call_update<0, kShortcut>(rule_, cells);
    });
    if (has_fixed_side_) {
      Own<0> before;  // from the slot, so that `own` need not keep its registers
      for_each_cell([&](int i, int j) { before.cell[j][i] = shown<0>(0, 0, i, j); });
      for_each_word(before, [&](int j, const auto& cells) {
        keep_fixed_bits(pass_.geometry, cells, y_of(j), next.cell[j][0]);
      });
    }
#pragma unroll
    for (int j = 0; j < kRows; ++j) show_row(next, j);
    return next;
  }

  /// measure_cell(i, j, sink) measures one, and returns its faults.
  template <class MeasureCell>
  __device__ __forceinline__ void measure(const WarpPartial& partial,
                                          const MeasureCell& measure_cell) const {
    std::uint32_t counted = counted_;
    asm volatile("" : "+r"(counted));  // or each cell's bit would keep a register
    const auto take = [&](bool record) {
      Accumulator<std::uint32_t> totals;
      totals.clear();
      const auto gather = [&](bool all) {
        gather_cells(rule_, Gather<std::uint32_t>{{totals, record}}, [&](auto sink) {
          for_each_cell([&](int i, int j) {
            const bool counts = all || has(counted, i, j);
            const std::uint32_t faults = measure_cell(i, j, OnlyIf<decltype(sink)>{sink, counts});
            totals.faults |= counts ? faults : 0;
          });
        });
      };
      if (kColumns > 1 && counted == kAllCells) {
        gather(true);
      } else if (kColumns == 1 || counted != 0) {
        gather(false);
      }
      flush_totals(rule_, totals, record, partial);
    };
    if (record_) return take(true);
    take(false);
  }

  /// They never change, so the source still has their values, and so may the thread's slot.
  __device__ __forceinline__ void keep_fixed_cells(Own<0>& own) const {
    const auto fixes = [this](Side side) { return wall(side) == Boundary::fixed; };
    if (!(fixes(Side::left) | fixes(Side::right) | fixes(Side::top) | fixes(Side::bottom))) return;
    for_each_cell([&](int i, int j) {
      if ((i == 0 && fixes(Side::left)) || (i == kColumns - 1 && fixes(Side::right)) ||
          (!kOnLine<Rule> &&
           ((j == 0 && fixes(Side::top)) || (j == kRows - 1 && fixes(Side::bottom))))) {
        own.cell[j][i] =
            kStages<Rule> == 1 ? shown<0>(0, 0, i, j) : stored_cell<Rule>(pass_, x_of(i), top_ + j);
        show<0>(0, 0, i, j, own.cell[j][i]);
      }
    });
  }

  /// next_partial() gives the warp's partial sum for this step, unless it is null.
  template <int kStage, class NextPartial>
  __device__ __forceinline__ Own<0> take_stages(const Own<kStage>& own, int step,
                                                const NextPartial& next_partial) {
    constexpr int kNext = (kStage + 1) % kStages<Rule>;
    constexpr bool kMayMeasure = !std::is_null_pointer_v<NextPartial>;
    __syncthreads();
    slots_ = other_slots_ - slots_;
    if constexpr (kMayMeasure && kStage == 0 && kMeasuresSources<Rule>) {
      const auto measure_cell = [&](int i, int j, auto sink) {
        std::uint32_t faults = 0;
        measure_around(Context<Rule>{rule_, pass_, faults}, around(own, i, j), step, x_of(i),
                       y_of(j), sink);
        return faults;
      };
      if (measures_) measure(next_partial(), measure_cell);
    }
    Own<kNext> next;
    if constexpr (OnBitPlanes<Rule>) {
      next = update_words(own, step);
    } else {
      for_each_cell([&](int i, int j) {
        std::uint32_t faults = 0;
        next.cell[j][i] = update_cell<kStage, kShortcut>(Context<Rule>{rule_, pass_, faults},
                                                         around(own, i, j), step, x_of(i), y_of(j));
        if (has(owned_, i, j)) faults_ |= faults;
        // A row late, since no load may be moved ahead of a store.
        if (i == kColumns - 1 && j > 0) show_row(next, j - 1);
      });
      show_row(next, kRows - 1);
    }
    if constexpr (kNext != 0) {
      if (walls_ != 0) show_walls(next, step);
      return take_stages(next, step, next_partial);
    } else {
      if (walls_ != 0) {
        if constexpr (OnCells<Rule>) keep_fixed_cells(next);
        show_walls(next, step + 1);
      }
      if constexpr (kMayMeasure && kMeasuresResults<Rule>) {
        const auto measure_cell = [&](int i, int j, auto sink) {
          measure_word(rule_, next.cell[j][i], pass_.geometry.used_bits(x_), sink);
          return 0U;
        };
        if (measures_) measure(next_partial(), measure_cell);
      }
      return next;
    }
  }

  const Rule& rule_;
  Pass& pass_;  ///< in shared memory
  const std::uint32_t tiles_;
  const bool active_;
  const int other_slots_;
  const bool has_fixed_side_ = pass_.geometry.sides.has(Boundary::fixed);
  std::uint32_t awaited_ = 0;
  int slots_ = 0;
  int slot_[9];
  std::uint32_t walls_;  ///< four bits a side
  bool record_;
  bool measures_;
  int left_;  ///< these two before wrapping
  int top_;
  int x_;
  int y_;
  // A bit for each cell.
  std::uint32_t owned_ = 0;
  std::uint32_t counted_ = 0;
  std::uint32_t faults_ = 0;
};

/// blockIdx.y is the grid of `batch`, or the one of `patches` for which the first cover stands.
template <class Rule, int kRows>
__global__ void __launch_bounds__(TileShape<Rule>::kMostThreads)
    tile_kernel(const __grid_constant__ TileLaunch<Rule> single, const TileLaunch<Rule>* batch,
                const Patch* patches, TilePass place) {
  __shared__ std::uint64_t words[sizeof(TileLaunch<Rule>) / 8];
  const auto* source =
      reinterpret_cast<const std::uint64_t*>(batch != nullptr ? batch + blockIdx.y : &single);
  for (int word = threadIdx.x; word < sizeof words / 8; word += blockDim.x)
    words[word] = source[word];
  __syncthreads();
  auto& launch = *reinterpret_cast<TileLaunch<Rule>*>(words);
  if (threadIdx.x == 0) {
    launch.pass.skip(place.passes_done, place.steps_done);
    launch.pass.steps = place.steps;
  }
  const BlockTotals<TileShape<Rule>::kMostThreads / cuda::kWarpLanes * kMostPartialWords> block(
      launch.pass.format, place.steps);

  int tile = blockIdx.x;
  const TileCover* cover = launch.covers;
  for (; cover < launch.covers + 3 && tile >= cover->tiles(); ++cover) tile -= cover->tiles();
  const bool exists = tile < cover->tiles();
  if (!exists) cover = launch.covers;
  const Patch area = patches != nullptr ? patches[blockIdx.y] : cover->area;
  const TileLine::Place across =
      cover->x.place(area.columns, tile % tessera::max(cover->x.tiles, 1));
  const TileLine::Place down = cover->y.place(area.rows, tile / tessera::max(cover->x.tiles, 1));
  ThreadTile<Rule, kRows> own(launch.rule, launch.pass, *cover, across, down);

  // Once every block of a rim has begun, the next strips can take no room that it needs.
  place.is_rim ? admit_next_kernel() : await_last_kernel();
  // A block that left for another's fault would be waited for at the end of the pass.
  const bool stopped = OnCells<Rule> && place.all_steps == place.steps && has_stopped(launch.pass);
  if (exists && !stopped && !Patch{across.own, down.own}.empty()) own.run(block, place.all_steps);
  // A rim must not end before its strips. One block sees to that; the others leave their room.
  if (blockIdx.x == gridDim.x - 1) await_last_kernel();
}

}  // namespace tessera::lattice
