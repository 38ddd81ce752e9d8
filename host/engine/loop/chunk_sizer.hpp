#pragma once

#include <cstdint>

#include "host/base/process.hpp"

namespace tessera::host {

/// Sizes the calls of `step`: long enough to keep the kernels' speed, short enough to answer soon.
class ChunkSizer {
 public:
  explicit ChunkSizer(Seconds aim) : aim_(aim) {}
  [[nodiscard]] uint64_t steps() const { return steps_; }
  void record(uint64_t steps, Seconds taken);

 private:
  Seconds aim_;
  uint64_t steps_ = 1;
};

}  // namespace tessera::host
