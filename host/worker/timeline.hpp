#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/engine/simulation/launch.hpp"
#include "host/worker/protocol/history.hpp"

namespace tessera::host {

/// A simulation that can be changed and taken back. Between calls its state is always the one that
/// `tessera run` reaches at the same step from the history's changes.
class Timeline {
 public:
  Timeline(LoadedModel model, Setup setup, std::optional<Backend> wish, History history,
           SimulationMaker make = {});

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] const History& history() const { return history_; }
  /// As it was before any change.
  [[nodiscard]] const InstanceInfo& first_info() const { return first_info_; }
  [[nodiscard]] uint64_t step() const { return simulation_->steps_done(); }
  [[nodiscard]] bool finished() const { return finished_; }
  /// Rises whenever the state may have changed.
  [[nodiscard]] uint64_t revision() const { return revision_; }

  /// Takes at most `steps` steps, stopping at the next change to apply it. `series` is as for
  /// Simulation::step.
  uint64_t advance(uint64_t steps, std::vector<double>* series = nullptr);
  /// Jumps to the nearest known state from which advance() leads to the target.
  void approach(uint64_t target);
  /// Applies the change at the present step, and gives it as recorded.
  Change edit(Change change);
  void forget_future() { history_.forget_after(step()); }
  /// The step is 0 afterwards if the model cannot save its state. A refusal changes nothing.
  void switch_backend(Backend backend);

  [[nodiscard]] bool can_save() const;
  /// Adds the present state to the history, unless it is larger than `most_bytes`.
  std::optional<Snapshot> take_snapshot(uint64_t most_bytes);
  /// `bring` takes the simulation to a later step of this history, its changes included.
  void jump(const std::function<void(Simulation&)>& bring);
  void start_afresh();

 private:
  [[nodiscard]] std::optional<Snapshot> capture(uint64_t most_bytes) const;
  void restore(const Snapshot& snapshot);
  bool apply_due_changes();
  void settle();

  LoadedModel model_;
  Setup setup_;
  SimulationMaker make_;
  History history_;
  std::unique_ptr<Simulation> simulation_;
  InstanceInfo first_info_;
  size_t applied_ = 0;
  bool finished_ = false;
  uint64_t revision_ = 0;
};

}  // namespace tessera::host
