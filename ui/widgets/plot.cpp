#include "ui/widgets/plot.hpp"

#include <algorithm>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

// Sharp turns make Dear ImGui's joined lines swell, so each segment is drawn by itself.
void draw_segments(const std::vector<ImVec2>& points, ImU32 color, float dash) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  float covered = 0;
  if (points.size() == 1) draw.AddCircleFilled(points[0], px(2), color);
  ImVec2 from = points.empty() ? ImVec2() : points[0];
  for (size_t index = 1; index < points.size(); ++index) {
    const ImVec2 step = points[index] - from;
    if (std::abs(step.x) + std::abs(step.y) < px(2) && index + 1 < points.size()) continue;
    if (dash == 0) draw.AddLine(from, points[index], color, px(3) / 2);
    const float length = std::hypot(step.x, step.y);
    for (float along = -std::fmod(covered, dash + px(3)); dash > 0 && along < length;
         along += dash + px(3)) {
      if (along + dash <= 0) continue;
      draw.AddLine(from + step * (std::max(0.0F, along) / length),
                   from + step * (std::min(length, along + dash) / length), color, px(3) / 2);
    }
    covered += length;
    from = points[index];
  }
}

std::vector<ImVec2> by_columns(const std::vector<ImVec2>& points) {
  std::vector<ImVec2> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto after =
        std::find_if(first, points.end(), [&](ImVec2 point) { return point.x >= first->x + 1; });
    const auto extremes =
        std::minmax_element(first, after, [](ImVec2 a, ImVec2 b) { return a.y < b.y; });
    kept.push_back(*std::min(extremes.first, extremes.second));
    if (after - first > 1) kept.push_back(*std::max(extremes.first, extremes.second));
    first = after;
  }
  return kept;
}

}  // namespace

Plot::Plot(const std::string& name, float height, Axis x, Axis y, const XLabels& labels)
    : x_(x), y_(y) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, std::floor(height)});
  hovered_ = ImGui::IsItemHovered();
  draw_axes(last_item(), labels);
  report::box(name, area_);
  const Box clip = area_.inset(-px(4), -px(4));
  ImGui::GetWindowDrawList()->PushClipRect(clip.min, clip.max, true);
}

Plot::~Plot() { ImGui::GetWindowDrawList()->PopClipRect(); }

void Plot::draw_axes(const Box& whole, const XLabels& labels) {
  const WithFont font(Font::small);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  area_ = whole;
  area_.cut_top(px(4));
  if (labels.shown) area_.cut_bottom(foot());
  const std::vector<Tick> y_ticks =
      y_.ticks(std::max(3, static_cast<int>(area_.height() / px(24))));
  float margin = px(34);
  for (const Tick& tick : y_ticks) margin = std::max(margin, text_width(tick.label));
  area_.cut_left(labels.margin > 0 ? labels.margin : margin + px(6));
  draw.AddRectFilled(area_.min, area_.max, colors::canvas, px(3));

  for (const Tick& tick : y_ticks) {
    const ImVec2 left(area_.min.x, std::round(area_.at(0, 1 - y_.fraction(tick.value)).y));
    draw.AddRectFilled(left, {area_.max.x, left.y + 1}, colors::raised);
    draw_text(left - ImVec2(px(6), 0), {1, 0.5}, tick.label, colors::dim, Font::small);
  }
  std::vector<Tick> x_ticks;
  for (const std::string& name : labels.names) {
    x_ticks.push_back({static_cast<double>(x_ticks.size()),
                       elided(name, area_.width() / labels.names.size() - px(2))});
  }
  if (labels.names.empty()) x_ticks = x_.ticks(static_cast<int>(area_.width() / px(48)));
  for (const Tick& tick : x_ticks) {
    if (labels.names.empty()) draw_rule(tick.value, colors::raised);
    if (!labels.shown) continue;
    ImVec2 below = area_.at(x_.fraction(tick.value), 1) + ImVec2(0, px(3));
    below.x = std::min(below.x, area_.max.x + px(6) - text_width(tick.label) / 2);
    draw_text(below, {0.5, 0}, tick.label, colors::dim, Font::small);
  }
}

ImVec2 Plot::place(double x, double y) const {
  return area_.at(x_.fraction(x), 1 - y_.fraction(y));
}

std::optional<double> Plot::hovered_x() const {
  const double fraction = (ImGui::GetMousePos().x - area_.min.x) / area_.width();
  return hovered_ && fraction >= 0 ? std::optional(x_.value_at(fraction)) : std::nullopt;
}

void Plot::add_point(double x, double y) {
  const bool shown = x_.can_show(x) && y_.can_show(y);
  if (pieces_.empty() || (!shown && !pieces_.back().empty())) pieces_.emplace_back();
  if (shown) pieces_.back().push_back(place(x, y));
}

void Plot::draw_curve(ImU32 color, bool x_rises, float dash) {
  float last_column = -1;
  for (const std::vector<ImVec2>& piece : pieces_) {
    // A curve that is broken at every other point must not cost more than a whole one.
    if (piece.empty() || (x_rises && piece.back().x < last_column + 1)) continue;
    draw_segments(x_rises ? by_columns(piece) : piece, color, dash);
    last_column = piece.back().x;
  }
  pieces_.clear();
}

void Plot::draw_bar(double left, double right, double height, ImU32 color) const {
  if (!y_.can_show(height) || height == 0) return;
  const ImVec2 top = place(left, height);
  const float base = y_.can_show(0) ? place(left, 0).y : area_.max.y;
  const float end = std::max(std::round(top.x) + 1, std::round(place(right, height).x) - 1);
  ImGui::GetWindowDrawList()->AddRectFilled({std::round(top.x), std::min(top.y, base - 1)},
                                            {end, std::max(top.y, base)}, color);
}

void Plot::draw_dot(double x, double y, ImU32 color, float radius) const {
  if (!x_.can_show(x) || !y_.can_show(y)) return;
  ImGui::GetWindowDrawList()->AddCircleFilled(place(x, y), radius, color);
}

void Plot::draw_error_bar(double x, double low, double high, ImU32 color) const {
  if (!x_.can_show(x) || !y_.can_show(high)) return;
  const ImVec2 top = place(x, high);
  const ImVec2 bottom = y_.can_show(low) ? place(x, low) : ImVec2(top.x, area_.max.y);
  const ImVec2 cap(px(4), 0);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddLine(top, bottom, color, px(3) / 2);
  for (const ImVec2 end : {top, bottom}) draw.AddLine(end - cap, end + cap, color, px(3) / 2);
}

void Plot::draw_rule(double x, ImU32 color) const {
  const float column = std::round(area_.at(x_.fraction(x), 0).x);
  ImGui::GetWindowDrawList()->AddRectFilled({column, area_.min.y}, {column + 1, area_.max.y},
                                            color);
}

void plot_heading(const std::string& name, const std::string& title,
                  std::initializer_list<Switch> switches) {
  ImGui::Dummy({1, px(20)});
  const WithFont font(Font::small);
  float width = 0;
  for (const Switch& one : switches) width += text_width(one.text) + px(14);
  const float room = ImGui::GetContentRegionAvail().x - width;
  draw_text(last_item().at(0, 0.5), {0, 0.5}, elided(title, room), colors::dim, Font::small);
  align_right(width - px(2));
  for (const Switch& one : switches) {
    if (&one != switches.begin()) ImGui::SameLine(0, px(2));
    toggle(name + "." + one.text, one.text, *one.on);
    tooltip(one.help);
  }
}

void show_readouts(const std::vector<Readout>& readouts) {
  const WithFont font(Font::small);
  float width = 0;
  for (const Readout& readout : readouts) {
    width = std::max(width, text_width(readout.name) + text_width(readout.value) + px(16));
  }
  WithStyle style;
  style.measure(ImGuiStyleVar_WindowPadding, {px(10), px(7)})
      .measure(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  ImGui::BeginTooltip();
  for (const Readout& readout : readouts) {
    ImGui::Dummy({width, ImGui::GetTextLineHeight()});
    const ImU32 color = readout.color == colors::none ? colors::dim : readout.color;
    draw_text(last_item().min, {0, 0}, readout.name, color, Font::small);
    draw_text(last_item().at(1, 0), {1, 0}, readout.value, colors::text, Font::small);
    report::value("readout." + readout.name, readout.value);
  }
  ImGui::EndTooltip();
}

}  // namespace tessera::ui
