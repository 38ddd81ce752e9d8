#pragma once

#include "host/base/spool.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/results/checkpoint/saved_frames.hpp"
#include "host/results/result_writer.hpp"

namespace tessera::host {

/// Keeps a run's folder: has a ResultWriter stage the results, and publishes them when the run
/// ends. It adds checkpoint.h5 then and every so many steps, unless the model cannot save its
/// state.
class Checkpointer final : public Observer {
 public:
  /// `spec` is resolved, and outlives it, as `triggers` does. `average` may be null, and comes
  /// earlier among the observers. `restored`, if not null, is this folder's checkpoint, where the
  /// simulation now is.
  Checkpointer(OutputFolder& folder, Simulation& simulation, const RunSpec& spec,
               std::optional<uint64_t> interval, const TimeAverage* average,
               const Checkpoint* restored, const TriggerLog& triggers);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override;
  void take_row(uint64_t step, std::span<const double> scalars) override;
  [[nodiscard]] uint64_t next_visit(uint64_t step) const override;
  void visit(Simulation& simulation) override;
  void finish(Simulation& simulation, const RunOutcome& outcome) override;
  void fail(const Simulation& simulation, const Divergence& divergence) override;

 private:
  [[nodiscard]] uint64_t next_checkpoint(uint64_t step) const;
  void write(const std::filesystem::path& file, Simulation& simulation, uint64_t hash,
             bool is_last);
  [[nodiscard]] RunSpec present_spec() const;
  [[nodiscard]] RunSpec spec_ending_at(const Simulation& simulation, uint64_t step) const;

  OutputFolder& folder_;
  const RunSpec& spec_;
  const TriggerLog& triggers_;
  std::optional<uint64_t> interval_;
  const TimeAverage* average_;
  std::filesystem::path file_;  ///< empty if the model cannot save its state
  uint64_t run_id_;
  ResultWriter results_;
  SavedFrames frames_;
  Spool rows_;
  uint32_t rows_checksum_ = 0;
};

}  // namespace tessera::host
