#include "ui/panels/map_marks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/pictures/scale.hpp"
#include "ui/state/axis.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

constexpr ImU32 mark_shadow = rgb(0, 150);
constexpr ImU32 mark_ground = faded(colors::canvas, 215);

// Light on dark, so that it shows on any palette.
void draw_stroke(std::span<const ImVec2> points, float width = px(1)) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddPolyline(points.data(), points.size(), faded(mark_shadow, 110), 0, width + px(3) / 2);
  draw.AddPolyline(points.data(), points.size(), rgb(0xffffff, 235), 0, width);
}

void draw_arrow_head(ImVec2 tip, ImVec2 way, float size, float width = px(1)) {
  const ImVec2 back = way * (-size / std::max(1e-6F, std::hypot(way.x, way.y)));
  const ImVec2 aside(-back.y * 0.55F, back.x * 0.55F);
  draw_stroke(std::array{tip + back + aside, tip, tip + back - aside}, width);
}

void draw_arrow(ImVec2 middle, ImVec2 way, float width = px(1)) {
  const float length = std::hypot(way.x, way.y);
  if (length < px(2)) return;
  draw_stroke(std::array{middle - way * 0.5F, middle + way * 0.5F}, width);
  draw_arrow_head(middle + way * 0.5F, way, std::min(0.35F * length, 4 * width + px(1)), width);
}

void draw_ring(ImVec2 centre, float radius, ImU32 color) {
  ImGui::GetWindowDrawList()->AddCircle(centre, radius, mark_shadow, 0, px(4));
  ImGui::GetWindowDrawList()->AddCircle(centre, radius, color, 0, px(2));
}

void draw_scale_bar(const host::event::Scene& scene, double pixels_per_cell, ImVec2 corner) {
  const double length = host::round_spacing(px(55) / pixels_per_cell * scene.cell_width);
  const auto pixels = static_cast<float>(std::round(length / scene.cell_width * pixels_per_cell));
  const std::string text = scene.unit == "m" && length >= 1000
                               ? readable(length / 1000) + " km"
                               : readable(length) + " " + scene.unit;
  const Box card{corner - ImVec2(0, px(34)), corner + ImVec2(pixels + px(20), 0)};
  const Box bar{corner + ImVec2(px(10), -px(10)), corner + ImVec2(px(10) + pixels, -px(7))};
  ImGui::GetWindowDrawList()->AddRectFilled(card.min, card.max, mark_ground, px(5));
  ImGui::GetWindowDrawList()->AddRectFilled(bar.min, bar.max, colors::text);
  draw_text(card.at(0.5, 0.36), {0.5, 0.5}, text, colors::text, Font::small);
  report::box("scale", bar);
  report::value("scale", text);
}

std::string value_text(const host::event::Scene& scene, const host::Field& field, double value) {
  if (value == field.stored_missing()) return "none";
  if (value >= 0 && value < field.categories.size()) {
    return field.categories[static_cast<size_t>(value)].name;
  }
  for (const host::event::Scene::Code& code : scene.codes) {
    if (code.field == field.name && value >= code.first && value <= code.last)
      return fmt::format("{} ({})", code.name, readable(value));
  }
  return readable(value) + (field.unit.empty() ? "" : " " + field.unit);
}

}  // namespace

ImVec2 on_screen(const Camera& camera, const Box& viewport, Point place) {
  const Point pixel = camera.to_pixel(place);
  return viewport.min + ImVec2(pixel.x, pixel.y);
}

Box cells_on_screen(const Camera& camera, const Box& viewport, const host::View& cells) {
  const auto corner = [&](Point place) {
    const ImVec2 pixel = on_screen(camera, viewport, place);
    return ImVec2(std::round(pixel.x), std::round(pixel.y));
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

void draw_vectors(const MapState& map, const ColoredFrame& colored, const Box& viewport) {
  const host::event::Vectors& vectors = colored.job.frame->vectors;
  const Box place = cells_on_screen(map.camera, viewport, colored.job.frame->view);
  std::vector<ImVec2> points;
  for (const Streamline& line : colored.streamlines) {
    points.clear();
    for (const Point point : line) points.push_back(place.at(point.x, point.y));
    draw_stroke(points);
    const size_t middle = points.size() / 2;
    draw_arrow_head(points[middle], points[middle] - points[middle - 1], px(5));
  }
  const double longest = longest_vector(vectors);
  if (map.vector_style != VectorStyle::arrows || longest == 0) return;
  const float gap =
      std::max({px(28), place.width() / vectors.columns, place.height() / vectors.rows});
  const int columns = std::max(1.0F, std::round(place.width() / gap));
  const int rows = std::max(1.0F, std::round(place.height() / gap));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Point share{(column + 0.5) / columns, (row + 0.5) / rows};
      const Point flow = vector_at(vectors, share);
      draw_arrow(place.at(share.x, share.y),
                 ImVec2(flow.x / longest, flow.y / longest) * (0.9F * gap));
    }
  }
}

void draw_scene(const host::event::Scene& scene, double pixels_per_cell, const Box& picture) {
  const WithFont font(Font::small);
  if (scene.cell_width > 0)
    draw_scale_bar(scene, pixels_per_cell, picture.at(0, 1) + ImVec2(px(8), -px(8)));
  ImVec2 corner = picture.max - ImVec2(px(8), px(8));
  for (const host::event::Scene::Arrow& arrow : scene.arrows) {
    const double length = std::hypot(arrow.x, arrow.y);
    const std::string text =
        fmt::format("{} {} {}", arrow.name, readable(rounded_to_digits(length, 3)), arrow.unit);
    const Box card{corner - ImVec2(text_width(text) + px(16), px(66)), corner};
    ImGui::GetWindowDrawList()->AddRectFilled(card.min, card.max, mark_ground, px(5));
    ImGui::GetWindowDrawList()->AddCircle(card.at(0.5, 0.37), px(19), colors::selected, 0, px(1));
    if (length > 0)
      draw_arrow(card.at(0.5, 0.37), ImVec2(arrow.x / length, arrow.y / length) * px(30), px(2));
    draw_text(card.at(0.5, 0.83), {0.5, 0.5}, text, colors::text, Font::small);
    report::value("arrow." + arrow.name, fmt::format("{:.1f} {:.1f}", arrow.x, arrow.y));
    corner.y = card.min.y - px(6);
  }
}

void draw_probe_and_ruler(const Desk& desk, const Box& viewport) {
  const MapState& map = desk.map;
  const Camera& camera = map.camera;
  if (map.ruler) {
    const std::array ends{on_screen(camera, viewport, map.ruler->from),
                          on_screen(camera, viewport, map.ruler->to)};
    draw_stroke(ends, px(2));
    draw_ring(ends[0], px(3), colors::text);
    draw_arrow_head(ends[1], ends[1] - ends[0], px(9), px(2));
  }
  const std::optional<host::request::Cell>& cell = map.probe().cell;
  if (!cell || map.probe().slice != map.slice) return;
  Point place =
      camera.layout().centre({static_cast<int64_t>(cell->x), static_cast<int64_t>(cell->y)});
  if (map.shows_network()) {
    const auto network = desk.session()->network();
    if (!network) return;
    const size_t node =
        std::ranges::find(network->places, cell->y * desk.info()->picture_width + cell->x) -
        network->places.begin();
    if (node == network->spots.size()) return;
    place = network->spots[node];
  }
  const ImVec2 centre = on_screen(camera, viewport, place);
  if (camera.layout().lattice != host::Lattice::line) return draw_ring(centre, px(8), colors::text);
  draw_stroke(std::array{ImVec2(centre.x, viewport.min.y), ImVec2(centre.x, viewport.max.y)});
}

void draw_time_axis(const Desk& desk, const Box& viewport) {
  const Camera& camera = desk.map.camera;
  const SeriesStore& series = desk.session()->series();
  const bool has_time = series.size() > 1 && desk.info()->time_column();
  const size_t column = desk.info()->time_column().value_or(0);
  const auto time_at = [&](double pixel) {
    const double step = camera.to_grid({0, pixel}).y / camera.layout().row_height();
    return has_time ? value_at_step(series, column, step) : step;
  };
  Axis axis;
  axis.include(time_at(0));
  axis.include(time_at(viewport.height()));
  axis.finish(0);
  std::string labels;
  double pixel = 0;
  for (const Tick& tick : axis.ticks(static_cast<int>(viewport.height() / px(44)))) {
    while (pixel < viewport.height() && time_at(pixel + 0.5) < tick.value) ++pixel;
    labels += tick.label + " ";
    if (pixel < px(22) || pixel > viewport.height() - px(6)) continue;
    const ImVec2 left = viewport.min + ImVec2(0, pixel);
    ImGui::GetWindowDrawList()->AddRectFilled(left - ImVec2(px(3), 0), left + ImVec2(0, 1),
                                              colors::faint);
    draw_text(left - ImVec2(px(6), 0), {1, 0.5}, tick.label, colors::dim, Font::small);
  }
  const std::string name = has_time ? "time" : "step";
  draw_text(viewport.min - ImVec2(px(6), 0), {1, 0}, name, colors::faint, Font::small);
  report::value("axis." + name, labels);
}

void draw_neighbourhood(const MapState& map, uint32_t node, const Box& viewport) {
  constexpr size_t most_marked = 400;
  const NetworkView view = map.network_view();
  const auto centre_of = [&](uint32_t which) {
    return on_screen(map.camera, viewport, view.network->spots[which]);
  };
  const std::span<const uint32_t> neighbours = view.network->neighbours(node);
  for (const uint32_t other : neighbours.first(std::min(neighbours.size(), most_marked))) {
    ImGui::GetWindowDrawList()->AddLine(centre_of(node), centre_of(other), colors::accent,
                                        px(3) / 2);
    draw_ring(centre_of(other), view.radius_of(other) + px(1), colors::accent);
  }
  draw_ring(centre_of(node), view.radius_of(node) + px(2), colors::text);
}

std::string reading_text(const Desk& desk, const host::event::Reading& reading) {
  const host::InstanceInfo& info = *desk.info();
  const host::Slice& slice = desk.map.slice;
  std::string text =
      fmt::format("x {}  {} {}", reading.cell.x, info.lattice == host::Lattice::line ? "step" : "y",
                  reading.cell.y);
  if (info.is_volume()) {
    const auto [x, y, z] = slice.by_axis(reading.cell.x, reading.cell.y, slice.index_in(info));
    text = fmt::format("x {}  y {}  z {}", x, y, z);
  }
  if (info.is_network()) text = reading.node.empty() ? "no node" : "node " + reading.node;
  for (size_t field = 0; field < reading.values.size(); ++field) {
    text +=
        fmt::format("  ·  {} {}", info.fields[field].name,
                    value_text(desk.session()->scene(), info.fields[field], reading.values[field]));
  }
  return text;
}

void draw_caption(const Box& picture, const std::string& text) {
  const WithFont font(Font::small);
  const float wrap = picture.width() - px(32);
  const ImVec2 corner = picture.min + ImVec2(px(8), px(8));
  const ImVec2 margin(px(8), px(5));
  const ImVec2 size = ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size + margin * 2, mark_ground, px(5));
  draw.AddText(nullptr, 0, corner + margin, colors::text, text.c_str(), nullptr, wrap);
  report::value("reading", text);
}

}  // namespace tessera::ui
