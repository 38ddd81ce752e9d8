#include "ui/panels/plot_panel.hpp"

#include <algorithm>

#include "host/base/names.hpp"
#include "ui/panels/actions.hpp"
#include "ui/panels/histograms.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

constexpr size_t recent_rows = 1000;
constexpr size_t portrait_rows = 4000;
constexpr size_t first_plotted = 3;

size_t nearest_row(const auto& x_at, double x, size_t first, size_t end) {
  size_t nearest = first;
  for (size_t row = first; row < end; ++row) {
    if (std::abs(x_at(row) - x) < std::abs(x_at(nearest) - x)) nearest = row;
  }
  return nearest;
}

// An observable that counts a category, as "trees" counts "tree", is drawn in its colour.
std::optional<ImU32> category_color(const host::InstanceInfo& info, const std::string& name) {
  for (const host::Category& category : info.fields[info.shown_field()].categories) {
    if (name == category.name || name == category.name + "s") return lifted(category.color);
  }
  return std::nullopt;
}

std::string with_unit(double value, const host::Observable& observable) {
  return readable(value, 4) + (observable.unit.empty() ? "" : " " + observable.unit);
}

// Longer for each later pin.
float dash_of(size_t pin) { return px(5) * (pin == 1 ? 0.4F : 1 + pin); }

// Calls take(x, y) for each row, if the pin has that observable and that kind of axis.
void for_each_pinned(const PinnedRun& pin, const std::string& name, bool against_time,
                     const auto& take) {
  const std::optional<size_t> column = host::index_of(pin.scalars, name);
  if (!column || (against_time && !pin.time_column)) return;
  for (size_t row = 0; row < pin.series.size(); ++row) {
    take(against_time ? pin.series.value(row, *pin.time_column)
                      : static_cast<double>(pin.series.step(row)),
         pin.series.value(row, *column));
  }
}

void draw_pins(Desk& desk) {
  const WithFont font(Font::small);
  WithStyle style;
  style.measure(ImGuiStyleVar_ItemSpacing, {}).measure(ImGuiStyleVar_FramePadding, {0, px(3)});
  for (size_t index = 0; index < desk.pins.size(); ++index) {
    const std::string name = "pin." + std::to_string(index);
    const std::string text = desk.pins[index].difference_from(*desk.session());
    const bool pressed = button(name, "", Look::quiet, ImGui::GetContentRegionAvail().x);
    tooltip("A pinned run, with " + text, "Click to remove it");
    Box row = last_item().inset(px(4), 0);
    const Box sample = row.cut_left(px(34));
    for (float x = 0; x + dash_of(index) <= px(28); x += dash_of(index) + px(3))
      ImGui::GetWindowDrawList()->AddLine(sample.at(0, 0.5) + ImVec2(x, 0),
                                          sample.at(0, 0.5) + ImVec2(x + dash_of(index), 0),
                                          colors::dim, px(3) / 2);
    draw_text(row.at(0, 0.5), {0, 0.5}, elided(text, row.width() - px(16)), colors::dim,
              Font::small);
    draw_text(row.at(1, 0.5), {1, 0.5}, icons::close.text(), colors::faint, Font::small);
    report::value(name, text);
    if (pressed) desk.pins.erase(desk.pins.begin() + index);
  }
}

}  // namespace

void PlotPanel::adopt(const host::InstanceInfo& info) {
  std::vector<host::Observable> scalars = info.scalar_observables();
  if (scalars == scalars_) return;
  *this = {};
  scalars_ = std::move(scalars);
  time_ = info.time_column();
  for (const host::Observable& observable : scalars_) {
    colors_.push_back(category_color(info, observable.name).value_or(curve_color(colors_.size())));
  }
  plotted_ = listed();
  // Counts of categories belong together, however many there are.
  const auto uncounted = std::ranges::find_if(plotted_, [&](size_t column) {
    return !host::index_of(info.fields[info.shown_field()].categories, scalars_[column].name);
  });
  plotted_.resize(
      std::min(plotted_.size(), std::max<size_t>(first_plotted, uncounted - plotted_.begin())));
  counts_categories_ = uncounted - plotted_.begin() >= std::ssize(plotted_);
  portrait_x_ = plotted_.empty() ? 0 : plotted_[0];
  portrait_y_ = plotted_.size() > 1 ? plotted_[1] : 0;
}

void PlotPanel::draw(Desk& desk, Box box) {
  report::box("plots", box);
  panel("plots", box, {px(14), px(8)}, colors::panel, [&] {
    if (desk.info() == nullptr) return;
    const ShownNumbers numbers = desk.numbers();
    adopt(*desk.info());
    const std::vector<host::Observable> arrays = desk.info()->array_observables();
    const ColoredFrame* colored = desk.map.on_screen.get();
    const bool counts_field = colored != nullptr && !colored->histogram.empty();
    const bool has_portrait = scalars_.size() > (time_ ? 2 : 1);

    // The plot over time gets half as much again as each of the others.
    const float others = arrays.size() + (counts_field ? 1 : 0) + (has_portrait ? 1 : 0) +
                         (desk.map.probe().cell ? 1 : 0) + (desk.map.ruler ? 1 : 0);
    const float fixed = px(36) + legend_height() + desk.pins.size() * px(20) + others * px(40) +
                        (has_portrait ? px(32) : 0);
    const float height = std::clamp((ImGui::GetContentRegionAvail().y - fixed) / (others + 1.5F),
                                    px(92), ImGui::GetContentRegionAvail().x * 0.8F);
    const Switch log{"Log", "Logarithmic scale", nullptr};
    draw_probe_plots(desk, height);
    if (!scalars_.empty()) draw_over_time(desk, height * 1.5F);
    for (size_t index = 0; index < std::min(arrays.size(), numbers.arrays.size()); ++index) {
      gap(8);
      plot_heading(
          "array." + arrays[index].name,
          (arrays[index].bin_edges.empty() ? "ARRAY:  " : "HISTOGRAM:  ") + arrays[index].name,
          {{log.text, log.help, &arrays_logarithmic_}});
      draw_array(arrays[index], numbers.arrays[index], arrays_logarithmic_, height);
    }
    if (has_portrait) draw_portrait(desk, height);
    if (!counts_field) return;
    gap(8);
    plot_heading("histogram",
                 "IN VIEW:  " + colored->job.info->fields[colored->job.frame->view.field].name,
                 {{log.text, log.help, &field_logarithmic_}});
    draw_field_histogram(*colored, field_logarithmic_, height);
  });
}

// Until the user decides: apart if the second curve would lie flat under the first, as a fire's
// front does under its forest.
void PlotPanel::decide_on_apart(const SeriesStore& series) {
  constexpr size_t fewest_rows = 20;
  if (apart_is_chosen_ || counts_categories_ || plotted_.size() < 2 || series.size() < fewest_rows)
    return;
  double first = 0;
  double second = 0;
  for (size_t row = 0; row < series.size(); ++row) {
    first = std::max(first, std::abs(series.value(row, plotted_[0])));
    second = std::max(second, std::abs(series.value(row, plotted_[1])));
  }
  apart_ = std::max(first, second) > (apart_ ? 20 : 60) * std::min(first, second);
}

void PlotPanel::draw_over_time(Desk& desk, float height) {
  decide_on_apart(desk.session()->series());
  const bool was_apart = apart_;
  const std::vector<double>& values = desk.numbers().scalars;
  bool pins = false;
  const bool has_time = time_ && *time_ < values.size();
  plot_heading("series",
               has_time ? "t = " + with_unit(values[*time_], scalars_[*time_]) : "OVER TIME",
               {{"Pin", "Keep these curves, and draw the next run's over them (P)", &pins},
                {"Apart", "Give each curve a scale of its own", &apart_},
                {"Recent", "Only the last thousand points", &recent_only_},
                {"Log", "Logarithmic scale", &logarithmic_}});
  apart_is_chosen_ |= apart_ != was_apart;
  if (pins) action("pin").perform(desk);
  if (apart_ && !plotted_.empty()) {
    const float spacing = ImGui::GetStyle().ItemSpacing.y;
    const float each =
        std::max(px(42), (height - Plot::foot() + spacing) / plotted_.size() - spacing);
    for (const size_t column : plotted_) {
      const bool is_last = column == plotted_.back();
      draw_curves(desk, {column}, each + (is_last ? Plot::foot() : 0), is_last);
    }
  } else {
    draw_curves(desk, plotted_, height, true);
  }
  draw_pins(desk);
  draw_legend(desk);
}

// A total of single-precision cells is exact to some 1e-7 of their size, and drifts by as much.
void PlotPanel::overlook_rounding(const Desk& desk, size_t column, Axis& axis) const {
  const ColoredFrame* const colored = desk.map.on_screen.get();
  if (scalars_[column].is_integer() || colored == nullptr) return;
  const tessera_element element = colored->job.info->fields[colored->job.frame->view.field].element;
  const double size = std::max(std::abs(colored->range.minimum), std::abs(colored->range.maximum));
  if (element == TESSERA_ELEMENT_F32) axis.overlook_rounding(std::min(size, 1.0));
}

void PlotPanel::draw_curves(const Desk& desk, const std::vector<size_t>& columns, float height,
                            bool labels_steps) const {
  const SeriesStore& series = desk.session()->series();
  const size_t present = series.rows_until(desk.numbers().step);
  // Rows that are ahead of the picture only because it lags are no future to show.
  const bool has_future = series.rows_until(desk.session()->status().step) < series.size();
  const size_t first = recent_only_ ? present - std::min(present, recent_rows) : 0;
  const size_t end = recent_only_ || !has_future ? present : series.size();
  Axis x;
  Axis y(logarithmic_);
  for (size_t row = first; row < end; ++row) {
    for (const size_t column : columns) y.include(series.value(row, column));
  }
  const auto x_at = [&](size_t row) {
    return time_ ? series.value(row, *time_) : static_cast<double>(series.step(row));
  };
  const double start = first < end ? x_at(first) : 0;
  const double last = first < end ? x_at(end - 1) : 0;
  x.include(start);
  x.include(time_ && last > start ? last : std::max(start + 10, last));
  const std::span<const PinnedRun> pins = desk.pins;
  for (const size_t column : columns) {
    for (const PinnedRun& pin : pins) {
      for_each_pinned(pin, scalars_[column].name, time_.has_value(), [&](double at, double value) {
        if (recent_only_ && (at < start || at > last)) return;
        x.include(at);
        y.include(value);
      });
    }
  }
  if (!columns.empty()) overlook_rounding(desk, columns.front(), y);
  x.finish(0);
  y.finish(0.06);

  Plot plot("series", height, x, y, {.shown = labels_steps});
  for (const size_t column : columns) {
    for (size_t pin = 0; pin < pins.size(); ++pin) {
      for_each_pinned(pins[pin], scalars_[column].name, time_.has_value(),
                      [&](double at, double value) {
                        if (!recent_only_ || (at >= start && at <= last)) plot.add_point(at, value);
                      });
      plot.draw_curve(faded(colors_[column], 170), true, dash_of(pin));
    }
    const auto draw_rows = [&](size_t from, size_t to, ImU32 color) {
      for (size_t row = from; row < to; ++row) plot.add_point(x_at(row), series.value(row, column));
      plot.draw_curve(color, true);
    };
    if (present < end)
      draw_rows(present - std::min<size_t>(present, 1), end, faded(colors_[column], 60));
    draw_rows(first, present, colors_[column]);
  }
  if (present < end) plot.draw_rule(x_at(present - std::min<size_t>(present, 1)), colors::dim);
  if (!plot.hovered_x() || first == end) return;

  const size_t row = nearest_row(x_at, *plot.hovered_x(), first, end);
  std::vector<Readout> readouts{{"step", grouped(series.step(row))}};
  if (time_) readouts.push_back({"time", with_unit(x_at(row), scalars_[*time_])});
  plot.draw_rule(x_at(row), colors::faint);
  for (const size_t column : columns) {
    plot.draw_dot(x_at(row), series.value(row, column), colors_[column]);
    readouts.push_back({scalars_[column].name,
                        with_unit(series.value(row, column), scalars_[column]), colors_[column]});
  }
  show_readouts(readouts);
}

std::vector<size_t> PlotPanel::listed() const {
  std::vector<size_t> columns;
  for (size_t column = 0; column < scalars_.size(); ++column) {
    if (column != time_ && !scalars_[column].name.ends_with("_stderr")) columns.push_back(column);
  }
  return columns;
}

float PlotPanel::legend_height() const { return listed().size() * px(20); }

void PlotPanel::draw_legend(const Desk& desk) {
  const std::vector<double>& values = desk.numbers().scalars;
  const WithFont font(Font::small);
  WithStyle style;
  style.measure(ImGuiStyleVar_ItemSpacing, {}).measure(ImGuiStyleVar_FramePadding, {0, px(3)});
  for (const size_t column : listed()) {
    const host::Observable& observable = scalars_[column];
    const bool plotted = std::count(plotted_.begin(), plotted_.end(), column) > 0;
    if (button("legend." + observable.name, "", Look::quiet, ImGui::GetContentRegionAvail().x)) {
      if (std::erase(plotted_, column) == 0) plotted_.push_back(column);
    }
    report::value("plotted." + observable.name, plotted ? "1" : "0");
    tooltip(observable.help, plotted ? "Click to hide it" : "Click to plot it");
    Box row = last_item().inset(px(4), 0);
    const ImVec2 dot = row.cut_left(px(16)).at(0.3, 0.5);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    plotted ? draw.AddCircleFilled(dot, px(4), colors_[column])
            : draw.AddCircle(dot, px(4), colors::faint, 0, px(1));
    std::string value;
    if (column < values.size()) {
      value = with_unit(values[column], observable);
      if (const auto error = host::index_of(scalars_, observable.name + "_stderr")) {
        value += " ± " + readable(values[*error], 2);
      }
    }
    const ImU32 color = plotted ? colors::text : colors::dim;
    draw_text(row.at(0, 0.5), {0, 0.5},
              elided(observable.name, row.width() - text_width(value) - px(8)), color, Font::small);
    draw_text(row.at(1, 0.5), {1, 0.5}, value, color, Font::small);
  }
  gap(6);
}

void PlotPanel::draw_portrait(const Desk& desk, float height) {
  gap(8);
  plot_heading("portrait", "ONE AGAINST ANOTHER",
               {{"Log", "Logarithmic scales", &portrait_logarithmic_}});
  const std::vector<std::string> names = host::names_of(scalars_);
  const float width = (ImGui::GetContentRegionAvail().x - text_width("against") - px(16)) / 2;
  portrait_y_ = dropdown("portrait.y", names, names[portrait_y_], width).value_or(portrait_y_);
  ImGui::SameLine();
  label("against");
  ImGui::SameLine();
  portrait_x_ = dropdown("portrait.x", names, names[portrait_x_], width).value_or(portrait_x_);

  const SeriesStore& series = desk.session()->series();
  const size_t end = series.rows_until(desk.numbers().step);
  const size_t first = end - std::min(end, portrait_rows);
  const auto x_at = [&](size_t row) { return series.value(row, portrait_x_); };
  const auto y_at = [&](size_t row) { return series.value(row, portrait_y_); };
  Axis x(portrait_logarithmic_);
  Axis y(portrait_logarithmic_);
  for (size_t row = first; row < end; ++row) {
    x.include(x_at(row));
    y.include(y_at(row));
  }
  overlook_rounding(desk, portrait_x_, x);
  overlook_rounding(desk, portrait_y_, y);
  x.finish(0.05);
  y.finish(0.07);

  Plot plot("portrait", height, x, y);
  if (first == end) return;
  for (size_t row = first; row < end; ++row) plot.add_point(x_at(row), y_at(row));
  plot.draw_curve(curve_color(5), false);
  plot.draw_dot(x_at(end - 1), y_at(end - 1), colors::text);
  if (!plot.hovered_x()) return;

  const auto distance = [&](size_t row) {
    const ImVec2 offset = plot.place(x_at(row), y_at(row)) - ImGui::GetMousePos();
    return std::hypot(offset.x, offset.y);
  };
  size_t nearest = end - 1;
  for (size_t row = first; row < end; ++row) {
    if (distance(row) < distance(nearest)) nearest = row;
  }
  plot.draw_dot(x_at(nearest), y_at(nearest), colors::warning);
  show_readouts({{"step", grouped(series.step(nearest))},
                 {names[portrait_y_], with_unit(y_at(nearest), scalars_[portrait_y_])},
                 {names[portrait_x_], with_unit(x_at(nearest), scalars_[portrait_x_])}});
}

}  // namespace tessera::ui
