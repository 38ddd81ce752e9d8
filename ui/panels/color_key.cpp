#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

struct Swatch {
  std::string name;
  std::optional<uint32_t> color;
  ImVec2 place;  ///< from the legend's corner
};

// A category that the backdrop stands for gives way to what the backdrop's colours mean.
std::vector<Swatch> swatches_of(const Desk& desk, const host::Field& field) {
  const bool has_backdrop = desk.info()->backdrop != nullptr;
  const std::vector<host::event::Scene::Code>& codes = desk.session()->scene().codes;
  std::vector<Swatch> swatches;
  for (const host::Category& category : field.categories) {
    if (!has_backdrop || category.backdrop_opacity > 0) {
      swatches.push_back({category.name, category.color});
    } else if (codes.empty()) {
      swatches.push_back({category.name + " (the map)"});
    }
  }
  for (const host::event::Scene::Code& code : codes) {
    if (has_backdrop && !host::index_of(swatches, code.name))
      swatches.push_back({code.name, code.color});
  }
  return swatches;
}

void draw_legend(std::vector<Swatch> swatches, Box& box) {
  constexpr float most_rows = 3;
  const float row_height = px(20);
  ImVec2 next;
  for (Swatch& swatch : swatches) {
    const float width = text_width(swatch.name) + px(18);
    if (next.x > 0 && next.x + width > box.width() - px(28)) next = {0, next.y + row_height};
    swatch.place = next;
    next.x += width + px(14);
  }
  const float height = std::min(next.y + row_height, most_rows * row_height) + px(20);
  panel("legend", box.cut_bottom(height), {px(14), px(10)}, colors::none, [&] {
    ImGui::Dummy({1, next.y + row_height});
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    for (const Swatch& swatch : swatches) {
      const ImVec2 corner = last_item().min + swatch.place + ImVec2(0, px(4));
      const Box square{corner, corner + ImVec2(px(12), px(12))};
      if (swatch.color) draw.AddRectFilled(square.min, square.max, rgb(*swatch.color), px(3));
      draw.AddRect(square.min, square.max, rgb(0xffffff, 50), px(3));
      draw_text(square.at(1.5, 0.5), {0, 0.5}, swatch.name, colors::dim);
    }
  });
  report::value("legend", host::join(host::names_of(swatches)));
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
  const float field_width = px(82);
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

}  // namespace

void draw_color_key(Desk& desk, Box& box) {
  const host::Field& field = desk.info()->fields[desk.map.field];
  if (!field.categories.empty()) return draw_legend(swatches_of(desk, field), box);
  strip("colour key", box.cut_bottom(px(40)), [&] {
    if (!field.has(TESSERA_FIELD_LABELS)) return draw_color_bar(desk.map);
    label(elided(field.help.empty() ? "Each label has a colour of its own" : field.help,
                 ImGui::GetContentRegionAvail().x));
  });
}

}  // namespace tessera::ui
