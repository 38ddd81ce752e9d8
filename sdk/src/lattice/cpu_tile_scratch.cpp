#include "src/lattice/cpu_tile_scratch.hpp"

#include <cstring>

namespace tessera::lattice {

void TileScratch::prepare(const RowKernels& kernels, const CpuTiling& tiling, int steps) {
  const std::size_t stages = kernels.stages.size();
  const auto radius_of = [&](const StageKernels& stage) {
    return kernels.on_line ? 0 : stage.radius;
  };
  const auto rows_of = [&](const StageKernels& stage) {
    const int ghost_rows = tiling.across.wraps ? 0 : 2 * radius_of(stage);
    return ghost_rows +
           (tiling.holds_all_rows ? 2 * tiling.across.size : steps * 2 * radius_of(stage) + 2);
  };
  const std::size_t plane_words = static_cast<std::size_t>(kernels.pitch) * tiling.slab_lines;
  const int margin = kernels.pitch - kernels.widest;
  std::size_t needed = 2 * margin;
  std::size_t window_rows = 0;
  for (const StageKernels& stage : kernels.stages) {
    needed += static_cast<std::size_t>(rows_of(stage)) * stage.planes * plane_words;
    window_rows = max<std::size_t>(window_rows, 2 * radius_of(stage) + 1);
  }
  if (words.size() < needed) words = cpu::Buffer<std::uint32_t>(needed);
  std::memset(words.data(), 0, needed * sizeof(std::uint32_t));

  pools.resize(stages);
  std::uint32_t* row = words.data() + margin;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    pools[stage].rows.resize(rows_of(kernels.stages[stage]));
    for (std::uint32_t*& each : pools[stage].rows) {
      each = row;
      row += kernels.stages[stage].planes * plane_words;
    }
    pools[stage].free_end = pools[stage].rows.data() + pools[stage].rows.size();
  }

  all_near_edge.assign(kernels.pitch / kTileGrain, 1);
  seen.resize(window_rows);
  windows.resize(steps * stages * window_rows);
  levels.clear();
  for (int level = 0, lag = 0; level < steps * static_cast<int>(stages); ++level) {
    const std::size_t stage = level % stages;
    const std::size_t next = (stage + 1) % stages;
    const StageKernels& own = kernels.stages[stage];
    lag += radius_of(own);
    levels.push_back({&own, tiling.turned ? own.step_turned : own.step, &pools[stage], &pools[next],
                      &kernels.stages[next], level / static_cast<int>(stages), stage == 0,
                      next == 0, radius_of(own), lag, &windows[level * window_rows]});
  }
}

}  // namespace tessera::lattice
