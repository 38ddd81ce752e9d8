#include "ui/state/voxels.hpp"

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/palette.hpp"

namespace tessera::ui {

Voxels voxels_of(const host::Frame& frame, const host::FieldStyle& style) {
  Voxels voxels{std::vector<uint8_t>(2 * frame.view.pixel_count()),
                host::find_palette(style.palette).colors,
                style.categories.empty() && !style.labels};
  for (int index = 0; !voxels.is_smooth && index < 256; ++index) {
    if (style.labels)
      voxels.colors[index] = host::label_color(index < 128 ? index + 1 : 127 - index);
    if (index < std::ssize(style.categories)) voxels.colors[index] = style.categories[index].color;
  }
  const host::ColorRange range = style.range.value_or(host::ColorRange{});
  const double levels_per_unit = 255 / (range.maximum - range.minimum);
  for (size_t index = 0; index < frame.view.pixel_count(); ++index) {
    const double value = host::element_at(style.element, frame.values.data(), index);
    if (!std::isfinite(value) || value == style.missing) continue;
    uint8_t* const voxel = &voxels.bytes[2 * index];
    if (voxels.is_smooth) {
      const double level = (value - range.minimum) * levels_per_unit + 0.5;
      voxel[0] = voxel[1] = level > 0 ? static_cast<uint8_t>(std::min(level, 255.0)) : 0;
    } else if (value != 0 && style.labels) {
      voxel[0] = value < 0 ? 255 : 110;
      voxel[1] = static_cast<uint8_t>(std::fmod(std::abs(value) - 1, 128) + (value < 0 ? 128 : 0));
    } else if (value > 0) {
      voxel[0] = 255;
      voxel[1] = static_cast<uint8_t>(std::min(value, 255.0));
    }
  }
  return voxels;
}

std::array<Orbit::Direction, 3> Orbit::axes() const {
  const float across = std::sin(yaw);
  const float ahead = std::cos(yaw);
  const float down = std::sin(pitch);
  const float level = std::cos(pitch);
  return {{{ahead, 0, across},
           {across * down, level, -ahead * down},
           {-across * level, down, ahead * level}}};
}

void Orbit::zoom_by(float factor) { zoom = std::clamp(zoom * factor, 0.5F, 12.0F); }

void Orbit::turn(float right, float down) {
  constexpr float upright = 1.57F;
  yaw -= right;
  pitch = std::clamp(pitch + down, -upright, upright);
}

}  // namespace tessera::ui
