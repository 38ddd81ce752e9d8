#include <fmt/format.h>

#include <cstdlib>

#include "host/formats/text/words.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

// Gives its height.
float card(const std::string& name, ImVec2 place, ImVec2 anchor, float width, ImU32 border,
           const std::function<void()>& contents) {
  ImGui::SetNextWindowPos(place, ImGuiCond_Always, anchor);
  ImGui::SetNextWindowSize({width, 0});
  WithStyle style;
  style.color(ImGuiCol_WindowBg, colors::raised).color(ImGuiCol_Border, border);
  ImGui::Begin(name.c_str(), nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  contents();
  const float height = ImGui::GetWindowHeight();
  ImGui::End();
  return height;
}

void trouble_card(Box box, const std::string& title, const std::string& text,
                  const std::function<void()>& offers = {}) {
  card("trouble", box.at(0.5, 0.4), {0.5, 0.5}, std::min(px(460), box.width()),
       faded(colors::warning, 140), [&] {
         paragraph(title, colors::text, Font::title);
         paragraph(text, colors::dim);
         gap(4);
         if (offers) offers();
       });
  report::value("trouble", title + ". " + text);
}

void offer_recovery(Desk& desk) {
  Session& session = *desk.session();
  const std::string text =
      desk.info() == nullptr ? "Try again"
                             : fmt::format("Go on from step {}", grouped(session.recovery_step()));
  if (button("recover", text, Look::primary)) session.recover();
  tooltip("A new worker takes up the last snapshot, paused", "Your later changes are dropped.");
  ImGui::SameLine();
  bind(button("trouble.restart", "Restart"), desk, "restart");
  if (desk.info() == nullptr) return;
  ImGui::SameLine();
  bind(button("trouble.save", "Save run…"), desk, "save.run");
}

void help_row(const std::string& key, const std::string& text) {
  ImGui::Dummy({px(340), ImGui::GetTextLineHeight()});
  draw_text(last_item().min + ImVec2(px(84), 0), {1, 0}, key, colors::accent);
  draw_text(last_item().min + ImVec2(px(96), 0), {0, 0}, text);
}

}  // namespace

host::Seconds hang_time() {
  static const char* const given = std::getenv("TESSERA_HANG_SECONDS");
  return host::Seconds(host::parse_number(host::text_or_empty(given)).value_or(10));
}

bool begin_popup(Desk& desk, Popup popup) {
  static Popup opened = Popup::none;
  const std::string id = fmt::format("popup {}", static_cast<int>(popup));
  if (desk.popup == popup && opened != popup) {
    ImGui::OpenPopup(id.c_str());
    opened = popup;
  }
  const bool is_open = ImGui::BeginPopup(id.c_str());
  if (is_open && desk.popup != popup) ImGui::CloseCurrentPopup();
  if (!is_open && opened == popup) {
    opened = Popup::none;
    if (desk.popup == popup) desk.popup = Popup::none;
  }
  return is_open;
}

void draw_trouble(Desk& desk, Box box) {
  const Session* session = desk.session();
  if (session == nullptr) {
    if (desk.workbench.draft() != nullptr)
      return trouble_card(box, "The model has a mistake",
                          "It starts as soon as the text at the left is valid.");
    if (!desk.workbench.has_searched() || desk.workbench.chores().is_busy()) return;
    return trouble_card(box, "No model is running",
                        "Choose one from the list, or drop a plugin (.so) on this window.", [&] {
                          bind(button("trouble.models", "Models…", Look::primary), desk, "models");
                        });
  }
  const std::string& name = session->model().name;
  const auto offers = [&] { offer_recovery(desk); };
  const host::Seconds silence = session->silence(host::now());
  if (!session->failure().empty()) {
    const std::string when = desk.info() != nullptr
                                 ? fmt::format("after step {}", grouped(session->status().step))
                                 : "as it started";
    trouble_card(box, fmt::format("{} stopped {}", name, when), session->failure(), offers);
  } else if (silence > hang_time()) {
    trouble_card(box, name + " does not answer",
                 fmt::format("Nothing has come for {:.0f} s. It may be in a long step, or it may "
                             "hang. You can keep waiting.",
                             silence.count()),
                 offers);
  } else if (!session->is_alive() && !session->is_starting()) {
    trouble_card(box, name + " cannot start",
                 "The panel at the left says why. Change the setting and restart.", [&] {
                   bind(button("trouble.restart", "Restart", Look::primary), desk, "restart");
                 });
  }
}

void draw_notices(Notices& notices, Box box) {
  WithStyle style;
  style.measure(ImGuiStyleVar_WindowPadding, {px(12), px(8)});
  ImVec2 foot = box.at(0.5, 1) - ImVec2(0, px(10));
  for (size_t index = notices.shown().size(); index-- > 0;) {
    const Notice& notice = notices.shown()[index];
    const bool warns = notice.kind == Notice::Kind::warning;
    const float width = std::min({text_width(notice.text) + px(26), px(560), box.width() - px(20)});
    bool dismissed = false;
    foot.y -= px(6) + card(fmt::format("notice {}", index), foot, {0.5, 1}, width,
                           warns ? faded(colors::warning, 140) : colors::selected, [&] {
                             paragraph(notice.text, warns ? colors::warning : colors::text);
                             dismissed = ImGui::IsWindowHovered() && ImGui::IsMouseClicked(0);
                           });
    if (dismissed) notices.dismiss(index);
  }
  report::value("notice", notices.last());
}

void draw_help(Desk& desk) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5, 0.5});
  if (!begin_popup(desk, Popup::help)) return;
  paragraph("Keys and mouse", colors::text, Font::title);
  gap(4);
  ImGui::BeginGroup();
  for (const Action& one : actions()) {
    if (one.name == "closer") {
      ImGui::EndGroup();
      ImGui::SameLine();
      ImGui::BeginGroup();
    }
    if (!one.key.empty()) help_row(one.key_label(), one.text);
  }
  help_row("1 to 9", "Choose the field");
  help_row("Wheel", "Zoom at the pointer");
  help_row("Drag", "Pan, turn a volume, or paint");
  help_row("Right drag", "Pan while the brush is on");
  ImGui::EndGroup();
  gap(4);
  paragraph("Tessera " TESSERA_VERSION, colors::faint, Font::small);
  ImGui::EndPopup();
}

}  // namespace tessera::ui
