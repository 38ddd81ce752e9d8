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
  /// On a line, the box's rows are stretches of the one row, one after another.
  static constexpr int kRows = kBoxRows;
  static constexpr int kAcross = kRadius<Rule, kStage>;
  static constexpr int kDown = kRadiusY<Rule, kStage>;

  // A warp convolves a whole row of the box, halos included, with a few columns in each lane.
  static constexpr int kLanes = WarpTiling::kLanes;
  static constexpr int kLaneColumns = 4;
  static constexpr bool kConvolves = HasFeatures<Rule> && kAcross <= 48;
  static constexpr int kWidth = kConvolves ? kLanes * kLaneColumns : 64 + 2 * kAcross;
  static constexpr int kColumns = kWidth - 2 * kAcross;
  static constexpr int kCells = kWidth * (kRows + 2 * kDown);
  static constexpr int kSumsBytes = kConvolves ? kWidth * kRows * (kHasDoubles<Cell> ? 8 : 4) : 0;

  static constexpr std::int64_t shared_bytes(int convolutions) {
    return std::int64_t{4} * kCells * kCellPlanes<Cell> + std::int64_t{convolutions} * kSumsBytes;
  }

  __device__ __forceinline__ static std::uint32_t* words() {
    extern __shared__ __align__(16) std::uint32_t box_words[];
    return box_words;
  }
  template <class Real>
  __device__ __forceinline__ static Real* sums(int index) {
    return reinterpret_cast<Real*>(words() + kCells * kCellPlanes<Cell> + index * kSumsBytes / 4);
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
      if (index >= 0) sum = sums<Real>(index)[j * kWidth + kAcross + i];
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

  template <class Value>
  struct alignas(16) Four {
    Value value[kLaneColumns];
  };

  template <class Real>
  __device__ __forceinline__ static Four<Real> read_lane(int plane, int j) {
    const auto* const low = reinterpret_cast<const Four<std::uint32_t>*>(
        words() + plane * kCells + (j + kDown) * kWidth + threadIdx.x % kLanes * kLaneColumns);
    const Four<std::uint32_t> planes[] = {low[0], low[sizeof(Real) == 8 ? kCells / 4 : 0]};
    Four<Real> cells;
#pragma unroll
    for (int i = 0; i < kLaneColumns; ++i) {
      cells.value[i] = Real(read_member<sizeof(Real) == 8>(
          WordsAt<std::uint32_t>{&planes[0].value[i], kLaneColumns}, 0));
    }
    return cells;
  }

  /// The sums of a lane's columns, for kCount distances on one side.
  template <bool kMirrored, class Real, int kCount>
  __device__ __forceinline__ static void sum_columns(const Weights<Real>& weights, int plane, int j,
                                                     int distance, bool right,
                                                     Four<Real> (&columns)[kCount]) {
    const auto span = weights.spans.data()[distance];
    const Real* taps = weights.taps.data() + weights.place_of(span.first, right) + distance;
#pragma unroll
    for (int tap = 0; tap < kCount; ++tap) columns[tap] = {};
#pragma unroll 2
    for (int dy = span.first - weights.radius_y; dy < span.end - weights.radius_y; ++dy) {
      Four<Real> seen = read_lane<Real>(plane, j + dy);
      if constexpr (kMirrored) seen = plus(seen, read_lane<Real>(plane, j - dy));
      Four<Real> own[divide_up(kCount, 4)];
#pragma unroll
      for (int tap = 0; tap < kCount; ++tap) {
        if (tap % 4 == 0) own[tap / 4] = *reinterpret_cast<const Four<Real>*>(taps + tap);
#pragma unroll
        for (int i = 0; i < kLaneColumns; ++i) {
          columns[tap].value[i] =
              tessera::fma(own[tap / 4].value[tap % 4], seen.value[i], columns[tap].value[i]);
        }
      }
      taps += weights.pitch();
    }
  }

  template <class Real>
  __device__ __forceinline__ static Four<Real> plus(Four<Real> a, const Four<Real>& b) {
#pragma unroll
    for (int i = 0; i < kLaneColumns; ++i) a.value[i] += b.value[i];
    return a;
  }

  /// What comes in at the warp's end is wrong, but stays within the halo.
  template <bool kRightwards, class Real>
  __device__ __forceinline__ static Four<Real> moved(const Four<Real>& sums) {
    const auto& [a, b, c, d] = sums.value;
    if constexpr (kRightwards) return {{__shfl_up_sync(~0U, d, 1), a, b, c}};
    return {{b, c, d, __shfl_down_sync(~0U, a, 1)}};
  }

  /// As Weights::sum_of. A side's sum moves towards its cell, and takes in each column on its way.
  template <class Real>
  __device__ __forceinline__ static Four<Real> convolve_row(const Weights<Real>& weights, int plane,
                                                            int j) {
    constexpr int kMost = Weights<Real>::kMostAtOnce * 4 / static_cast<int>(sizeof(Real));
    constexpr int kCount = tessera::min(kAcross + 1, kMost);
    Four<Real> left = {};
    Four<Real> right = {};
    Four<Real> columns[kCount] = {};
#pragma unroll 1
    for (int distance = round_up(weights.spans.size(), kCount) - kCount; distance >= 0;
         distance -= kCount) {
#pragma unroll 1
      for (int side = weights.mirrored_x ? 0 : 1; side >= 0; --side) {
        if (weights.mirrored_y) {
          sum_columns<true>(weights, plane, j, distance, side == 1, columns);
        } else {
          sum_columns<false>(weights, plane, j, distance, side == 1, columns);
        }
        if (side == 1 || weights.mirrored_x) take_in<false>(right, columns, distance);
        if (side == 0) take_in<true>(left, columns, distance);
      }
    }
    return plus(plus(left, right), columns[0]);
  }

  template <bool kRightwards, class Real, int kCount>
  __device__ __forceinline__ static void take_in(Four<Real>& sum,
                                                 const Four<Real> (&columns)[kCount],
                                                 int distance) {
#pragma unroll
    for (int tap = kCount - 1; tap >= 0; --tap) {
      if (tap > 0 || distance > 0) sum = moved<kRightwards>(plus(sum, columns[tap]));
    }
  }

  template <class Real>
  __device__ __forceinline__ static void convolve(const Weights<Real>& weights, int plane,
                                                  Real* results) {
#pragma unroll 1
    for (int j = threadIdx.x / kLanes; j < kRows; j += kThreads / kLanes) {
      reinterpret_cast<Four<Real>*>(results + j * kWidth)[threadIdx.x % kLanes] =
          convolve_row(weights, plane, j);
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
    for (unsigned first = 0; first < Own::kCells; first += Own::kThreads) {
      __builtin_assume(threadIdx.x < Own::kThreads);
      const unsigned index = first + threadIdx.x;
      if (Own::kCells % Own::kThreads != 0 && index >= Own::kCells) break;
      const int i = static_cast<int>(index % Own::kWidth) - Own::kAcross;
      const int j = static_cast<int>(index / Own::kWidth) - Own::kDown;
      const auto words = to_words(fetch(column_of(i, j), row_of(j)));
#pragma unroll
      for (int plane = 0; plane < words.kCount; ++plane)
        Own::words()[plane * Own::kCells + index] = words[plane];
    }
  };
  // With no wall in the way and no need to divide, many loads are under way at once.
  const RowRange rows_inside = pass.held.within({0, geometry.height});
  const bool plain_across =
      geometry.wraps_x()
          ? geometry.columns >= Own::kTileColumns + Own::kAcross
          : left >= Own::kAcross && left + Own::kTileColumns + Own::kAcross <= geometry.columns;
  const bool plain_down = (geometry.wraps_y() && pass.held.count() >= Own::kRows + Own::kDown) ||
                          (rows_inside.holds(row_of(-Own::kDown)) &&
                           rows_inside.holds(row_of(Own::kRows + Own::kDown - 1)));
  if (plain_across && plain_down) {
    const auto wrap_once = [](int index, int size) {
      return index + (index < 0 ? size : (index >= size ? -size : 0));
    };
    const std::uint32_t* const first = stage_row<Rule, kStage>(pass, pass.held.first);
    fill([&](int column, int row) {
      const std::int64_t plane = std::int64_t{wrap_once(row - pass.held.first, pass.held.count())} *
                                 kCellPlanes<typename Own::Cell>;
      return to_cell<typename Own::Cell>(WordsAt<std::uint32_t>{
          first + plane * geometry.pitch + wrap_once(column, geometry.columns), geometry.pitch});
    });
  } else {
    fill([&](int column, int row) { return cell_anywhere<kStage>(rule, pass, column, row); });
  }
  __syncthreads();

  std::uint32_t faults = 0;
  Convolutions known;
  if constexpr (Own::kConvolves) {
    std::uint32_t ignored = 0;
    update_cell<kStage>(Context<Rule>{rule, pass, ignored},
                        typename Own::ConvolvingCells{{0, 0, known}, known, convolutions}, 0, left,
                        geometry.y_of(top));
  }
#pragma unroll 1
  for (int index = threadIdx.x; index < Own::kColumns * Own::kRows; index += Own::kThreads) {
    const int i = index % Own::kColumns;
    const int j = index / Own::kColumns;
    if (column_of(i, j) >= geometry.columns || row_of(j) >= rows.end) continue;
    __builtin_assume(row_of(j) >= pass.held.first && row_of(j) < pass.held.end);
    step_word<kStage>(Context<Rule>{rule, pass, faults}, typename Own::Cells{i, j, known},
                      column_of(i, j), row_of(j));
  }
  pass.report(faults);
}

}  // namespace tessera::lattice
