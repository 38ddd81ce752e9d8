// What a rule's GPU kernels and their launcher agree on. NVRTC compiles this too, so it includes
// nothing of the host's.
#pragma once

#include "tessera/lattice/engine/field_layout.hpp"
#include "tessera/lattice/engine/tile_cover.hpp"
#include "tessera/lattice/engine/volume_cover.hpp"
#include "tessera/lattice/engine/warp_tiling.hpp"
#include "tessera/lattice/rule/features.hpp"
#include "tessera/lattice/rule/table.hpp"

namespace tessera::lattice {

/// The places in a rule's table of kernels.
enum GpuKernel : int {
  kStartKernel,
  kMeasureKernel,
  kCensusKernel,
  kDeriveKernel,
  kFineTileKernel,
  kCoarseTileKernel,
  kQuickStripKernel,
  kRecordingStripKernel,
  kGeneralStripKernel,
  kVolumeKernel,
  kFirstPlainKernel,  ///< one for each stage
  kFirstBoxKernel = kFirstPlainKernel + kMostStages,
  kGpuKernels = kFirstBoxKernel + kMostStages,
};

/// All that the launcher needs of a rule's type.
struct GpuFacts {
  struct Stage {
    int later_reach = 0;  ///< of the stages after it
    int box_columns = 0;
    std::int64_t box_bytes[Convolutions::kMost + 1] = {};  ///< for each number of convolutions
  };

  int rule_bytes = 0;
  int tile_launch_bytes = 0;
  bool on_bit_planes = false;
  int reach = 1;
  int stages = 1;
  Stage stage[kMostStages] = {};
  /// Without what depends on the GPU.
  TileKernel fine_tiles = {};
  TileKernel coarse_tiles = {};
  int strip_columns = 1;
  int strip_depth = 1;
  int recording_depth = 1;
  VolumeKernel volume = {};
};

inline constexpr int kStripWarps = 4;
inline constexpr int kStripThreads = kStripWarps * WarpTiling::kLanes;
inline constexpr int kBoxThreads = 128;
inline constexpr int kBoxRows = 32;

// The launcher packs these without the rule's type: its bytes, and the rest from a multiple of 8.

template <class Rule>
struct TileLaunch {
  Rule rule;
  Pass pass;
  TileCover covers[4];
};

template <class Rule>
struct StripLaunch {
  Rule rule;
  Pass pass;
  WarpTiling tiling;
};

/// What differs between the passes of one TileLaunch.
struct TilePass {
  int passes_done = 0;
  int steps_done = 0;
  int steps = 0;
  int all_steps = 0;  ///< more if the kernel takes several passes
  /// It needs nothing of the kernel before it, which takes the inside of the same pass.
  bool is_rim = false;
};

/// A thread for each of some pixels of a view.
struct PixelRange {
  static constexpr int kThreads = 256;

  FieldLayout field;
  tessera_view view;
  std::uint64_t first;
  std::uint64_t count;
  void* pixels;

  [[nodiscard]] unsigned blocks() const { return divide_up<std::uint64_t>(count, kThreads); }

#ifdef __CUDACC__
  template <class FieldCells>
  __device__ __forceinline__ void draw(const Pass& pass, const FieldCells& cells) const {
    const std::uint64_t index = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x;
    if (index >= count) return;
    const std::uint64_t pixel = first + index;
    const RowsOfPixel rows(pass, view, pixel / view.pixels_x);
    field.store(pixel_value(cells, view, pixel % view.pixels_x, rows), pixels, index);
  }
#endif
};

/// For the simple kernels: each thread takes a few rows of one column of words.
struct WordRange {
  static constexpr int kThreads = 256;

  WordRange(const Geometry& geometry, RowRange range)
      : rows(range),
        columns(geometry.columns),
        thread_rows(static_cast<int>(
            tessera::clamp<std::int64_t>(std::int64_t{columns} * rows.count() >> 19, 1, 16))) {}

  [[nodiscard]] unsigned blocks() const {
    const std::int64_t threads = std::int64_t{columns} * divide_up(rows.count(), thread_rows);
    return static_cast<unsigned>(divide_up<std::int64_t>(threads, kThreads));
  }

#ifdef __CUDACC__
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    const std::int64_t thread = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
    const auto column = static_cast<int>(thread % columns);
    const int first = rows.first + static_cast<int>(thread / columns) * thread_rows;
#pragma unroll 1
    for (int row = first; row < tessera::min(first + thread_rows, rows.end); ++row)
      visit(column, row);
  }
#endif

  RowRange rows;
  int columns;
  int thread_rows;
};

}  // namespace tessera::lattice
