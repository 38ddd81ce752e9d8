#pragma once

#include <array>

#include "host/engine/bands/held_rows.hpp"

namespace tessera::host {

/// Rows that stay on the back end, as a thin band at each end and a thick one between them. The
/// thick one needs nothing from other ranks, so it steps while the thin ones' halos travel.
class ResidentRows final : public HeldRows {
 public:
  /// Null if the plugin cannot keep them.
  [[nodiscard]] static std::unique_ptr<HeldRows> make(const Instance& instance,
                                                      const tessera_band_layout& layout,
                                                      RowRange rows, uint64_t depth);

  ResidentRows(const Instance& instance, const tessera_band_layout& layout, RowRange rows,
               uint64_t depth);

  [[nodiscard]] Bytes advance(uint64_t steps, bool every_step, const Exchange& exchange) override;

 private:
  [[nodiscard]] uint64_t bands() const override { return bands_.size(); }
  [[nodiscard]] tessera_band band(uint64_t index) const override { return bands_.at(index); }
  [[nodiscard]] std::vector<Ghosts> margins(const Exchange& exchange) override;
  [[nodiscard]] Ghosts outer_ghosts(uint64_t halo, const Exchange& exchange);

  std::array<tessera_band, 3> bands_{};
  Buffer top_;
  Buffer bottom_;
};

}  // namespace tessera::host
