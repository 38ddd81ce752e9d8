#include "host/engine/loop/run_loop.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/timing.hpp"
#include "host/engine/loop/nan_watch.hpp"
#include "host/engine/simulation/changes.hpp"

namespace tessera::host {
namespace {

constexpr double chunk_seconds = 0.2;
constexpr double fastest_chunk_growth = 8;
constexpr uint64_t most_series_values = uint64_t{1} << 18;

class RunLoop {
 public:
  RunLoop(Simulation& simulation, const RunPlan& plan)
      : simulation_(simulation),
        plan_(plan),
        scalars_(simulation.info().scalar_observables()),
        nan_watch_(simulation),
        next_change_(plan.changes.begin()),
        chunk_(simulation.efficient_steps()) {}

  RunOutcome run() {
    check_changes(simulation_, plan_.changes);
    while (next_change_step() < now() + (plan_.resumed ? 1 : 0)) ++next_change_;
    outcome_.finished = simulation_.step(0).finished;
    if (!plan_.resumed) arrive(simulation_.reduce(false).scalars);
    while (now() < plan_.steps && !outcome_.finished && !outcome_.interrupted) {
      if (plan_.interrupt != nullptr && *plan_.interrupt) {
        outcome_.interrupted = true;
      } else {
        take_chunk();
      }
    }
    return conclude();
  }

 private:
  [[nodiscard]] uint64_t now() const { return simulation_.steps_done(); }

  [[nodiscard]] uint64_t next_change_step() const {
    return next_change_ == plan_.changes.end() ? never : next_change_->step;
  }

  [[nodiscard]] uint64_t earliest(uint64_t (Observer::*next)(uint64_t) const, uint64_t from) const {
    uint64_t step = never;
    for (const Observer* observer : plan_.observers) step = std::min(step, (observer->*next)(from));
    return step;
  }

  [[nodiscard]] uint64_t next_row(uint64_t from) const {
    return std::min(earliest(&Observer::next_row, from),
                    plan_.check_every ? next_multiple(from, *plan_.check_every) : never);
  }

  [[nodiscard]] bool wants_series(uint64_t row) const {
    const uint64_t dense_row_gap = simulation_.dense_row_gap();
    return simulation_.has_cheap_series() && !scalars_.empty() && row - now() <= dense_row_gap &&
           next_row(row + 1) - row <= dense_row_gap;
  }

  void take_chunk() {
    const uint64_t start = now();
    const uint64_t row = next_row(start + 1);
    const uint64_t stop =
        std::min({plan_.steps, next_change_step(), earliest(&Observer::next_visit, start + 1)});
    const bool dense = wants_series(row);
    const uint64_t steps = std::min(
        {stop - start, chunk_,
         dense ? std::max<uint64_t>(1, most_series_values / scalars_.size()) : row - start});

    series_.clear();
    const Stopwatch watch;
    const StepOutcome taken = simulation_.step(steps, dense ? &series_ : nullptr);
    const double seconds = watch.seconds();
    outcome_.seconds += seconds;
    outcome_.finished = taken.finished;
    outcome_.interrupted = taken.cancelled;
    if (taken.steps == 0) return;
    adapt_chunk(taken.steps, seconds);

    std::span<const double> rows = series_;
    for (uint64_t step = start + 1; dense && step < now(); ++step) {
      deliver_row(step, rows.first(scalars_.size()));
      rows = rows.subspan(scalars_.size());
    }
    arrive(rows);
  }

  void adapt_chunk(uint64_t steps, double seconds) {
    const double fitting = static_cast<double>(steps) * chunk_seconds / std::max(seconds, 1e-9);
    const auto wanted = static_cast<uint64_t>(
        std::min({fitting, static_cast<double>(chunk_) * fastest_chunk_growth, 0x1p40}));
    const uint64_t unit = simulation_.efficient_steps();
    chunk_ = std::max(unit, wanted / unit * unit);
  }

  // `known` holds the present step's scalars, or is empty.
  void arrive(std::span<const double> known) {
    if (next_change_step() == now()) {
      for (; next_change_step() == now(); ++next_change_) apply_change(simulation_, *next_change_);
      outcome_.finished = simulation_.step(0).finished;
      known = {};
    }
    if (!known.empty()) {
      deliver_row(now(), known);
    } else if (next_row(now()) == now()) {
      deliver_row(now(), simulation_.reduce(false).scalars);
    }
    for (Observer* observer : plan_.observers) {
      if (observer->next_visit(now()) == now()) observer->visit(simulation_);
      observer->progress(now());
    }
  }

  void deliver_row(uint64_t step, std::span<const double> row) {
    nan_watch_.check(step, row);
    for (Observer* observer : plan_.observers) {
      if (observer->next_row(step) == step) observer->take_row(step, row);
    }
  }

  RunOutcome conclude() {
    if (!outcome_.interrupted && next_change_step() != never) {
      warn(fmt::format("the run ended at step {}, before the change at step {}", now(),
                       next_change_step()));
    }
    outcome_.steps = now();
    outcome_.observation = simulation_.reduce(true);
    nan_watch_.check(now(), outcome_.observation.scalars);
    outcome_.hash = simulation_.hash();
    for (Observer* observer : plan_.observers) observer->finish(simulation_, outcome_);
    return outcome_;
  }

  Simulation& simulation_;
  const RunPlan& plan_;
  std::vector<Observable> scalars_;
  NanWatch nan_watch_;
  std::vector<Change>::const_iterator next_change_;
  uint64_t chunk_;
  std::vector<double> series_;
  RunOutcome outcome_;
};

}  // namespace

uint64_t next_multiple(uint64_t step, uint64_t interval) {
  const uint64_t gap = (interval - step % interval) % interval;
  return gap > never - step ? never : step + gap;
}

RunOutcome run_loop(Simulation& simulation, const RunPlan& plan) {
  return RunLoop(simulation, plan).run();
}

}  // namespace tessera::host
