// The levels of a pass, and the rolling rows that they keep in cache. In a volume, each of those
// rows is a tile's slice.
#pragma once

#include "src/lattice/cpu_tile.hpp"
#include "tessera/cpu/buffer.hpp"

namespace tessera::lattice {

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

/// Takes the scratch's tile of a volume through the pass.
void step_volume_tile(const RowKernels& kernels, const Job& job, const CpuTiling& tiling,
                      TileScratch& scratch, cpu::Isa isa, std::uint64_t* partials);

}  // namespace tessera::lattice
