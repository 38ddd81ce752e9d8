// Several steps on one tile of a volume. It streams through z as a flat tile does through y, with a
// few rolling slices for each level.
#include "src/lattice/cpu_tile_rows.hpp"
#include "src/lattice/cpu_tile_scratch.hpp"

namespace tessera::lattice {
namespace {

template <cpu::Isa isa>
class VolumeStepper {
 public:
  TESSERA_RULE VolumeStepper(const RowKernels& kernels, const Job& job, const CpuTiling& tiling,
                             TileScratch& scratch, std::uint64_t* partials)
      : kernels_(kernels),
        pass_(job.pass),
        geometry_(job.pass.geometry),
        tiling_(tiling),
        scratch_(scratch),
        tile_(scratch.tile),
        rows_(kernels, job.pass, tiling, scratch.tile),
        partials_(partials),
        job_(rows_.job_for(job)) {
    int largest = 0;
    for (const StageKernels& stage : kernels.stages) largest = max(largest, stage.radius);
    side_ = 2 * largest + 1;
    near_rows_.resize(static_cast<std::size_t>(side_) * side_);
  }

  TESSERA_RULE void run() {
    const std::span<const Level> levels = scratch_.levels;
    const RowRange own = tile_.rows;
    const RowRange slices = inside(own.widened(reach_), tiling_.across);
    for (const Level& level : levels) {
      for (int z = 0; z < 2 * level.radius; ++z) level.window[z] = level.inputs->take();
    }
    for (int newest = own.first - reach_, turn = 0; newest < own.end + reach_; ++newest, ++turn) {
      std::uint32_t* slice = levels[0].inputs->take();
      if (slices.holds(newest)) load(newest, slice);
      for (const Level& level : levels) {
        level.window[2 * level.radius] = slice;
        slice = level.outputs->take();
        if (turn >= 2 * level.lag && slices.holds(newest - level.lag))
          step(level, newest - level.lag, slice);
        level.inputs->give_back(level.window[0]);
        std::copy_n(level.window + 1, 2 * level.radius, level.window);
      }
      levels[0].inputs->give_back(slice);
    }
    for (const Level& level : levels) {
      for (int z = 0; z < 2 * level.radius; ++z) level.inputs->give_back(level.window[z]);
    }
    if (nan_) pass_.report(kNanFault);
  }

 private:
  TESSERA_RULE static RowRange inside(RowRange range, const TileAxis& axis) {
    return axis.wraps ? range : range.within({0, axis.size});
  }

  /// The y that the levels after this lag need, those beyond a wall included.
  [[nodiscard]] TESSERA_RULE RowRange lines_after(int lag) const {
    return tile_.lines.widened(reach_ - lag);
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t* row_in(std::uint32_t* slice, const StageKernels& reader,
                                                   int y) const {
    return slice + static_cast<std::ptrdiff_t>(y - tile_.lines.first + reach_) * reader.planes *
                       kernels_.pitch;
  }
  [[nodiscard]] TESSERA_RULE int grid_row(int y, int z) const {
    return z * geometry_.height + geometry_.y_of(y);
  }

  TESSERA_RULE void load(int z, std::uint32_t* slice) {
    const StageKernels& reader = kernels_.stages[0];
    const RowRange lines = inside(lines_after(0), down_);
    const int place = wrap(z, geometry_.depth);
    for (int y = lines.first; y < lines.end; ++y) {
      std::uint32_t* const row = row_in(slice, reader, y);
      rows_.load(grid_row(y, z), row);
      if (meets_wall_) rows_.make_end_ghosts(reader, job_, 0, {geometry_.y_of(y), place}, row);
    }
    make_ghost_rows(reader, 0, lines_after(0), place, slice);
  }

  TESSERA_RULE void step(const Level& level, int z, std::uint32_t* slice) {
    const int radius = level.radius;
    std::uint32_t* const* const window = window_at(level, z);
    const RowRange lines = inside(lines_after(level.lag), down_);
    const std::uint32_t** const near = &near_rows_[near_rows_.size() / 2];
    const bool is_last = level.lag == reach_;
    const bool counted = pass_.measures() && tile_.rows.within(tiling_.across.counted).holds(z);
    const int next_step = level.number + (level.ends_step ? 1 : 0);
    const auto share = static_cast<int>(&level - scratch_.levels.data());
    job_.z = wrap(z, geometry_.depth);
    for (int y = lines.first; y < lines.end; ++y) {
      if (too_large_for_cache_) {
        const int newest = z + level.lag;
        rows_.prefetch(pass_.source_row(grid_row(y, newest + 1)),
                       pass_.target_row(grid_row(y, max(newest + 1 - reach_, tile_.rows.first))),
                       share, static_cast<int>(scratch_.levels.size()));
      }
      for (int dz = -radius; dz <= radius; ++dz) {
        for (int dy = -radius; dy <= radius; ++dy)
          near[dz * side_ + dy] = row_in(window[dz], *level.kernels, y + dy);
      }
      // The last level's rows go straight to the grid, so one place will do for all.
      std::uint32_t* const out = is_last ? slice : row_in(slice, *level.next, y);
      job_.rows = near;
      job_.out = out;
      job_.level = level.number;
      job_.place = geometry_.y_of(y);
      job_.owned = tile_.rows.holds(z) && tile_.lines.holds(y);
      if (counted && job_.owned && kernels_.measures_sources && level.begins_step) measure(level);
      level.step(job_);
      if (level.ends_step && has_fixed_cells_)
        rows_.keep_fixed_cells(grid_row(y, z),
                               rows_.is_fixed(down_, y) || rows_.is_fixed(tiling_.across, z), out);
      if (counted && job_.owned && !kernels_.measures_sources && level.ends_step) {
        job_.rows = &job_.out;
        measure(level);
      }
      if (is_last) {
        nan_ |= rows_.store(grid_row(y, z), out);
      } else if (meets_wall_) {
        rows_.make_end_ghosts(*level.next, job_, next_step, {job_.place, job_.z}, out);
      }
    }
    if (!is_last) make_ghost_rows(*level.next, next_step, lines_after(level.lag), job_.z, slice);
    for (; !scratch_.ghosts.empty(); scratch_.ghosts.pop_back())
      level.inputs->give_back(scratch_.ghosts.back());
  }

  TESSERA_RULE void measure(const Level& level) const {
    if (kernels_.measure != nullptr)
      kernels_.measure(job_, partials_ + level.number * pass_.format.words);
  }

  /// Fills a slice's rows beyond the top and the bottom.
  void make_ghost_rows(const StageKernels& reader, int step, RowRange lines, int z,
                       std::uint32_t* slice) {
    job_.level = step;
    for (int distance = 1; !down_.wraps && distance <= reader.radius; ++distance) {
      for (const int y : {-distance, down_.size - 1 + distance}) {
        if (!lines.holds(y)) continue;
        const int image = mirrored(y, down_.size);
        reader.make_ghosts(job_, {y < 0 ? down_.low : down_.high,
                                  distance,
                                  tile_.span,
                                  row_in(slice, reader, image),
                                  0,
                                  {image, z},
                                  row_in(slice, reader, y),
                                  0});
      }
    }
  }

  /// The level's slices around z, with those beyond the front and the back as the boundary has
  /// them.
  std::uint32_t* const* window_at(const Level& level, int z) {
    const TileAxis& axis = tiling_.across;
    std::uint32_t* const* const window = level.window + level.radius;
    if (axis.wraps) return window;
    std::uint32_t** const seen = scratch_.seen.data() + level.radius;
    const RowRange lines =
        lines_after(level.lag - level.radius)
            .within(RowRange{0, down_.size}.widened(down_.wraps ? reach_ : level.radius));
    job_.level = level.number;
    for (int other = z - level.radius; other <= z + level.radius; ++other) {
      const int image = mirrored(other, axis.size);
      std::uint32_t* const inner = seen[other - z] = window[image - z];
      const Side side = other < 0 ? axis.low : axis.high;
      const Boundary boundary = geometry_.sides.of(side);
      if (image == other || (boundary != Boundary::closed && boundary != Boundary::given)) continue;
      std::uint32_t* const ghosts = seen[other - z] =
          scratch_.ghosts.emplace_back(level.inputs->take());
      for (int y = lines.first; y < lines.end; ++y) {
        const Line place(down_.wraps ? geometry_.y_of(y) : mirrored(y, down_.size), image);
        level.kernels->make_ghosts(job_, {side, other < 0 ? -other : other - axis.size + 1,
                                          tile_.span, row_in(inner, *level.kernels, y), 0, place,
                                          row_in(ghosts, *level.kernels, y), 0});
      }
    }
    return seen;
  }

  const RowKernels& kernels_;
  const Pass& pass_;
  const Geometry& geometry_;
  const CpuTiling& tiling_;
  TileScratch& scratch_;
  const Tile& tile_;
  const TileRows<isa> rows_;
  std::uint64_t* partials_;
  RowJob job_;
  const TileAxis down_{geometry_.height, Side::top, Side::bottom, geometry_.wraps_y()};
  const int reach_ = scratch_.levels.back().lag;
  const bool meets_wall_ = rows_.meets_wall();
  const bool has_fixed_cells_ = geometry_.sides.has(Boundary::fixed);
  const bool too_large_for_cache_ = geometry_.row_bytes() * pass_.held.count() > (2U << 20);
  int side_ = 0;
  std::vector<const std::uint32_t*> near_rows_;
  bool nan_ = false;
};

}  // namespace

void step_volume_tile(const RowKernels& kernels, const Job& job, const CpuTiling& tiling,
                      TileScratch& scratch, cpu::Isa isa, std::uint64_t* partials) {
  cpu::dispatch(isa, [&]<cpu::Isa kIsa>(cpu::IsaTag<kIsa>) {
    VolumeStepper<kIsa>(kernels, job, tiling, scratch, partials).run();
  });
}

}  // namespace tessera::lattice
