// All that the CPU's tiles need of a rule: functions on one row of a tile. The tiles themselves are
// compiled once, for all rules.
#pragma once

#include <vector>

#include "tessera/lattice/engine/members.hpp"
#include "tessera/lattice/engine/queue.hpp"
#include "tessera/lattice/rule/table.hpp"

namespace tessera::lattice {

/// Rows are worked on in whole vectors of the widest kind.
inline constexpr int kTileGrain = 16;
/// A convolution works out up to this many sums at once.
inline constexpr int kConvolvedGrain = 64;

/// A row of a tile has its planes a pitch apart. A double lies whole, in the room of two planes.
/// In a tile that is turned, the rows are the grid's columns.
struct RowJob {
  const void* rule;
  const Pass* pass;
  cpu::Isa isa;
  int span;                       ///< words to work on: the tile's own and their halos, rounded up
  RowRange counted;               ///< those of them that are measured
  const std::uint32_t* places;    ///< in the grid, for each word
  const std::uint32_t* own_bits;  ///< of each word, those that this tile writes
  const std::uint8_t* near_edge;  ///< on bit planes, for each grain
  bool has_edge;

  /// From -radius to radius. In a volume the index is dz * (2 R + 1) + dy, where R is the rule's
  /// largest radius, and the rows of one z follow each other in memory.
  const std::uint32_t* const* rows;
  std::uint32_t* out;
  int level;  ///< steps of the pass that are done
  int place;  ///< of the row, in the grid
  bool owned;
  /// On bit planes, where `step` adds a vector of counts for each total, unless it is null.
  std::uint32_t* counts;
  int z;  ///< of the row
};

/// Cells beyond a wall, to be made from their mirror images.
struct GhostJob {
  Side side;
  int depth;
  int count;
  const std::uint32_t* from_row;
  int from_word;
  Line from_place;
  std::uint32_t* to_row;
  int to_word;
};

struct StageKernels {
  int radius;
  int planes;
  void (*step)(const RowJob& job);
  void (*step_turned)(const RowJob& job);  ///< for AVX2; may be null
  void (*make_ghosts)(const RowJob& job, const GhostJob& ghosts);
};

struct RowKernels {
  std::vector<StageKernels> stages;
  /// On cells: adds rows[0] to a partial sum. Null if the rule is measured between steps.
  void (*measure)(const RowJob& job, std::uint64_t* partial) = nullptr;
  void (*measure_turned)(const RowJob& job, std::uint64_t* partial) = nullptr;
  bool measures_sources = false;
  bool on_line = false;
  std::span<const MemberPlace> members;
  int widest = 0;  ///< span
  int pitch = 0;
  int grain = 0;
};

/// Over the job's span, for the member that begins at word `first` of each row. The copies leave
/// the caller's compiler sure that nothing of its own has changed.
template <class Real>
void convolve_row(RowJob job, int first, Weights<Real> weights, Real* sums);

/// As Kernels::advance.
void step_tiles(const CpuQueue& queue, const RowKernels& kernels, const Job& job);

}  // namespace tessera::lattice
