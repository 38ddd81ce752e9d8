#include "ui/widgets/controls.hpp"

#include <imgui_stdlib.h>

#include <algorithm>
#include <map>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"
#include "ui/platform/imgui_compat.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

struct ButtonColors {
  ImU32 resting, hovered, text;
};

ButtonColors colors_for(Look look) {
  switch (look) {
    case Look::quiet:
      return {colors::none, colors::hovered, colors::dim};
    case Look::chosen:
      return {faded(colors::accent, 45), faded(colors::accent, 70), colors::accent};
    case Look::primary:
      return {colors::accent, rgb(0x86c5ff), colors::canvas};
    default:
      return {colors::control, colors::hovered, colors::text};
  }
}

// Text is drawn apart from the widget, so that "##" in a plugin's names means nothing.
bool sized_button(const std::string& name, const std::string& text, Look look, ImVec2 size) {
  const ButtonColors palette = colors_for(look);
  const bool pressed = ImGui::InvisibleButton(name.c_str(), size);
  const bool hovered = ImGui::IsItemHovered();
  const Box box = last_item();
  ImGui::GetWindowDrawList()->AddRectFilled(
      box.min, box.max, ImGui::GetColorU32(hovered ? palette.hovered : palette.resting),
      ImGui::GetStyle().FrameRounding);
  const ImVec2 extent = ImGui::CalcTextSize(text.c_str());
  const ImVec2 corner = box.at(0.5, 0.5) - ImVec2(extent.x / 2, extent.y / 2);
  ImGui::GetWindowDrawList()->AddText(
      {std::round(corner.x), std::round(corner.y)},
      ImGui::GetColorU32(hovered && look == Look::quiet ? colors::text : palette.text),
      text.c_str());
  report::item(name);
  return pressed;
}

std::optional<std::string> committed_text(const std::string& name, const std::string& shown,
                                          const std::function<void(std::string&)>& draw_field) {
  static std::map<std::string, std::string> being_typed;
  const auto typed = being_typed.find(name);
  std::string text = typed != being_typed.end() ? typed->second : shown;
  draw_field(text);
  report::item(name);
  if (ImGui::IsItemActive()) {
    being_typed[name] = text;
    const Box box = last_item();
    ImGui::GetWindowDrawList()->AddRect(box.min, box.max, colors::accent,
                                        ImGui::GetStyle().FrameRounding);
    return std::nullopt;
  }
  being_typed.erase(name);
  return ImGui::IsItemDeactivatedAfterEdit() ? std::optional(text) : std::nullopt;
}

std::string with_clauses_joined(std::string_view text, std::string_view joint) {
  std::vector<std::string> clauses;
  while (!text.empty()) {
    const std::string_view clause = text.substr(0, text.find_first_of(";\n"));
    text.remove_prefix(std::min(text.size(), clause.size() + 1));
    if (!host::trim(clause).empty()) clauses.emplace_back(host::trim(clause));
  }
  return host::join(clauses, joint);
}

}  // namespace

bool button(const std::string& name, const std::string& text, Look look, float width) {
  return sized_button(name, text, look,
                      {width > 0 ? width : text_width(text) + px(20), ImGui::GetFrameHeight()});
}

bool icon_button(const std::string& name, Icon icon, Look look) {
  return button(name, icon.text(), look, ImGui::GetFrameHeight());
}

std::string with_icon(Icon icon, const std::string& text) {
  return icon.text() == icon.glyph ? icon.glyph + ("  " + text) : text;
}

void toggle(const std::string& name, const std::string& text, bool& on) {
  const WithFont font(Font::small);
  on ^= sized_button(name, text, on ? Look::chosen : Look::quiet,
                     {text_width(text) + px(12), px(20)});
}

bool checkbox(const std::string& name, bool on) {
  const bool pressed = ImGui::InvisibleButton(name.c_str(), {px(34), ImGui::GetFrameHeight()});
  const Box box = last_item().inset(0, px(4));
  const float radius = box.height() / 2;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(box.min, box.max, on ? colors::accent : colors::hovered, radius);
  draw.AddCircleFilled(box.inset(radius, 0).at(on ? 1 : 0, 0.5), radius - px(2), colors::text);
  report::item(name);
  return pressed;
}

std::optional<size_t> segments(const std::string& name, const std::vector<std::string>& options,
                               size_t chosen) {
  std::optional<size_t> pressed;
  ImGui::BeginGroup();
  for (size_t index = 0; index < options.size(); ++index) {
    if (index > 0) ImGui::SameLine(0, px(2));
    const Look look = index == chosen ? Look::chosen : Look::quiet;
    if (button(name + "." + options[index], options[index], look)) pressed = index;
  }
  ImGui::EndGroup();
  return pressed;
}

void place_popup_below(float right_share) {
  ImGui::SetNextWindowPos(last_item().at(right_share, 1) + ImVec2(0, px(4)), ImGuiCond_Always,
                          {right_share, 0});
}

bool begin_menu(const std::string& id) {
  WithStyle style;
  style.measure(ImGuiStyleVar_WindowPadding, {px(4), px(4)});
  return ImGui::BeginPopup(id.c_str());
}

void end_menu() {
  if (compat::is_escape_pressed()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

bool menu_row(const std::string& name, const std::string& text, const std::string& aside,
              bool chosen) {
  const float needed = text_width(text) + text_width(aside) + px(aside.empty() ? 16 : 40);
  const float width = std::max(needed, ImGui::GetContentRegionAvail().x);
  WithStyle style;
  style.measure(ImGuiStyleVar_ItemSpacing, {});
  const bool pressed = sized_button(name, "", Look::quiet, {width, ImGui::GetFrameHeight()});
  const Box inner = last_item().inset(px(8), 0);
  draw_text(inner.at(0, 0.5), {0, 0.5}, text, chosen ? colors::accent : colors::text);
  draw_text(inner.at(1, 0.5), {1, 0.5}, aside, colors::faint, Font::small);
  return pressed;
}

std::optional<size_t> dropdown(const std::string& name, const std::vector<std::string>& options,
                               const std::string& shown, float width,
                               const std::vector<std::string>& helps) {
  const std::string popup = name + " list";
  if (button(name, "", Look::plain, width)) ImGui::OpenPopup(popup.c_str());
  const Box box = last_item();
  const Box inner = box.inset(px(8), 0);
  draw_text(inner.at(0, 0.5), {0, 0.5}, elided(shown, inner.width() - px(12)));
  draw_text(inner.at(1, 0.5), {1, 0.5}, icons::down.text(), colors::dim);
  if (!ImGui::IsPopupOpen(popup.c_str())) return std::nullopt;

  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const bool upwards = box.min.y > screen.y * 0.6;
  const float right = box.min.x > screen.x * 0.8 ? 1 : 0;
  ImGui::SetNextWindowPos(box.at(right, upwards ? 0 : 1), ImGuiCond_Always,
                          {right, upwards ? 1.0F : 0.0F});
  ImGui::SetNextWindowSizeConstraints(
      {width, 0}, {FLT_MAX, (upwards ? box.min.y : screen.y - box.max.y) - px(8)});

  std::optional<size_t> pressed;
  if (!begin_menu(popup)) return pressed;
  for (size_t index = 0; index < options.size(); ++index) {
    if (menu_row(name + "." + options[index], options[index], {}, options[index] == shown)) {
      pressed = index;
      ImGui::CloseCurrentPopup();
    }
    if (index < helps.size()) tooltip(helps[index]);
  }
  end_menu();
  return pressed;
}

std::optional<std::string> text_field(const std::string& name, const std::string& shown,
                                      float width, const std::string& hint) {
  return committed_text(name, shown, [&](std::string& text) {
    ImGui::SetNextItemWidth(width);
    ImGui::InputTextWithHint(("##" + name).c_str(), hint.c_str(), &text,
                             ImGuiInputTextFlags_AutoSelectAll);
  });
}

std::optional<std::string> clauses_field(const std::string& name, const std::string& shown) {
  const WithFont font(Font::code);
  const auto typed = committed_text(name, with_clauses_joined(shown, "\n"), [&](std::string& text) {
    const float lines = std::clamp<float>(1 + std::ranges::count(text, '\n'), 2, 12);
    ImGui::InputTextMultiline(
        ("##" + name).c_str(), &text,
        {ImGui::GetContentRegionAvail().x,
         lines * ImGui::GetFontSize() + 2 * ImGui::GetStyle().FramePadding.y + px(2)},
        ImGuiInputTextFlags_CtrlEnterForNewLine);
  });
  return typed ? std::optional(with_clauses_joined(*typed, "; ")) : std::nullopt;
}

std::optional<double> number_field(const std::string& name, double shown, float width) {
  const std::optional<std::string> text = text_field(name, host::format_number(shown), width);
  const std::optional<double> number = host::parse_number(host::trim(text.value_or("")));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

float slider_margin() { return px(6); }

std::optional<double> slider(const std::string& name, double position, ImVec2 size, ImU32 color) {
  ImGui::InvisibleButton(name.c_str(), {std::max(size.x, px(20)), size.y});
  const Box track = last_item().inset(slider_margin(), size.y / 2 - px(2));
  if (ImGui::IsItemVisible()) report::box(name, track);
  std::optional<double> moved;
  if (ImGui::IsItemActive()) {
    position = std::clamp((ImGui::GetMousePos().x - track.min.x) / track.width(), 0.0F, 1.0F);
    if (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0) moved = position;
  }
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(track.min, track.max, colors::hovered, px(2));
  draw.AddRectFilled(track.min, track.at(position, 1), color, px(2));
  const bool touched = ImGui::IsItemHovered() || ImGui::IsItemActive();
  draw.AddCircleFilled(track.at(position, 0.5), px(touched ? 7 : 5), colors::text);
  return moved;
}

void panel(const char* name, Box box, ImVec2 padding, ImU32 background,
           const std::function<void()>& contents, ImGuiWindowFlags flags) {
  if (background != colors::none) {
    ImGui::GetBackgroundDrawList()->AddRectFilled(box.min, box.max, background);
  }
  ImGui::SetNextWindowPos(box.min);
  ImGui::SetNextWindowSize(box.size());
  // A scroll bar then lies in the padding, and nothing shifts when it appears.
  ImGui::SetNextWindowContentSize({box.width() - 2 * padding.x, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar();
  ImGui::PushClipRect(box.min, box.max, false);
  contents();
  ImGui::PopClipRect();
  ImGui::End();
}

void canvas(const char* name, Box box, const std::function<void()>& contents) {
  panel(name, box, {0, 0}, colors::none, contents,
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
}

void strip(const char* name, Box box, const std::function<void()>& contents) {
  const ImVec2 padding(px(14), std::floor((box.height() - ImGui::GetFrameHeight()) / 2));
  panel(name, box, padding, colors::none, contents,
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
}

std::optional<size_t> tabs(Box box, const std::vector<std::string>& names, size_t chosen) {
  std::optional<size_t> pressed;
  canvas(("tabs " + names.front()).c_str(), box, [&] {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(box.at(0, 1) - ImVec2(0, px(1)), box.max, colors::line);
    box.cut_left(px(4));
    for (size_t index = 0; index < names.size(); ++index) {
      if (names[index].empty()) continue;
      const Box tab = box.cut_left(text_width(names[index]) + px(20));
      ImGui::SetCursorScreenPos(tab.min);
      if (ImGui::InvisibleButton(names[index].c_str(), tab.size())) pressed = index;
      report::item("tab." + names[index]);
      const bool is_lit = index == chosen || ImGui::IsItemHovered();
      draw_text(tab.at(0.5, 0.5), {0.5, 0.5}, names[index], is_lit ? colors::text : colors::dim);
      if (index == chosen)
        draw.AddRectFilled(tab.at(0, 1) + ImVec2(px(10), -px(2)), tab.max - ImVec2(px(10), 0),
                           colors::accent);
    }
  });
  return pressed;
}

void align_right(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - width);
}

}  // namespace tessera::ui
