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

void take_input(Desk& desk, const FrameInput& input) {
  for (const std::filesystem::path& path : input.dropped) desk.workbench.open(path);
  for (const std::string& key : input.keys) {
    const bool is_typing = ImGui::GetIO().WantTextInput;
    if (desk.files.is_open() ? key == "escape" : !is_typing) press_key(desk, key);
  }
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
  const std::vector<host::Observable> scalars = desk.info()->scalar_observables();
  for (size_t index = 0; index < status.scalars.size(); ++index) {
    number(("observable." + scalars[index].name).c_str(), status.scalars[index]);
  }
  // At rest: all that was asked for is done, and on the screen.
  const auto& colored = desk.map.colored();
  if (session.is_alive() && session.silence(host::now()).count() == 0 && status.hash && colored &&
      colored->job == desk.map.job_for(session.frame())) {
    report::value("hash", host::format_hash(*status.hash));
    number("frame pixels", colored->picture.width * colored->picture.height);
  }
}

}  // namespace

void MainView::draw(Desk& desk, const FrameInput& input) {
  time_tooltips();
  take_input(desk, input);
  Box box{{0, 0}, ImGui::GetIO().DisplaySize};
  const float left = std::round(std::clamp(box.width() * 0.19F, px(290), px(350)));
  // The plots take what a square picture leaves.
  const float spare = box.width() - left - (box.height() - px(130));
  const float right =
      std::round(std::clamp(spare, std::min(px(290), box.width() * 0.27F), box.width() * 0.29F));

  draw_top_bar(desk, box.cut_top(px(48)), left);
  const Box top_line = box.cut_top(px(1));
  ImGui::GetBackgroundDrawList()->AddRectFilled(top_line.min, top_line.max, colors::line);
  draw_parameters(desk, box.cut_left(left));
  plots_.draw(desk, box.cut_right(right));
  draw_centre(desk, box);
  draw_help(desk);
  desk.files.draw();

  if (!report::is_wanted()) return;
  report::value("frames", std::to_string(++frames_));
  marks_ += std::count(input.keys.begin(), input.keys.end(), "scroll lock");
  report::value("marks", std::to_string(marks_));
  report_state(desk);
}

void MainView::draw_centre(Desk& desk, Box box) {
  if (desk.info() != nullptr) {
    draw_timeline(desk, box.cut_bottom(px(44)).inset(px(1), 0));
    draw_map_tools(desk, box.cut_top(px(42)));
    if (desk.info()->is_volume()) draw_slice_tools(desk, box.cut_top(px(34)));
    if (desk.map.painting) draw_brush_tools(desk, box.cut_top(px(34)));
    draw_color_key(desk, box.cut_bottom(px(40)));
    box = box.inset(px(14), 0);
    if (box.width() > 1 && box.height() > 1) map_.draw(desk, box);
  }
  draw_trouble(desk, box);
  draw_notices(desk.workbench.notices(), box);
}

}  // namespace tessera::ui
