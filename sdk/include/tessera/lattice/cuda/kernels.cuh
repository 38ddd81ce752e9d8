// Chooses among a rule's GPU kernels, and launches them.
#pragma once

#include <mutex>
#include <vector>

#include "tessera/lattice/cuda/box.cuh"
#include "tessera/lattice/cuda/plain.cuh"
#include "tessera/lattice/cuda/strip.cuh"
#include "tessera/lattice/cuda/tile.cuh"
#include "tessera/lattice/engine/mistakes.hpp"

namespace tessera::lattice {

inline const cuda::Stream& stream_of(Queue& queue) { return static_cast<CudaQueue&>(queue).stream; }

template <class Rule>
const Rule& rule_of(const Job& job) {
  return *static_cast<const Rule*>(job.rule);
}

template <class Rule>
bool takes_shortcut([[maybe_unused]] const Job& job) {
  if constexpr (HasShortcut<Rule>) return rule_of<Rule>(job).shortcut();
  return true;
}

template <class Rule>
struct TileLauncher {
  using Shape = TileShape<Rule>;
  static constexpr int kPatchColumns = OnBitPlanes<Rule> ? 14 : 96;

  /// One of the rule's tile kernels.
  struct Variant {
    const void* kernel;
    TileKernel facts;
  };

  template <int kRows>
  static Variant variant(const cuda::Stream& stream) {
    const auto* const kernel = reinterpret_cast<const void*>(tile_kernel<Rule, kRows>);
    return {
        kernel,
        {Shape::kColumns, kRows, kReach<Rule>, kOnLine<Rule> ? 0 : kReach<Rule>, kStages<Rule>,
         Shape::kColumns * kRows * kPlanes<Rule>, 2 * 4 * kSlotWords<Rule, kRows>,
         Shape::kMostThreads, limits_of(kernel, stream).shared_bytes, stream.multiprocessors()}};
  }

  static Variant finer(const cuda::Stream& stream) { return variant<Shape::kFewerRows>(stream); }

  /// For all that the job writes.
  static TilePlan plan(const Variant& variant, const Job& job, bool exactly, int batch = 0) {
    const Pass& pass = job.pass;
    TileRequest request{{{0, pass.geometry.columns}, pass.written},
                        pass.steps,
                        exactly,
                        tessera::max(batch, 1),
                        true,
                        pass.takes_whole_grid(),
                        false,
                        batch > 0};
    if (!job.patches.empty()) {
      request = {{{0, kPatchColumns}, {0, kPatchRows}},
                 pass.steps,
                 exactly,
                 static_cast<int>(std::bit_ceil(job.patches.size()))};
    }
    return plan_tiles(variant.facts, pass.geometry, request);
  }

  static Variant quickest(const cuda::Stream& stream, std::span<const Job> jobs, bool exactly,
                          int batch = 0) {
    const Variant fine = finer(stream);
    if (Shape::kFewerRows == Shape::kRows) return fine;
    const Variant coarse = variant<Shape::kRows>(stream);
    double gain = 0;
    for (const Job& job : jobs) {
      if (!takes_shortcut<Rule>(job)) return fine;
      const TilePlan with_coarse = plan(coarse, job, exactly, batch);
      const TilePlan with_fine = plan(fine, job, exactly, batch);
      if (with_coarse.steps == 0) return fine;
      if (with_fine.steps == 0) return coarse;
      gain += with_fine.cycles_a_step - with_coarse.cycles_a_step;
    }
    return gain > 0 ? coarse : fine;
  }

  /// The blocks of one launch.
  struct Blocks {
    Variant variant;
    unsigned copies = 1;
    int tiles = 0;
    int threads = 0;
    int slot_bytes = 0;

    void take_in(const TileLaunch<Rule>& launch) {
      int own_tiles = 0;
      for (const TileCover& cover : launch.covers) {
        own_tiles += cover.tiles();
        threads = tessera::max(threads, round_up(cover.threads(), cuda::kWarpLanes));
        slot_bytes = tessera::max(slot_bytes, cover.slots() * variant.facts.slot_bytes);
      }
      tiles = tessera::max(tiles, own_tiles);
    }

    /// Returns false if `place` asks for several passes, and not all blocks can run at once.
    bool launch(const cuda::Stream& stream, TileLaunch<Rule>& single, const TileLaunch<Rule>* batch,
                const Patch* patches, TilePass place) const {
      void* arguments[] = {&single, &batch, &patches, &place};
      if (place.all_steps > place.steps)
        return launch_all_at_once(variant.kernel, dim3(tiles, copies), threads, slot_bytes, stream,
                                  arguments);
      launch_early(variant.kernel, dim3(tiles, copies), threads, slot_bytes, stream, arguments);
      return true;
    }
  };

  static int depth(const cuda::Stream& stream, const Job& job) {
    return plan(quickest(stream, {&job, 1}, false), job, false).steps;
  }

  static void advance(const cuda::Stream& stream, const Job& job) {
    Blocks blocks{quickest(stream, {&job, 1}, true),
                  static_cast<unsigned>(tessera::max<std::size_t>(job.patches.size(), 1))};
    TileLaunch<Rule> single{rule_of<Rule>(job), job.pass, {plan(blocks.variant, job, true).cover}};
    blocks.take_in(single);
    if (blocks.tiles == 0) throw failed("no tile can take ", job.pass.steps, " steps of this grid");
    blocks.launch(stream, single, nullptr, job.patches.data(),
                  {0, 0, job.pass.steps, job.pass.steps});
  }

  static int advance_together(Queue& queue, std::span<const Job> jobs) {
    const cuda::Stream& stream = stream_of(queue);
    const auto count = static_cast<int>(jobs.size());
    const int steps = jobs[0].pass.steps;
    Blocks blocks{quickest(stream, jobs, false, count), static_cast<unsigned>(count)};
    int depth = steps;
    for (const Job& job : jobs)
      depth = tessera::min(depth, plan(blocks.variant, job, false, count).steps);
    if (depth == 0) throw failed("no one kind of tile fits all the grids of this batch");
    std::vector<TileLaunch<Rule>> launches;
    for (Job job : jobs) {
      job.pass.steps = depth;
      launches.push_back(
          {rule_of<Rule>(job), job.pass, {plan(blocks.variant, job, true, count).cover}});
      blocks.take_in(launches.back());
    }
    TileLaunch<Rule>* batch = nullptr;
    // One batch at a time leaves room for the short kernels of runs that are starting or ending.
    static std::mutex stepping;
    std::unique_lock lock(stepping, std::defer_lock);
    if (count > 1) {
      const std::size_t bytes = launches.size() * sizeof(TileLaunch<Rule>);
      batch = static_cast<TileLaunch<Rule>*>(static_cast<CudaQueue&>(queue).scratch(bytes));
      stream.copy(batch, launches.data(), bytes);
      lock.lock();
    }
    if (!blocks.launch(stream, launches[0], batch, nullptr, {0, 0, depth, steps})) {
      for (TilePass place; place.steps_done < steps; ++place.passes_done) {
        place.all_steps = place.steps = tessera::min(depth, steps - place.steps_done);
        blocks.launch(stream, launches[0], batch, nullptr, place);
        place.steps_done += place.steps;
      }
    }
    stream.wait();
    return depth;
  }
};

template <class Rule>
struct StripLauncher {
  /// With many planes, another kernel takes long to compile, and totals are little of the work.
  static constexpr bool kRecordsApart = !HasShortcut<Rule> || kPlanes<Rule> <= 8;

  struct Choice {
    const void* kernel;
    int depth;
  };

  template <StripKind kKind>
  static Choice of_kind() {
    return {reinterpret_cast<const void*>(strip_kernel<Rule, kKind>), Strip<Rule, kKind>::kDepth};
  }

  static Choice choose(const Job& job) {
    if constexpr (HasShortcut<Rule>) {
      if (!takes_shortcut<Rule>(job) || (job.pass.record && !kRecordsApart))
        return of_kind<StripKind::general>();
    }
    if constexpr (kRecordsApart) {
      if (job.pass.record) return of_kind<StripKind::recording>();
    }
    return of_kind<StripKind::quick>();
  }

  using Tiles = TileLauncher<Rule>;

  static WarpTiling plan(const Choice& choice, const Pass& pass, int blocks) {
    return WarpTiling::plan(pass, choice.depth * kReach<Rule>, StripShape<Rule>::kColumns,
                            blocks * kStripWarps);
  }

  static int resident_blocks(const cuda::Stream& stream, const Choice& choice) {
    return limits_of(choice.kernel, stream, true).resident_blocks * stream.multiprocessors();
  }

  /// The steps that strips would take, or 0 where the grid is too small for them to pay.
  static int depth(const cuda::Stream& stream, const Job& job) {
    const Choice choice = choose(job);
    if (job.pass.steps < choice.depth || !job.patches.empty()) return 0;
    Pass own = job.pass;
    own.written = own.counted;
    const WarpTiling tiling = plan(choice, own, resident_blocks(stream, choice));
    if (tiling.chunks == 0 || tiling.own_lanes < WarpTiling::kLanes ||
        4 * tiling.chunk_rows < 5 * choice.depth * kReach<Rule>) {
      return 0;
    }
    const TileRequest rim{{{0, 1}, {0, 1}}, choice.depth, true};
    return plan_tiles(Tiles::finer(stream).facts, own.geometry, rim).steps;
  }

  /// Tiles take the rim meanwhile, in the room of a few blocks that the strips leave free.
  static void advance(const cuda::Stream& stream, const Job& job) {
    const Choice choice = choose(job);
    const int resident = resident_blocks(stream, choice);
    StripLaunch<Rule> strips{rule_of<Rule>(job), job.pass, plan(choice, job.pass, resident)};

    typename Tiles::Blocks tiles{Tiles::finer(stream)};
    // A thread of a few words has more overhead than work.
    if (OnBitPlanes<Rule> && takes_shortcut<Rule>(job))
      tiles.variant = Tiles::template variant<TileShape<Rule>::kRows>(stream);
    constexpr int kRegistersAMultiprocessor = 1 << 16;
    const KernelLimits limits = limits_of(choice.kernel, stream);
    const int registers_a_block = kRegistersAMultiprocessor - (limits.resident_blocks - 1) *
                                                                  round_up(limits.registers, 8) *
                                                                  kStripThreads;
    const int tile_registers = round_up(limits_of(tiles.variant.kernel, stream).registers, 8);
    const int threads_a_block =
        tessera::max(registers_a_block / tile_registers / kStripThreads, 1) * kStripThreads;
    TileKernel slim = tiles.variant.facts;
    slim.most_threads = tessera::min(threads_a_block, slim.most_threads);
    slim.multiprocessors = 1;  // the least work, rather than the shortest time
    TileLaunch<Rule> rim{rule_of<Rule>(job), job.pass};
    TileCover* cover = rim.covers;
    for (const Patch& area : strips.tiling.rim(job.pass)) {
      if (area.empty()) continue;
      const TileRequest request{area, job.pass.steps, true, 1, false, false, true};
      TilePlan found = plan_tiles(slim, job.pass.geometry, request);
      if (found.steps == 0) found = plan_tiles(tiles.variant.facts, job.pass.geometry, request);
      *cover++ = found.cover;
    }
    tiles.take_in(rim);

    const auto blocks_of = [](const WarpTiling& tiling) {
      return static_cast<unsigned>(divide_up<std::int64_t>(tiling.warps(), kStripWarps));
    };
    if (tiles.tiles > 0 && blocks_of(strips.tiling) <= static_cast<unsigned>(resident)) {
      const int free =
          blocks_for_rim(strips.tiling.chunk_rows, tiles.tiles, tiles.threads, threads_a_block);
      strips.tiling = plan(choice, job.pass, tessera::max(resident - free, resident * 3 / 4));
    }
    void* arguments[] = {&strips};
    launch_early(choice.kernel, blocks_of(strips.tiling), kStripThreads, 0, stream, arguments);
    if (tiles.tiles > 0)
      tiles.launch(stream, rim, nullptr, nullptr, {0, 0, job.pass.steps, job.pass.steps, true});
  }
};

template <class Rule>
struct CudaKernels {
  static constexpr bool kTiles = TileShape<Rule>::kServes;
  static constexpr bool kStrips = kTiles && StripShape<Rule>::kServes;
  static constexpr bool kBoxes = !kTiles && kLargestRadius<Rule> > 1 && kLargestRadius<Rule> <= 128;

  static void launch_words(void (*kernel)(Rule, Pass, WordRange), Queue& queue, const Job& job,
                           RowRange rows) {
    const WordRange range(job.pass.geometry, rows);
    kernel<<<range.blocks(), WordRange::kThreads, 0, stream_of(queue).use()>>>(rule_of<Rule>(job),
                                                                               job.pass, range);
  }

  template <int kStage = 0>
  static void advance_plainly(Queue& queue, const Job& job) {
    launch_words(plain_kernel<Rule, kStage>, queue, job, rows_of_stage<Rule, kStage>(job.pass));
    if constexpr (kStage + 1 < kStages<Rule>) advance_plainly<kStage + 1>(queue, job);
  }

  template <int kStage = 0>
  static void advance_boxes(Queue& queue, const Job& job) {
    using Own = Box<Rule, kStage>;
    const cuda::Stream& stream = stream_of(queue);
    const RowRange rows = rows_of_stage<Rule, kStage>(job.pass);
    const int convolutions = tessera::min(job.pass.convolutions, +Convolutions::kMost);
    const std::int64_t bytes = Own::shared_bytes(convolutions);
    const auto kernel = box_kernel<Rule, kStage>;
    if (bytes <= limits_of(reinterpret_cast<const void*>(kernel), stream).shared_bytes) {
      kernel<<<Own::blocks(job.pass.geometry, rows), Own::kThreads, bytes, stream.use()>>>(
          rule_of<Rule>(job), job.pass, convolutions);
    } else {
      launch_words(plain_kernel<Rule, kStage>, queue, job, rows);
    }
    if constexpr (kStage + 1 < kStages<Rule>) advance_boxes<kStage + 1>(queue, job);
  }

  static int depth(Queue& queue, const Job& job) {
    if constexpr (kStrips) {
      if (const int steps = StripLauncher<Rule>::depth(stream_of(queue), job); steps > 0)
        return steps;
    }
    return TileLauncher<Rule>::depth(stream_of(queue), job);
  }

  static void advance(Queue& queue, const Job& job) {
    if constexpr (kStrips) {
      if (StripLauncher<Rule>::depth(stream_of(queue), job) == job.pass.steps)
        return StripLauncher<Rule>::advance(stream_of(queue), job);
    }
    TileLauncher<Rule>::advance(stream_of(queue), job);
  }

  static void census(Queue& queue, const Job& job, int word, Patch* busy) {
    census_kernel<<<static_cast<unsigned>(job.patches.size()), WordRange::kThreads, 0,
                    stream_of(queue).use()>>>(rule_of<Rule>(job), job.pass, job.patches.data(),
                                              word, busy);
  }

  static void derive(Queue& queue, const Job& job, const Drawing& drawing) {
    static_cast<CudaQueue&>(queue).draw(drawing, [&](const PixelRange& pixels) {
      derive_kernel<<<pixels.blocks(), PixelRange::kThreads, 0, stream_of(queue).use()>>>(
          rule_of<Rule>(job), job.pass, pixels);
    });
  }

  static Kernels table() {
    Kernels kernels;
    kernels.make_queue = [](const Setup& setup) -> std::unique_ptr<Queue> {
      return std::make_unique<CudaQueue>(setup.device);
    };
    kernels.start = [](Queue& queue, const Job& job) {
      launch_words(start_kernel<Rule>, queue, job, job.pass.written);
    };
    kernels.measure = [](Queue& queue, const Job& job) {
      launch_words(measure_kernel<Rule>, queue, job, job.pass.counted);
    };
    kernels.advance_plainly = advance_plainly<0>;
    if constexpr (Derives<Rule>) kernels.derive = derive;
    if constexpr (kTiles) {
      kernels.depth = depth;
      kernels.advance = advance;
      kernels.advance_together = TileLauncher<Rule>::advance_together;
      if constexpr (kMeasuresResults<Rule>) kernels.census = census;
      kernels.patch_columns = TileLauncher<Rule>::kPatchColumns;
    } else if constexpr (kBoxes) {
      kernels.depth = [](Queue& /*queue*/, const Job& /*job*/) { return 1; };
      kernels.advance = advance_boxes<0>;
      kernels.advances_by_stages = true;
    }
    return kernels;
  }
};

template <class Rule>
Kernels cuda_kernels() {
  if constexpr (sound<Rule>()) {
    return CudaKernels<Rule>::table();
  } else {
    return {};
  }
}

template <class... Rules>
bool offer_cuda_kernels(const char* model) noexcept {
  register_cuda_kernels(model, {cuda_kernels<Rules>()...});
  return true;
}

}  // namespace tessera::lattice
