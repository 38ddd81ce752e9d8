#pragma once

#include "host/catalog/model/descriptors.hpp"
#include "host/catalog/model/view.hpp"
#include "host/formats/pictures/coloring.hpp"

// From rendered values to a picture. Files, videos and the window all draw through here.

namespace tessera::host {

/// Where a picture has no cell.
inline constexpr uint8_t blank_level = 0x13;

/// A view as `render` wrote it. On a line, its rows are steps.
struct Frame {
  uint64_t step = 0;
  View view;
  std::vector<uint8_t> values;  ///< of each of the view's layers

  /// Those of the view's own field.
  [[nodiscard]] RenderedValues shown() const {
    return {values.data(), view.pixels_x, view.pixels_y};
  }
};

/// A field's bytes within a frame's values.
struct FrameLayer {
  size_t field = 0;
  size_t begin = 0;
  size_t end = 0;
};

/// The view's own field, and then the overlays on it.
[[nodiscard]] std::vector<FrameLayer> layers_of(const InstanceInfo& info, const View& view);

/// How to colour one of the instance's fields.
[[nodiscard]] FieldStyle style_of(const InstanceInfo& info, size_t field);

/// That style with the user's choices: a palette unless it is empty, and a range or none for an
/// automatic one.
[[nodiscard]] FieldStyle chosen_style(const InstanceInfo& info, size_t field,
                                      const std::string& palette, std::optional<ColorRange> range);

struct HexagonStyle {
  double pixels = 1;  ///< from one side of a hexagon to the other
  bool outlined = false;

  bool operator==(const HexagonStyle&) const = default;
};

/// Hexagons large enough to be seen, in a picture of these cells with no longer a side.
[[nodiscard]] HexagonStyle hexagons_for(const View& cells, uint64_t most_pixels);

/// `values` in the style, over any backdrop and under the frame's overlays. The picture covers the
/// view's bounds in its CellLayout, with a pixel for each of the view's unless cells are hexagons.
[[nodiscard]] Picture draw(const InstanceInfo& info, const Frame& frame, const FieldStyle& style,
                           const RenderedValues& values, HexagonStyle hexagons,
                           const ForEach& for_each = in_turn);

}  // namespace tessera::host
