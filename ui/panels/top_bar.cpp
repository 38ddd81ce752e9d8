#include <fmt/format.h>

#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/speeds.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

// Four tiles of a mosaic.
void draw_mark(Box box) {
  const float side = px(8);
  const ImVec2 corner = box.at(0, 0.5) + ImVec2(px(8), -side - px(1));
  const ImU32 shades[] = {colors::accent, faded(colors::accent, 110), faded(colors::accent, 110),
                          curve_color(1)};
  for (int tile = 0; tile < 4; ++tile) {
    const ImVec2 min = corner + ImVec2(tile % 2 * (side + px(2)), (tile >> 1) * (side + px(2)));
    ImGui::GetWindowDrawList()->AddRectFilled(min, min + ImVec2(side, side), shades[tile], px(2));
  }
}

void draw_model_button(Desk& desk, float width) {
  bind(button("models", "", Look::plain, width), desk, "models");
  Box box = last_item();
  draw_mark(box.cut_left(px(36)));
  draw_text(box.cut_right(px(26)).at(0.5, 0.5), {0.5, 0.5}, icons::down.text(), colors::dim);
  const std::string name = desk.session() != nullptr ? desk.session()->model().name : "Tessera";
  draw_text(box.at(0, 0.5), {0, 0.5}, elided(name, box.width() - px(8)), colors::text,
            Font::strong);
}

void draw_transport(Desk& desk, Session& session) {
  const host::request::Pace pace = session.pace();
  bind(icon_button("restart", icons::restart), desk, "restart");
  ImGui::SameLine(0, px(4));
  bind(button("play", (pace.running ? icons::pause : icons::play).text(), Look::primary, px(48)),
       desk, "play");
  ImGui::SameLine(0, px(4));
  bind(icon_button("step", icons::step), desk, "step");

  ImGui::SameLine(0, px(14));
  constexpr double last = speeds.size() - 1;
  if (const auto moved =
          slider("speed", speed_index(pace.speed) / last, {px(120), ImGui::GetFrameHeight()})) {
    const double speed = speeds.at(std::lround(*moved * last));
    if (speed != pace.speed) session.set_pace({pace.running, speed});
  }
  tooltip("The highest speed, in steps a second", "Up, Down");
  ImGui::SameLine(0, px(4));
  label(pace.speed > 0 ? abbreviated(pace.speed) + "/s" : "unlimited");
}

std::string rate_text(const Session& session) {
  const host::event::Status& status = session.status();
  if (!session.failure().empty()) return "Stopped";
  if (session.is_starting()) return "Starting…";
  if (!session.is_alive()) return "";
  if (status.target) return status.filming ? "Making the video…" : "Replaying…";
  if (status.finished) return "Finished";
  if (!session.pace().running) return "Paused";
  if (status.rate == 0) return "Running";
  const host::InstanceInfo& info = *session.info();
  return fmt::format("{} steps/s   {} {}/s", abbreviated(status.rate),
                     abbreviated(status.rate * info.updates_per_step),
                     info.is_network() ? "nodes" : "cells");
}

void draw_backends(Desk& desk) {
  const bool on_gpu =
      desk.info() != nullptr && desk.session()->status().backend != host::Backend::cpu;
  const std::optional<size_t> pressed = segments("backend", {"CPU", "GPU"}, on_gpu ? 1 : 0);
  bind(pressed && (*pressed == 1) != on_gpu, desk, "backend");
}

void draw_save_menu(Desk& desk, float width) {
  if (button("save", with_icon(icons::save, "Save"), Look::plain, width)) ImGui::OpenPopup("saves");
  place_popup_below(1);
  if (!begin_menu("saves")) return;
  for (const Action& save : actions()) {
    if (!save.name.starts_with("save.")) continue;
    if (save.needs == Action::Needs::draft && !save.is_possible(desk)) continue;
    if (!menu_row(save.name, save.text + (save.needs == Action::Needs::draft ? "" : "…"),
                  save.key_label()))
      continue;
    save.perform_if_possible(desk);
    ImGui::CloseCurrentPopup();
  }
  end_menu();
}

void draw_right_side(Desk& desk, float free_from) {
  const float file_button = px(78);
  const float backends = text_width("CPUGPU") + px(42);
  align_right(backends + 2 * file_button + ImGui::GetFrameHeight() + px(28));
  if (desk.session() != nullptr) {
    const ImVec2 end = ImGui::GetCursorScreenPos() + ImVec2(-px(14), ImGui::GetFrameHeight() / 2);
    draw_text(end, {1, 0.5}, elided(rate_text(*desk.session()), end.x - free_from), colors::dim);
  }
  draw_backends(desk);
  ImGui::SameLine(0, px(16));
  bind(button("open", with_icon(icons::open, "Open"), Look::plain, file_button), desk, "open");
  ImGui::SameLine(0, px(6));
  draw_save_menu(desk, file_button);
  ImGui::SameLine(0, px(6));
  bind(icon_button("help", icons::help), desk, "help");
}

}  // namespace

void draw_top_bar(Desk& desk, Box box, float left_width) {
  const auto contents = [&] {
    WithStyle style;
    style.measure(ImGuiStyleVar_FramePadding, {px(8), px(7)});
    draw_model_button(desk, left_width - px(28));
    if (Session* session = desk.session()) {
      ImGui::SameLine(0, px(28));
      draw_transport(desk, *session);
    }
    draw_right_side(desk, last_item().max.x + px(12));
  };
  panel("top bar", box, {px(14), px(9)}, colors::panel, contents, ImGuiWindowFlags_NoScrollbar);
}

}  // namespace tessera::ui
