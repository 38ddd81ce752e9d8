#pragma once

#include <array>

#include "host/catalog/model/drawing.hpp"

namespace tessera::ui {

/// A volume as the GPU draws it.
struct Voxels {
  /// Two bytes each: how dense it is, and which of the colours it has.
  std::vector<uint8_t> bytes;
  std::array<uint32_t, 256> colors{};
  bool is_smooth = true;  ///< or else of categories or labels, which cannot be blended
};

/// The style has a range. The first category is empty, and labels that stand out are the densest.
[[nodiscard]] Voxels voxels_of(const host::Frame& frame, const host::FieldStyle& style);

/// From where a volume is seen.
struct Orbit {
  float yaw = 0.55F;
  float pitch = 0.42F;
  float zoom = 1;

  using Direction = std::array<float, 3>;
  /// Right and down on the screen, and away from the eye, in the grid's x, y and z.
  [[nodiscard]] std::array<Direction, 3> axes() const;
  void turn(float right, float down);
  void zoom_by(float factor);
  bool operator==(const Orbit&) const = default;
};

}  // namespace tessera::ui
