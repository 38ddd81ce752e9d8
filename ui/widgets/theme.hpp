#pragma once

#include <imgui.h>

#include <cstdint>

namespace tessera::ui {

/// From 0xRRGGBB.
constexpr ImU32 rgb(uint32_t color, uint32_t alpha = 255) {
  return IM_COL32(color >> 16 & 255, color >> 8 & 255, color & 255, alpha);
}

constexpr ImU32 faded(ImU32 color, uint32_t alpha) {
  return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

namespace colors {
inline constexpr ImU32 none = 0;
inline constexpr ImU32 canvas = rgb(0x111317);
inline constexpr ImU32 panel = rgb(0x1a1d23);
inline constexpr ImU32 raised = rgb(0x22262e);
inline constexpr ImU32 control = rgb(0x2a2f39);
inline constexpr ImU32 hovered = rgb(0x363c49);
inline constexpr ImU32 selected = rgb(0x434b5b);
inline constexpr ImU32 line = rgb(0x2b303a);
inline constexpr ImU32 text = rgb(0xe4e7ed);
inline constexpr ImU32 dim = rgb(0x939bab);
inline constexpr ImU32 faint = rgb(0x667080);
inline constexpr ImU32 accent = rgb(0x5eb1ff);
inline constexpr ImU32 warning = rgb(0xf2b559);
inline constexpr ImU32 error = rgb(0xff8a80);
}  // namespace colors

/// For the curves of a plot. Neighbours differ in lightness as well as in hue.
[[nodiscard]] ImU32 curve_color(size_t index);

/// A model's 0xRRGGBB, made lighter where it would vanish on a plot's ground.
[[nodiscard]] ImU32 lifted(uint32_t color);

enum class Font { regular, small, strong, title, code };

/// A glyph of Font Awesome, and plain text for a system without that font.
struct Icon {
  const char* glyph;
  const char* substitute;

  [[nodiscard]] const char* text() const;
};

namespace icons {
inline constexpr Icon play{"\uf04b", ">"};
inline constexpr Icon pause{"\uf04c", "II"};
inline constexpr Icon step{"\uf051", "+1"};
inline constexpr Icon restart{"\uf021", "R"};
inline constexpr Icon undo{"\uf0e2", "«"};
inline constexpr Icon shuffle{"\uf074", "N"};
inline constexpr Icon open{"\uf07c", "..."};
inline constexpr Icon save{"\uf019", ""};
inline constexpr Icon help{"\uf128", "?"};
inline constexpr Icon brush{"\uf1fc", "B"};
inline constexpr Icon fit{"\uf065", "F"};
inline constexpr Icon picker{"\uf1fb", "P"};
inline constexpr Icon down{"\uf107", "v"};
inline constexpr Icon up{"\uf062", ".."};
inline constexpr Icon close{"\uf00d", "×"};
inline constexpr Icon warning{"\uf071", "!"};
inline constexpr Icon folder{"\uf07b", "/"};
inline constexpr Icon file{"\uf016", ""};
inline constexpr Icon search{"\uf002", ""};
inline constexpr Icon probe{"\uf05b", "C"};
inline constexpr Icon ruler{"\uf07e", "L"};
inline constexpr Icon layers{"\uf06e", "O"};
inline constexpr Icon sweep{"\uf201", "S"};
inline constexpr Icon cut{"\uf0c4", "×"};
}  // namespace icons

/// Builds the fonts and the style for this scale. Not during a frame.
void apply_theme(float scale);

/// A length of the design, in whole pixels at the present scale.
[[nodiscard]] float px(float length);

/// Sets the font until the end of its scope.
class WithFont {
 public:
  explicit WithFont(Font font);
  WithFont(const WithFont&) = delete;
  WithFont& operator=(const WithFont&) = delete;
  ~WithFont() { ImGui::PopFont(); }
};

/// Sets colours and measures of the style until the end of its scope.
class WithStyle {
 public:
  WithStyle() = default;
  WithStyle(const WithStyle&) = delete;
  WithStyle& operator=(const WithStyle&) = delete;
  ~WithStyle();

  WithStyle& color(ImGuiCol which, ImU32 color);
  WithStyle& measure(ImGuiStyleVar which, ImVec2 value);

 private:
  int colors_ = 0;
  int measures_ = 0;
};

}  // namespace tessera::ui
