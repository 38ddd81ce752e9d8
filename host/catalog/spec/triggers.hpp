#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/catalog/spec/run_spec.hpp"

namespace tessera::host {

/// A trigger's `when`: an observable, a comparison and a number.
struct Condition {
  std::string observable;
  double threshold = 0;
  bool if_below = false;
  bool if_equal = false;
  bool if_above = false;

  [[nodiscard]] static Condition parse(std::string_view text);
  /// Never for NaN.
  [[nodiscard]] bool holds(double value) const {
    return (if_below && value < threshold) || (if_equal && value == threshold) ||
           (if_above && value > threshold);
  }
};

/// The step at which a trigger's change takes effect, if it fired at this one.
[[nodiscard]] uint64_t due_step(const Trigger& trigger, uint64_t fired);

/// The settings of all `timed` changes and of the triggers that took effect up to the step, in the
/// order in which the loop applies them.
[[nodiscard]] std::vector<Setting> settings_until(uint64_t step, std::span<const Change> timed,
                                                  const std::vector<Trigger>& triggers,
                                                  const TriggerLog& log);

}  // namespace tessera::host
