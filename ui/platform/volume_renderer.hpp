#pragma once

#include <imgui.h>

#include <array>

#include "ui/state/voxels.hpp"

namespace tessera::ui {

struct VolumeLook {
  /// From the centre of the box, whose longest side is 1.
  static constexpr float eye_distance = 3;

  Orbit orbit;
  float level = 0;
  bool is_cloud = false;
  Orbit::Direction half_size{};
  float width = 0;  ///< in pixels, as is the next
  float height = 0;

  /// In the plane through the centre.
  [[nodiscard]] float pixels_per_unit() const {
    return orbit.zoom * std::min(width, height) / 1.85F;
  }
  /// Where a point of the box shows, from the picture's corner.
  [[nodiscard]] ImVec2 project(const Orbit::Direction& point) const;
  bool operator==(const VolumeLook&) const = default;
};

/// Casts rays through a volume, with OpenGL. A picture can be drawn a few rows at a time, and shows
/// once it is whole.
class VolumeRenderer {
 public:
  /// Throws if the driver refuses the shader.
  VolumeRenderer();
  VolumeRenderer(const VolumeRenderer&) = delete;
  VolumeRenderer& operator=(const VolumeRenderer&) = delete;
  ~VolumeRenderer();

  void upload(const Voxels& voxels, const host::View& view);
  /// A picture with a pixel for each `coarseness` by `coarseness` of the look's.
  void begin(const VolumeLook& look, float coarseness);
  /// Returns when about so many pixels more are drawn. True if the picture is then whole.
  bool draw(double pixels);

  /// The last whole picture. It is clear where the rays met nothing.
  [[nodiscard]] ImTextureID id() const;
  /// The same, on a ground of 0xRRGGBB.
  [[nodiscard]] host::Picture picture(uint32_t ground) const;

 private:
  struct Target {
    unsigned texture = 0;
    int width = 0;
    int height = 0;
  };

  unsigned program_;
  unsigned vertices_ = 0;
  unsigned framebuffer_ = 0;
  unsigned voxels_ = 0;
  unsigned colors_ = 0;
  bool is_smooth_ = true;
  Target whole_;
  Target unfinished_;
  int rows_done_ = 0;
};

}  // namespace tessera::ui
