#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/pictures/picture.hpp"
#include "tessera/abi/output.h"

namespace tessera::host {

struct ColorRange {
  double minimum = 0;
  double maximum = 1;
};

struct CategoryColor {
  std::uint32_t color = 0;
  std::uint32_t backdrop_opacity = 255;
};

/// How a field's values become colours: by category if there are any, else as labels if so marked,
/// else through the palette.
struct FieldStyle {
  tessera_element element = TESSERA_ELEMENT_F32;
  std::string palette;
  std::optional<ColorRange> range;  ///< none: that of the values shown
  std::optional<double> missing;
  std::vector<CategoryColor> categories;
  bool labels = false;
  bool network = false;  ///< -1, 255 or NaN marks a place without a node
};

/// What `render` wrote: width * height elements of the style's type.
struct RenderedValues {
  const void* data = nullptr;
  std::uint64_t width = 0;
  std::uint64_t height = 0;
};

/// A backdrop, and the region of the grid (or of a network's picture) that was rendered.
struct BackdropView {
  const tessera_backdrop* backdrop = nullptr;  ///< may be null
  std::uint64_t grid_width = 1;
  std::uint64_t grid_height = 1;
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  std::uint64_t width = grid_width;
  std::uint64_t height = grid_height;
};

/// The range that colorize() uses: the style's, or that of the finite values that are not missing.
[[nodiscard]] ColorRange color_range(const FieldStyle& style, const RenderedValues& values);

[[nodiscard]] Picture colorize(const FieldStyle& style, const RenderedValues& values,
                               const BackdropView& view = {}, const ForEach& for_each = in_turn);

/// Colours the pixels whose values are neither 0 nor missing: grey, unless the style has colours.
void draw_over(Picture& picture, const FieldStyle& style, const RenderedValues& values);

}  // namespace tessera::host
