// One stage a pass, for a radius too wide for registers. A block reads a box of cells into shared
// memory, with the walls built in, and works out each convolution for all of its cells at once.
#pragma once

#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/engine/plain.hpp"

namespace tessera::lattice {

template <class Rule, int kStage>
struct Box {
  using Cell = StageInput<Rule, kStage>;
  static constexpr int kThreads = kBoxThreads;
  static constexpr int kColumns = 64;
  /// On a line, the box's rows are stretches of the one row, one after another.
  static constexpr int kRows = kBoxRows;
  static constexpr int kAcross = kRadius<Rule, kStage>;
  static constexpr int kDown = kRadiusY<Rule, kStage>;
  static constexpr int kWidth = kColumns + 2 * kAcross;
  static constexpr int kCells = round_up(kWidth * (kRows + 2 * kDown), 4);

  // A thread convolves a stretch of a row. A warp's lanes take different rows, four words at a
  // time, so pitches are odd multiples of four.
  static constexpr int kStretch = kColumns * kRows / kThreads;
  static constexpr int kLargestRadius = lattice::kLargestRadius<Rule>;
  static constexpr int kValuesPitch = (divide_up(kColumns + 2 * kLargestRadius + 4, 4) | 1) * 4;
  static constexpr int kValues = kValuesPitch * (kRows + 2 * kDown);
  static constexpr int kSumsPitch = kColumns + 4;
  static constexpr int kSums = kSumsPitch * kRows;
  static constexpr int kRealBytes = kHasDoubles<Cell> ? 8 : 4;

  static constexpr std::int64_t shared_bytes(int convolutions) {
    return std::int64_t{4} * kCells * kCellPlanes<Cell> +
           (convolutions > 0 ? std::int64_t{kRealBytes} * (kValues + convolutions * kSums) : 0);
  }

  __device__ __forceinline__ static std::uint32_t* words() {
    extern __shared__ __align__(16) std::uint32_t box_words[];
    return box_words;
  }
  template <class Real>
  __device__ __forceinline__ static Real* values() {
    return reinterpret_cast<Real*>(words() + kCells * kCellPlanes<Cell>);
  }
  template <class Real>
  __device__ __forceinline__ static Real* sums(int index) {
    return reinterpret_cast<Real*>(values<char>() + kRealBytes * (kValues + index * kSums));
  }

  __device__ __forceinline__ static WordsAt<std::uint32_t> words_at(int i, int j) {
    return {words() + (j + kDown) * kWidth + i + kAcross, kCells};
  }

  struct Cells {
    static constexpr int kRadius = kAcross;
    int i;
    int j;
    const Convolutions& known;

    [[nodiscard]] TESSERA_RULE Cell at([[maybe_unused]] int dx, [[maybe_unused]] int dy) const {
#ifdef __CUDA_ARCH__
      return to_cell<Cell>(words_at(i + dx, j + dy));
#else
      return {};
#endif
    }

    template <class Real>
    TESSERA_RULE bool convolved(const Weights<Real>& weights, int plane,
                                [[maybe_unused]] Real& sum) const {
      const int index = known.find(weights.taps.data(), plane);
#ifdef __CUDA_ARCH__
      if (index >= 0) sum = sums<Real>(index)[j * kSumsPitch + i];
#endif
      return index >= 0;
    }
  };

  /// The whole block runs `update` on the same cell with this, so that all make the same calls.
  struct ConvolvingCells : Cells {
    Convolutions& found;
    int room;

    template <class Real>
    TESSERA_RULE bool convolved(const Weights<Real>& weights, int plane, Real& /*sum*/) const {
      const int index = found.add(weights.taps.data(), plane, room);
#ifdef __CUDA_ARCH__
      if (index >= 0 && weights.reach <= kAcross) convolve(weights, plane, sums<Real>(index));
#endif
      return true;
    }
  };

  template <class Real>
  struct alignas(16) Four {
    Real value[4];
  };

  /// kTaps weights of one row, on a whole stretch.
  template <int kTaps, class Real>
  __device__ __forceinline__ static void add_taps(const Real* taps, const Real* cells,
                                                  Real (&sums)[kStretch]) {
    Four<Real> weights[kTaps / 4];
    Four<Real> seen[(kStretch + kTaps) / 4];
#pragma unroll
    for (int four = 0; four < kTaps / 4; ++four)
      weights[four] = reinterpret_cast<const Four<Real>*>(taps)[four];
#pragma unroll
    for (int four = 0; four < (kStretch + kTaps) / 4; ++four)
      seen[four] = reinterpret_cast<const Four<Real>*>(cells)[four];
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
#pragma unroll
      for (int i = 0; i < kStretch; ++i) {
        sums[i] = tessera::fma(weights[tap / 4].value[tap % 4],
                               seen[(i + tap) / 4].value[(i + tap) % 4], sums[i]);
      }
    }
  }

  template <class Real>
  __device__ __forceinline__ static void convolve(const Weights<Real>& weights, int plane,
                                                  Real* results) {
    __syncthreads();
#pragma unroll 4
    for (int index = threadIdx.x; index < kValues; index += kThreads) {
      const int i = index % kValuesPitch - kLargestRadius;
      const bool held = i >= -kAcross && i < kColumns + kAcross;
      values<Real>()[index] = held ? Real(read_member<sizeof(Real) == 8>(
                                         words_at(i, index / kValuesPitch - kDown), plane))
                                   : 0;
    }
    __syncthreads();
    const int j = threadIdx.x % kRows;
    const int first = threadIdx.x / kRows * kStretch;
    Real sums[kStretch] = {};
    const auto* const spans = weights.spans.data() + weights.radius_y;
    auto next_span = spans[-kDown];
#pragma unroll 1
    for (int dy = -kDown; dy <= kDown; ++dy) {
      const auto span = next_span;
      next_span = spans[tessera::min(dy + 1, +kDown)];
      const Real* const taps = weights.taps.data() + (dy + weights.radius_y) * weights.pitch();
      const Real* const cells = values<Real>() + (j + kDown + dy) * kValuesPitch + first;
      int tap = span.first & ~3;
#pragma unroll 1
      for (; tap + 12 < span.end; tap += 16) add_taps<16>(taps + tap, cells + tap, sums);
      if (tap + 4 < span.end) {
        add_taps<8>(taps + tap, cells + tap, sums);
        tap += 8;
      }
      if (tap < span.end) add_taps<4>(taps + tap, cells + tap, sums);
    }
#pragma unroll
    for (int i = 0; i < kStretch; i += 4) {
      *reinterpret_cast<Four<Real>*>(results + j * kSumsPitch + first +
                                     i) = {{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}};
    }
    __syncthreads();
  }

  static constexpr int kTileColumns = kOnLine<Rule> ? kColumns * kRows : kColumns;
};

template <class Rule, int kStage>
__global__ void __launch_bounds__(Box<Rule, kStage>::kThreads)
    box_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
               int convolutions) {
  using Own = Box<Rule, kStage>;
  if (has_stopped(pass)) return;
  const Geometry& geometry = pass.geometry;
  const RowRange rows = rows_of_stage<Rule, kStage>(pass);
  const int across = divide_up(geometry.columns, +Own::kTileColumns);
  const int left = static_cast<int>(blockIdx.x % across) * Own::kTileColumns;
  const int top = rows.first + static_cast<int>(blockIdx.x / across) * Own::kRows;
  const auto column_of = [&](int i, int j) {
    return left + i + (kOnLine<Rule> ? j * Own::kColumns : 0);
  };
  const auto row_of = [&](int j) { return top + (kOnLine<Rule> ? 0 : j); };

  const auto fill = [&](auto fetch) {
#pragma unroll 8
    for (int index = threadIdx.x; index < Own::kWidth * (Own::kRows + 2 * Own::kDown);
         index += Own::kThreads) {
      const int j = index / Own::kWidth - Own::kDown;
      const auto words =
          to_words(fetch(column_of(index % Own::kWidth - Own::kAcross, j), row_of(j)));
#pragma unroll
      for (int plane = 0; plane < words.kCount; ++plane)
        Own::words()[plane * Own::kCells + index] = words[plane];
    }
  };
  const RowRange plain_rows =
      geometry.wraps_y() ? pass.held : pass.held.within({0, geometry.height});
  if (left >= Own::kAcross && left + Own::kTileColumns + Own::kAcross <= geometry.columns &&
      plain_rows.holds(row_of(-Own::kDown)) &&
      plain_rows.holds(row_of(Own::kRows + Own::kDown - 1))) {
    const std::uint32_t* const first = stage_row<Rule, kStage>(pass, top);
    fill([&](int column, int row) {
      const std::int64_t plane = std::int64_t{row - top} * kCellPlanes<typename Own::Cell>;
      return to_cell<typename Own::Cell>(
          WordsAt<std::uint32_t>{first + plane * geometry.pitch + column, geometry.pitch});
    });
  } else if (geometry.wraps_x() && geometry.wraps_y()) {
    fill([&](int column, int row) {
      return stored_cell<Rule, kStage>(pass, wrap(column, geometry.width), row);
    });
  } else {
    fill([&](int column, int row) { return cell_anywhere<kStage>(rule, pass, column, row); });
  }
  __syncthreads();

  std::uint32_t faults = 0;
  Convolutions known;
  if constexpr (HasFeatures<Rule>) {
    std::uint32_t ignored = 0;
    update_cell<kStage>(Context<Rule>{rule, pass, ignored},
                        typename Own::ConvolvingCells{{0, 0, known}, known, convolutions}, 0, left,
                        geometry.y_of(top));
  }
  const int i = threadIdx.x % Own::kColumns;
#pragma unroll 1
  for (int j = threadIdx.x / Own::kColumns; j < Own::kRows; j += Own::kThreads / Own::kColumns) {
    if (column_of(i, j) >= geometry.columns || row_of(j) >= rows.end) break;
    __builtin_assume(row_of(j) >= pass.held.first && row_of(j) < pass.held.end);
    step_word<kStage>(Context<Rule>{rule, pass, faults}, typename Own::Cells{i, j, known},
                      column_of(i, j), row_of(j));
  }
  pass.report(faults);
}

}  // namespace tessera::lattice
