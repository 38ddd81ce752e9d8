// Steps only those parts of a whole grid in which something can happen.
#pragma once

#include <optional>
#include <vector>

#include "src/lattice/grid.hpp"

namespace tessera::lattice {

/// Patches that do not overlap, and hold every word within `reach` cells of a busy one. Each
/// lies within one band of rows.
std::vector<Patch> patches_around(std::span<const Patch> busy, int reach, const Geometry& geometry,
                                  int most_columns, int band_rows);

class BusyRegions {
 public:
  /// The grid or the rule was changed by other means.
  void forget() {
    known_ = false;
    next_survey_ = 0;
  }

  /// Takes the trip, which it may shorten. Nothing means that the whole grid should be stepped.
  std::optional<Partials> advance(Grid& grid, Grid::Trip& trip, const Plan& plan,
                                  const Tally& tally);

 private:
  static std::vector<Patch> around(const Grid& grid, std::span<const Patch> busy, int reach);
  void survey(Grid& grid, const Grid::Trip& trip, int word);

  bool known_ = false;
  std::uint64_t next_survey_ = 0;
  std::vector<Patch> busy_;
  std::vector<std::uint64_t> whole_;  ///< the grid's partial sum
  std::vector<std::uint64_t> partials_;
};

}  // namespace tessera::lattice
