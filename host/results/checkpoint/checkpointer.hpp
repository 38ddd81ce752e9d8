#pragma once

#include <cstdio>
#include <memory>

#include "host/results/checkpoint/checkpoint.hpp"
#include "host/results/checkpoint/saved_frames.hpp"
#include "host/results/result_writer.hpp"

namespace tessera::host {

/// Stands in for a run's ResultWriter as its observer, and adds checkpoint.h5: every so many steps,
/// and when the run ends or is interrupted. A model that cannot save its state gets none.
class Checkpointer final : public Observer {
 public:
  /// `spec` is resolved. `average` may be null, and comes earlier among the observers.
  Checkpointer(const OutputFolder& folder, const Simulation& simulation, RunSpec spec,
               std::optional<uint64_t> interval, ResultWriter& results, const TimeAverage* average);

  /// Gives the results what they held at the checkpoint, to which `simulation` has been restored.
  void continue_from(const Checkpoint& checkpoint, const Simulation& simulation);

  [[nodiscard]] uint64_t next_row(uint64_t step) const override { return results_.next_row(step); }
  void take_row(uint64_t step, std::span<const double> scalars) override;
  [[nodiscard]] uint64_t next_visit(uint64_t step) const override;
  void visit(Simulation& simulation) override;
  void finish(Simulation& simulation, const RunOutcome& outcome) override;

 private:
  void adopt_run_id(uint64_t run_id);
  void write(Simulation& simulation, uint64_t hash);
  void copy_rows(const ByteSink& sink);
  [[nodiscard]] Error rows_failure() const;

  std::filesystem::path folder_;
  RunSpec spec_;
  std::optional<uint64_t> interval_;
  ResultWriter& results_;
  const TimeAverage* average_;
  bool can_save_;
  uint64_t run_id_ = 0;
  std::unique_ptr<SavedFrames> frames_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> rows_{nullptr, std::fclose};  ///< has no name
};

}  // namespace tessera::host
