#include "host/worker/opening.hpp"

#include <algorithm>

#include "host/catalog/spec/run_file.hpp"
#include "host/engine/bands/fitting.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/runs/handover.hpp"

namespace tessera::host {
namespace {

bool same_fields(const InstanceInfo& a, const InstanceInfo& b) {
  const auto same = [](const Field& x, const Field& y) {
    return x.name == y.name && x.element == y.element;
  };
  return a.shape == b.shape &&
         std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), b.fields.end(), same);
}

// A checkpoint only saves time: without one that fits, the run is replayed.
void take_up_checkpoint(Timeline& timeline, const request::Open& open) {
  const std::filesystem::path file = open.result_folder / checkpoint_name;
  std::error_code ignored;
  if (!exists(file, ignored)) return;
  try {
    const Checkpoint checkpoint(file);
    const ModelDescriptor model = timeline.simulation().model();
    const RunSpec wanted = resolved_spec(open.spec, model, timeline.first_info().values);
    const auto course_of = [&](RunSpec spec) {
      spec.steps = spec.every = spec.frames = spec.average_from = std::nullopt;
      spec.record = {};
      spec.slice.clear();
      return format_run_file(spec, model);
    };
    if (checkpoint.header().step > open.step || course_of(checkpoint.spec()) != course_of(wanted)) {
      return note("The checkpoint is of other settings, so the run is replayed.");
    }
    timeline.jump([&](Simulation& simulation) { checkpoint.restore(simulation, wanted.record); },
                  checkpoint.spec().record.triggers);
  } catch (const Error& error) {
    warn(std::string(error.what()) + ". The run is replayed instead.");
    timeline.start_afresh();
  }
}

}  // namespace

std::unique_ptr<Timeline> open_run(const LoadedModel& model, const request::Open& open,
                                   const std::vector<Snapshot>& snapshots,
                                   const Timeline* present) {
  History history(open.spec.changes, open.options.snapshot_budget);
  for (const Snapshot& snapshot : snapshots) history.keep(snapshot);
  Setup setup = make_setup(model.descriptor(), open.spec);
  setup.pictured = true;
  setup.device = open.options.device;
  setup.threads = std::make_shared<ThreadPool>(open.options.threads);

  const auto make = [limit = open.options.memory_limit](const LoadedModel& loaded,
                                                        const Setup& how) {
    return make_fitting_simulation(loaded, how, {limit});
  };

  std::function<void(Simulation&)> begin;
  if (open.takes_over && present != nullptr) {
    begin = [present](Simulation& next) {
      if (!has_same_grid(present->first_info(), next.info())) throw OtherGrid();
      hand_over(present->simulation(), next);
    };
  } else if (!open.spec.earlier.empty() && history.first_step() == 0) {
    begin = [&](Simulation& next) { replay_earlier_parts(open.spec, next); };
  }
  auto timeline =
      std::make_unique<Timeline>(model, std::move(setup), parse_backend(open.options.backend),
                                 std::move(history), make, open.spec.triggers, begin);
  if (open.former && !same_fields(*open.former, timeline->first_info())) {
    throw bad_input("its fields have changed");
  }
  if (!open.result_folder.empty()) take_up_checkpoint(*timeline, open);
  timeline->approach(std::max(open.step, timeline->history().first_step()));
  // A model that cannot even be observed must not replace one that can.
  (void)timeline->simulation().reduce(false);
  return timeline;
}

}  // namespace tessera::host
