#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/slider_scale.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

void draw_field_choice(MapState& map, const host::InstanceInfo& info, float room) {
  const std::vector<std::string> names = host::names_of(info.fields);
  const bool all_fit = text_width(host::join(names, "")) + names.size() * px(22) < room;
  const auto chosen = all_fit ? segments("field", names, map.field)
                              : dropdown("field", names, names[map.field], px(150));
  tooltip(info.fields[map.field].help, "1 to 9 choose the field");
  if (chosen) map.show_field(*chosen);
}

std::string extent_text(const MapState& map, const host::InstanceInfo& info) {
  if (info.lattice == host::Lattice::line) {
    return fmt::format("{} cells across, {} steps down", grouped(info.picture_width),
                       grouped(map.layout().rows));
  }
  const double zoom = map.camera.zoom();
  std::string size = fmt::format("{} × {}", info.picture_width, info.picture_height);
  if (info.is_network()) size = grouped(info.shape[0]) + " nodes";
  if (info.is_volume()) size += fmt::format(" × {}", info.depth());
  if (map.shows_volume() || map.shows_network()) return size;
  return fmt::format("{}   {}", size,
                     zoom >= 1 ? abbreviated(rounded_to_digits(zoom, 2)) + ":1"
                               : "1:" + abbreviated(rounded_to_digits(1 / zoom, 2)));
}

void draw_brush_value(Brush& brush, const host::Field& field) {
  if (field.categories.empty()) {
    brush.value = number_field("brush.value", brush.value, px(70)).value_or(brush.value);
    return;
  }
  const std::vector<std::string> names = host::names_of(field.categories);
  if (const auto chosen =
          dropdown("brush.value", names, names.at(static_cast<size_t>(brush.value)), px(100))) {
    brush.value = static_cast<double>(*chosen);
  }
}

bool can_be_overlay(const host::Field& field) {
  return field.has(TESSERA_FIELD_OVERLAY) || !field.categories.empty() ||
         (field.minimum == 0 && field.maximum == 1 && field.palette.empty());
}

std::vector<size_t> possible_overlays(const MapState& map, const host::InstanceInfo& info) {
  std::vector<size_t> fields;
  for (size_t index = 0; index < info.fields.size(); ++index) {
    if (index != map.field && can_be_overlay(info.fields[index]) && !info.is_network())
      fields.push_back(index);
  }
  return fields;
}

void draw_layers_menu(MapState& map, const host::InstanceInfo& info) {
  if (icon_button("layers", icons::layers)) ImGui::OpenPopup("layers");
  tooltip("Arrows, streamlines and overlays");
  place_popup_below(1);
  if (!begin_menu("layers")) return;
  if (const std::optional<VectorField> vector = vector_in(info, map.slice)) {
    for (const auto& [style, name] : {std::pair(VectorStyle::arrows, "Arrows"),
                                      std::pair(VectorStyle::streamlines, "Streamlines")}) {
      const bool is_on = map.vector_style == style;
      if (menu_row(fmt::format("layers.{}", name), name, vector->name, is_on))
        map.vector_style = is_on ? VectorStyle::none : style;
    }
  }
  for (const size_t field : possible_overlays(map, info)) {
    const std::string& name = info.fields[field].name;
    if (!menu_row("layers." + name, name, "overlay", std::ranges::count(map.overlays, field) > 0))
      continue;
    if (std::erase(map.overlays, field) == 0) map.overlays.push_back(field);
  }
  end_menu();
}

void draw_slice_tools(host::Slice& slice, const host::InstanceInfo& info) {
  if (const auto axis = segments("slice", {"x", "y", "z"}, slice.axis); axis && axis != slice.axis)
    slice = {static_cast<uint32_t>(*axis)};
  tooltip("Of the other two axes, the first runs across the picture and the second down it");
  const auto last = static_cast<double>(slice.count_in(info) - 1);
  const auto index = static_cast<double>(slice.index_in(info));
  ImGui::SameLine();
  const auto typed = number_field("slice.index", index, px(56));
  ImGui::SameLine();
  const auto moved = slider("slice.position", index / std::max(1.0, last),
                            {ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()});
  if (typed) slice.index = std::llround(std::clamp(*typed, 0.0, last));
  if (moved) slice.index = std::llround(*moved * last);
}

void draw_level(MapState& map) {
  label("level");
  ImGui::SameLine();
  const ImVec2 size(ImGui::GetContentRegionAvail().x - px(64), ImGui::GetFrameHeight());
  map.level = static_cast<float>(slider("volume.level", map.level, size).value_or(map.level));
  tooltip("What lies above it is solid");
  if (!map.colored() || !map.colored()->voxels.is_smooth) return;
  const host::ColorRange range = map.colored()->range;
  ImGui::SameLine();
  label(readable(std::lerp(range.minimum, range.maximum, map.level), 3), colors::text);
}

void draw_timeline_marks(const host::History& history, Box track, double first, double length) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto column_of = [&](uint64_t step) {
    return std::round(track.at((step - first) / length, 0).x);
  };
  for (const host::Snapshot& snapshot : history.snapshots()) {
    const ImVec2 top(column_of(snapshot.step), track.at(0, 0.5).y + px(7));
    draw.AddRectFilled(top, top + ImVec2(px(1), px(3)), colors::selected);
  }
  float last_column = -1;
  for (const host::Change& change : history.changes()) {
    const float column = column_of(change.step);
    if (change.step < first || column > track.max.x ||
        std::exchange(last_column, column) == column) {
      continue;
    }
    draw.AddCircleFilled({column, track.at(0, 0.5).y - px(10)}, px(2), colors::warning);
  }
}

}  // namespace

void draw_map_tools(Desk& desk, Box box) {
  strip("map tools", box, [&] {
    MapState& map = desk.map;
    const host::InstanceInfo& info = *desk.info();
    const bool has_network = desk.session()->has_network();
    const bool has_ruler = !info.is_network() && info.lattice != host::Lattice::line;
    const bool has_layers = !map.shows_volume() &&
                            (vector_in(info, map.slice) || !possible_overlays(map, info).empty());
    const float icon = ImGui::GetFrameHeight() + px(2);
    const float brush_width = map.can_paint() ? px(80) : 0;
    const float tools = brush_width + icon * (2 + has_ruler + has_layers) +
                        (has_network ? text_width("EdgesSquares") + px(52) : 0);
    const float room = ImGui::GetContentRegionAvail().x - tools - px(12);
    draw_field_choice(map, info, room);
    const float left = room - last_item().width();
    align_right(tools);
    if (const std::string extent = extent_text(map, info); text_width(extent) < left) {
      draw_text(ImGui::GetCursorScreenPos() + ImVec2(-px(10), ImGui::GetFrameHeight() / 2),
                {1, 0.5}, extent, colors::faint, Font::small);
    }
    if (has_network) {
      const auto chosen = segments("network", {"Edges", "Squares"}, map.prefers_network ? 0 : 1);
      bind(chosen && (chosen == 0) != map.prefers_network, desk, "view");
      ImGui::SameLine(0, px(10));
    }
    const auto tool_button = [&](const char* name, Icon glyph, Tool tool) {
      ImGui::SameLine(0, px(2));
      bind(icon_button(name, glyph, map.tool == tool ? Look::chosen : Look::quiet), desk, name);
    };
    bind(icon_button("fit", icons::fit), desk, "fit");
    if (has_layers) {
      ImGui::SameLine(0, px(2));
      draw_layers_menu(map, info);
    }
    tool_button("probe", icons::probe, Tool::probe);
    if (has_ruler) tool_button("ruler", icons::ruler, Tool::ruler);
    if (!map.can_paint()) return;
    ImGui::SameLine(0, px(2));
    bind(button("brush", with_icon(icons::brush, "Brush"),
                map.tool == Tool::brush ? Look::chosen : Look::plain, brush_width),
         desk, "brush");
  });
}

void draw_volume_tools(Desk& desk, Box box) {
  strip("volume tools", box, [&] {
    MapState& map = desk.map;
    if (const auto style = segments("volume", {"Slices", "Surface", "Cloud"},
                                    static_cast<size_t>(map.volume_style))) {
      map.volume_style = static_cast<VolumeStyle>(*style);
      if (map.shows_volume()) map.tool = Tool::hand;
    }
    ImGui::SameLine(0, px(20));
    map.shows_volume() ? draw_level(map) : draw_slice_tools(map.slice, *desk.info());
  });
}

void draw_brush_tools(Desk& desk, Box box) {
  strip("brush tools", box, [&] {
    MapState& map = desk.map;
    const host::InstanceInfo& info = *desk.info();
    std::vector<std::string> names;
    for (const size_t field : map.paintable()) names.push_back(info.fields[field].name);
    label("Paint");
    ImGui::SameLine();
    if (const auto chosen =
            dropdown("brush.field", names, info.fields[map.brush.field].name, px(100))) {
      map.aim_brush(map.paintable()[*chosen]);
    }
    ImGui::SameLine();
    label("with");
    ImGui::SameLine();
    draw_brush_value(map.brush, info.fields[map.brush.field]);
    if (map.shows_network()) return;
    ImGui::SameLine(0, px(16));
    label("radius");
    ImGui::SameLine();
    const double largest = std::max<uint64_t>({8, info.picture_width / 4, info.picture_height / 4});
    const SliderScale scale{0.5, largest, true, true, true};
    const ImVec2 size(ImGui::GetContentRegionAvail().x - px(44), ImGui::GetFrameHeight());
    if (const auto moved = slider("brush.radius", scale.position(map.brush.radius), size)) {
      map.brush.radius = scale.value_at(*moved);
    }
    ImGui::SameLine();
    label(readable(map.brush.radius), colors::text);
  });
}

void draw_timeline(Desk& desk, Box box) {
  ImGui::GetBackgroundDrawList()->AddRectFilled(box.min, box.max, colors::panel);
  strip("timeline", box, [&] {
    Session& session = *desk.session();
    const host::event::Status& status = session.status();
    const host::History& history = session.history();
    const uint64_t step = desk.numbers().step;
    const uint64_t first = history.first_step();
    // The picture trails a running model, which is no reason to take the knob off the end.
    const bool is_at_end = session.pace().running && status.step == session.last_step();
    const uint64_t last = std::max(first, is_at_end ? step : session.last_step());
    const double length = std::max<uint64_t>(1, last - first);

    label("Step");
    ImGui::SameLine();
    const float width = std::max(px(64), text_width(std::to_string(last)) + px(18));
    if (const auto typed = number_field("timeline.step", static_cast<double>(step), width)) {
      session.seek(static_cast<uint64_t>(std::clamp(*typed, 0.0, 1e18)));
    }
    tooltip("Type a step to go there");

    const bool has_future = history.changes_until(status.step) < history.changes().size();
    const std::string end = grouped(last);
    const ImVec2 size(ImGui::GetContentRegionAvail().x - last_item().width() - text_width("Step") -
                          text_width(end) - px(66),
                      ImGui::GetFrameHeight());
    const uint64_t shown = status.filming ? step : status.target.value_or(step);
    ImGui::SameLine();
    if (const auto moved = slider("timeline", (std::max(shown, first) - first) / length, size)) {
      session.seek(std::min<uint64_t>(last, first + std::llround(*moved * length)));
    }
    tooltip("Drag back to an earlier step, and go on from there",
            "Dots mark changes and brush strokes; ticks mark snapshots.");
    draw_timeline_marks(history, last_item().inset(slider_margin(), 0), first, length);
    ImGui::SameLine();
    label(end);

    ImGui::SameLine();
    if (status.target) {
      bind(icon_button("timeline.stop", icons::close), desk, "escape");
    } else if (has_future) {
      if (icon_button("timeline.forget", icons::cut)) session.forget_future();
      tooltip("Forget the changes after this step", "Otherwise playing on repeats them.");
    }
  });
}

}  // namespace tessera::ui
