#include "tessera/lattice/engine/volume_cover.hpp"

#include <limits>

#include "tessera/lattice/engine/partials.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {
namespace {

/// No tiles if there is no such cover.
VolumeAxis cover_axis(int size, bool aligns, bool has_walls, int threads, int grain, int reach) {
  const int halo = aligns ? round_up(reach, grain) : reach;
  VolumeAxis axis{size, halo, threads * grain - 2 * halo};
  if (axis.stride < halo) return {};
  if (has_walls && size % grain != 0) {
    axis.from_far_wall = min(axis.stride, size - reach);
    if (axis.from_far_wall < reach) return {};
  }
  axis.tiles = divide_up(size - axis.from_far_wall, axis.stride) + (axis.from_far_wall > 0 ? 1 : 0);
  return axis;
}

/// A multiprocessor runs one block at a time, and each block starts and ends with a halo.
void cut_into_chunks(VolumeCover& cover, int reach, int most_slices, int multiprocessors) {
  const int slices = cover.slices.count();
  const std::int64_t tiles = std::int64_t{cover.x.tiles} * cover.y.tiles;
  std::int64_t least_turns = std::numeric_limits<std::int64_t>::max();
  const int fewest = divide_up(slices, most_slices);
  for (int chunks = fewest; chunks <= min(slices, fewest + multiprocessors); ++chunks) {
    const int each = divide_up(slices, chunks);
    const auto turns =
        divide_up<std::int64_t>(tiles * chunks, multiprocessors) * (each + 2 * reach);
    if (turns >= least_turns) continue;
    least_turns = turns;
    cover.chunk_slices = each;
  }
  cover.chunks = divide_up(slices, cover.chunk_slices);
}

}  // namespace

VolumeCover cover_volume(const VolumeKernel& kernel, const Pass& pass, int shared_bytes,
                         int multiprocessors) {
  const Geometry& geometry = pass.geometry;
  const bool too_wide = geometry.row_words() * geometry.height > std::size_t{kLargestSide};
  if (too_wide || (!geometry.wraps_z() && geometry.depth < kernel.radius)) return {};
  int steps = min(pass.steps, min(kernel.most_steps, shared_bytes / kernel.shared_bytes_a_step));
  int most_slices = kLargestSide;
  if (pass.measures()) {
    steps = min(steps, min(kernel.most_measured_steps, kMostPartialWords / pass.format.words));
    most_slices = kMostTermsAtOnce / (kernel.columns * kernel.rows);
  }
  for (; steps > 0; --steps) {
    const int reach = steps * kernel.reach;
    const bool walls_y = !geometry.wraps_y();
    VolumeCover cover{
        cover_axis(geometry.width, true, !geometry.wraps_x(), VolumeKernel::kLanes, kernel.columns,
                   reach),
        cover_axis(geometry.height, walls_y, walls_y, kernel.warps, kernel.rows, reach),
        {pass.written.first / geometry.height, pass.written.end / geometry.height}};
    if (cover.x.tiles == 0 || cover.y.tiles == 0) continue;
    cover.steps = steps;
    cut_into_chunks(cover, reach, most_slices, multiprocessors);
    return cover;
  }
  return {};
}

}  // namespace tessera::lattice
