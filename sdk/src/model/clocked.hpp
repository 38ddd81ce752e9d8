// See ext/clock.h.
#pragma once

#include <cstdint>

namespace tessera {

/// A second base for a Simulation whose clock can be set.
class Clocked {
 public:
  virtual ~Clocked() = default;
  virtual void go_on_from(std::uint64_t step, double time) = 0;
};

}  // namespace tessera
