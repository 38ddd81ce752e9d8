// Chooses among a rule's GPU kernels, and launches them.
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "tessera/lattice/engine/gpu_queue.hpp"

namespace tessera::lattice {
namespace {

GpuQueue& gpu_of(Queue& queue) { return static_cast<GpuQueue&>(queue); }

bool takes_shortcut(const GpuRule& rule, const Job& job) {
  return rule.takes_shortcut == nullptr || rule.takes_shortcut(job.rule);
}

/// Writes a TileLaunch or a StripLaunch, whose last member is `shape`.
template <class Shape>
void pack_launch(std::byte* bytes, const GpuFacts& facts, const Job& job, const Shape& shape) {
  static_assert(alignof(Pass) == 8 && alignof(Shape) <= 8);
  std::byte* const pass = bytes + round_up(facts.rule_bytes, 8);
  std::memcpy(bytes, job.rule, facts.rule_bytes);
  std::memcpy(pass, &job.pass, sizeof job.pass);
  std::memcpy(pass + sizeof job.pass, &shape, sizeof shape);
}

/// Room for any kernel's arguments.
struct PackedLaunch {
  alignas(16) std::byte bytes[4096];

  template <class Shape>
  PackedLaunch(const GpuFacts& facts, const Job& job, const Shape& shape) {
    pack_launch(bytes, facts, job, shape);
  }
};

/// For a kernel whose arguments begin with the rule and the pass. None is written to.
template <class... More>
void launch_on_pass(GpuQueue& gpu, const Launch& shape, const Job& job, More... more) {
  void* arguments[] = {const_cast<void*>(job.rule), const_cast<Pass*>(&job.pass), &more...};
  gpu.launch(shape, arguments);
}

void launch_words(GpuQueue& gpu, int place, const Job& job, RowRange rows) {
  const WordRange range(job.pass.geometry, rows);
  launch_on_pass(gpu, {gpu.rule.kernels[place], range.blocks(), WordRange::kThreads}, job, range);
}

RowRange rows_for(const GpuFacts::Stage& stage, const Pass& pass) {
  return pass.around(pass.written, stage.later_reach);
}

void advance_by_words(Queue& queue, const Job& job) {
  GpuQueue& gpu = gpu_of(queue);
  const GpuFacts& facts = gpu.rule.facts;
  for (int stage = 0; stage < facts.stages; ++stage)
    launch_words(gpu, kFirstPlainKernel + stage, job, rows_for(facts.stage[stage], job.pass));
}

void advance_by_boxes(Queue& queue, const Job& job) {
  GpuQueue& gpu = gpu_of(queue);
  const int convolutions = min(job.pass.convolutions, +Convolutions::kMost);
  for (int index = 0; index < gpu.rule.facts.stages; ++index) {
    const GpuFacts::Stage& stage = gpu.rule.facts.stage[index];
    const void* const kernel = gpu.rule.kernels[kFirstBoxKernel + index];
    const RowRange rows = rows_for(stage, job.pass);
    const std::int64_t bytes = stage.box_bytes[convolutions];
    if (kernel == nullptr || bytes > gpu.limits_of(kernel, false).shared_bytes) {
      launch_words(gpu, kFirstPlainKernel + index, job, rows);
      continue;
    }
    const std::int64_t blocks =
        std::int64_t{divide_up(job.pass.geometry.columns, stage.box_columns)} *
        divide_up(rows.count(), kBoxRows);
    launch_on_pass(gpu,
                   {kernel, static_cast<unsigned>(blocks), kBoxThreads, static_cast<int>(bytes)},
                   job, convolutions);
  }
}

int patch_columns_of(const GpuFacts& facts) { return facts.on_bit_planes ? 14 : 96; }

/// One of the rule's tile kernels, on this GPU.
struct TileVariant {
  TileVariant(GpuQueue& gpu, GpuKernel place)
      : kernel(gpu.rule.kernels[place]),
        facts(place == kFineTileKernel ? gpu.rule.facts.fine_tiles : gpu.rule.facts.coarse_tiles),
        patch_columns(patch_columns_of(gpu.rule.facts)) {
    facts.shared_bytes = gpu.limits_of(kernel, false).shared_bytes;
    facts.multiprocessors = gpu.multiprocessors();
  }

  /// For all that the job writes.
  [[nodiscard]] TilePlan plan(const Job& job, bool exactly, int batch = 0) const {
    const Pass& pass = job.pass;
    TileRequest request{{{0, pass.geometry.columns}, pass.written},
                        pass.steps,
                        exactly,
                        max(batch, 1),
                        true,
                        pass.takes_whole_grid(),
                        false,
                        batch > 0};
    if (!job.patches.empty()) {
      request = {{{0, patch_columns}, {0, kPatchRows}},
                 pass.steps,
                 exactly,
                 static_cast<int>(std::bit_ceil(job.patches.size()))};
    }
    return plan_tiles(facts, pass.geometry, request);
  }

  const void* kernel;
  TileKernel facts;
  int patch_columns;
};

TileVariant quickest_tiles(GpuQueue& gpu, std::span<const Job> jobs, bool exactly, int batch = 0) {
  const TileVariant fine(gpu, kFineTileKernel);
  if (fine.facts.rows == gpu.rule.facts.coarse_tiles.rows || !gpu.rule.has(kCoarseTileKernel))
    return fine;
  const TileVariant coarse(gpu, kCoarseTileKernel);
  double gain = 0;
  for (const Job& job : jobs) {
    if (!takes_shortcut(gpu.rule, job)) return fine;
    const TilePlan with_coarse = coarse.plan(job, exactly, batch);
    const TilePlan with_fine = fine.plan(job, exactly, batch);
    if (with_coarse.steps == 0) return fine;
    if (with_fine.steps == 0) return coarse;
    gain += with_fine.cycles_a_step - with_coarse.cycles_a_step;
  }
  return gain > 0 ? coarse : fine;
}

using TileCovers = std::array<TileCover, 4>;

/// The blocks of one launch.
struct TileBlocks {
  TileVariant variant;
  unsigned copies = 1;
  int tiles = 0;
  int threads = 0;
  int slot_bytes = 0;

  void take_in(const TileCovers& covers) {
    int own_tiles = 0;
    for (const TileCover& cover : covers) {
      own_tiles += cover.tiles();
      threads = max(threads, round_up(cover.threads(), WarpTiling::kLanes));
      slot_bytes = max(slot_bytes, cover.slots() * variant.facts.slot_bytes);
    }
    tiles = max(tiles, own_tiles);
  }

  /// Returns false if `place` asks for several passes, and not all blocks can run at once.
  bool launch(GpuQueue& gpu, std::byte* single, const void* batch, const Patch* patches,
              TilePass place) const {
    void* arguments[] = {single, &batch, &patches, &place};
    const Launch shape{variant.kernel, static_cast<unsigned>(tiles), threads, slot_bytes, copies};
    if (place.all_steps > place.steps) return gpu.launch_all_at_once(shape, arguments);
    gpu.launch_early(shape, arguments);
    return true;
  }
};

void advance_tiles(GpuQueue& gpu, const Job& job) {
  TileBlocks blocks{quickest_tiles(gpu, {&job, 1}, true),
                    static_cast<unsigned>(max<std::size_t>(job.patches.size(), 1))};
  const TileCovers covers{blocks.variant.plan(job, true).cover};
  blocks.take_in(covers);
  if (blocks.tiles == 0) throw failed("no tile can take ", job.pass.steps, " steps of this grid");
  PackedLaunch single(gpu.rule.facts, job, covers);
  blocks.launch(gpu, single.bytes, nullptr, job.patches.data(),
                {0, 0, job.pass.steps, job.pass.steps});
}

int advance_tiles_together(Queue& queue, std::span<const Job> jobs) {
  GpuQueue& gpu = gpu_of(queue);
  const auto count = static_cast<int>(jobs.size());
  const int steps = jobs[0].pass.steps;
  TileBlocks blocks{quickest_tiles(gpu, jobs, false, count), static_cast<unsigned>(count)};
  int depth = steps;
  for (const Job& job : jobs) depth = min(depth, blocks.variant.plan(job, false, count).steps);
  if (depth == 0) throw failed("no one kind of tile fits all the grids of this batch");
  const std::size_t launch_bytes = gpu.rule.facts.tile_launch_bytes;
  std::vector<std::byte> launches(jobs.size() * launch_bytes);
  for (int index = 0; index < count; ++index) {
    Job job = jobs[index];
    job.pass.steps = depth;
    const TileCovers covers{blocks.variant.plan(job, true, count).cover};
    pack_launch(&launches[index * launch_bytes], gpu.rule.facts, job, covers);
    blocks.take_in(covers);
  }
  void* batch = nullptr;
  // One batch at a time leaves room for the short kernels of runs that are starting or ending.
  static std::mutex stepping;
  std::unique_lock lock(stepping, std::defer_lock);
  if (count > 1) {
    batch = gpu.scratch(launches.size());
    gpu.copy(batch, launches.data(), launches.size());
    lock.lock();
  }
  if (!blocks.launch(gpu, launches.data(), batch, nullptr, {0, 0, depth, steps})) {
    for (TilePass place; place.steps_done < steps; ++place.passes_done) {
      place.all_steps = place.steps = min(depth, steps - place.steps_done);
      blocks.launch(gpu, launches.data(), batch, nullptr, place);
      place.steps_done += place.steps;
    }
  }
  gpu.wait();
  return depth;
}

/// The strip kernel that suits a job.
class Strips {
 public:
  Strips(GpuQueue& gpu, const Job& job) : gpu_(gpu), facts_(gpu.rule.facts), job_(job) {
    GpuKernel place = job.pass.record ? kRecordingStripKernel : kQuickStripKernel;
    if (!takes_shortcut(gpu.rule, job) || !gpu.rule.has(place)) place = kGeneralStripKernel;
    kernel_ = gpu.rule.kernels[place];
    depth_ = place == kQuickStripKernel ? facts_.strip_depth : facts_.recording_depth;
  }

  /// The steps that strips would take, or 0 where the grid is too small for them to pay.
  [[nodiscard]] int depth() const {
    if (kernel_ == nullptr || job_.pass.steps < depth_ || !job_.patches.empty()) return 0;
    Pass own = job_.pass;
    own.written = own.counted;
    const WarpTiling tiling = plan(own, resident_blocks());
    if (tiling.chunks == 0 || tiling.own_lanes < WarpTiling::kLanes ||
        4 * tiling.chunk_rows < 5 * depth_ * facts_.reach) {
      return 0;
    }
    const TileRequest rim{{{0, 1}, {0, 1}}, depth_, true};
    return plan_tiles(TileVariant(gpu_, kFineTileKernel).facts, own.geometry, rim).steps;
  }

  /// Tiles take the rim meanwhile, in the room of a few blocks that the strips leave free.
  void advance() const {
    const Pass& pass = job_.pass;
    const int resident = resident_blocks();
    WarpTiling tiling = plan(pass, resident);

    // A thread of a few words has more overhead than work.
    const bool coarse = facts_.on_bit_planes && takes_shortcut(gpu_.rule, job_);
    TileBlocks tiles{{gpu_, coarse ? kCoarseTileKernel : kFineTileKernel}};
    const int threads_a_block = threads_in_a_blocks_room(tiles.variant);
    TileKernel slim = tiles.variant.facts;
    slim.most_threads = min(threads_a_block, slim.most_threads);
    slim.multiprocessors = 1;  // the least work, rather than the shortest time
    TileCovers covers{};
    TileCover* cover = covers.data();
    for (const Patch& area : tiling.rim(pass)) {
      if (area.empty()) continue;
      const TileRequest request{area, pass.steps, true, 1, false, false, true};
      TilePlan found = plan_tiles(slim, pass.geometry, request);
      if (found.steps == 0) found = plan_tiles(tiles.variant.facts, pass.geometry, request);
      *cover++ = found.cover;
    }
    tiles.take_in(covers);

    if (tiles.tiles > 0 && blocks_of(tiling) <= static_cast<unsigned>(resident)) {
      const int free =
          blocks_for_rim(tiling.chunk_rows, tiles.tiles, tiles.threads, threads_a_block);
      tiling = plan(pass, max(resident - free, resident * 3 / 4));
    }
    PackedLaunch strips(facts_, job_, tiling);
    void* arguments[] = {strips.bytes};
    gpu_.launch_early({kernel_, blocks_of(tiling), kStripThreads}, arguments);
    if (tiles.tiles == 0) return;
    PackedLaunch rim(facts_, job_, covers);
    tiles.launch(gpu_, rim.bytes, nullptr, nullptr, {0, 0, pass.steps, pass.steps, true});
  }

 private:
  static unsigned blocks_of(const WarpTiling& tiling) {
    return static_cast<unsigned>(divide_up<std::int64_t>(tiling.warps(), kStripWarps));
  }

  [[nodiscard]] WarpTiling plan(const Pass& pass, int blocks) const {
    return WarpTiling::plan(pass, depth_ * facts_.reach, facts_.strip_columns,
                            blocks * kStripWarps);
  }

  [[nodiscard]] int resident_blocks() const {
    return gpu_.limits_of(kernel_, true).resident_blocks * gpu_.multiprocessors();
  }

  [[nodiscard]] int threads_in_a_blocks_room(const TileVariant& tiles) const {
    constexpr int kRegistersAMultiprocessor = 1 << 16;
    const KernelLimits limits = gpu_.limits_of(kernel_, true);
    const int taken = (limits.resident_blocks - 1) * round_up(limits.registers, 8) * kStripThreads;
    const int tile_registers = round_up(gpu_.limits_of(tiles.kernel, false).registers, 8);
    return max((kRegistersAMultiprocessor - taken) / tile_registers / kStripThreads, 1) *
           kStripThreads;
  }

  GpuQueue& gpu_;
  const GpuFacts& facts_;
  const Job& job_;
  const void* kernel_;
  int depth_;
};

int depth_of_strips_or_tiles(Queue& queue, const Job& job) {
  if (!gpu_of(queue).rule.has(kFineTileKernel)) return 0;
  if (const int steps = Strips(gpu_of(queue), job).depth(); steps > 0) return steps;
  return quickest_tiles(gpu_of(queue), {&job, 1}, false).plan(job, false).steps;
}

void advance_strips_or_tiles(Queue& queue, const Job& job) {
  const Strips strips(gpu_of(queue), job);
  if (strips.depth() == job.pass.steps) return strips.advance();
  advance_tiles(gpu_of(queue), job);
}

VolumeCover volume_cover_for(GpuQueue& gpu, const Job& job) {
  const int shared_bytes = gpu.limits_of(gpu.rule.kernels[kVolumeKernel], false).shared_bytes;
  return cover_volume(gpu.rule.facts.volume, job.pass, shared_bytes, gpu.multiprocessors());
}

void advance_volume(Queue& queue, const Job& job) {
  GpuQueue& gpu = gpu_of(queue);
  const VolumeKernel& facts = gpu.rule.facts.volume;
  const VolumeCover cover = volume_cover_for(gpu, job);
  if (cover.steps != job.pass.steps)
    throw failed("no block can take ", job.pass.steps, " steps of this volume");
  launch_on_pass(gpu,
                 {gpu.rule.kernels[kVolumeKernel], static_cast<unsigned>(cover.blocks()),
                  facts.warps * VolumeKernel::kLanes, cover.steps * facts.shared_bytes_a_step},
                 job, cover);
}

void launch_census(Queue& queue, const Job& job, int word, Patch* busy) {
  GpuQueue& gpu = gpu_of(queue);
  const auto blocks = static_cast<unsigned>(job.patches.size());
  launch_on_pass(gpu, {gpu.rule.kernels[kCensusKernel], blocks, WordRange::kThreads}, job,
                 job.patches.data(), word, busy);
}

void launch_derive(Queue& queue, const Job& job, const Drawing& drawing) {
  GpuQueue& gpu = gpu_of(queue);
  gpu.draw(drawing, [&](const PixelRange& pixels) {
    launch_on_pass(gpu, {gpu.rule.kernels[kDeriveKernel], pixels.blocks(), PixelRange::kThreads},
                   job, pixels);
  });
}

}  // namespace

Kernels gpu_launcher(const GpuRule& rule) {
  Kernels kernels;
  kernels.start = [](Queue& queue, const Job& job) {
    launch_words(gpu_of(queue), kStartKernel, job, job.pass.written);
  };
  kernels.measure = [](Queue& queue, const Job& job) {
    launch_words(gpu_of(queue), kMeasureKernel, job, job.pass.counted);
  };
  kernels.advance_plainly = advance_by_words;
  if (rule.has(kDeriveKernel)) kernels.derive = launch_derive;
  if (rule.facts.fine_tiles.rows > 0) {
    kernels.depth = depth_of_strips_or_tiles;
    kernels.advance = advance_strips_or_tiles;
    kernels.advance_together = advance_tiles_together;
    if (rule.has(kCensusKernel)) kernels.census = launch_census;
    kernels.patch_columns = patch_columns_of(rule.facts);
  } else if (rule.facts.volume.most_steps > 0) {
    kernels.depth = [](Queue& queue, const Job& job) {
      GpuQueue& gpu = gpu_of(queue);
      return gpu.rule.has(kVolumeKernel) ? volume_cover_for(gpu, job).steps : 0;
    };
    kernels.advance = advance_volume;
  } else if (rule.facts.stage[0].box_columns > 0) {
    kernels.depth = [](Queue& /*queue*/, const Job& /*job*/) { return 1; };
    kernels.advance = advance_by_boxes;
    kernels.advances_by_stages = true;
  }
  return kernels;
}

}  // namespace tessera::lattice
