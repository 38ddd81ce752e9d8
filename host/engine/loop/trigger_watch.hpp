#pragma once

#include <span>
#include <vector>

#include "host/catalog/spec/triggers.hpp"
#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// Decides, from the observables of each step, when the triggers' changes are due. All that it
/// remembers is in its log.
class TriggerWatch {
 public:
  /// Refuses triggers that the simulation could not serve.
  TriggerWatch(const Simulation& simulation, std::vector<Trigger> triggers);

  [[nodiscard]] const TriggerLog& log() const { return log_; }
  /// The log ends at this step, whose changes have been applied.
  void go_on_with(TriggerLog log, uint64_t step);

  /// Whether it needs to see every step.
  [[nodiscard]] bool is_watching() const;
  /// The first step after `now` at which a change may be due.
  [[nodiscard]] uint64_t next_stop(uint64_t now) const;
  void look(uint64_t step, std::span<const double> scalars);
  /// Gives each once, in the order of the triggers.
  [[nodiscard]] std::vector<const Change*> take_due(uint64_t step);

 private:
  struct Watched {
    Trigger trigger;
    Condition condition;
    size_t column = 0;
    size_t applied = 0;  ///< of its firings
  };

  [[nodiscard]] bool is_armed(size_t index) const;
  [[nodiscard]] bool can_fire(size_t index) const;
  [[nodiscard]] uint64_t next_due(size_t index) const;

  std::vector<Watched> watched_;
  TriggerLog log_;
};

}  // namespace tessera::host
