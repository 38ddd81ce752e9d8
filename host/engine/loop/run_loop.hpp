#pragma once

#include <atomic>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"
#include "host/engine/loop/chunk_sizer.hpp"
#include "host/engine/loop/nan_watch.hpp"
#include "host/engine/loop/trigger_watch.hpp"
#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

inline constexpr uint64_t never = std::numeric_limits<uint64_t>::max();

/// The first multiple of `interval` from `step` on.
[[nodiscard]] uint64_t next_multiple(uint64_t step, uint64_t interval);

struct RunOutcome {
  uint64_t steps = 0;  ///< since step 0
  double seconds = 0;  ///< stepping alone
  bool finished = false;
  bool interrupted = false;
  Observation observation;  ///< of the last state, with its arrays
  uint64_t hash = 0;
  TriggerLog::Steps fired;
};

/// An observable has turned into NaN.
struct Divergence {
  uint64_t step = 0;  ///< at which it was seen
  std::string message;
};

/// Watches a run. Whatever it sees at a step, it sees after that step's changes.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The first step from `step` on whose scalar observables it wants.
  [[nodiscard]] virtual uint64_t next_row(uint64_t /*step*/) const { return never; }
  virtual void take_row(uint64_t /*step*/, std::span<const double> /*scalars*/) {}

  /// The first step from `step` on at which it wants the simulation itself.
  [[nodiscard]] virtual uint64_t next_visit(uint64_t /*step*/) const { return never; }
  /// Comes after all rows up to this step.
  virtual void visit(Simulation& /*simulation*/) {}

  /// Several times a second, unless single steps take longer.
  virtual void progress(uint64_t /*step*/) {}

  /// Once, when the run has ended, also by an interruption; not after an error.
  virtual void finish(Simulation& /*simulation*/, const RunOutcome& /*outcome*/) {}
  /// In place of `finish`. It has had the rows up to that step, and the visits before it.
  virtual void fail(const Simulation& /*simulation*/, const Divergence& /*divergence*/) {}
};

struct RunPlan {
  uint64_t steps = 0;  ///< the step at which to end
  std::vector<Change> changes;
  std::vector<Observer*> observers;  ///< called in this order
  const std::atomic<bool>* interrupt = nullptr;
  /// The simulation's present step has had its changes, rows and visits, as after a checkpoint.
  bool resumed = false;
  /// Looks for NaN this often even if no observer wants the rows.
  std::optional<uint64_t> check_every;
  Seconds chunk_time{0.2};  ///< that a call of `step` should take
  std::vector<Trigger> triggers;
};

/// The one loop. It steps in chunks that are long enough to cost no speed and short enough to
/// answer an interruption, applies timed and triggered changes, looks for NaN and serves the
/// observers. Between calls, the present step has had its changes.
class RunLoop {
 public:
  /// Refuses changes that the simulation could not take.
  RunLoop(Simulation& simulation, RunPlan plan);

  [[nodiscard]] Simulation& simulation() const { return simulation_; }
  [[nodiscard]] uint64_t now() const { return simulation_.steps_done(); }
  [[nodiscard]] const RunPlan& plan() const { return plan_; }
  /// How many of the plan's changes have taken effect.
  [[nodiscard]] size_t applied() const { return applied_; }
  [[nodiscard]] const TriggerLog& trigger_log() const { return triggers_.log(); }
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] uint64_t chunk() const;

  /// The observer gets the present step too, if no step has been taken yet.
  void watch(Observer& observer) { plan_.observers.push_back(&observer); }
  /// Applies the change at the present step, and adds it to the plan.
  void change(Change change);
  /// Applies the changes that are due, and asks again whether the model has finished.
  void settle();
  /// For a simulation whose state was loaded: its present step has had its rows and visits,
  /// the first `applied` of these changes, and the triggers of this log.
  void go_on_with(std::vector<Change> changes, size_t applied, TriggerLog log);

  /// Stops early if the run finishes, diverges or is interrupted.
  void advance_to(uint64_t step);
  /// One call of `step` on the way there, or none. False if there can be no more.
  bool take_chunk(uint64_t step);

  /// Looks for NaN too.
  Observation observe(bool with_arrays);
  [[nodiscard]] const std::optional<Divergence>& divergence() const { return divergence_; }
  /// Lets a run go on that has diverged.
  void forgive();

  [[nodiscard]] RunOutcome outcome();
  /// Advances to the plan's end, and tells the observers. A divergence is a failure.
  RunOutcome finish();

  // The parts of take_chunk, for those who take the steps themselves.

  /// How many steps can be taken at once on the way to `step`; 0 if the run goes no further.
  [[nodiscard]] uint64_t room_until(uint64_t step);
  /// The first step from `from` on whose scalar observables are needed.
  [[nodiscard]] uint64_t next_row(uint64_t from) const;
  /// `rows` has one for each step taken, or is empty if none before the last is needed.
  void arrive(const StepOutcome& taken, std::span<const double> rows);

 private:
  [[nodiscard]] uint64_t next_change() const;
  [[nodiscard]] uint64_t earliest(uint64_t (Observer::*next)(uint64_t) const, uint64_t from) const;
  [[nodiscard]] bool wants_series(uint64_t row) const;
  bool enter_step(std::span<const double> known);
  void report(std::span<const double> known);
  void deliver_row(uint64_t step, std::span<const double> row);
  void look_for_nan(uint64_t step, std::span<const double> row);

  Simulation& simulation_;
  RunPlan plan_;
  size_t scalar_count_;
  NanWatch nan_watch_;
  TriggerWatch triggers_;
  ChunkSizer chunk_sizer_;
  size_t applied_ = 0;
  bool begun_ = false;
  bool finished_ = false;
  bool interrupted_ = false;
  std::optional<Divergence> divergence_;
  double seconds_ = 0;
  std::vector<double> series_;
};

}  // namespace tessera::host
