#include "host/runs/sweep/lockstep.hpp"

#include <algorithm>

#include "host/engine/loop/nan_watch.hpp"
#include "host/engine/simulation/changes.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t longest_lockstep_call = 4096;

class Lockstep {
 public:
  Lockstep(std::span<LockstepRun> runs, const RunPlan& plan) : runs_(runs), plan_(plan) {
    for (const LockstepRun& run : runs) watches_.emplace_back(*run.simulation);
  }

  void run() {
    for_each_active([&](LockstepRun& run) {
      check_changes(*run.simulation, plan_.changes);
      arrive(run, false);
    });
    while (std::any_of(runs_.begin(), runs_.end(), is_active)) {
      if (plan_.interrupt != nullptr && *plan_.interrupt) return;
      advance_to(std::min({plan_.steps, next_change(step_ + 1), step_ + longest_lockstep_call}));
    }
  }

 private:
  struct Slot {
    std::vector<double> series;
    tessera_outcome outcome{sizeof(tessera_outcome)};
    tessera_error error = blank_error();
    tessera_batch_entry entry{};
  };

  static bool is_active(const LockstepRun& run) { return !run.completed && !run.failure; }

  template <typename Work>
  void for_each_active(Work work) {
    for (LockstepRun& run : runs_) {
      try {
        if (is_active(run)) work(run);
      } catch (...) {
        run.failure = std::current_exception();
      }
    }
  }

  [[nodiscard]] uint64_t next_change(uint64_t from) const {
    for (const Change& change : plan_.changes) {
      if (change.step >= from) return change.step;
    }
    return never;
  }

  void advance_to(uint64_t stop) {
    std::vector<Slot> slots(runs_.size());
    std::vector<tessera_batch_entry*> entries;
    const WholeSimulation* any = nullptr;
    for_each_active([&](LockstepRun& run) {
      Slot& slot = slots[&run - runs_.data()];
      any = run.simulation;
      if (run.observer->next_row(step_ + 1) < stop) {
        slot.series.resize((stop - step_) * any->info().scalar_observables().size());
      }
      slot.entry = {sizeof(tessera_batch_entry),
                    TESSERA_OK,
                    any->instance().raw(),
                    slot.series.empty() ? nullptr : slot.series.data(),
                    &slot.outcome,
                    &slot.error};
      entries.push_back(&slot.entry);
    });
    tessera_error error = blank_error();
    const tessera_status status = any->instance()
                                      .require<tessera_ext_batch>("run in batches")
                                      .step(entries.data(), entries.size(), stop - step_, &error);
    for_each_active([&](LockstepRun& run) {
      check_status(status, error, run.simulation->model().name);
      take_steps(run, slots[&run - runs_.data()], stop);
    });
    step_ = stop;
  }

  void take_steps(LockstepRun& run, const Slot& slot, uint64_t stop) {
    check_status(slot.entry.status, slot.error, run.simulation->model().name);
    run.simulation->count_steps(slot.outcome.steps_done);
    const size_t columns = slot.series.size() / (stop - step_);
    for (uint64_t step = run.observer->next_row(step_ + 1); step < run.simulation->steps_done();
         step = run.observer->next_row(step + 1)) {
      take_row(run, step, std::span(slot.series).subspan((step - step_ - 1) * columns, columns));
    }
    arrive(run, slot.outcome.finished != 0);
  }

  void take_row(LockstepRun& run, uint64_t step, std::span<const double> scalars) {
    watches_[&run - runs_.data()].check(step, scalars);
    if (run.observer->next_row(step) == step) run.observer->take_row(step, scalars);
  }

  void arrive(LockstepRun& run, bool finished) {
    WholeSimulation& simulation = *run.simulation;
    const uint64_t step = simulation.steps_done();
    for (const Change& change : plan_.changes) {
      if (change.step == step) apply_change(simulation, change);
    }
    if (step == 0 || next_change(step) == step) finished = simulation.step(0).finished;
    const bool ends = finished || step == plan_.steps;
    if (step != 0 && !ends && run.observer->next_row(step) != step) return;
    const Observation observation = simulation.reduce(false);
    take_row(run, step, observation.scalars);
    if (!ends) return;
    run.observer->finish(simulation, {step, 0, finished, false, observation, simulation.hash()});
    run.completed = true;
  }

  std::span<LockstepRun> runs_;
  const RunPlan& plan_;
  std::vector<NanWatch> watches_;
  uint64_t step_ = 0;
};

}  // namespace

void run_in_lockstep(std::span<LockstepRun> runs, const RunPlan& plan) {
  Lockstep(runs, plan).run();
}

}  // namespace tessera::host
