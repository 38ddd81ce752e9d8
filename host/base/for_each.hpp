#pragma once

#include <cstdint>
#include <functional>

namespace tessera::host {

/// Runs task(i) for each i below count, in any order and perhaps on several threads, and waits.
using ForEach = std::function<void(uint64_t count, const std::function<void(uint64_t)>& task)>;

inline void in_turn(uint64_t count, const std::function<void(uint64_t)>& task) {
  for (uint64_t index = 0; index < count; ++index) task(index);
}

}  // namespace tessera::host
