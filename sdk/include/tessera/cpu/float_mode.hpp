#pragma once

#include <cstdint>

namespace tessera::cpu {

/// While it lives, this thread rounds to nearest and flushes denormals to zero, as the GPU does
/// with floats, or keeps them, as it does with doubles.
class FloatMode {
 public:
  explicit FloatMode(bool keeps_denormals = false);
  ~FloatMode();
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace tessera::cpu
