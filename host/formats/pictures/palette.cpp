#include "host/formats/pictures/palette.hpp"

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/palette_data.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr Palette from_hex(std::string_view name, std::string_view digits) {
  Palette palette{name, {}};
  for (std::size_t i = 0; i < digits.size(); ++i) {
    std::uint32_t& color = palette.colors[i / 6];
    color = color * 16 + (is_digit(digits[i]) ? digits[i] - '0' : digits[i] - 'a' + 10);
  }
  return palette;
}

constexpr Palette grey_ramp() {
  Palette palette{"grey", {}};
  for (std::uint32_t level = 0; level < 256; ++level) palette.colors[level] = level * 0x010101;
  return palette;
}

constexpr std::array<Palette, 7> all_palettes{
    from_hex("viridis", palette_data::viridis),  from_hex("inferno", palette_data::inferno),
    from_hex("magma", palette_data::magma),      from_hex("plasma", palette_data::plasma),
    from_hex("cividis", palette_data::cividis),  grey_ramp(),
    from_hex("coolwarm", palette_data::coolwarm)};

// The hue is in sixths of a turn.
std::uint32_t from_hsv(float hue, float saturation, float value) {
  std::uint32_t color = 0;
  for (const float offset : {5.0F, 3.0F, 1.0F}) {
    const float k = offset + hue < 6 ? offset + hue : offset + hue - 6;
    const float level = value * (1 - saturation * std::clamp(std::min(k, 4 - k), 0.0F, 1.0F));
    color = color << 8 | static_cast<std::uint32_t>(level * 255);
  }
  return color;
}

}  // namespace

std::span<const Palette> palettes() { return all_palettes; }

const Palette& find_palette(std::string_view name) {
  std::string wanted = lower_case(name);
  if (wanted == "gray") wanted = "grey";
  if (wanted == "diverging") wanted = "coolwarm";
  const auto* found = std::find_if(all_palettes.begin(), all_palettes.end(),
                                   [&](const Palette& palette) { return palette.name == wanted; });
  return found == all_palettes.end() ? all_palettes.front() : *found;
}

std::uint32_t label_color(std::int64_t label) {
  // Multiples of irrational numbers, modulo 1, spread consecutive labels as far apart as can be.
  const auto fraction = [label](std::uint64_t step) {
    return static_cast<float>((static_cast<std::uint64_t>(label) * step) >> 40) * 0x1p-24F;
  };
  const float hue = fraction(0x9E3779B97F4A7C15);
  if (label < 0) return from_hsv(0.35F + 0.65F * hue, 0.9F, 1);  // orange to yellow
  return from_hsv(6 * hue, 0.25F + 0.25F * fraction(0x6A09E667F3BCC909),
                  0.40F + 0.28F * fraction(0xBB67AE8584CAA73B));
}

}  // namespace tessera::host
