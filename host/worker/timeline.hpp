#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/engine/simulation/launch.hpp"
#include "host/runs/run.hpp"
#include "host/worker/protocol/history.hpp"

namespace tessera::host {

/// A simulation that can be changed and taken back. Between calls its state is always the one that
/// `tessera run` reaches at the same step from the history's changes and the triggers.
class Timeline {
 public:
  /// `begin` may take the new simulation to a later step, before which the timeline cannot go.
  Timeline(LoadedModel model, Setup setup, std::optional<Backend> wish, History history,
           SimulationMaker make = {}, std::vector<Trigger> triggers = {},
           const std::function<void(Simulation&)>& begin = {});

  [[nodiscard]] Simulation& simulation() const { return run_->simulation(); }
  [[nodiscard]] RunLoop& loop() const { return run_->loop(); }
  [[nodiscard]] const History& history() const { return history_; }
  /// As it was before any change.
  [[nodiscard]] const InstanceInfo& first_info() const { return first_info_; }
  [[nodiscard]] uint64_t step() const { return run_->steps_done(); }
  [[nodiscard]] bool finished() const { return run_->finished(); }
  /// Rises whenever the state may have changed.
  [[nodiscard]] uint64_t revision() const { return revision_; }

  /// It gets the rows of the steps that advance() takes.
  void watch(Observer& observer);
  /// Takes one chunk of at most `steps` steps.
  void advance(uint64_t steps);
  /// Jumps to the nearest known state from which advance() leads to the target.
  void approach(uint64_t target);
  /// Applies the change at the present step, and gives it as recorded.
  Change edit(Change change);
  void forget_future();
  /// The step is 0 afterwards if the model cannot save its state. A refusal changes nothing.
  void switch_backend(Backend backend);

  [[nodiscard]] bool can_save() const;
  /// Adds the present state to the history, unless it is larger than `most_bytes`.
  std::optional<Snapshot> take_snapshot(uint64_t most_bytes);
  /// `bring` takes the simulation to a later step of this history, its changes included. `log`
  /// ends there.
  void jump(const std::function<void(Simulation&)>& bring, TriggerLog log);
  void start_afresh();

 private:
  [[nodiscard]] std::optional<Snapshot> capture(uint64_t most_bytes) const;
  void restore(const Snapshot& snapshot);
  void adopt(std::unique_ptr<Simulation> simulation);
  void go_on_after(size_t applied, TriggerLog log);
  void follow_history();

  LoadedModel model_;
  Setup setup_;
  SimulationMaker make_;
  History history_;
  std::vector<Trigger> triggers_;
  std::unique_ptr<Run> run_;
  Observer* observer_ = nullptr;
  InstanceInfo first_info_;
  uint64_t revision_ = 0;
};

}  // namespace tessera::host
