#include "ui/panels/form_rows.hpp"

#include <filesystem>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {

float control_width() { return std::round(ImGui::GetContentRegionAvail().x * 0.46F); }

RowStart begin_row(const RowLabel& row) {
  const float whole = ImGui::GetContentRegionAvail().x;
  RowStart start{control_width()};
  const float reset_width = row.can_reset ? px(20) : 0;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const bool offers_sweep =
      row.can_sweep && ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
      ImGui::IsMouseHoveringRect(corner, corner + ImVec2(whole, ImGui::GetFrameHeight() + px(16)));
  const float sweep_width = offers_sweep ? px(24) : 0;
  ImGui::Dummy(
      {whole - start.control_width - reset_width - sweep_width - px(2), ImGui::GetFrameHeight()});
  tooltip(row.text + (row.help.empty() ? "" : ": " + row.help), row.details);

  Box box = last_item();
  const float mark_width = row.needs_restart ? px(16) : 0;
  const std::string text = elided(row.text, box.width() - mark_width);
  draw_text(box.cut_left(text_width(text) + px(5)).at(0, 0.5), {0, 0.5}, text,
            row.waits ? colors::warning : colors::text);
  if (!row.unit.empty() && box.width() > mark_width + px(10)) {
    const WithFont font(Font::small);
    const std::string unit = elided(row.unit, box.width() - mark_width);
    draw_text(box.cut_left(text_width(unit) + px(5)).at(0, 0.53), {0, 0.5}, unit, colors::dim,
              Font::small);
  }
  if (row.needs_restart) {
    draw_text(box.at(0, 0.53), {0, 0.5}, icons::restart.text(),
              row.waits ? colors::warning : faded(colors::faint, 190), Font::small);
  }

  if (offers_sweep) {
    ImGui::SameLine(0, 0);
    start.sweep = button(row.name + ".sweep", icons::sweep.text(), Look::quiet, sweep_width);
    tooltip("Sweep: run many values of " + row.text + ", and plot the results");
  }
  if (row.can_reset) {
    ImGui::SameLine(0, 0);
    start.reset = button(row.name + ".reset", icons::undo.text(), Look::quiet, reset_width);
    tooltip("Back to the default");
  }
  ImGui::SameLine(0, px(2));
  return start;
}

bool file_button(const std::string& name, const std::string& path, float width) {
  const bool pressed = button(name, "", Look::plain, width);
  tooltip(path);
  const Box inner = last_item().inset(px(8), 0);
  const std::string text =
      path.empty() ? "Choose…" : std::filesystem::path(path).filename().string();
  draw_text(inner.at(0, 0.5), {0, 0.5}, elided(text, inner.width() - px(16)),
            path.empty() ? colors::faint : colors::text);
  draw_text(inner.at(1, 0.5), {1, 0.5}, icons::open.text(), colors::dim, Font::small);
  return pressed;
}

void show_refusal(const std::string& name, const std::string& message) {
  if (message.empty()) return;
  paragraph(message, colors::error, Font::small);
  report::value(name + ".error", message);
}

}  // namespace tessera::ui
