#include "host/formats/pictures/coloring.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>

#include "host/base/error.hpp"
#include "host/formats/pictures/palette.hpp"

namespace tessera::host {
namespace {

// Each is bare where there is a backdrop.
constexpr CategoryColor no_node_paint{0x101014, 0};
constexpr CategoryColor no_label_paint{0x101014, 0};
constexpr CategoryColor missing_paint{0x3C3C42, 0};
constexpr CategoryColor unknown_category_paint{0xFF00FF, 255};
constexpr std::uint32_t plain_overlay_color = 0xA8ABB2;
// Values let a little of the backdrop through, so that its relief still shows.
constexpr std::uint32_t value_opacity = 208;

template <class Action>
auto with_elements(tessera_element element, const RenderedValues& values, Action action) {
  const std::size_t count = values.width * values.height;
  switch (element) {
    case TESSERA_ELEMENT_U8:
      return action(std::span(static_cast<const std::uint8_t*>(values.data), count));
    case TESSERA_ELEMENT_I32:
      return action(std::span(static_cast<const std::int32_t*>(values.data), count));
    case TESSERA_ELEMENT_I64:
      return action(std::span(static_cast<const std::int64_t*>(values.data), count));
    case TESSERA_ELEMENT_F32:
      return action(std::span(static_cast<const float*>(values.data), count));
    case TESSERA_ELEMENT_F64:
      return action(std::span(static_cast<const double*>(values.data), count));
    default:
      throw failure("a field has the unknown element type " + std::to_string(element));
  }
}

template <class Value>
bool is_empty_place(const FieldStyle& style, Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return style.network && std::isnan(value);
  } else {
    return style.network && value == static_cast<Value>(-1);
  }
}

template <class Value>
bool is_missing(const FieldStyle& style, Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return std::isnan(value) || (style.missing && value == static_cast<Value>(*style.missing));
  } else {
    return style.missing == static_cast<double>(value);
  }
}

class Painter {
 public:
  Painter(const FieldStyle& style, ColorRange range)
      : style_(style),
        palette_(find_palette(style.palette)),
        minimum_(range.minimum),
        levels_per_unit_(256 / (range.maximum - range.minimum)) {}

  template <class Value>
  CategoryColor operator()(Value value) const {
    if (is_missing(style_, value)) return missing_paint;
    if (is_empty_place(style_, value)) return no_node_paint;
    const auto real = static_cast<double>(value);
    if (!style_.categories.empty()) {
      const bool known = real >= 0 && real < static_cast<double>(style_.categories.size());
      return known ? style_.categories[static_cast<std::size_t>(real)] : unknown_category_paint;
    }
    if (style_.labels) {
      const auto label = static_cast<std::int64_t>(std::clamp(real, -0x1p62, 0x1p62));
      return label == 0 ? no_label_paint : CategoryColor{label_color(label), value_opacity};
    }
    double level = (real - minimum_) * levels_per_unit_;
    if (palette_.is_cyclic) level -= 256 * std::floor(level / 256);
    return {palette_.colors[level > 0 ? static_cast<std::size_t>(std::min(level, 255.0)) : 0],
            value_opacity};
  }

 private:
  const FieldStyle& style_;
  const Palette& palette_;
  double minimum_;
  double levels_per_unit_;
};

// Along one axis, the backdrop's pixel under the centre of each pixel of the picture.
std::vector<std::uint64_t> backdrop_indices(std::uint64_t pixels, std::uint64_t first_cell,
                                            std::uint64_t cells, std::uint64_t grid_size,
                                            std::uint64_t backdrop_size) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  std::vector<std::uint64_t> indices(pixels);
  for (std::uint64_t i = 0; i < pixels; ++i) {
    const double cell = real(first_cell) + (real(i) + 0.5) * real(cells) / real(pixels);
    const double index = cell * real(backdrop_size) / real(std::max<std::uint64_t>(grid_size, 1));
    indices[i] = static_cast<std::uint64_t>(std::min(index, real(backdrop_size - 1)));
  }
  return indices;
}

void put_pixel(std::uint32_t color, std::uint8_t* pixel) {
  pixel[0] = static_cast<std::uint8_t>(color >> 16);
  pixel[1] = static_cast<std::uint8_t>(color >> 8);
  pixel[2] = static_cast<std::uint8_t>(color);
}

void blend_pixel(CategoryColor paint, const std::uint8_t* ground, bool obeys_cover,
                 std::uint8_t* pixel) {
  constexpr std::uint32_t whole = 255 * 255;
  const std::uint32_t cover = obeys_cover ? ground[3] : 255;
  const std::uint32_t share =
      paint.backdrop_opacity >= 255 ? whole : paint.backdrop_opacity * cover;
  put_pixel(paint.color, pixel);
  for (int channel = 0; channel < 3; ++channel) {
    pixel[channel] = static_cast<std::uint8_t>(
        (pixel[channel] * share + ground[channel] * (whole - share) + whole / 2) / whole);
  }
}

}  // namespace

ColorRange color_range(const FieldStyle& style, const RenderedValues& values) {
  if (style.range) return *style.range;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  ColorRange range{infinity, -infinity};
  with_elements(style.element, values, [&](auto elements) {
    for (const auto value : elements) {
      const auto real = static_cast<double>(value);
      if (!std::isfinite(real) || is_missing(style, value) || is_empty_place(style, value))
        continue;
      range = {std::min(range.minimum, real), std::max(range.maximum, real)};
    }
  });
  if (range.minimum > range.maximum) return {};
  if (range.minimum < range.maximum) return range;
  // One value throughout: zero takes the lowest colour and a positive value the highest.
  return range.minimum == 0
             ? ColorRange{}
             : ColorRange{std::min(range.minimum, 0.0), std::max(range.maximum, 0.0)};
}

Picture colorize(const FieldStyle& style, const RenderedValues& values, const BackdropView& view,
                 const ForEach& for_each) {
  const bool by_palette = style.categories.empty() && !style.labels;
  const Painter paint(style, by_palette ? color_range(style, values) : ColorRange{});
  Picture picture{values.width, values.height, {}};
  picture.rgb.resize(values.width * values.height * 3);
  const auto for_each_pixel = [&](auto put) {
    with_elements(style.element, values, [&](auto elements) {
      for_each(values.height, [&](std::uint64_t y) {
        std::uint8_t* const row = picture.rgb.data() + y * values.width * 3;
        const auto cells = elements.subspan(y * values.width, values.width);
        for (std::uint64_t x = 0; x < cells.size(); ++x) put(x, y, paint(cells[x]), row + x * 3);
      });
    });
  };

  const tessera_backdrop* backdrop = view.backdrop;
  if (backdrop == nullptr || backdrop->width == 0 || backdrop->height == 0) {
    for_each_pixel([](std::uint64_t, std::uint64_t, CategoryColor color, std::uint8_t* pixel) {
      put_pixel(color.color, pixel);
    });
    return picture;
  }

  const auto columns =
      backdrop_indices(values.width, view.x, view.width, view.grid_width, backdrop->width);
  const auto rows =
      backdrop_indices(values.height, view.y, view.height, view.grid_height, backdrop->height);
  for_each_pixel([&](std::uint64_t x, std::uint64_t y, CategoryColor color, std::uint8_t* pixel) {
    const std::uint8_t* ground = backdrop->pixels + (rows[y] * backdrop->width + columns[x]) * 4;
    blend_pixel(color, ground, !style.categories.empty(), pixel);
  });
  return picture;
}

void draw_over(Picture& picture, const FieldStyle& style, const RenderedValues& values) {
  const bool is_plain = style.categories.empty() && !style.labels && style.palette.empty();
  const Painter paint(style, style.palette.empty() ? ColorRange{} : color_range(style, values));
  with_elements(style.element, values, [&](auto elements) {
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const auto value = elements[index];
      if (value == 0 || is_missing(style, value) || is_empty_place(style, value)) continue;
      put_pixel(is_plain ? plain_overlay_color : paint(value).color, &picture.rgb[3 * index]);
    }
  });
}

}  // namespace tessera::host
