// What the kernels need of one run, beyond the numbers in its rule.
#pragma once

#include <atomic>
#include <vector>

#include "model/rule_layout.hpp"
#include "tessera/model/setup.hpp"

namespace tessera::equations {

class Interpreter;

struct Instance {
  Instance(const Interpreter& of_model, const Host& services, std::atomic<bool>& warned)
      : interpreter(of_model), host(services), has_warned(warned) {}

  const Interpreter& interpreter;
  const Host host;
  std::vector<const tessera_raster*> inputs;  ///< for each field, or null
  /// Shared by the model's instances, so that a sweep says only once why compiling failed.
  std::atomic<bool>& has_warned;
  mutable std::atomic<bool> is_compiled = false;
};

inline const RuleHead& head_of(const void* rule) { return *static_cast<const RuleHead*>(rule); }
inline const Instance& instance_of(const void* rule) { return *head_of(rule).instance; }

}  // namespace tessera::equations
