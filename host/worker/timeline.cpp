#include "host/worker/timeline.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/triggers.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/worker/protocol/pacing.hpp"

namespace tessera::host {
namespace {

void load_snapshot(Simulation& simulation, const Snapshot& snapshot) {
  uint64_t offset = 0;
  const auto source = [&](std::span<std::byte> bytes) {
    if (!read_all(*snapshot.file, bytes, std::exchange(offset, offset + bytes.size()))) {
      throw bad_input("the snapshot is shorter than the model's state");
    }
  };
  simulation.load(source, snapshot.step);
}

}  // namespace

Timeline::Timeline(LoadedModel model, Setup setup, std::optional<Backend> wish, History history,
                   SimulationMaker make, std::vector<Trigger> triggers,
                   const std::function<void(Simulation&)>& begin)
    : model_(std::move(model)),
      setup_(std::move(setup)),
      make_(std::move(make)),
      history_(std::move(history)),
      triggers_(std::move(triggers)) {
  std::unique_ptr<Simulation> first = launch(model_, setup_, wish, make_);
  first_info_ = first->info();
  if (begin) begin(*first);
  adopt(std::move(first));
  if (!begin) return;
  std::optional<Snapshot> origin = capture(free_memory());
  if (!origin) throw bad_input("there is too little free memory to carry the state over");
  origin->is_origin = true;
  history_.keep(std::move(*origin));
}

void Timeline::watch(Observer& observer) {
  observer_ = &observer;
  run_->watch(observer);
}

void Timeline::advance(uint64_t steps) {
  loop().take_chunk(step() + steps);
  ++revision_;
}

void Timeline::approach(uint64_t target) {
  const Snapshot* snapshot = history_.latest_snapshot(target);
  if (step() <= target && (snapshot == nullptr || snapshot->step <= step())) return;
  if (snapshot != nullptr) {
    restore(*snapshot);
  } else {
    start_afresh();
  }
}

Change Timeline::edit(Change change) {
  change.source.clear();
  run_->change(std::move(change));
  change = loop().plan().changes[loop().applied() - 1];
  history_.record(change);
  ++revision_;
  // The edit has made later ones void.
  if (history_.changes().size() != loop().plan().changes.size()) follow_history();
  return change;
}

void Timeline::forget_future() {
  history_.forget_after(step());
  follow_history();
}

void Timeline::switch_backend(Backend backend) {
  if (backend == setup_.backend) return;
  std::unique_ptr<Simulation> other = launch(model_, setup_, backend, make_);
  const std::optional<Snapshot> state = capture(free_memory());
  if (can_save() && !state)
    throw bad_input("there is too little free memory to carry the state over");
  std::unique_ptr<Run> before = std::move(run_);
  try {
    adopt(std::move(other));
    if (state) restore(*state);
  } catch (const Error&) {
    run_ = std::move(before);
    setup_.backend = simulation().backend();
    throw;
  }
}

bool Timeline::can_save() const { return model_.descriptor().offers(TESSERA_EXT_STATE); }

std::optional<Snapshot> Timeline::take_snapshot(uint64_t most_bytes) {
  std::optional<Snapshot> snapshot = capture(most_bytes);
  if (snapshot) history_.keep(*snapshot);
  return snapshot;
}

std::optional<Snapshot> Timeline::capture(uint64_t most_bytes) const {
  auto file = std::make_shared<FileHandle>(memfd_create("snapshot", MFD_CLOEXEC));
  if (!can_save() || !*file) return std::nullopt;
  uint64_t size = 0;
  bool whole = true;
  // What does not fit is skipped rather than refused, since a plugin may not survive a refusal.
  simulation().save([&](std::span<const std::byte> bytes) {
    size += bytes.size();
    whole = whole && size <= most_bytes && write_all(*file, bytes);
  });
  if (!whole) return std::nullopt;
  return Snapshot{.step = step(),
                  .changes = loop().applied(),
                  .bytes = size,
                  .file = std::move(file),
                  .triggers = loop().trigger_log()};
}

void Timeline::jump(const std::function<void(Simulation&)>& bring, TriggerLog log) {
  bring(simulation());
  go_on_after(history_.changes_until(step()), std::move(log));
}

void Timeline::restore(const Snapshot& snapshot) {
  Values values = first_info_.values;
  const auto timed = std::span(history_.changes()).first(snapshot.changes);
  apply_settings(model_.descriptor(),
                 settings_until(snapshot.step, timed, triggers_, snapshot.triggers), values);
  if (values != simulation().info().values) simulation().set_live(values);
  load_snapshot(simulation(), snapshot);
  go_on_after(snapshot.changes, snapshot.triggers);
}

void Timeline::start_afresh() {
  run_.reset();
  adopt(launch(model_, setup_, setup_.backend, make_));
}

void Timeline::adopt(std::unique_ptr<Simulation> simulation) {
  setup_.backend = simulation->backend();
  run_ = std::make_unique<Run>(RunSpec{.changes = history_.changes(), .triggers = triggers_},
                               std::move(simulation), nullptr, frame_time);
  if (observer_ != nullptr) run_->watch(*observer_);
  follow_history();
}

void Timeline::follow_history() { go_on_after(loop().applied(), loop().trigger_log()); }

void Timeline::go_on_after(size_t applied, TriggerLog log) {
  loop().go_on_with(history_.changes(), applied, std::move(log));
  ++revision_;
}

}  // namespace tessera::host
