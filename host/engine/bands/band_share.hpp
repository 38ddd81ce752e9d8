#pragma once

#include <optional>

#include "host/engine/bands/held_rows.hpp"
#include "host/engine/cluster/cluster.hpp"
#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

struct BandOptions {
  std::optional<uint64_t> memory_limit;  ///< for each rank
  Cluster* cluster = nullptr;            ///< null in a job of one process
  unsigned lanes = 0;                    ///< slices in flight; 0 for what suits the back end
};

[[nodiscard]] tessera_band_layout band_layout(const Instance& instance);

/// One rank's share of a banded lattice: all of it, if there is one rank. Every rank makes the same
/// calls in the same order, and results arrive on rank 0.
class BandShare {
 public:
  /// Takes a banded instance and the memory for its rows. It waits for no other rank.
  BandShare(std::unique_ptr<Instance> instance, const BandOptions& options);

  [[nodiscard]] Instance& instance() const { return *instance_; }
  [[nodiscard]] const BandPlan& plan() const { return plan_; }

  /// Fills the rows, and agrees with the other ranks on the depth of a trip.
  void start();
  /// At most plan().depth steps. `series` has room for a row for each, or is null.
  StepOutcome trip(uint64_t steps, bool every_step, double* series);
  /// Readies the instance for `reduce`, and says whether the run has finished.
  bool measure();
  /// `pixels` is null except on rank 0.
  void render(const View& view, void* pixels);
  void write(const Patch& patch);
  /// The sink and the source are used on rank 0 alone.
  void save_rows(const ByteSink& sink);
  void load_rows(const ByteSource& source);

 private:
  [[nodiscard]] RowRange rows_of(int rank) const;
  /// Keeps the rows on the back end if they fit, and otherwise in slices.
  void hold_rows(const BandOptions& options);
  [[nodiscard]] HeldRows::Ghosts exchange(std::span<const std::byte> top,
                                          std::span<const std::byte> bottom);
  StepOutcome accept(Bytes partials, uint64_t steps, double* series);
  /// A few rows at a time, with room for them: of all ranks on rank 0, and elsewhere its own.
  void for_each_piece(
      const std::function<void(int rank, RowRange, std::span<std::byte>)>& visit) const;

  std::unique_ptr<Instance> instance_;
  const tessera_ext_bands& calls_;
  tessera_band_layout layout_;
  Communicator* ranks_;
  RankPlace place_;
  BandPlan plan_;
  std::unique_ptr<HeldRows> rows_;
  HeldRows::Buffer above_;
  HeldRows::Buffer below_;
};

}  // namespace tessera::host
