#include "ui/widgets/text.hpp"

#include <algorithm>
#include <cctype>

namespace tessera::ui {
namespace {

ImVec2 resting_place;
double resting_since = 0;

}  // namespace

float text_width(const std::string& text) { return ImGui::CalcTextSize(text.c_str()).x; }

std::string elided(std::string text, float width) {
  if (text_width(text) <= width) return text;
  while (!text.empty() && text_width(text + "…") > width) {
    while (text.size() > 1 && (text.back() & 0xc0) == 0x80) text.pop_back();
    text.pop_back();
  }
  return text + "…";
}

void draw_text(ImVec2 place, ImVec2 anchor, const std::string& text, ImU32 color, Font font) {
  const WithFont with(font);
  const ImVec2 size = ImGui::CalcTextSize(text.c_str());
  ImGui::GetWindowDrawList()->AddText(
      {std::round(place.x - anchor.x * size.x), std::round(place.y - anchor.y * size.y)}, color,
      text.c_str());
}

void label(const std::string& text, ImU32 color) {
  WithStyle style;
  style.color(ImGuiCol_Text, color);
  ImGui::AlignTextToFramePadding();
  ImGui::TextUnformatted(text.c_str());
}

void paragraph(const std::string& text, ImU32 color, Font font) {
  const WithFont with(font);
  WithStyle style;
  style.color(ImGuiCol_Text, color);
  ImGui::TextWrapped("%s", text.c_str());
}

float paragraph_height(const std::string& text, float width, Font font) {
  const WithFont with(font);
  return ImGui::CalcTextSize(text.c_str(), nullptr, false, width).y;
}

void section(std::string text) {
  gap(8);
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  paragraph(text, colors::dim, Font::small);
}

void gap(float length) {
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(length) - ImGui::GetStyle().ItemSpacing.y);
  ImGui::Dummy({});
}

void time_tooltips() {
  const ImVec2 moved = ImGui::GetMousePos() - resting_place;
  if (std::hypot(moved.x, moved.y) < px(6) && !ImGui::IsAnyMouseDown()) return;
  resting_place = ImGui::GetMousePos();
  resting_since = ImGui::GetTime();
}

void tooltip(const std::string& text, const std::string& detail) {
  if (text.empty() && detail.empty()) return;
  if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive()) return;
  if (ImGui::GetTime() - resting_since < tooltip_delay) return;
  WithStyle style;
  style.measure(ImGuiStyleVar_WindowPadding, {px(10), px(8)});
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(340));
  if (!text.empty()) paragraph(text);
  if (!detail.empty()) paragraph(detail, colors::dim, Font::small);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

}  // namespace tessera::ui
