#include "host/engine/bands/band_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tessera::host {
namespace {

// One slice uploads, one computes, one downloads, and one is ready for whichever stage frees first.
constexpr unsigned gpu_lanes = 4;
// A trip over the bus costs as much as some 200 steps on a GPU; a copy in main memory, a few.
constexpr uint64_t deepest_gpu_trip = 512;
constexpr uint64_t deepest_cpu_trip = 32;
constexpr uint64_t roomy_slice_bytes = uint64_t{32} << 20;
// Old rows of the slice before, and of the first slice, which the last one needs.
constexpr uint64_t slices_held_back = 2;

uint64_t reach_of(const BandNeeds& needs) { return std::max<uint64_t>(1, needs.layout.reach); }

// The most steps that a trip can take with this many ghost rows.
uint64_t steps_within(const BandNeeds& needs, uint64_t ghosts) {
  const uint64_t steps = (ghosts - std::min(ghosts, needs.layout.margin)) / reach_of(needs);
  return needs.layout.most_steps == 0 ? steps : std::min(steps, needs.layout.most_steps);
}

// The spare buffers and a rank's halo are main memory, so they count on the CPU alone.
uint64_t bytes_per_row(const BandNeeds& needs, unsigned lanes) {
  const uint64_t buffers = needs.backend == Backend::cpu ? lanes + slices_held_back + 1 : 0;
  return std::max<uint64_t>(
      1, lanes * needs.layout.working_bytes_per_row + buffers * needs.layout.row_bytes);
}

// Larger slices save next to no ghost rows, and a trip with few slices overlaps little.
uint64_t most_useful_rows(const BandNeeds& needs, uint64_t halo) {
  return std::max(roomy_slice_bytes / std::max<uint64_t>(1, needs.layout.row_bytes),
                  std::clamp(needs.rows / 16, 6 * halo, 32 * halo));
}

// Ghost rows cost in proportion to the depth, and the pause after a trip in inverse proportion.
uint64_t best_resident_depth(const BandNeeds& needs) {
  // Planes are few and large: each step of a trip adds three planes' work, and the pause is slight.
  if (needs.rows_are_planes)
    return std::clamp<uint64_t>(std::bit_floor(needs.rows / 32 / reach_of(needs)), 4, 16);
  if (needs.backend == Backend::cpu) return deepest_cpu_trip;
  constexpr uint64_t whole_passes = 48;  // a multiple of every usual number of steps a pass
  constexpr double bytes_at_one_unit = 1 << 18;
  const double units =
      std::sqrt(bytes_at_one_unit / static_cast<double>(needs.layout.row_bytes * reach_of(needs)));
  return whole_passes *
         std::clamp<uint64_t>(std::lround(units), 1, deepest_gpu_trip / whole_passes);
}

}  // namespace

RowRange RowRange::part(uint64_t index, uint64_t parts) const {
  const uint64_t longer = count % parts;
  return {first + index * (count / parts) + std::min(index, longer),
          count / parts + (index < longer ? 1 : 0)};
}

RowRange RowRange::overlap(const RowRange& other) const {
  const uint64_t begin = std::max(first, other.first);
  return {begin, std::max(begin, std::min(end(), other.end())) - begin};
}

uint64_t ghost_rows(const tessera_band_layout& layout, uint64_t steps) {
  return steps * std::max<uint64_t>(1, layout.reach) + layout.margin;
}

// Slices of at most 2 n - 1 rows have at least n each, however the rows divide.
uint64_t least_working_memory(const BandNeeds& needs) {
  return (4 * ghost_rows(needs.layout, 1) - 1) * bytes_per_row(needs, 1);
}

BandPlan plan_bands(const BandNeeds& needs, uint64_t limit) {
  const bool on_gpu = needs.backend == Backend::cuda;
  const uint64_t roomy = 12 * ghost_rows(needs.layout, 1);
  BandPlan plan;
  plan.lanes = needs.lanes != 0 ? needs.lanes : on_gpu ? gpu_lanes : 1;
  while (plan.lanes > 1 && limit / bytes_per_row(needs, plan.lanes) < roomy) --plan.lanes;

  const uint64_t rows_with_ghosts = limit / bytes_per_row(needs, plan.lanes);
  plan.depth = std::clamp<uint64_t>(std::bit_floor(steps_within(needs, rows_with_ghosts / 6)), 1,
                                    on_gpu ? deepest_gpu_trip : deepest_cpu_trip);
  const uint64_t halo = ghost_rows(needs.layout, plan.depth);
  const uint64_t rows = std::min(rows_with_ghosts - 2 * halo, most_useful_rows(needs, halo));
  plan.slices = (needs.rows + rows - 1) / rows;

  const uint64_t shortest_slice = needs.rows / plan.slices;
  plan.depth =
      std::clamp<uint64_t>(std::bit_floor(steps_within(needs, shortest_slice / 3)), 1, plan.depth);
  plan.lanes = static_cast<unsigned>(std::min<uint64_t>(plan.lanes, plan.slices));
  plan.spares = std::min(plan.slices, plan.lanes + slices_held_back);
  return plan;
}

std::optional<BandPlan> plan_resident_bands(const BandNeeds& needs, uint64_t limit) {
  const uint64_t depth = std::min(best_resident_depth(needs), steps_within(needs, needs.rows / 3));
  const uint64_t room = limit / std::max<uint64_t>(1, needs.layout.working_bytes_per_row);
  if (depth == 0 || needs.rows + 6 * ghost_rows(needs.layout, depth) > room) return std::nullopt;
  return BandPlan{.depth = depth, .resident = true};
}

}  // namespace tessera::host
