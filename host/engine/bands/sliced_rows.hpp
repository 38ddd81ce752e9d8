#pragma once

#include <vector>

#include "host/engine/bands/held_rows.hpp"

namespace tessera::host {

/// Rows in main memory, a buffer for each slice, which visit the back end for each trip.
///
/// No row is copied on the host. A trip writes each slice's result to a spare buffer, so that its
/// neighbours can read their ghost rows from the old one, which then becomes a spare.
class SlicedRows final : public HeldRows {
 public:
  SlicedRows(const Instance& instance, const tessera_band_layout& layout, RowRange rows,
             const BandPlan& plan);

  [[nodiscard]] Bytes advance(uint64_t steps, bool every_step, const Exchange& exchange) override;

 private:
  class Trip;

  [[nodiscard]] uint64_t bands() const override { return slices_.size(); }
  [[nodiscard]] tessera_band band(uint64_t slice) const override;
  [[nodiscard]] std::vector<Ghosts> margins(const Exchange& exchange) override;
  /// Of each slice, where they lie now.
  [[nodiscard]] std::vector<Ghosts> ghosts(uint64_t halo, const Exchange& exchange) const;
  [[nodiscard]] std::byte* last_rows(uint64_t slice, uint64_t rows) const;

  RowRange rows_;
  std::vector<Buffer> slices_;
  std::vector<Buffer> spares_;
};

}  // namespace tessera::host
