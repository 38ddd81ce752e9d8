#include "ui/widgets/code_field.hpp"

#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ui/platform/imgui_compat.hpp"
#include "ui/widgets/report.hpp"
#include "ui/widgets/text.hpp"

namespace tessera::ui {
namespace {

ImU32 color_of(Token::Kind kind) {
  constexpr std::array by_kind{rgb(0xb4bccb), colors::accent, rgb(0x8fb4d9), rgb(0x8a94a5),
                               colors::text,  rgb(0x5fd3a5),  rgb(0xffb673), colors::faint};
  return by_kind.at(static_cast<size_t>(kind));
}

float span_width(std::string_view text) {
  return ImGui::GetFont()
      ->CalcTextSizeA(ImGui::GetFontSize(), FLT_MAX, 0, text.data(), text.data() + text.size())
      .x;
}

// From the text's corner.
ImVec2 place_of_byte(std::string_view text, size_t at) {
  const std::string_view before = text.substr(0, at);
  return {span_width(before.substr(before.rfind('\n') + 1)),
          std::ranges::count(before, '\n') * ImGui::GetFontSize()};
}

size_t byte_of(std::string_view text, const Mistake& mistake) {
  size_t at = 0;
  for (size_t line = 1; line < mistake.line; ++line)
    at = std::min(text.find('\n', at), text.size() - 1) + 1;
  for (size_t column = 1; column < mistake.column && at < text.size() && text[at] != '\n';
       ++column) {
    for (++at; at < text.size() && (text[at] & 0xc0) == 0x80;) ++at;
  }
  return at;
}

void draw_tokens(std::string_view text, ImVec2 origin) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  ImVec2 place = origin;
  for (const Token& token : tokens_of(text)) {
    const std::string_view part = text.substr(token.begin, token.end - token.begin);
    if (part == "\n") {
      place = {origin.x, place.y + ImGui::GetFontSize()};
    } else if (place.y + ImGui::GetFontSize() > draw.GetClipRectMin().y &&
               place.y < draw.GetClipRectMax().y) {
      draw.AddText(place, color_of(token.kind), part.data(), part.data() + part.size());
      place.x += span_width(part);
    }
  }
}

void mark_mistake(const std::string& name, std::string_view text, const Mistake& mistake,
                  ImVec2 origin) {
  const size_t at = byte_of(text, mistake);
  const ImVec2 corner = origin + place_of_byte(text, at);
  const float width =
      std::max(span_width(" "), span_width(text.substr(at, end_of_word(text, at) - at)));
  const Box word{corner, corner + ImVec2(width, ImGui::GetFontSize())};
  const Box underline{word.at(0, 1) - ImVec2(0, px(2)), word.max};
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled({draw.GetClipRectMin().x, word.min.y}, {draw.GetClipRectMax().x, word.max.y},
                     faded(colors::error, 22));
  draw.AddRectFilled(word.min, word.max, faded(colors::error, 50));
  draw.AddRectFilled(underline.min, underline.max, colors::error);
  report::box(name + ".mistake", underline);
}

}  // namespace

std::optional<std::string> CodeField::draw(const std::string& name, const std::string& text,
                                           const Mistake& mistake) {
  const WithFont font(Font::code);
  const float line_height = ImGui::GetFontSize();
  const ImVec2 padding(px(4), px(6));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float gutter = span_width("000") + px(10);
  ImGui::SetCursorScreenPos(corner + ImVec2(gutter, 0));
  ImGui::BeginChild(name.c_str(), {}, false, ImGuiWindowFlags_HorizontalScrollbar);
  const ImVec2 origin = ImGui::GetCursorScreenPos() + padding;
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImVec2 needed =
      ImGui::CalcTextSize(text.c_str()) + ImVec2(px(30), 3 * line_height) + padding * 2;

  std::string typed = text;
  const int former_cursor = cursor_;
  bool is_changed = false;
  {
    WithStyle style;
    style.color(ImGuiCol_Text, colors::none)
        .color(ImGuiCol_FrameBg, colors::none)
        .measure(ImGuiStyleVar_FramePadding, padding);
    const auto note_cursor = [](ImGuiInputTextCallbackData* state) {
      *static_cast<int*>(state->UserData) = state->CursorPos;
      return 0;
    };
    ImGui::PushID(generation_);
    is_changed = ImGui::InputTextMultiline(
        "##text", &typed, {std::max(room.x, needed.x), std::max(room.y, needed.y)},
        ImGuiInputTextFlags_CallbackAlways | ImGuiInputTextFlags_NoHorizontalScroll, note_cursor,
        &cursor_);
    ImGui::PopID();
  }
  // Escape would take back all that was typed since the click.
  if (is_changed && compat::is_escape_pressed()) {
    is_changed = false;
    typed = text;
  }
  if (mistake.line > 0 && !typed.empty()) mark_mistake(name, typed, mistake, origin);
  draw_tokens(typed, origin);
  if (ImGui::IsItemActive()) {
    const ImVec2 cursor = place_of_byte(typed, cursor_);
    ImGui::GetWindowDrawList()->AddRectFilled(
        origin + cursor, origin + cursor + ImVec2(px(2), line_height), colors::accent);
    if (cursor_ != former_cursor) scroll_to(cursor + padding);
  }
  if (wanted_line_ > 0) {
    ImGui::SetScrollX(0);
    ImGui::SetScrollY(std::max(0.0F, std::exchange(wanted_line_, 0) - 3.0F) * line_height + 1);
  }
  ImGui::EndChild();
  report::item(name);

  const size_t lines = 1 + std::ranges::count(typed, '\n');
  for (size_t line = 1; line <= lines; ++line) {
    const ImVec2 left(origin.x, origin.y + (line - 1) * line_height);
    if (left.y + line_height < corner.y || left.y > corner.y + room.y) continue;
    draw_text({corner.x + gutter - px(6), left.y}, {1, 0}, std::to_string(line),
              line == mistake.line ? colors::error : colors::selected, Font::code);
    if (report::is_wanted())
      report::box(name + ".line." + std::to_string(line),
                  {left, {corner.x + gutter + room.x, left.y + line_height}});
  }
  return is_changed ? std::optional(typed) : std::nullopt;
}

void CodeField::scroll_to(ImVec2 place) {
  const ImVec2 seen = ImGui::GetWindowSize() - ImVec2(px(30), ImGui::GetFontSize() + px(16));
  ImGui::SetScrollX(
      std::max(std::min(ImGui::GetScrollX(), std::max(0.0F, place.x - px(30))), place.x - seen.x));
  ImGui::SetScrollY(
      std::max(std::min(ImGui::GetScrollY(), std::max(0.0F, place.y - px(6))), place.y - seen.y));
}

}  // namespace tessera::ui
