#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tessera::host {

/// A colour map from low to high values, as 0xRRGGBB.
struct Palette {
  std::string_view name;
  std::array<std::uint32_t, 256> colors;
  bool is_cyclic = false;  ///< its ends meet, and values beyond its range go round again
};

/// viridis, inferno, magma, plasma, cividis, grey, coolwarm, which diverges, and cyclic.
[[nodiscard]] std::span<const Palette> palettes();

/// An unknown name gives viridis.
[[nodiscard]] const Palette& find_palette(std::string_view name);

/// Muted for positive labels and bright for negative ones. Close labels look different.
[[nodiscard]] std::uint32_t label_color(std::int64_t label);

}  // namespace tessera::host
