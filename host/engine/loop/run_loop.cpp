#include "host/engine/loop/run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/timing.hpp"
#include "host/engine/simulation/changes.hpp"

namespace tessera::host {

uint64_t next_multiple(uint64_t step, uint64_t interval) {
  const uint64_t gap = (interval - step % interval) % interval;
  return gap > never - step ? never : step + gap;
}

RunLoop::RunLoop(Simulation& simulation, RunPlan plan)
    : simulation_(simulation),
      plan_(std::move(plan)),
      scalar_count_(simulation.info().scalar_observables().size()),
      nan_watch_(simulation),
      triggers_(simulation, plan_.triggers),
      chunk_sizer_(plan_.chunk_time) {
  check_changes(simulation_, plan_.changes);
  while (next_change() < now() + (plan_.resumed ? 1 : 0)) ++applied_;
  if (!plan_.resumed) enter_step({});
  settle();
}

uint64_t RunLoop::chunk() const {
  const uint64_t unit = simulation_.efficient_steps();
  return std::max(unit, chunk_sizer_.steps() / unit * unit);
}

void RunLoop::change(Change change) {
  change.step = now();
  change.after_triggers = !plan_.triggers.empty();
  apply_change(simulation_, change);
  plan_.changes.insert(plan_.changes.begin() + applied_++, std::move(change));
  settle();
}

void RunLoop::go_on_with(std::vector<Change> changes, size_t applied, TriggerLog log) {
  triggers_.go_on_with(std::move(log), now());
  plan_.changes = std::move(changes);
  plan_.resumed = true;
  applied_ = applied;
  forgive();
  settle();
}

void RunLoop::advance_to(uint64_t step) {
  interrupted_ = false;
  while (take_chunk(step)) {
  }
}

bool RunLoop::take_chunk(uint64_t step) {
  constexpr uint64_t most_series_values = uint64_t{1} << 18;
  const uint64_t room = room_until(step);
  if (room == 0) return false;
  const uint64_t row = next_row(now() + 1);
  const bool dense = wants_series(row);
  const uint64_t steps =
      std::min({room, chunk(),
                dense ? std::max<uint64_t>(1, most_series_values / scalar_count_) : row - now()});

  series_.clear();
  const Stopwatch watch;
  const StepOutcome taken = simulation_.step(steps, dense ? &series_ : nullptr);
  const double seconds = watch.seconds();
  seconds_ += seconds;
  chunk_sizer_.record(taken.steps, Seconds(seconds));
  arrive(taken, series_);
  return true;
}

Observation RunLoop::observe(bool with_arrays) {
  Observation observation = simulation_.reduce(with_arrays);
  look_for_nan(now(), observation.scalars);
  return observation;
}

void RunLoop::forgive() {
  divergence_.reset();
  nan_watch_ = NanWatch(simulation_);
  plan_.resumed |= begun_;
  begun_ = false;
}

RunOutcome RunLoop::outcome() {
  return {now(),         seconds_,           finished_,          interrupted_,
          observe(true), simulation_.hash(), trigger_log().fired};
}

RunOutcome RunLoop::finish() {
  advance_to(plan_.steps);
  RunOutcome last = outcome();
  if (divergence_) {
    for (Observer* observer : plan_.observers) observer->fail(simulation_, *divergence_);
    throw failure(divergence_->message);
  }
  if (!interrupted_ && next_change() != never) {
    warn(fmt::format("the run ended at step {}, before the change at step {}", now(),
                     next_change()));
  }
  for (Observer* observer : plan_.observers) observer->finish(simulation_, last);
  return last;
}

uint64_t RunLoop::room_until(uint64_t step) {
  if (!std::exchange(begun_, true)) {
    const Observation first = observe(false);
    if (!plan_.resumed) report(first.scalars);
  }
  if (now() >= step || finished_ || divergence_) return 0;
  interrupted_ |= plan_.interrupt != nullptr && *plan_.interrupt;
  if (interrupted_) return 0;
  return std::min({step, next_change(), triggers_.next_stop(now()),
                   earliest(&Observer::next_visit, now() + 1)}) -
         now();
}

uint64_t RunLoop::next_row(uint64_t from) const {
  if (triggers_.is_watching()) return from;
  return std::min(earliest(&Observer::next_row, from),
                  plan_.check_every ? next_multiple(from, *plan_.check_every) : never);
}

void RunLoop::arrive(const StepOutcome& taken, std::span<const double> rows) {
  finished_ = taken.finished;
  interrupted_ = taken.cancelled;
  if (taken.steps == 0) return;

  const uint64_t first = now() - taken.steps + 1;
  const auto row_of = [&](uint64_t step) {
    return rows.empty() ? rows : rows.subspan((step - first) * scalar_count_, scalar_count_);
  };
  for (uint64_t step = next_row(first); step < now() && !divergence_; step = next_row(step + 1)) {
    triggers_.look(step, row_of(step));
    deliver_row(step, row_of(step));
  }
  const bool changes = enter_step(row_of(now())) || next_change() == now();
  if (changes) settle();
  report(changes ? std::span<const double>() : row_of(now()));
}

uint64_t RunLoop::next_change() const {
  return applied_ < plan_.changes.size() ? plan_.changes[applied_].step : never;
}

uint64_t RunLoop::earliest(uint64_t (Observer::*next)(uint64_t) const, uint64_t from) const {
  uint64_t step = never;
  for (const Observer* observer : plan_.observers) step = std::min(step, (observer->*next)(from));
  return step;
}

bool RunLoop::wants_series(uint64_t row) const {
  const uint64_t gap = simulation_.has_cheap_series() ? simulation_.dense_row_gap() : 1;
  return scalar_count_ > 0 && row - now() <= gap && next_row(row + 1) - row <= gap;
}

void RunLoop::settle() {
  for (; next_change() == now(); ++applied_) apply_change(simulation_, plan_.changes[applied_]);
  finished_ = simulation_.step(0).finished;
}

// Applies the timed changes that the triggers are to see, and then theirs. True if there were any.
// Here and below, `known` holds the present step's scalars, or is empty.
bool RunLoop::enter_step(std::span<const double> known) {
  const size_t before = applied_;
  for (; next_change() == now() && !plan_.changes[applied_].after_triggers; ++applied_)
    apply_change(simulation_, plan_.changes[applied_]);
  if (triggers_.is_watching()) {
    known.empty() || applied_ > before ? triggers_.look(now(), simulation_.reduce(false).scalars)
                                       : triggers_.look(now(), known);
  }
  const std::vector<const Change*> due = triggers_.take_due(now());
  for (const Change* change : due) apply_change(simulation_, *change);
  return applied_ > before || !due.empty();
}

void RunLoop::report(std::span<const double> known) {
  if (!divergence_ && next_row(now()) == now()) {
    known.empty() ? deliver_row(now(), simulation_.reduce(false).scalars)
                  : deliver_row(now(), known);
  }
  if (divergence_) return;
  for (Observer* observer : plan_.observers) {
    if (observer->next_visit(now()) == now()) observer->visit(simulation_);
    observer->progress(now());
  }
}

void RunLoop::deliver_row(uint64_t step, std::span<const double> row) {
  look_for_nan(step, row);
  for (Observer* observer : plan_.observers) {
    if (observer->next_row(step) == step) observer->take_row(step, row);
  }
}

void RunLoop::look_for_nan(uint64_t step, std::span<const double> row) {
  try {
    if (!divergence_) nan_watch_.check(step, row);
  } catch (const Error& error) {
    divergence_ = {step, error.what()};
  }
}

}  // namespace tessera::host
