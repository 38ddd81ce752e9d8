#include <cmath>

#include "landscape.hpp"

namespace wildfire {
namespace {

/// 1 on level ground, more on slopes that face a sun 45 degrees high in the north-west.
float light_at(const Landscape& land, int x, int y) {
  const auto [eastward, southward] = land.gradient(x, y);
  constexpr float kRootHalf = 0.70710678F;
  constexpr float kSkyLight = 0.15F;
  const float sun = (1 + kRootHalf * (eastward + southward)) /
                    std::sqrt(1 + eastward * eastward + southward * southward);
  return kSkyLight + (1 - kSkyLight) * (sun > 0 ? sun : 0);
}

/// The cell under the middle of a pixel.
int cell_under(std::uint64_t pixel, std::uint64_t pixels, int cells) {
  if (pixels == static_cast<std::uint64_t>(cells)) return static_cast<int>(pixel);
  return static_cast<int>((2 * pixel + 1) * cells / (2 * pixels));
}

}  // namespace

tessera::Backdrop shaded_terrain(const Landscape& land) {
  const int longest_side = land.uniform() ? 1 : 4096;
  const std::uint64_t width = std::min(land.width, longest_side);
  const std::uint64_t height = std::min(land.height, longest_side);
  tessera::Backdrop backdrop{width, height, std::vector<std::uint8_t>(4 * width * height)};
  std::uint8_t* pixel = backdrop.pixels.data();
  for (std::uint64_t row = 0; row < height; ++row) {
    const int y = cell_under(row, height, land.height);
    for (std::uint64_t column = 0; column < width; ++column) {
      const int x = cell_under(column, width, land.width);
      const Fuel fuel = land.fuel(x, y);
      const float light = light_at(land, x, y);
      for (const int shift : {16, 8, 0}) {
        const auto level = static_cast<float>(fuel.color >> shift & 0xFFU);
        *pixel++ = static_cast<std::uint8_t>(std::min(level * light, 255.0F));
      }
      *pixel++ = fuel.factor > 0 ? 255 : 0;  // only fuel shows scars and firebreaks
    }
  }
  return backdrop;
}

}  // namespace wildfire
