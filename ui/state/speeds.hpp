#pragma once

#include <algorithm>
#include <array>

#include "host/catalog/model/descriptors.hpp"

namespace tessera::ui {

/// Steps a second, slowest first. The last, 0, is unlimited.
inline constexpr std::array<double, 17> speeds{1,   2,    5,    10,   20,    30,    60,    120, 250,
                                               500, 1000, 2000, 5000, 10000, 20000, 50000, 0};

/// The place of the slowest speed that is at least this one.
[[nodiscard]] inline int speed_index(double speed) {
  const auto* unlimited = speeds.end() - 1;
  const auto* found = speed <= 0 ? unlimited : std::lower_bound(speeds.begin(), unlimited, speed);
  return static_cast<int>(found - speeds.begin());
}

[[nodiscard]] inline double shifted_speed(double speed, int notches) {
  return speeds.at(std::clamp<int>(speed_index(speed) + notches, 0, speeds.size() - 1));
}

/// One at which the model's usual run takes about twenty seconds.
[[nodiscard]] inline double watchable_speed(const host::ModelDescriptor& model) {
  constexpr double seconds = 20;
  return speeds.at(speed_index(std::max(5.0, static_cast<double>(model.default_steps) / seconds)));
}

}  // namespace tessera::ui
