#include <fmt/core.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/slider_scale.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

void strip(const char* name, Box box, const std::function<void()>& contents) {
  const ImVec2 padding(px(14), std::floor((box.height() - ImGui::GetFrameHeight()) / 2));
  panel(name, box, padding, colors::none, contents,
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
}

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

void draw_legend(const host::Field& field, bool has_backdrop) {
  for (const host::Category& category : field.categories) {
    ImGui::Dummy({px(12), ImGui::GetFrameHeight()});
    const Box swatch = last_item().inset(0, (ImGui::GetFrameHeight() - px(12)) / 2);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const bool is_clear = has_backdrop && category.backdrop_opacity == 0;
    if (!is_clear) draw.AddRectFilled(swatch.min, swatch.max, rgb(category.color), px(3));
    draw.AddRect(swatch.min, swatch.max, rgb(0xffffff, 50), px(3));
    ImGui::SameLine(0, px(6));
    label(category.name + (is_clear ? " (the map)" : ""));
    ImGui::SameLine(0, px(field.categories.size() > 6 ? 8 : 18));
  }
}

void draw_gradient(const host::Palette& palette, float width) {
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
  const Box bar = last_item().inset(0, px(8));
  constexpr int stride = 5;
  for (int index = 0; index < 255; index += stride) {
    const ImU32 left = rgb(palette.colors.at(index));
    const ImU32 right = rgb(palette.colors.at(index + stride));
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
        bar.at(index / 255.0, 0), bar.at((index + stride) / 255.0, 1), left, right, right, left);
  }
}

void draw_color_bar(MapState& map) {
  ColorChoice& choice = map.choice();
  std::vector<std::string> names;
  for (const host::Palette& palette : host::palettes()) names.emplace_back(palette.name);
  if (const auto chosen = dropdown("palette", names, choice.palette, px(96))) {
    choice.palette = names[*chosen];
  }
  const host::ColorRange range =
      choice.range.value_or(map.colored() ? map.colored()->range : host::ColorRange{});
  const auto shown = [&](double end) { return choice.range ? end : rounded_to_digits(end, 3); };
  const float field_width = px(72);
  const float auto_width = px(52);
  ImGui::SameLine();
  const auto low = number_field("range.low", shown(range.minimum), field_width);
  ImGui::SameLine();
  draw_gradient(host::find_palette(choice.palette),
                ImGui::GetContentRegionAvail().x - field_width - auto_width - px(16));
  ImGui::SameLine();
  const auto high = number_field("range.high", shown(range.maximum), field_width);
  if (low || high) {
    const double ends[] = {low.value_or(shown(range.minimum)), high.value_or(shown(range.maximum))};
    choice.range = {std::min(ends[0], ends[1]), std::max(ends[0], ends[1])};
  }
  ImGui::SameLine();
  if (button("range.auto", "Auto", choice.range ? Look::quiet : Look::chosen, auto_width)) {
    const host::ColorRange fixed{shown(range.minimum), shown(range.maximum)};
    choice.range = choice.range ? std::nullopt : std::optional(fixed);
  }
  tooltip("Let the colours follow the lowest and the highest value in view");
  report::value("range", choice.range ? "fixed" : "auto");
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
    const std::string extent = extent_text(map, *desk.info());
    const float brush_width = map.can_paint() ? px(80) : 0;
    const float tools = brush_width + ImGui::GetFrameHeight() + px(4);
    const float room = ImGui::GetContentRegionAvail().x - tools - px(12);
    draw_field_choice(map, *desk.info(), room - px(60));
    const float left = room - last_item().width();
    align_right(tools);
    if (text_width(extent) < left) {
      draw_text(ImGui::GetCursorScreenPos() + ImVec2(-px(10), ImGui::GetFrameHeight() / 2),
                {1, 0.5}, extent, colors::faint, Font::small);
    }
    bind(icon_button("fit", icons::fit), desk, "fit");
    if (!map.can_paint()) return;
    ImGui::SameLine(0, px(4));
    bind(button("brush", with_icon(icons::brush, "Brush"),
                map.painting ? Look::chosen : Look::plain, brush_width),
         desk, "brush");
  });
}

void draw_slice_tools(Desk& desk, Box box) {
  strip("slice tools", box, [&] {
    host::Slice& slice = desk.map.slice;
    const host::InstanceInfo& info = *desk.info();
    label("Slice at");
    ImGui::SameLine();
    if (const auto axis = segments("slice", {"x", "y", "z"}, slice.axis);
        axis && axis != slice.axis)
      slice = {static_cast<uint32_t>(*axis)};
    tooltip("Of the other two axes, the first runs across the picture and the second down it");
    const auto last = static_cast<double>(slice.count_in(info) - 1);
    const auto index = static_cast<double>(slice.index_in(info));
    ImGui::SameLine();
    const auto typed = number_field("slice.index", index, px(64));
    ImGui::SameLine();
    const auto moved = slider("slice.position", index / std::max(1.0, last),
                              {ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()});
    if (typed) slice.index = std::llround(std::clamp(*typed, 0.0, last));
    if (moved) slice.index = std::llround(*moved * last);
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

void draw_color_key(Desk& desk, Box box) {
  strip("colour key", box, [&] {
    const host::Field& field = desk.info()->fields[desk.map.field];
    if (!field.categories.empty()) return draw_legend(field, desk.info()->backdrop != nullptr);
    if (!field.has(TESSERA_FIELD_LABELS)) return draw_color_bar(desk.map);
    label(elided(field.help.empty() ? "Each label has a colour of its own" : field.help,
                 ImGui::GetContentRegionAvail().x));
  });
}

void draw_timeline(Desk& desk, Box box) {
  ImGui::GetBackgroundDrawList()->AddRectFilled(box.min, box.max, colors::panel);
  strip("timeline", box, [&] {
    Session& session = *desk.session();
    const host::event::Status& status = session.status();
    const host::History& history = session.history();
    const uint64_t first = history.first_step();
    const uint64_t last = std::max(first, session.last_step());
    const double length = std::max<uint64_t>(1, last - first);

    label("Step");
    ImGui::SameLine();
    const float width = std::max(px(64), text_width(std::to_string(last)) + px(18));
    if (const auto typed = number_field("timeline.step", static_cast<double>(status.step), width)) {
      session.seek(static_cast<uint64_t>(std::clamp(*typed, 0.0, 1e18)));
    }
    tooltip("Type a step to go there");

    const bool has_future = history.changes_until(status.step) < history.changes().size();
    const std::string end = grouped(last);
    const ImVec2 size(ImGui::GetContentRegionAvail().x - last_item().width() - text_width("Step") -
                          text_width(end) - px(66),
                      ImGui::GetFrameHeight());
    const uint64_t shown = status.filming ? status.step : status.target.value_or(status.step);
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
