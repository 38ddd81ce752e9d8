#include "ui/panels/main_view.hpp"

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

// The tab that can be shown, which the desk's need not be.
LeftTab left_tab_of(const Desk& desk) {
  return desk.left_tab == LeftTab::equations && desk.workbench.draft() == nullptr
             ? LeftTab::parameters
             : desk.left_tab;
}

void report_state(const Desk& desk) {
  const auto number = [](const char* key, double value) {
    report::value(key, host::format_number(value));
  };
  std::vector<std::string> models;
  for (const auto& entry : desk.workbench.catalog().models) models.push_back(entry.model.name);
  report::value("models", host::join(models, " "));
  number("typing", ImGui::GetIO().WantTextInput ? 1 : 0);
  if (desk.info() == nullptr) return;

  const Session& session = *desk.session();
  const host::event::Status& status = session.status();
  report::value("model", session.model().name);
  report::value("version", session.model().version);
  report::value("backend", to_string(status.backend));
  report::value("field", desk.info()->fields[desk.map.field].name);
  number("seed", session.form().seed);
  number("step", status.step);
  number("last step", session.last_step());
  number("running", session.pace().running ? 1 : 0);
  number("speed", session.pace().speed);
  number("rate", status.rate);
  number("zoom", desk.map.camera.zoom());
  number("changes", session.history().changes().size());
  number("snapshots", session.history().snapshots().size());
  number("rows", session.series().size());
  number("shown step", desk.numbers().step);
  number("pins", desk.pins.size());
  const std::vector<host::Observable> scalars = desk.info()->scalar_observables();
  for (size_t index = 0; index < desk.numbers().scalars.size(); ++index) {
    number(("observable." + scalars[index].name).c_str(), desk.numbers().scalars[index]);
  }
  if (const auto* frame = desk.frame_on_screen()) {
    number("pictured step", frame->step);
    number("pictured text", session.model().source.text.size());
  }
  // At rest: all that was asked for is done, and on the screen.
  const auto& colored = desk.map.on_screen;
  if (session.is_alive() && session.silence(host::now()).count() == 0 && status.hash && colored &&
      colored->job == desk.map.job_for(session.frame()) && !desk.wants_frame) {
    report::value("hash", host::format_hash(*status.hash));
    number("frame pixels", colored->picture.width * colored->picture.height);
  }
}

}  // namespace

void MainView::take_input(Desk& desk, const FrameInput& input) {
  if (std::exchange(has_taken_key_, false)) ImGui::GetIO().InputQueueCharacters.resize(0);
  for (const std::filesystem::path& path : input.dropped) desk.workbench.open(path);
  for (const std::string& key : input.keys) {
    const bool is_searching = desk.popup == Popup::models;
    const bool is_typing = ImGui::GetIO().WantTextInput || is_searching;
    const bool always_counts = key == "ctrl+q" || key == "ctrl+r" || key == "ctrl+s" ||
                               key == "ctrl+n" || (key == "escape" && is_searching);
    if (desk.files.is_open() ? key != "escape" : is_typing && !always_counts) continue;
    press_key(desk, key);
    has_taken_key_ = !is_typing;
  }
}

void MainView::draw(Desk& desk, const FrameInput& input) {
  time_tooltips();
  take_input(desk, input);
  desk.wants_frame = false;
  desk.map.scale = px(100) / 100;
  sweep_.follow(desk);
  if (desk.session() == nullptr && desk.workbench.draft() != nullptr)
    desk.left_tab = LeftTab::equations;

  Box box{{0, 0}, ImGui::GetIO().DisplaySize};
  const float narrow = std::round(std::clamp(box.width() * 0.19F, px(290), px(350)));
  const LeftTab tab = left_tab_of(desk);
  const float left = tab == LeftTab::parameters ? narrow
                     : tab == LeftTab::info
                         ? std::round(std::clamp(box.width() * 0.38F, px(400), px(440)))
                         : editor_.width(*desk.workbench.draft(), box.width());
  // The plots take what a square picture leaves.
  const float spare = box.width() - left - (box.height() - px(130));
  const float right =
      std::round(std::clamp(spare, std::min(px(290), box.width() * 0.27F), box.width() * 0.29F));

  draw_top_bar(desk, box.cut_top(px(48)), narrow);
  const Box top_line = box.cut_top(px(1));
  ImGui::GetBackgroundDrawList()->AddRectFilled(top_line.min, top_line.max, colors::line);
  const Box left_box = box.cut_left(left);
  const Box right_box =
      box.cut_right(tab == LeftTab::parameters || box.width() - right > px(420) ? right : 0);
  // The picture comes first, since the numbers follow it.
  draw_centre(desk, box);
  draw_left(desk, left_box);
  if (right_box.width() > 0) draw_right(desk, right_box);
  gallery_.draw(desk);
  draw_help(desk);
  desk.files.draw();

  if (!report::is_wanted()) return;
  report::value("frames", std::to_string(++frames_));
  marks_ += std::count(input.keys.begin(), input.keys.end(), "scroll lock");
  report::value("marks", std::to_string(marks_));
  report_state(desk);
}

void MainView::draw_left(Desk& desk, Box box) {
  ImGui::GetBackgroundDrawList()->AddRectFilled(box.min, box.max, colors::panel);
  const bool has_draft = desk.workbench.draft() != nullptr;
  if (desk.session() == nullptr && !has_draft) return;
  const LeftTab tab = left_tab_of(desk);
  if (const auto chosen =
          tabs(box.cut_top(px(34)), {"Parameters", has_draft ? "Equations" : "", "Info"},
               static_cast<size_t>(tab)))
    desk.left_tab = static_cast<LeftTab>(*chosen);
  if (desk.session() != nullptr) draw_restart_offer(desk, box);
  if (tab == LeftTab::equations) return editor_.draw(desk, box);
  tab == LeftTab::info ? draw_info(desk, box) : draw_parameters(desk, box);
}

void MainView::draw_right(Desk& desk, Box box) {
  ImGui::GetBackgroundDrawList()->AddRectFilled(box.min, box.max, colors::panel);
  if (const auto chosen =
          tabs(box.cut_top(px(34)), {"Plots", "Sweep"}, static_cast<size_t>(desk.right_tab)))
    desk.right_tab = static_cast<RightTab>(*chosen);
  desk.right_tab == RightTab::plots ? plots_.draw(desk, box) : sweep_.draw(desk, box);
}

void MainView::draw_centre(Desk& desk, Box box) {
  desk.own_picture = nullptr;
  if (desk.info() != nullptr) {
    const Box timeline = box.cut_bottom(px(44)).inset(px(1), 0);
    draw_map_tools(desk, box.cut_top(px(42)));
    if (desk.info()->is_volume()) draw_volume_tools(desk, box.cut_top(px(34)));
    if (desk.map.tool == Tool::brush) draw_brush_tools(desk, box.cut_top(px(34)));
    draw_color_key(desk, box);
    box = box.inset(px(14), 0);
    if (box.width() > px(60) && box.height() > px(60))
      desk.map.shows_volume() ? volume_.draw(desk, box) : map_.draw(desk, box);
    draw_timeline(desk, timeline);
  }
  draw_trouble(desk, box);
  draw_notices(desk.workbench.notices(), box);
}

}  // namespace tessera::ui
