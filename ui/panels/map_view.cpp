#include "ui/panels/map_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

Box cells_on_screen(const Camera& camera, const Box& viewport, const host::View& cells) {
  const auto corner = [&](Point place) {
    const Point pixel = camera.to_pixel(place);
    return viewport.min + ImVec2(std::round(pixel.x), std::round(pixel.y));
  };
  const host::Region region = camera.layout().bounds(cells);
  return {corner(region.min), corner(region.max)};
}

// Hexagons have theirs in the picture.
void draw_cell_borders(const Camera& camera, const Box& viewport) {
  if (camera.layout().lattice != host::Lattice::square) return;
  const host::View cells = camera.view(0);
  const Box all = cells_on_screen(camera, viewport, cells);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImU32 color = rgb(0, 60);
  for (uint64_t column = 1; column < cells.width; ++column) {
    const float x = std::round(all.at(static_cast<double>(column) / cells.width, 0).x);
    draw.AddRectFilled({x, all.min.y}, {x + 1, all.max.y}, color);
  }
  for (uint64_t row = 1; row < cells.height; ++row) {
    const float y = std::round(all.at(0, static_cast<double>(row) / cells.height).y);
    draw.AddRectFilled({all.min.x, y}, {all.max.x, y + 1}, color);
  }
}

// Where the part in view lies in the whole grid.
void draw_locator(const Camera& camera, const Box& viewport) {
  if (camera.shows_all()) return;
  const Point grid = camera.layout().size();
  const double scale = px(56) / std::max(grid.x, grid.y);
  const ImVec2 corner = viewport.at(1, 0) + ImVec2(-px(10), px(10));
  const Box whole{corner - ImVec2(grid.x * scale, 0), corner + ImVec2(0, grid.y * scale)};
  const host::Region seen = camera.layout().bounds(camera.view(0));
  const ImVec2 min = whole.min + ImVec2(seen.min.x * scale, seen.min.y * scale);
  const ImVec2 size(std::max(2.0, seen.size().x * scale), std::max(2.0, seen.size().y * scale));
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(whole.min, whole.max, faded(colors::canvas, 200));
  draw.AddRect(whole.min, whole.max, colors::faint);
  draw.AddRectFilled(min, min + size, faded(colors::accent, 190));
}

std::string value_text(const host::Field& field, double value) {
  if (field.has(TESSERA_FIELD_HAS_MISSING) && value == field.missing) return "none";
  if (value >= 0 && value < field.categories.size()) {
    return field.categories[static_cast<size_t>(value)].name;
  }
  return readable(value) + (field.unit.empty() ? "" : " " + field.unit);
}

std::string reading_text(const host::InstanceInfo& info, const host::event::Reading& reading,
                         const host::Slice& slice) {
  std::string text =
      fmt::format("x {}  {} {}", reading.cell.x, info.lattice == host::Lattice::line ? "step" : "y",
                  reading.cell.y);
  if (info.is_volume()) {
    const auto [x, y, z] = slice.by_axis(reading.cell.x, reading.cell.y, slice.index_in(info));
    text = fmt::format("x {}  y {}  z {}", x, y, z);
  }
  if (info.is_network()) text = reading.node.empty() ? "no node" : "node " + reading.node;
  for (size_t field = 0; field < reading.values.size(); ++field) {
    text += fmt::format("  ·  {} {}", info.fields[field].name,
                        value_text(info.fields[field], reading.values[field]));
  }
  return text;
}

void draw_caption(const Box& picture, const std::string& whole_text) {
  const WithFont font(Font::small);
  const std::string text = elided(whole_text, picture.width() - px(32));
  const ImVec2 corner = picture.min + ImVec2(px(8), px(8));
  ImGui::GetWindowDrawList()->AddRectFilled(corner,
                                            corner + ImVec2(text_width(text) + px(16), px(24)),
                                            faded(colors::canvas, 225), px(5));
  draw_text(corner + ImVec2(px(8), px(12)), {0, 0.5}, text, colors::text, Font::small);
  report::value("reading", whole_text);
}

void draw_brush_outline(const MapState& map) {
  const auto radius = static_cast<float>((map.brush.radius + 0.5) * map.camera.zoom());
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddCircle(ImGui::GetMousePos(), std::max(radius, px(2)), rgb(0, 160), 48, px(3));
  draw.AddCircle(ImGui::GetMousePos(), std::max(radius, px(2)), colors::text, 48, px(1));
}

}  // namespace

void MapView::draw(Desk& desk, Box box) {
  const auto contents = [&] {
    Session& session = *desk.session();
    const host::InstanceInfo& info = *desk.info();
    Camera& camera = desk.map.camera;
    camera.frame(desk.map.layout(), {box.width(), box.height()});
    ImGui::InvisibleButton("map", box.size(),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    const bool hovered = ImGui::IsItemHovered();
    const Point pointer{ImGui::GetMousePos().x - box.min.x + 0.5,
                        ImGui::GetMousePos().y - box.min.y + 0.5};
    follow_pointer(desk, pointer);
    const std::optional<host::request::Cell> cell =
        hovered ? camera.cell_at(pointer) : std::nullopt;
    session.probe(cell, desk.map.slice);
    session.look(camera.view(desk.map.field), desk.map.slice);

    draw_picture(desk, box);
    desk.map.outlines_cells = camera.zoom() >= px(14);
    if (desk.map.outlines_cells) draw_cell_borders(camera, box);
    draw_locator(camera, box);
    const Box grid =
        cells_on_screen(camera, box, {0, 0, 0, camera.layout().columns, camera.layout().rows});
    // The caption goes above the picture if there is room, and else into its corner.
    const Box above{
        {std::max(box.min.x, std::min(grid.min.x, box.max.x - px(440))),
         grid.min.y < box.min.y + px(38) ? std::max(box.min.y, grid.min.y) : grid.min.y - px(38)},
        box.max};
    if (desk.map.picking_for) {
      draw_caption(above, "Click the map to take its colour");
    } else if (cell && session.status().reading) {
      draw_caption(above, reading_text(info, *session.status().reading, desk.map.slice));
    }
    if (hovered && desk.map.painting && !desk.map.picking_for) draw_brush_outline(desk.map);
    report::box("grid", grid);
    report::box("map", box);
  };
  panel("map", box, {0, 0}, colors::none, contents,
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
}

void MapView::follow_pointer(Desk& desk, Point pointer) {
  const ImGuiIO& io = ImGui::GetIO();
  MapState& map = desk.map;
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    map.camera.zoom_by(std::pow(1.25, io.MouseWheel), pointer);
  }
  const bool left_down = ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (left_down && map.picking_for && map.colored()) {
    const auto cell = map.camera.cell_at(pointer);
    if (const auto color = cell ? color_under(*map.colored(), *cell) : std::nullopt) {
      desk.session()->enter(*map.picking_for, fmt::format("#{:06x}", *color));
      map.picking_for.reset();
      map.painting = false;
    }
  } else if (left_down && map.painting) {
    return paint(desk, pointer);
  } else if (ImGui::IsItemActive() && !ImGui::IsItemActivated()) {
    map.camera.pan_by({io.MouseDelta.x, io.MouseDelta.y});
  }
  stroke_end_.reset();
}

void MapView::paint(Desk& desk, Point pointer) {
  const Point place = desk.map.camera.to_grid(pointer);
  const host::Stroke stroke = desk.map.stroke(stroke_end_.value_or(place), place);
  if (stroke_end_ && stroke.x == stroke.to_x && stroke.y == stroke.to_y) return;
  desk.session()->paint(stroke);
  stroke_end_ = place;
}

// The picture is placed by the cells that it shows, so zooming and panning need no answer from the
// worker.
void MapView::draw_picture(const Desk& desk, Box box) {
  const std::shared_ptr<const ColoredFrame>& colored = desk.map.colored();
  if (!colored) return;
  if (std::exchange(uploaded_, colored) != colored) texture_.upload(colored->picture);
  const host::View& view = colored->job.frame->view;
  const Box place = cells_on_screen(desk.map.camera, box, view);
  // Slightly enlarged squares would be of uneven sizes, and show as a pattern.
  const bool is_real = colored->job.info->fields[view.field].is_real();
  texture_.set_smooth(place.width() / colored->picture.width < (is_real ? px(4) : 2));
  ImGui::GetWindowDrawList()->AddImage(texture_.id(), place.min, place.max);
}

}  // namespace tessera::ui
