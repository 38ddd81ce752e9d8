// How much of a rule's grid a GPU thread holds in registers, in each kind of kernel.
#pragma once

#include "tessera/lattice/engine/apply.hpp"

namespace tessera::lattice {

/// The planes that a strip keeps for each column and step: two radii of rows that neighbours see,
/// and one radius of the rest.
template <class Rule, std::size_t... kStage>
constexpr int rolling_planes(std::index_sequence<kStage...> /*stages*/) {
  return (... + (kRadius<Rule, kStage> *
                 (kSeenPlanes<StageInput<Rule, kStage>> + kCellPlanes<StageInput<Rule, kStage>>)));
}

/// A rule may set `steps_per_pass`, `columns_per_lane` and `warps_per_multiprocessor` itself.
template <class Rule>
struct StripShape {
  static constexpr int kRegisters = 128;
  /// A level of bit planes keeps about one row.
  static constexpr int kRolling =
      OnBitPlanes<Rule> ? kPlanes<Rule> : rolling_planes<Rule>(EachStage<Rule>());
  static constexpr bool kSetsColumns = requires { Rule::columns_per_lane; };

  static constexpr int kColumns = [] {
    int columns = kPlanes<Rule> <= 2 ? 4 : (kPlanes<Rule> <= 4 ? 2 : 1);
    while (columns > 1 && columns * kRolling > kRegisters) columns /= 2;
    if constexpr (kSetsColumns) columns = Rule::columns_per_lane;
    while (columns < tessera::min(kLargestRadius<Rule>, 4)) columns *= 2;
    return columns;
  }();
  static_assert(kColumns == 1 || kColumns == 2 || kColumns == 4,
                "Tessera: columns_per_lane is 1, 2 or 4");

  /// As deep as the registers allow. Halos and shared memory set the other limits.
  static constexpr int kDepth = [] {
    int depth = tessera::min(tessera::max(8 / kReach<Rule>, 1), kRegisters / (kRolling * kColumns));
    if constexpr (requires { Rule::steps_per_pass; }) depth = Rule::steps_per_pass;
    return tessera::min(
        depth, tessera::min(8 * kColumns / kReach<Rule>, kPlanes<Rule> * kColumns > 32 ? 7 : 12));
  }();
  /// For kernels that take every total, whose sums need registers too.
  static constexpr int kRecordingDepth = tessera::min(kDepth, tessera::max(4 / kReach<Rule>, 2));

  static constexpr int kWarps = [] {
    if constexpr (requires { Rule::warps_per_multiprocessor; })
      return Rule::warps_per_multiprocessor;
    return 8;
  }();

  static constexpr bool kServes = !kOnLine<Rule> && !kReadsTotals<Rule> &&
                                  kLargestRadius<Rule> <= kColumns && kDepth * kStages<Rule> > 1 &&
                                  kPlanes<Rule>* kColumns <= 64;
};

template <class Rule>
struct TileShape {
  static constexpr int kRegisters = 64;
  static constexpr int kMostThreads = 512;

  /// A rule that asks for narrow lanes has much arithmetic, which a tile repeats for each cell.
  static constexpr int kColumns = [] {
    if (kOnLine<Rule>) return kMostPlanes<Rule> <= 8 ? 8 : StripShape<Rule>::kColumns;
    return OnBitPlanes<Rule> ? 1 : StripShape<Rule>::kColumns;
  }();

  static constexpr int kRows = [] {
    if (kOnLine<Rule>) return 1;
    int rows = StripShape<Rule>::kSetsColumns ? 2 * kColumns : 8;
    // A wider radius keeps more neighbours in registers, and more stages more code in the cache.
    if (kReach < Rule >> 1) rows = tessera::min(rows, 4);
    while (rows > 1 && rows * kColumns * kMostPlanes < Rule >> kRegisters) rows /= 2;
    return rows;
  }();

  /// Where a grid is too small to fill the GPU, twice the threads hide each other's waiting.
  /// Where the two differ, only the kernel with more rows takes the rule's shortcut.
  static constexpr int kFewerRows = kRows == 8 ? 4 : kRows;

  static constexpr bool kServes = kLargestRadius<Rule> <= kColumns &&
                                  (kOnLine<Rule> || kLargestRadius<Rule> <= kRows) &&
                                  kColumns * kRows * kMostPlanes<Rule> <= kRegisters;
};

/// A rule may set `steps_per_pass`, and `warps_per_multiprocessor`, which are those of a block.
template <class Rule>
struct VolumeShape {
  /// What the threads of a block can hold between them, for each lane.
  static constexpr int kRegisters = 1408;
  static constexpr int kFewestCells = 4;

  /// For each cell: the rolling slices, and those that are being read, worked on and made.
  static constexpr int registers_for(int steps) {
    return steps * rolling_planes<Rule>(EachStage<Rule>()) + 3 * kMostPlanes<Rule>;
  }

  static constexpr int kDepth = [] {
    int depth = tessera::max(4 / kReach<Rule>, 1);
    while (depth > 1 && 16 * kFewestCells * registers_for(depth) > kRegisters) --depth;
    if constexpr (requires { Rule::steps_per_pass; }) depth = Rule::steps_per_pass;
    return depth;
  }();
  /// Totals take the registers of the other levels.
  static constexpr int kMeasuringDepth = divide_up(kDepth, 2);
  static constexpr int kCellsALane = kRegisters / registers_for(kDepth);

  static constexpr int kWarps = [] {
    if constexpr (requires { Rule::warps_per_multiprocessor; })
      return Rule::warps_per_multiprocessor;
    return kCellsALane >= 16 * kFewestCells ? 16 : 8;
  }();
  /// A small tile is kept square.
  static constexpr int kColumns = kCellsALane >= 64 || kLargestRadius<Rule> > 1 ? 2 : 1;
  static constexpr int kRows =
      (kCellsALane >= 128 ? 128 : (kCellsALane >= 64 ? 64 : 32)) / kWarps / kColumns;

  static constexpr bool kServes =
      kLargestRadius<Rule> <= 2 && kCellsALane >= 32 && 3 * kReach<Rule> <= kWarps * kRows;
};

}  // namespace tessera::lattice
