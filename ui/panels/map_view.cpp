#include "ui/panels/map_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "ui/panels/map_marks.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

float time_axis_width() { return px(46); }

void draw_brush_outline(const MapState& map) {
  const auto radius = static_cast<float>((map.brush.radius + 0.5) * map.camera.zoom());
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddCircle(ImGui::GetMousePos(), std::max(radius, px(2)), rgb(0, 160), 48, px(3));
  draw.AddCircle(ImGui::GetMousePos(), std::max(radius, px(2)), colors::text, 48, px(1));
}

// Over the line's past, with the same cells below one another.
void draw_line_profile(const Desk& desk, float height) {
  const Camera& camera = desk.map.camera;
  const ColoredFrame* const colored = desk.map.on_screen.get();
  const std::span<const double> values =
      colored != nullptr ? colored->job.frame->line : std::span<const double>();
  Axis x;
  Axis y;
  x.include(camera.to_grid({0, 0}).x);
  x.include(camera.to_grid(camera.viewport()).x);
  for (const double value : values) y.include(value);
  if (colored != nullptr) {
    y.include(colored->range.minimum);
    y.include(colored->range.maximum);
  }
  x.finish(0);
  y.finish(0.06);
  Plot plot("profile", height, x, y, {.margin = time_axis_width()});
  if (values.empty()) return;
  const host::View& view = colored->job.frame->view;
  const double stride = static_cast<double>(view.width) / values.size();
  const bool is_smooth = colored->job.info->fields[view.field].is_real();
  for (size_t index = 0; index < values.size(); ++index) {
    plot.add_point(view.x + (index + (is_smooth ? 0.5 : 0)) * stride, values[index]);
    if (!is_smooth) plot.add_point(view.x + (index + 1) * stride, values[index]);
  }
  plot.draw_curve(curve_color(0), is_smooth);
  if (!plot.hovered_x()) return;
  const auto index = static_cast<size_t>(
      std::clamp((*plot.hovered_x() - view.x) / stride, 0.0, values.size() - 1.0));
  plot.draw_dot(view.x + (index + 0.5) * stride, values[index], colors::text);
  show_readouts({{"x", grouped(view.x + static_cast<uint64_t>(index * stride))},
                 {colored->job.info->fields[view.field].name, readable(values[index])}});
}

host::request::Cell cell_of_node(const Desk& desk, uint32_t node) {
  const uint64_t place = desk.session()->network()->places[node];
  return {place % desk.info()->picture_width, place / desk.info()->picture_width};
}

std::string neighbours_text(const PlacedNetwork& network, uint32_t node) {
  constexpr size_t most_named = 12;
  const std::span<const uint32_t> neighbours = network.neighbours(node);
  std::vector<std::string> ids;
  for (const uint32_t other : neighbours.first(std::min(neighbours.size(), most_named)))
    ids.push_back(network.ids[other]);
  if (neighbours.size() > most_named) ids.emplace_back("…");
  return fmt::format("\ndegree {}{}{}", neighbours.size(), ids.empty() ? "" : ": ",
                     host::join(ids));
}

}  // namespace

void MapView::draw(Desk& desk, Box box) {
  canvas("map", box, [&] {
    if (desk.info()->lattice != host::Lattice::line) return draw_map(desk, box);
    const Box profile = box.cut_top(std::round(box.height() * 0.3F));
    box.cut_left(time_axis_width());
    ImGui::PushClipRect(box.min, box.max, true);
    draw_map(desk, box);
    ImGui::PopClipRect();
    draw_time_axis(desk, box);
    ImGui::SetCursorScreenPos(profile.min);
    draw_line_profile(desk, profile.height() - px(2));
  });
}

void MapView::draw_map(Desk& desk, Box box) {
  Session& session = *desk.session();
  MapState& map = desk.map;
  Camera& camera = map.camera;
  camera.frame(map.layout(), {box.width(), box.height()});
  ImGui::SetCursorScreenPos(box.min);
  ImGui::InvisibleButton("map", box.size(),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  const bool hovered = ImGui::IsItemHovered();
  const Point pointer{ImGui::GetMousePos().x - box.min.x + 0.5,
                      ImGui::GetMousePos().y - box.min.y + 0.5};
  const auto network = map.shows_network() ? session.network() : nullptr;
  std::optional<uint32_t> node;
  if (hovered && network) node = network->nearest(camera.to_grid(pointer), px(24) / camera.zoom());
  std::optional<host::request::Cell> cell =
      hovered && !map.shows_network() ? camera.cell_at(pointer) : std::nullopt;
  std::string neighbours;
  if (node) {
    cell = cell_of_node(desk, *node);
    neighbours = neighbours_text(*network, *node);
  }
  follow_pointer(desk, pointer, cell);
  session.probe(cell, map.slice);
  session.look(map.look(session.pace().running));

  draw_picture(desk, box);
  map.outlines_cells = camera.zoom() >= px(14) && !map.shows_network();
  if (map.outlines_cells) draw_cell_borders(camera, box);
  const Box grid =
      cells_on_screen(camera, box, {0, 0, 0, camera.layout().columns, camera.layout().rows});
  const Box in_view{{std::max(box.min.x, grid.min.x), std::max(box.min.y, grid.min.y)},
                    {std::min(box.max.x, grid.max.x), std::min(box.max.y, grid.max.y)}};
  const bool previews = draw_preview(desk, box, grid);
  draw_probe_and_ruler(desk, box);
  if (node) draw_neighbourhood(map, *node, box);
  draw_scene(session.scene(), camera.zoom(), in_view);
  draw_locator(camera, box);

  // The caption goes above the picture if there is room, and else into its corner.
  const Box above{{std::max(box.min.x, std::min(grid.min.x, box.max.x - px(440))),
                   grid.min.y < box.min.y + px(38) ? in_view.min.y : grid.min.y - px(38)},
                  box.max};
  const std::optional<host::event::Reading>& reading = session.status().reading;
  if (map.picking_for) {
    draw_caption(above, "Click the map to take its colour");
  } else if (previews) {
    draw_caption(above, "After a restart: " + previewed_->remark);
  } else if (cell && reading) {
    draw_caption(above, reading_text(desk, *reading) + (reading->cell == cell ? neighbours : ""));
  } else if (map.shows_network() && !network) {
    draw_caption(above, "Placing the nodes…");
  }
  if (hovered && map.tool == Tool::brush && !map.picking_for && !network) draw_brush_outline(map);
  report::box("grid", grid);
  report::box("map", box);
}

void MapView::follow_pointer(Desk& desk, Point pointer, std::optional<host::request::Cell> cell) {
  const ImGuiIO& io = ImGui::GetIO();
  MapState& map = desk.map;
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    map.camera.zoom_by(std::pow(1.25, io.MouseWheel), pointer);
  }
  const Point place = map.camera.to_grid(pointer);
  const bool left_down = ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  const bool pressed = left_down && ImGui::IsItemActivated();
  ruler_is_open_ &= map.tool == Tool::ruler && map.ruler;
  if (ruler_is_open_) {
    map.ruler->to = place;
    // It ends with a second click, or with the drag that began it.
    const double pixels =
        std::hypot(place.x - map.ruler->from.x, place.y - map.ruler->from.y) * map.camera.zoom();
    ruler_is_open_ = !ImGui::IsMouseReleased(ImGuiMouseButton_Left) || pixels < px(6);
  } else if (left_down && map.picking_for && map.colored()) {
    if (const auto color =
            cell && !map.shows_network() ? color_under(*map.colored(), *cell) : std::nullopt) {
      desk.session()->enter(*map.picking_for, fmt::format("#{:06x}", *color));
      map.picking_for.reset();
      map.tool = Tool::hand;
    }
  } else if (left_down && map.tool == Tool::brush) {
    if (!map.shows_network()) return paint(desk, place);
    // One node at a time, since the cells between two nodes' are those of others.
    const Point own{cell ? cell->x + 0.5 : -1, cell ? cell->y + 0.5 : -1};
    const bool is_new = !stroke_end_ || stroke_end_->x != own.x || stroke_end_->y != own.y;
    host::Stroke dab = map.stroke(own, own);
    dab.radius = 0;
    if (cell && is_new) desk.session()->paint(dab);
    stroke_end_ = own;
    return;
  } else if (pressed && map.tool == Tool::probe) {
    if (cell) map.place_probe(cell);
  } else if (pressed && map.tool == Tool::ruler) {
    map.ruler = {place, place};
    ruler_is_open_ = true;
  } else if (ImGui::IsItemActive() && !ImGui::IsItemActivated()) {
    map.camera.pan_by({io.MouseDelta.x, io.MouseDelta.y});
  }
  stroke_end_.reset();
}

void MapView::paint(Desk& desk, Point place) {
  const host::Stroke stroke = desk.map.stroke(stroke_end_.value_or(place), place);
  if (stroke_end_ && stroke.x == stroke.to_x && stroke.y == stroke.to_y) return;
  desk.session()->paint(stroke);
  stroke_end_ = place;
}

// The picture is placed by what it shows, so zooming and panning need no answer from the worker.
void MapView::draw_picture(Desk& desk, Box box) {
  MapState& map = desk.map;
  const std::shared_ptr<const ColoredFrame>& colored = map.colored();
  const bool suits = colored && !colored->is_volume() &&
                     (colored->job.network.network != nullptr) == map.shows_network();
  map.on_screen = suits ? colored : nullptr;
  if (!suits) return;
  if (std::exchange(uploaded_, colored) != colored) texture_.upload(colored->picture);
  const host::View& view = colored->job.frame->view;
  Box place = cells_on_screen(map.camera, box, view);
  if (const NetworkView& seen = colored->job.network; seen.network) {
    place = {on_screen(map.camera, box, {seen.left, seen.top}),
             on_screen(map.camera, box,
                       {seen.left + seen.width / seen.zoom, seen.top + seen.height / seen.zoom})};
    desk.own_picture = [colored] { return colored->picture; };
  }
  // Slightly enlarged squares would be of uneven sizes, and show as a pattern.
  const bool is_real = colored->job.info->fields[view.field].is_real();
  texture_.set_smooth(place.width() / colored->picture.width < (is_real ? px(4) : 2));
  ImGui::GetWindowDrawList()->AddImage(texture_.id(), place.min, place.max);
  draw_vectors(map, *colored, box);
}

bool MapView::draw_preview(const Desk& desk, Box box, Box grid) {
  const auto& considered = desk.session()->considered();
  if (!considered || considered->preview.rgb.empty() || !desk.session()->form().needs_restart() ||
      desk.map.picking_for) {
    return false;
  }
  const host::Picture& picture = considered->preview;
  if (std::exchange(previewed_, considered) != considered) preview_.upload(picture);
  // Another picture than the run's own may have another shape.
  const float scale = std::min(grid.width() / picture.width, grid.height() / picture.height);
  const ImVec2 half = ImVec2(picture.width, picture.height) * (scale / 2);
  preview_.set_smooth(scale < 2);
  ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max, colors::canvas);
  ImGui::GetWindowDrawList()->AddImage(preview_.id(), grid.at(0.5, 0.5) - half,
                                       grid.at(0.5, 0.5) + half);
  return true;
}

}  // namespace tessera::ui
