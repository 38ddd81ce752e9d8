#pragma once

#include <atomic>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"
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
};

/// Steps in chunks that are long enough to cost no speed and short enough to answer an
/// interruption. An observable that turns into NaN is a failure that names the step.
RunOutcome run_loop(Simulation& simulation, const RunPlan& plan);

}  // namespace tessera::host
