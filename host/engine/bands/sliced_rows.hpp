#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/engine/bands/band_plan.hpp"
#include "host/engine/cluster/message.hpp"
#include "host/engine/simulation/instance.hpp"

namespace tessera::host {

/// The rows of a lattice that one process holds, a buffer for each slice.
///
/// No row is copied on the host. A trip writes each slice's result to a spare buffer, so that its
/// neighbours can read their ghost rows from the old one, which then becomes a spare.
class SlicedRows {
 public:
  using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

  SlicedRows(const Instance& instance, const tessera_band_layout& layout, RowRange rows,
             const BandPlan& plan);

  /// Memory that the back end copies fastest.
  [[nodiscard]] Buffer allocate(uint64_t rows) const;
  [[nodiscard]] std::span<std::byte> top(uint64_t rows) const;
  [[nodiscard]] std::span<std::byte> bottom(uint64_t rows) const;

  void start();
  /// The partial sum of these rows.
  [[nodiscard]] Bytes measure();

  /// Ghost rows that lie beyond the slices; null where the grid ends.
  struct Ghosts {
    const std::byte* above = nullptr;
    const std::byte* below = nullptr;
  };
  /// Gives a partial sum for each step. The ghosts may be this object's own bottom and top.
  [[nodiscard]] Bytes advance(uint64_t steps, bool every_step, const Ghosts& outer);

  /// In order, the part of each slice that lies within `rows`.
  void for_each_band(RowRange rows, const std::function<void(const tessera_band&)>& visit) const;

 private:
  class Trip;

  [[nodiscard]] tessera_band band(uint64_t slice) const;
  [[nodiscard]] std::byte* last_rows(uint64_t slice, uint64_t rows) const;
  /// Runs the task once on each lane, side by side, and adds up the `count` sums that each gives.
  Bytes on_lanes(uint64_t count, const std::function<void(Bytes& sums)>& task) const;
  void merge(Bytes& into, const Bytes& from) const;

  const Instance& instance_;
  const tessera_ext_bands& calls_;
  tessera_band_layout layout_;
  RowRange rows_;
  unsigned lanes_;
  std::vector<Buffer> slices_;
  std::vector<Buffer> spares_;
};

}  // namespace tessera::host
