// Which GPU kernels a rule has, and what the launcher must know of them. For nvcc and NVRTC alike.
#pragma once

#include "tessera/lattice/cuda/box.cuh"
#include "tessera/lattice/cuda/plain.cuh"
#include "tessera/lattice/cuda/strip.cuh"
#include "tessera/lattice/cuda/tile.cuh"
#include "tessera/lattice/cuda/volume.cuh"

namespace tessera::lattice {

template <class Rule>
struct CudaKernels {
  static constexpr bool kTiles = !kVolume<Rule> && TileShape<Rule>::kServes;
  static constexpr bool kStrips = kTiles && StripShape<Rule>::kServes;
  static constexpr bool kBoxes =
      !kTiles && !kVolume<Rule> && kLargestRadius<Rule> > 1 && kLargestRadius<Rule> <= 128;
  static constexpr bool kStreams = kVolume<Rule> && VolumeShape<Rule>::kServes;
  /// With many planes, another kernel takes long to compile, and totals are little of the work.
  static constexpr bool kRecordsApart = !HasShortcut<Rule> || kPlanes<Rule> <= 8;

  /// The address of the kernel at this place of the table, or nullptr.
  template <int kPlace>
  static constexpr auto at() {
    constexpr int kPlain = kPlace - kFirstPlainKernel;
    constexpr int kBox = kPlace - kFirstBoxKernel;
    if constexpr (kPlace == kStartKernel) {
      return &start_kernel<Rule>;
    } else if constexpr (kPlace == kMeasureKernel) {
      return &measure_kernel<Rule>;
    } else if constexpr (kPlace == kCensusKernel && kTiles && kMeasuresResults<Rule>) {
      return &census_kernel<Rule>;
    } else if constexpr (kPlace == kDeriveKernel && Derives<Rule>) {
      return &derive_kernel<Rule>;
    } else if constexpr (kPlace == kFineTileKernel && kTiles) {
      return &tile_kernel<Rule, TileShape<Rule>::kFewerRows>;
    } else if constexpr (kPlace == kCoarseTileKernel && kTiles) {
      return &tile_kernel<Rule, TileShape<Rule>::kRows>;
    } else if constexpr (kPlace == kQuickStripKernel && kStrips) {
      return &strip_kernel<Rule, StripKind::quick>;
    } else if constexpr (kPlace == kRecordingStripKernel && kStrips && kRecordsApart) {
      return &strip_kernel<Rule, StripKind::recording>;
    } else if constexpr (kPlace == kGeneralStripKernel && kStrips && HasShortcut<Rule>) {
      return &strip_kernel<Rule, StripKind::general>;
    } else if constexpr (kPlace == kVolumeKernel && kStreams) {
      return &volume_kernel<Rule>;
    } else if constexpr (kPlain >= 0 && kPlain < kStages<Rule>) {
      return &plain_kernel<Rule, kPlain>;
    } else if constexpr (kBoxes && kBox >= 0 && kBox < kStages<Rule>) {
      return &box_kernel<Rule, kBox>;
    } else {
      return nullptr;
    }
  }

  static constexpr GpuFacts facts() {
    GpuFacts all{sizeof(Rule), sizeof(TileLaunch<Rule>), OnBitPlanes<Rule>, kReach<Rule>,
                 kStages<Rule>};
    add_stages(all, EachStage<Rule>());
    if constexpr (kTiles) {
      all.fine_tiles = tile_facts<TileShape<Rule>::kFewerRows>();
      all.coarse_tiles = tile_facts<TileShape<Rule>::kRows>();
    }
    if constexpr (kStrips) {
      all.strip_columns = StripShape<Rule>::kColumns;
      all.strip_depth = StripShape<Rule>::kDepth;
      all.recording_depth = StripShape<Rule>::kRecordingDepth;
    }
    if constexpr (kStreams) {
      using Shape = VolumeShape<Rule>;
      all.volume = {Shape::kColumns,      Shape::kRows,          Shape::kWarps,
                    Shape::kDepth,        kReach<Rule>,          kLargestRadius<Rule>,
                    4 * kEdgeWords<Rule>, Shape::kMeasuringDepth};
    }
    return all;
  }

 private:
  template <int kRows>
  static constexpr TileKernel tile_facts() {
    using Shape = TileShape<Rule>;
    return {Shape::kColumns,
            kRows,
            kReach<Rule>,
            kOnLine<Rule> ? 0 : kReach<Rule>,
            kStages<Rule>,
            Shape::kColumns * kRows * kPlanes<Rule>,
            2 * 4 * kSlotWords<Rule, kRows>,
            Shape::kMostThreads,
            0,
            0};
  }

  template <int kStage>
  static constexpr GpuFacts::Stage stage_facts() {
    GpuFacts::Stage stage{kReach<Rule> - kReach<Rule, kStage + 1>};
    if constexpr (kBoxes) {
      stage.box_columns = Box<Rule, kStage>::kTileColumns;
      for (int convolutions = 0; convolutions <= Convolutions::kMost; ++convolutions)
        stage.box_bytes[convolutions] = Box<Rule, kStage>::shared_bytes(convolutions);
    }
    return stage;
  }

  template <std::size_t... kStage>
  static constexpr void add_stages(GpuFacts& all, std::index_sequence<kStage...> /*stages*/) {
    ((all.stage[kStage] = stage_facts<kStage>()), ...);
  }
};

}  // namespace tessera::lattice
