#include "host/worker/protocol/frame_colors.hpp"

#include "host/catalog/model/style.hpp"

namespace tessera::host {

FieldStyle chosen_style(const InstanceInfo& info, size_t field, const std::string& palette,
                        std::optional<ColorRange> range) {
  FieldStyle style = style_of(info, field);
  if (!palette.empty()) style.palette = palette;
  style.range = range;
  return style;
}

RenderedValues values_of(const event::Frame& frame) {
  return {frame.values.data(), frame.view.pixels_x, frame.view.pixels_y};
}

Picture color_frame(const InstanceInfo& info, const FieldStyle& style, const event::Frame& frame) {
  const tessera_backdrop backdrop = info.backdrop ? info.backdrop->abi() : tessera_backdrop{};
  const View& view = frame.view;
  return colorize(style, values_of(frame),
                  {info.backdrop ? &backdrop : nullptr, info.picture_width, info.picture_height,
                   view.x, view.y, view.width, view.height});
}

}  // namespace tessera::host
