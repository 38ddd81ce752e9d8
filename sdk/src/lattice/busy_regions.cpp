#include "src/lattice/busy_regions.hpp"

#include <algorithm>

namespace tessera::lattice {
namespace {

/// Between looks at a grid that was too busy.
constexpr std::uint64_t kStepsBetweenSurveys = 1024;
/// A word of a patch takes about this many times as long as one of the whole grid.
constexpr int kPatchCost = 3;
constexpr std::size_t kMostPatches = 65535;

/// Calls take(part) on the one or two parts of `range` within a line of this size.
template <class Take>
void for_parts(RowRange range, int size, bool wraps, const Take& take) {
  const RowRange line{0, size};
  if (wraps && range.count() >= size) return take(line);
  take(range.within(line));
  if (wraps && range.first < 0) take({range.first + size, size});
  if (wraps && range.end > size) take({0, range.end - size});
}

void add_split(std::vector<Patch>& patches, const Patch& area, int most_columns) {
  const int columns =
      divide_up(area.columns.count(), divide_up(area.columns.count(), most_columns));
  for (int left = area.columns.first; left < area.columns.end; left += columns)
    patches.push_back({area.columns.within({left, left + columns}), area.rows});
}

/// The quiet cells' share of the totals is found by subtraction.
bool can_subtract(const Plan& plan, bool record) {
  return !record || (plan.format.raised | plan.format.binned) == 0;
}

}  // namespace

std::vector<Patch> patches_around(std::span<const Patch> busy, int reach, const Geometry& geometry,
                                  int most_columns, int band_rows) {
  std::vector<Patch> pieces;
  for (const Patch& patch : busy) {
    // Only across the seam can a short word lie in the way.
    const int words = divide_up(reach, geometry.cells_per_word);
    const bool inside =
        patch.columns.first >= words && patch.columns.end + words < geometry.columns;
    const RowRange near = patch.columns.widened(inside ? words : geometry.halo_columns(reach));
    for_parts(near, geometry.columns, geometry.wraps_x(), [&](RowRange columns) {
      for_parts(patch.rows.widened(reach), geometry.height, geometry.wraps_y(), [&](RowRange rows) {
        for (int top = rows.first / band_rows * band_rows; top < rows.end; top += band_rows)
          pieces.push_back({columns, rows.within({top, top + band_rows})});
      });
    });
  }
  const auto band_of = [&](const Patch& patch) { return patch.rows.first / band_rows; };
  std::sort(pieces.begin(), pieces.end(), [&](const Patch& a, const Patch& b) {
    return std::pair(band_of(a), a.columns.first) < std::pair(band_of(b), b.columns.first);
  });

  std::vector<Patch> patches;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    Patch area = *piece;
    while (++piece != pieces.end() && band_of(*piece) == band_of(area) &&
           piece->columns.first <= area.columns.end + 1) {
      area = {area.columns.joined(piece->columns), area.rows.joined(piece->rows)};
    }
    add_split(patches, area, most_columns);
  }
  return patches;
}

std::vector<Patch> BusyRegions::around(const Grid& grid, std::span<const Patch> busy, int reach) {
  // The CPU's halos shrink with each step, so it can afford lower patches, which fit a front
  // better.
  return patches_around(busy, reach, grid.reading().geometry, grid.kernels().patch_columns,
                        grid.queue().on_host() ? kPatchRows / 2 : kPatchRows);
}

void BusyRegions::survey(Grid& grid, const Grid::Trip& trip, int word) {
  const Geometry geometry = grid.reading().geometry;
  const Patch all{{0, geometry.columns}, {0, geometry.height}};
  const std::vector<Patch> patches = around(grid, {&all, 1}, 0);
  Grid::Trip everywhere = trip;
  everywhere.patches = patches;
  Grid::Census census = grid.take_census(everywhere, word);
  whole_ = std::move(census.partial);
  busy_ = std::move(census.busy);
  known_ = whole_[kFaultWord] == 0;
}

std::optional<Partials> BusyRegions::advance(Grid& grid, Grid::Trip& trip, const Plan& plan,
                                             const Tally& tally) {
  const Pass pass = grid.reading();
  const Geometry& geometry = pass.geometry;
  const bool on_host = grid.queue().on_host();
  const std::int64_t words = std::int64_t{geometry.columns} * geometry.height;
  const char* const name = plan.busy_tally ? plan.busy_tally(trip.rule) : nullptr;
  // A smaller grid is stepped whole in the time that it takes to look at it.
  const std::int64_t fewest_words = on_host ? 1 << 14 : 1 << 23;
  if (name == nullptr || !grid.can_take_patches() || !can_subtract(plan, trip.record) ||
      words * geometry.planes < fewest_words) {
    known_ = false;
    return {};
  }
  const TotalLabel& label = plan.tally_named(name);
  if (label.form != TotalForm::count) throw failed("quiet_without needs a tally of truths");

  if (!known_) {
    constexpr double kCellsAroundABusyOne = 128 * 128;
    const bool few = tally.now(label.index) * kCellsAroundABusyOne < geometry.cells();
    if (next_survey_ == 0) next_survey_ = trip.first_step + (few ? 0 : kStepsBetweenSurveys);
    if (trip.first_step < next_survey_) return {};
    survey(grid, trip, label.word);
  }

  Grid::Trip sparse = trip;
  // More steps widen the patches, and fewer leave the time to the looks between them.
  sparse.steps = min(trip.steps, geometry.cells_per_word == 1 ? 16 : (on_host ? 32 : 64));
  std::vector<Patch> patches = around(grid, busy_, sparse.steps * grid.reach());
  if (patches.empty()) patches.push_back({{0, 1}, {0, 1}});
  std::int64_t patch_words = 0;
  for (const Patch& patch : patches)
    patch_words += std::int64_t{patch.columns.count() + 2} * patch.rows.count();
  sparse.patches = patches;
  if (!known_ || patch_words * kPatchCost > words || patches.size() > kMostPatches ||
      !grid.is_fast(sparse)) {
    known_ = false;
    next_survey_ = trip.first_step + kStepsBetweenSurveys;
    return {};
  }

  const std::size_t count = whole_.size();
  std::vector<std::uint64_t>& quiet = whole_;
  const std::vector<std::uint64_t> before = grid.take_census(sparse, label.word).partial;
  for (std::size_t word = kFirstTotalWord; word < count; ++word) quiet[word] -= before[word];
  known_ = false;  // in case the steps fail
  const Partials stepped = grid.advance(sparse, {0, geometry.height});
  partials_.assign(stepped.first, stepped.of_step(sparse.steps));
  for (std::size_t word = 0; word < partials_.size(); ++word) {
    if (word % count >= kFirstTotalWord) partials_[word] += quiet[word % count];
  }
  Grid::Census after = grid.take_census(sparse, label.word);
  for (std::size_t word = kFirstTotalWord; word < count; ++word)
    whole_[word] += after.partial[word];
  busy_ = std::move(after.busy);
  known_ = after.partial[kFaultWord] == 0;
  trip.steps = sparse.steps;
  return Partials{partials_.data(), count};
}

}  // namespace tessera::lattice
