#include "ui/widgets/theme.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ui/platform/font_files.hpp"
#include "ui/platform/imgui_compat.hpp"

namespace tessera::ui {
namespace {

struct Theme {
  FontFiles files = find_font_files();
  std::array<ImFont*, 5> fonts{};
  float scale = 1;
};

Theme& theme() {
  static Theme the_theme;
  return the_theme;
}

ImFont* add_font(const std::string& file, float size, bool with_icons = true) {
  // Latin, Greek, Cyrillic, punctuation, raised and lowered digits, arrows, mathematics.
  static constexpr ImWchar letters[] = {0x20,   0x17f,  0x391,  0x45f,  0x2010, 0x209c,
                                        0x2190, 0x2193, 0x2202, 0x2265, 0};
  static constexpr ImWchar pictures[] = {0xf002, 0xf128, 0xf1fb, 0xf201, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.SizePixels = px(size);
  ImFont* font = file.empty() ? atlas.AddFontDefault(&config)
                              : atlas.AddFontFromFileTTF(file.c_str(), px(size), nullptr, letters);
  if (with_icons && !theme().files.icons.empty()) {
    config.MergeMode = true;
    atlas.AddFontFromFileTTF(theme().files.icons.c_str(), px(size * 0.8F), &config, pictures);
  }
  return font;
}

void set_colors(ImGuiStyle& style) {
  using namespace colors;
  const std::pair<ImGuiCol, ImU32> table[] = {{ImGuiCol_Text, text},
                                              {ImGuiCol_TextDisabled, faint},
                                              {ImGuiCol_WindowBg, colors::panel},
                                              {ImGuiCol_ChildBg, none},
                                              {ImGuiCol_PopupBg, raised},
                                              {ImGuiCol_Border, hovered},
                                              {ImGuiCol_FrameBg, control},
                                              {ImGuiCol_FrameBgHovered, hovered},
                                              {ImGuiCol_FrameBgActive, hovered},
                                              {ImGuiCol_Button, control},
                                              {ImGuiCol_ButtonHovered, hovered},
                                              {ImGuiCol_ButtonActive, selected},
                                              {ImGuiCol_Header, hovered},
                                              {ImGuiCol_HeaderHovered, hovered},
                                              {ImGuiCol_HeaderActive, selected},
                                              {ImGuiCol_ScrollbarBg, none},
                                              {ImGuiCol_ScrollbarGrab, hovered},
                                              {ImGuiCol_ScrollbarGrabHovered, selected},
                                              {ImGuiCol_ScrollbarGrabActive, faint},
                                              {ImGuiCol_CheckMark, accent},
                                              {ImGuiCol_Separator, hovered},
                                              {ImGuiCol_TextSelectedBg, faded(accent, 90)},
                                              {ImGuiCol_ModalWindowDimBg, rgb(0, 120)}};
  for (const auto& [which, color] : table) {
    style.Colors[which] = ImGui::ColorConvertU32ToFloat4(color);
  }
}

}  // namespace

ImU32 curve_color(size_t index) {
  constexpr std::array<uint32_t, 8> hues{0x5eb1ff, 0xffa552, 0x5fd3a5, 0xf078b4,
                                         0xe8dc6b, 0xa894ff, 0x7fe0ea, 0xc2c8d2};
  return rgb(hues.at(index % hues.size()));
}

ImU32 lifted(uint32_t color) {
  constexpr float least_lightness = 0.42F;
  const ImVec4 plain = ImGui::ColorConvertU32ToFloat4(rgb(color));
  const float lightness = 0.3F * plain.x + 0.59F * plain.y + 0.11F * plain.z;
  const float lift = std::max(0.0F, least_lightness - lightness) * 0.75F;
  return ImGui::ColorConvertFloat4ToU32({plain.x + lift, plain.y + lift, plain.z + lift, 1});
}

const char* Icon::text() const { return theme().files.icons.empty() ? substitute : glyph; }

float px(float length) { return std::round(length * theme().scale); }

void apply_theme(float scale) {
  theme().scale = scale;
  const FontFiles& files = theme().files;
  ImGui::GetIO().Fonts->Clear();
  theme().fonts = {add_font(files.regular, 16), add_font(files.regular, 14),
                   add_font(files.strong, 16), add_font(files.strong, 20),
                   add_font(files.code, 15, false)};
  compat::build_fonts(*ImGui::GetIO().Fonts);
  compat::add_leading(*theme().fonts.back(), px(2));

  ImGuiStyle& style = ImGui::GetStyle();
  style = ImGuiStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {8, 6};
  style.ItemInnerSpacing = {6, 4};
  style.FrameRounding = 5;
  style.PopupRounding = 8;
  style.WindowRounding = 8;
  style.ScrollbarSize = 10;
  style.WindowBorderSize = 1;
  style.ScaleAllSizes(scale);
  set_colors(style);
}

WithFont::WithFont(Font font) { compat::push_font(theme().fonts.at(static_cast<size_t>(font))); }

WithStyle::~WithStyle() {
  ImGui::PopStyleColor(colors_);
  ImGui::PopStyleVar(measures_);
}

WithStyle& WithStyle::color(ImGuiCol which, ImU32 color) {
  ImGui::PushStyleColor(which, color);
  ++colors_;
  return *this;
}

WithStyle& WithStyle::measure(ImGuiStyleVar which, ImVec2 value) {
  ImGui::PushStyleVar(which, value);
  ++measures_;
  return *this;
}

}  // namespace tessera::ui
