#pragma once

#include <memory>
#include <optional>

#include "host/engine/loop/time_average.hpp"

namespace tessera::host {

class Checkpoint;
class Checkpointer;
class Cluster;
class OutputFolder;

/// Where and how fast a run goes. None of it changes a result.
struct Machine {
  std::optional<Backend> backend;  ///< none for what suits
  uint32_t device = 0;
  std::optional<uint64_t> memory_limit;
  Cluster* cluster = nullptr;
  std::shared_ptr<ThreadPool> threads;  ///< null for one of its own, on all cores
  const std::atomic<bool>* interrupt = nullptr;
  /// Given if the run takes no more steps than these, and the process does no other run.
  std::optional<uint64_t> planned_steps;
  bool pictured = true;  ///< whether a line must keep its past
  LogSink log;           ///< for the plugin's messages; empty for host::log
};

/// A simulation, its loop and its results: what every front end drives. Calls on one run come one
/// at a time; different runs share nothing but what their machines do.
class Run {
 public:
  Run(const LoadedModel& model, const RunSpec& spec, const Machine& machine = {});
  /// With a simulation of the spec that is at step 0.
  Run(RunSpec spec, std::unique_ptr<Simulation> simulation,
      const std::atomic<bool>* interrupt = nullptr, Seconds chunk_time = RunPlan().chunk_time);
  ~Run();

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] RunLoop& loop() { return loop_; }
  [[nodiscard]] uint64_t steps_done() const { return loop_.now(); }
  [[nodiscard]] uint64_t last_step() const { return loop_.plan().steps; }
  [[nodiscard]] bool finished() const { return loop_.finished(); }
  /// Null unless the spec asks for averages.
  [[nodiscard]] const TimeAverage* average() const { return average_ ? &*average_ : nullptr; }
  /// As run.toml stores it, with the hashes of the plugin and of the files read.
  [[nodiscard]] const RunSpec& recorded_spec();
  /// Of all that may keep it from repeating a recorded run.
  void warn_of_differences(const RunRecord& earlier);

  // Before the first step, in this order:

  /// Goes to the checkpoint, whose spec() the run was made from. If the plugin has changed since,
  /// the run's beginning is repeated, and a difference is bad input unless it is allowed.
  void restore(const Checkpoint& checkpoint, bool allow_changed_plugin = false);
  void watch(Observer& observer) { loop_.watch(observer); }
  /// Keeps the series, frames and checkpoints as it goes, for finish() to publish. `restored` is
  /// the checkpoint of this folder that it goes on from, if any.
  void record(OutputFolder& folder, std::optional<uint64_t> checkpoint_interval = std::nullopt,
              const Checkpoint* restored = nullptr);

  /// Takes fewer steps if the model finishes or is interrupted. A divergence is a failure.
  void advance(uint64_t steps);
  /// Advances to the spec's last step, and ends the observers' work and the record.
  RunOutcome finish();
  /// For a run at its last step: if that is a default, and the model was expected to finish.
  void warn_if_cut_off() const;

  [[nodiscard]] Observation observe(bool with_arrays = true) { return loop_.observe(with_arrays); }
  [[nodiscard]] size_t field_named(const std::string& name) const;
  /// Plane by plane and row by row, or node by node.
  [[nodiscard]] std::vector<double> read(const std::string& field);
  /// Values in the order of read(); NaN leaves one as it is. A checkpoint keeps
  /// the effect, but a run file cannot repeat it.
  void write(const std::string& field, std::vector<double> values);
  /// Sets parameters and paints at the present step, which becomes a timed change of the spec.
  void change(Change change);

  // `series` holds any earlier rows to keep, each a step and its scalar observables.

  /// Writes a result folder of the present step, which can be resumed. An input that has gone is
  /// looked for in it.
  void save(const std::filesystem::path& folder, bool overwrite = false,
            std::span<const double> series = {});
  /// Only what restore() needs.
  void save_checkpoint(const std::filesystem::path& file, std::span<const double> series = {});

 private:
  [[nodiscard]] std::optional<uint64_t> first_difference_from(const Checkpoint& checkpoint);
  uint64_t recover_last_rows();

  RunSpec spec_;
  std::unique_ptr<Simulation> simulation_;
  Values first_values_;
  RunLoop loop_;
  std::optional<TimeAverage> average_;
  std::optional<RunSpec> recorded_;
  std::unique_ptr<Checkpointer> keeper_;
  std::optional<uint64_t> written_at_;
  bool is_repeatable_ = true;  ///< from step 0, by its spec alone
};

}  // namespace tessera::host
