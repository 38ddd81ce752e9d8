#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/engine/bands/band_plan.hpp"
#include "host/engine/cluster/message.hpp"
#include "host/engine/simulation/instance.hpp"

namespace tessera::host {

/// The rows of a lattice that one process holds, as several bands.
class HeldRows {
 public:
  using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

  /// Ghost rows that lie beyond the held ones; null where the grid ends.
  struct Ghosts {
    const std::byte* above = nullptr;
    const std::byte* below = nullptr;
  };
  /// Gives the ghost rows in return for as many of the first and last rows, which may be those.
  using Exchange =
      std::function<Ghosts(std::span<const std::byte> top, std::span<const std::byte> bottom)>;

  virtual ~HeldRows() = default;

  /// Memory that the back end copies fastest.
  [[nodiscard]] Buffer allocate(uint64_t rows) const;

  void start();
  /// Ready to be measured or rendered. It calls `exchange` once if the layout has a margin.
  [[nodiscard]] std::vector<tessera_band> bands_with_margins(const Exchange& exchange);
  /// The partial sum of these rows.
  [[nodiscard]] Bytes measure(const Exchange& exchange);
  /// Gives a partial sum for each step. It calls `exchange` once, on this thread.
  [[nodiscard]] virtual Bytes advance(uint64_t steps, bool every_step,
                                      const Exchange& exchange) = 0;

  /// In order, the part of each band that lies within `rows`.
  void for_each_band(RowRange rows, const std::function<void(const tessera_band&)>& visit) const;
  /// Copy any of the rows out, and in.
  void fetch(RowRange rows, std::byte* data) const;
  void store(RowRange rows, std::byte* data);

 protected:
  HeldRows(const Instance& instance, const tessera_band_layout& layout, unsigned lanes);

  [[nodiscard]] virtual uint64_t bands() const = 0;
  /// Its `data` is null if the back end keeps it.
  [[nodiscard]] virtual tessera_band band(uint64_t index) const = 0;
  /// Of each band, in order.
  [[nodiscard]] virtual std::vector<Ghosts> margins(const Exchange& exchange) = 0;

  /// Runs the task once on each lane, side by side, and adds up the `count` sums that each gives.
  Bytes on_lanes(uint64_t count, const std::function<void(Bytes& sums)>& task) const;
  void merge(Bytes& into, const Bytes& from) const;

  const Instance& instance_;
  const tessera_ext_bands& calls_;
  const tessera_ext_resident* resident_calls_;
  tessera_band_layout layout_;

 private:
  unsigned lanes_;
};

}  // namespace tessera::host
