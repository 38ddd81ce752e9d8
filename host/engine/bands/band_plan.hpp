#pragma once

#include <cstdint>
#include <optional>

#include "host/catalog/model/descriptors.hpp"
#include "tessera/ext/bands.h"

namespace tessera::host {

struct RowRange {
  uint64_t first = 0;
  uint64_t count = 0;

  [[nodiscard]] uint64_t end() const { return first + count; }
  /// Part `index` of `parts` that differ by a row at most, the longer ones first.
  [[nodiscard]] RowRange part(uint64_t index, uint64_t parts) const;
  [[nodiscard]] RowRange overlap(const RowRange& other) const;
};

/// On each side of a band, for a trip of this many steps. No band has fewer rows than one step
/// needs.
[[nodiscard]] uint64_t ghost_rows(const tessera_band_layout& layout, uint64_t steps);

/// What one rank has to fit into its working memory.
struct BandNeeds {
  tessera_band_layout layout{};
  uint64_t rows = 0;
  Backend backend = Backend::cpu;
  unsigned lanes = 0;  ///< slices in flight at once; 0 for what suits the back end
  bool rows_are_planes = false;
};

/// Ghost rows never reach past the next slice, so they can be read where they lie.
struct BandPlan {
  uint64_t slices = 1;
  unsigned lanes = 1;
  uint64_t spares = 0;    ///< buffers that take results while neighbours still need the old rows
  uint64_t depth = 1;     ///< steps a trip
  bool resident = false;  ///< the rows stay on the back end
};

[[nodiscard]] uint64_t least_working_memory(const BandNeeds& needs);

/// `limit` is at least least_working_memory, and there are rows enough for a band.
[[nodiscard]] BandPlan plan_bands(const BandNeeds& needs, uint64_t limit);

/// None if the rows and their ghosts pass `limit`, or are too few to have a middle.
[[nodiscard]] std::optional<BandPlan> plan_resident_bands(const BandNeeds& needs, uint64_t limit);

}  // namespace tessera::host
