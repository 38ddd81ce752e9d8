#include "host/worker/timeline.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "host/base/memory.hpp"
#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/changes.hpp"
#include "host/engine/simulation/launch.hpp"

namespace tessera::host {
namespace {

bool append_to(const FileHandle& file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

void load_snapshot(Simulation& simulation, const Snapshot& snapshot) {
  off_t offset = 0;
  const auto source = [&](std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t got = pread(snapshot.file->get(), bytes.data(), bytes.size(), offset);
      if (got <= 0) throw bad_input("the snapshot is shorter than the model's state");
      bytes = bytes.subspan(got);
      offset += got;
    }
  };
  simulation.load(source, snapshot.step);
}

void set_live_if_different(Simulation& simulation, const Values& values) {
  if (values != simulation.info().values) simulation.set_live(values);
}

}  // namespace

Timeline::Timeline(LoadedModel model, Setup setup, std::optional<Backend> wish, History history,
                   SimulationMaker make)
    : model_(std::move(model)),
      setup_(std::move(setup)),
      make_(std::move(make)),
      history_(std::move(history)),
      simulation_(launch(model_, setup_, wish, make_)),
      first_info_(simulation_->info()) {
  setup_.backend = simulation_->backend();
  check_changes(*simulation_, history_.changes());
  settle();
}

uint64_t Timeline::advance(uint64_t steps, std::vector<double>* series) {
  if (applied_ < history_.changes().size()) {
    steps = std::min(steps, history_.changes()[applied_].step - step());
  }
  const StepOutcome outcome = simulation_->step(steps, series);
  finished_ = outcome.finished;
  ++revision_;
  if (apply_due_changes()) {
    settle();
    if (series != nullptr && outcome.steps > 0) {
      const std::vector<double> row = simulation_->reduce(false).scalars;
      std::copy(row.begin(), row.end(), series->end() - row.size());
    }
  }
  return outcome.steps;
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
  change.step = step();
  change.source.clear();
  apply_change(*simulation_, change);
  history_.record(change);
  ++applied_;
  settle();
  return change;
}

void Timeline::switch_backend(Backend backend) {
  if (backend == setup_.backend) return;
  std::unique_ptr<Simulation> other = launch(model_, setup_, backend, make_);
  if (can_save()) {
    const std::optional<Snapshot> state = capture(free_memory());
    if (!state) throw bad_input("there is too little free memory to carry the state over");
    set_live_if_different(*other, simulation_->info().values);
    load_snapshot(*other, *state);
  } else {
    applied_ = 0;
  }
  simulation_ = std::move(other);
  setup_.backend = backend;
  settle();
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
  simulation_->save([&](std::span<const std::byte> bytes) {
    size += bytes.size();
    whole = whole && size <= most_bytes && append_to(*file, bytes);
  });
  if (!whole) return std::nullopt;
  return Snapshot{.step = step(), .changes = applied_, .bytes = size, .file = std::move(file)};
}

void Timeline::jump(const std::function<void(Simulation&)>& bring) {
  bring(*simulation_);
  applied_ = history_.changes_until(step());
  settle();
}

void Timeline::restore(const Snapshot& snapshot) {
  Values values = first_info_.values;
  for (size_t index = 0; index < snapshot.changes; ++index) {
    apply_settings(model_.descriptor(), history_.changes()[index].set, values);
  }
  set_live_if_different(*simulation_, values);
  load_snapshot(*simulation_, snapshot);
  applied_ = snapshot.changes;
  settle();
}

void Timeline::start_afresh() {
  simulation_.reset();
  simulation_ = launch(model_, setup_, setup_.backend, make_);
  applied_ = 0;
  settle();
}

bool Timeline::apply_due_changes() {
  const size_t before = applied_;
  for (const size_t due = history_.changes_until(step()); applied_ < due; ++applied_) {
    apply_change(*simulation_, history_.changes()[applied_]);
  }
  return applied_ != before;
}

void Timeline::settle() {
  apply_due_changes();
  finished_ = simulation_->step(0).finished;
  ++revision_;
}

}  // namespace tessera::host
