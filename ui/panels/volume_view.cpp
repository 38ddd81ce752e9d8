#include "ui/panels/volume_view.hpp"

#include <algorithm>

#include "host/base/timing.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

// Of a frame. While the pointer rests, nobody waits for the next one.
constexpr double ray_seconds_while_pointing = 0.003;
constexpr double ray_seconds_while_resting = 0.03;
// Of a whole picture.
constexpr double ray_seconds_while_turning = 0.025;
constexpr double ray_seconds_while_running = 0.06;

Orbit::Direction corner_of(const VolumeLook& look, int bits) {
  Orbit::Direction corner = look.half_size;
  for (int axis = 0; axis < 3; ++axis) corner.at(axis) *= (bits >> axis & 1) != 0 ? 1 : -1;
  return corner;
}

// An edge is in front if one of its two faces looks at the eye.
void draw_box_edges(const VolumeLook& look, ImVec2 origin, bool in_front) {
  const Orbit::Direction away = look.orbit.axes()[2];
  for (int bits = 0; bits < 8; ++bits) {
    const Orbit::Direction from = corner_of(look, bits);
    const auto faces_eye = [&](int axis) {
      return -VolumeLook::eye_distance * away.at(axis % 3) / from.at(axis % 3) > 1;
    };
    for (int axis = 0; axis < 3; ++axis) {
      if ((bits >> axis & 1) != 0 || (faces_eye(axis + 1) || faces_eye(axis + 2)) != in_front)
        continue;
      ImGui::GetWindowDrawList()->AddLine(
          origin + look.project(from), origin + look.project(corner_of(look, bits | 1 << axis)),
          in_front ? faded(colors::dim, 130) : colors::hovered, px(1));
    }
  }
}

void draw_compass(const Orbit& orbit, ImVec2 centre) {
  const auto axes = orbit.axes();
  for (int axis = 0; axis < 3; ++axis) {
    const ImVec2 way(axes[0].at(axis), axes[1].at(axis));
    ImGui::GetWindowDrawList()->AddLine(centre, centre + way * px(20), curve_color(axis), px(2));
    draw_text(centre + way * px(29), {0.5, 0.5}, {"xyz"[axis]}, curve_color(axis), Font::small);
  }
}

}  // namespace

void VolumeView::draw(Desk& desk, Box box) {
  MapState& map = desk.map;
  try {
    if (!renderer_) renderer_ = std::make_unique<VolumeRenderer>();
  } catch (const host::Error& error) {
    map.volume_style = VolumeStyle::slices;
    return desk.workbench.notices().warn(error.what());
  }
  canvas("map", box, [&] {
    const ImGuiIO& io = ImGui::GetIO();
    ImGui::InvisibleButton("volume", box.size());
    if (ImGui::IsItemActive() && !ImGui::IsItemActivated())
      map.orbit.turn(io.MouseDelta.x / px(160), io.MouseDelta.y / px(160));
    if (ImGui::IsItemHovered()) map.orbit.zoom_by(std::pow(1.15F, io.MouseWheel));

    const std::vector<uint64_t>& shape = desk.info()->shape;
    const float across = 2.0F * std::ranges::max(shape);
    const VolumeLook look{map.orbit,
                          map.level,
                          map.volume_style == VolumeStyle::cloud,
                          {shape[2] / across, shape[1] / across, shape[0] / across},
                          box.width(),
                          box.height()};
    render(desk, look);
    draw_box_edges(look, box.min, false);
    if (map.on_screen && map.on_screen->is_volume()) {
      ImGui::GetWindowDrawList()->AddImage(renderer_->id(), box.min, box.max);
      desk.own_picture = [this] { return renderer_->picture(0x111317); };
    }
    draw_box_edges(look, box.min, true);
    draw_compass(map.orbit, box.at(0, 1) + ImVec2(px(36), -px(36)));
    report::box("volume", box);
  });
}

void VolumeView::render(Desk& desk, const VolumeLook& look) {
  const std::shared_ptr<const ColoredFrame>& latest = desk.map.colored();
  const bool is_running = desk.session()->pace().running && !desk.session()->status().finished;
  const bool has_volume = latest && latest->is_volume();
  if (!has_volume || latest == uploaded_) desk.session()->look(desk.map.look(is_running));
  if (!has_volume) return;

  const bool is_urgent = look != look_ || !desk.map.on_screen || !desk.map.on_screen->is_volume();
  if (is_urgent) {
    begin_picture(latest, look, coarseness_for(look, ray_seconds_while_turning));
  } else if (!is_unfinished_) {
    if (latest == uploaded_ && (coarseness_ == 1 || is_running)) return;
    begin_picture(latest, look, is_running ? coarseness_for(look, ray_seconds_while_running) : 1);
  }
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  if (moved.x != 0 || moved.y != 0) moved_at_ = ImGui::GetTime();
  const bool is_pointing = ImGui::GetTime() < moved_at_ + 0.3 || ImGui::GetIO().WantTextInput;
  const double seconds = is_pointing ? ray_seconds_while_pointing : ray_seconds_while_resting;
  const host::Stopwatch watch;
  is_unfinished_ = !renderer_->draw(is_urgent ? INFINITY : pixels_per_second_ * seconds);
  seconds_spent_ += watch.seconds();
  desk.wants_frame = true;
  if (is_unfinished_) return;
  desk.map.on_screen = uploaded_;
  // The first picture also waits for the driver's compiler.
  const double measured = look.width * look.height / (coarseness_ * coarseness_) / seconds_spent_;
  pixels_per_second_ = std::max(measured, pixels_per_second_ / 2);
}

void VolumeView::begin_picture(const std::shared_ptr<const ColoredFrame>& colored,
                               const VolumeLook& look, float coarseness) {
  if (std::exchange(uploaded_, colored) != colored)
    renderer_->upload(colored->voxels, colored->job.frame->view);
  renderer_->begin(look_ = look, coarseness_ = coarseness);
  seconds_spent_ = 0;
}

float VolumeView::coarseness_for(const VolumeLook& look, double seconds) const {
  return std::max(1.0, std::sqrt(look.width * look.height / (pixels_per_second_ * seconds)));
}

}  // namespace tessera::ui
