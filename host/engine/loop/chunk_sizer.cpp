#include "host/engine/loop/chunk_sizer.hpp"

#include <algorithm>

namespace tessera::host {

void ChunkSizer::record(uint64_t steps, Seconds taken) {
  // Kernels take several steps a pass, so whole passes are worth a longer wait.
  constexpr double whole_passes = 16;
  constexpr Seconds longest_wait{0.1};
  constexpr double most_growth = 8;
  constexpr double most_steps = 1 << 16;

  if (steps == 0) return;
  const Seconds each = std::max(taken, Seconds(1e-7)) / steps;
  const double fitting = std::max(aim_ / each, std::min(whole_passes, longest_wait / each));
  const double limit = std::max<double>(steps_, most_growth * steps);
  const auto chosen = static_cast<uint64_t>(std::clamp(std::min(fitting, limit), 1.0, most_steps));
  steps_ = chosen < whole_passes ? chosen : chosen - chosen % static_cast<uint64_t>(whole_passes);
}

}  // namespace tessera::host
