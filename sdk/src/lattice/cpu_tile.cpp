#include "src/lattice/cpu_tile.hpp"

namespace tessera::lattice {
namespace {

constexpr int kMostRowsHeldAtOnce = 32;

bool turns(const RowKernels& kernels, const Job& job, cpu::Isa isa) {
  const Geometry& geometry = job.pass.geometry;
  // Turning changes the order in which a corner crosses its two walls, which `beyond` could see.
  return kernels.stages[0].step_turned != nullptr && isa != cpu::Isa::baseline &&
         job.patches.empty() && geometry.width <= kMostRowsHeldAtOnce &&
         job.pass.written.count() > 2 * geometry.width && !geometry.sides.has(Boundary::given);
}

}  // namespace

CpuTiling::CpuTiling(const RowKernels& kernels, const Job& job, cpu::Isa isa, unsigned threads)
    : turned(turns(kernels, job, isa)), patches_(job.patches) {
  const Pass& pass = job.pass;
  const Geometry& geometry = pass.geometry;
  const RowRange columns{0, geometry.columns};
  along = {geometry.columns, Side::left, Side::right, geometry.wraps_x(), columns, columns};
  across = {geometry.height,    Side::top,    Side::bottom,
            geometry.wraps_y(), pass.written, pass.counted};
  if (turned) std::swap(along, across);
  if (geometry.volume) {
    const auto slices = [&](RowRange rows) {
      return RowRange{rows.first / geometry.height, rows.end / geometry.height};
    };
    across = {geometry.depth,     Side::front,          Side::back,
              geometry.wraps_z(), slices(pass.written), slices(pass.counted)};
  }
  holds_all_rows = turned || (patches_.empty() && !geometry.volume && pass.takes_whole_grid() &&
                              geometry.height <= kMostRowsHeldAtOnce);
  int reach = 0;
  for (const StageKernels& stage : kernels.stages) reach += stage.radius * pass.steps;
  const bool on_bit_planes = geometry.cells_per_word > 1;
  halo = on_bit_planes ? geometry.halo_columns(reach) : reach;
  grain = on_bit_planes ? cpu::lanes_of(isa) : kernels.grain;

  const int length = along.written.count();
  words_ = round_up(divide_up(length, divide_up(length, kernels.widest - 2 * halo)) + 2 * halo,
                    kernels.grain) -
           2 * halo;
  tiles_along_ = divide_up(length, words_);
  const int height = across.written.count();
  rows_ = height;
  if (holds_all_rows) return;

  if (geometry.volume) {
    // The slices of all levels should fit the caches, but the halo must cost little.
    const int most_lines = geometry.planes <= 2 ? 64 : 32;
    all_lines_ = {0, geometry.height};
    tiles_of_lines_ = divide_up(geometry.height, max(most_lines, 4 * reach));
    lines_ = divide_up(geometry.height, tiles_of_lines_);
    tiles_of_lines_ = divide_up(geometry.height, lines_);
    slab_lines = lines_ + 2 * reach;
  }

  // Tall enough for the halo to cost little, and short enough for 32-bit counts.
  const int fewest_rows = 4 * reach;
  constexpr int kMostRows = 512;
  // Less work than this is over before a second thread has woken.
  constexpr std::int64_t kWordsWorthAThread = 1 << 16;
  const auto work =
      static_cast<std::int64_t>(geometry.row_words()) * geometry.slab_rows() * height * reach;
  const auto useful = static_cast<int>(clamp<std::int64_t>(work / kWordsWorthAThread, 1, threads));
  int pieces = divide_up(height, kMostRows);
  const std::int64_t abreast = std::int64_t{tiles_along_} * tiles_of_lines_;
  while (pieces * abreast % useful != 0 && pieces * abreast < 8 * useful) ++pieces;
  rows_ = max(divide_up(height, pieces), fewest_rows);
  tiles_across_ = divide_up(height, rows_);
}

std::uint64_t CpuTiling::count() const {
  return patches_.empty()
             ? static_cast<std::uint64_t>(tiles_along_) * tiles_across_ * tiles_of_lines_
             : patches_.size();
}

Patch CpuTiling::own(std::uint64_t index) const {
  if (!patches_.empty()) return patches_[index];
  const int first = along.written.first + static_cast<int>(index % tiles_along_) * words_;
  const int top =
      across.written.first + static_cast<int>(index / tiles_along_ / tiles_of_lines_) * rows_;
  return {along.written.within({first, first + words_}), across.written.within({top, top + rows_})};
}

RowRange CpuTiling::own_lines(std::uint64_t index) const {
  const int first = static_cast<int>(index / tiles_along_ % tiles_of_lines_) * lines_;
  return all_lines_.within({first, first + lines_});
}

void Tile::place(const Geometry& geometry, const CpuTiling& tiling, std::uint64_t index) {
  const Patch own = tiling.own(index);
  const bool on_bit_planes = geometry.cells_per_word > 1;
  words = own.columns;
  rows = own.rows;
  lines = tiling.own_lines(index);
  origin = words.first - tiling.halo;
  span = round_up(words.count() + 2 * tiling.halo, tiling.grain);
  // A rule on cells might index a table by what it finds in the rest.
  loaded = on_bit_planes ? words.count() + 2 * tiling.halo : span;

  places.resize(span);
  own_bits.assign(span, 0);
  std::fill_n(own_bits.begin() + tiling.halo, words.count(), ~0U);
  if (on_bit_planes) own_bits[words.end - 1 - origin] = geometry.used_bits(words.end - 1);
  near_edge.assign(divide_up(span, kTileGrain), 0);
  runs.clear();
  const int size = tiling.along.size;
  const bool seamless = geometry.wraps_x() && geometry.last_cells == geometry.cells_per_word;
  has_edge = false;
  for (int word = 0, first = wrap(origin, size); word < span; word += size - first, first = 0) {
    const int count = min(size - first, span - word);
    for (int next = 0; next < count; ++next) places[word + next] = first + next;
    if (word < loaded) runs.push_back({word, first, min(count, loaded - word)});
    if (seamless) continue;
    if (first == 0) near_edge[word / kTileGrain] = 1;
    if (first + count == size) near_edge[(word + count - 1) / kTileGrain] = 1;
    has_edge = has_edge || first == 0 || first + count == size;
  }
}

}  // namespace tessera::lattice
