#include "host/catalog/model/drawing.hpp"

#include <algorithm>
#include <cmath>

#include "host/catalog/model/cell_layout.hpp"

namespace tessera::host {
namespace {

Picture as_hexagons(const Picture& cells, const CellLayout& layout, const View& view,
                    HexagonStyle hexagons) {
  const Region region = layout.bounds(view);
  const auto pixels_for = [&](double length) {
    return std::max<uint64_t>(1, std::llround(length * hexagons.pixels));
  };
  Picture picture{pixels_for(region.size().x), pixels_for(region.size().y), {}};
  picture.rgb.resize(picture.width * picture.height * 3, blank_level);
  const Point pitch{region.size().x / picture.width, region.size().y / picture.height};
  std::vector<GridPlace> latest(picture.width);  // in each column
  uint8_t* pixel = picture.rgb.data();
  for (uint64_t row = 0; row < picture.height; ++row) {
    for (uint64_t column = 0; column < picture.width; ++column, pixel += 3) {
      const GridPlace cell = layout.cell_at(
          {region.min.x + (column + 0.5) * pitch.x, region.min.y + (row + 0.5) * pitch.y});
      const bool on_outline = hexagons.outlined && (cell != latest[column] ||
                                                    (column > 0 && cell != latest[column - 1]));
      latest[column] = cell;
      uint64_t x = cell.x - view.x;
      uint64_t y = cell.y - view.y;
      if (x >= view.width || y >= view.height) continue;
      if (cells.width != view.width) x = x * cells.width / view.width;
      if (cells.height != view.height) y = y * cells.height / view.height;
      const uint8_t* const color = &cells.rgb[3 * (y * cells.width + x)];
      for (int channel = 0; channel < 3; ++channel) {
        pixel[channel] = on_outline ? color[channel] * 3 / 4 : color[channel];
      }
    }
  }
  return picture;
}

}  // namespace

std::vector<FrameLayer> layers_of(const InstanceInfo& info, const View& view) {
  std::vector<FrameLayer> layers;
  const auto add = [&](size_t field) {
    const size_t bytes = element_bytes(info.fields.at(field).element);
    const size_t begin = layers.empty() ? 0 : (layers.back().end + bytes - 1) / bytes * bytes;
    layers.push_back({field, begin, begin + view.pixels_x * view.pixels_y * bytes});
  };
  add(view.field);
  for (const size_t overlay : info.overlays_on(view.field)) add(overlay);
  return layers;
}

FieldStyle style_of(const InstanceInfo& info, size_t field) {
  const Field& shown = info.fields.at(field);
  FieldStyle style;
  style.element = shown.element;
  style.palette = shown.palette;
  if (shown.minimum != shown.maximum) style.range = ColorRange{shown.minimum, shown.maximum};
  style.missing = shown.stored_missing();
  for (const Category& category : shown.categories) {
    style.categories.push_back({category.color, category.backdrop_opacity});
  }
  style.labels = shown.has(TESSERA_FIELD_LABELS);
  style.network = info.is_network();
  return style;
}

FieldStyle chosen_style(const InstanceInfo& info, size_t field, const std::string& palette,
                        std::optional<ColorRange> range) {
  FieldStyle style = style_of(info, field);
  if (!palette.empty()) style.palette = palette;
  style.range = range;
  return style;
}

HexagonStyle hexagons_for(const View& cells, uint64_t most_pixels) {
  constexpr double comfortable_side = 1024;
  const Point size = CellLayout{.lattice = Lattice::hexagonal}.bounds(cells).size();
  const double side = std::max(size.x, size.y);
  // With an even width, odd rows are shifted by whole pixels.
  const double wanted = std::clamp(2 * std::floor(comfortable_side / side / 2), 4.0, 64.0);
  const double most = static_cast<double>(most_pixels) / side;
  return {most >= 2 ? std::min(wanted, 2 * std::floor(most / 2)) : most};
}

Picture draw(const InstanceInfo& info, const Frame& frame, const FieldStyle& style,
             const RenderedValues& values, HexagonStyle hexagons, const ForEach& for_each) {
  const View& view = frame.view;
  const tessera_backdrop backdrop = info.backdrop ? info.backdrop->abi() : tessera_backdrop{};
  Picture picture = colorize(style, values,
                             {info.backdrop ? &backdrop : nullptr, info.picture_width,
                              info.picture_height, view.x, view.y, view.width, view.height},
                             for_each);
  for (const FrameLayer& layer : layers_of(info, view)) {
    if (layer.field == view.field) continue;
    draw_over(picture, style_of(info, layer.field),
              {&frame.values[layer.begin], view.pixels_x, view.pixels_y});
  }
  if (info.lattice != Lattice::hexagonal) return picture;
  return as_hexagons(picture, CellLayout::of(info), view, hexagons);
}

}  // namespace tessera::host
