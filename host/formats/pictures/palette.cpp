#include "host/formats/pictures/palette.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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

// Björn Ottosson's Oklab, in which equal distances look equally large, to sRGB.
std::uint32_t from_oklab(double lightness, double a, double b) {
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  std::uint32_t color = 0;
  for (const double linear : {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
                              -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
                              -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s}) {
    const double level =
        linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    color = color << 8 | static_cast<std::uint32_t>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
  }
  return color;
}

// A circle in Oklab, so every step is as large as the next. It is tilted from dark blue to light
// yellow, because the eye makes out fine detail by lightness.
Palette hue_circle() {
  constexpr double radius = 0.13;
  constexpr double tilt = 0.7;
  Palette palette{"cyclic", {}, true};
  for (std::size_t level = 0; level < 256; ++level) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(level) / 256;
    const double yellow = -radius * std::cos(angle);
    palette.colors[level] = from_oklab(0.72 + yellow * std::sin(tilt), radius * std::sin(angle),
                                       yellow * std::cos(tilt));
  }
  return palette;
}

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

std::span<const Palette> palettes() {
  static const std::array all{
      from_hex("viridis", palette_data::viridis),   from_hex("inferno", palette_data::inferno),
      from_hex("magma", palette_data::magma),       from_hex("plasma", palette_data::plasma),
      from_hex("cividis", palette_data::cividis),   grey_ramp(),
      from_hex("coolwarm", palette_data::coolwarm), hue_circle()};
  return all;
}

const Palette& find_palette(std::string_view name) {
  std::string wanted = lower_case(name);
  if (wanted == "gray") wanted = "grey";
  if (wanted == "diverging") wanted = "coolwarm";
  const std::span<const Palette> all = palettes();
  const auto found = std::ranges::find(all, wanted, &Palette::name);
  return found == all.end() ? all.front() : *found;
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
