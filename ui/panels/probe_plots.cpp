#include <fmt/format.h>

#include <algorithm>

#include "ui/panels/panels.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

/// False if the user has closed it.
bool draw_sampled(const std::string& name, const std::string& title,
                  const std::vector<Point>& points, const std::string& x_name,
                  const std::string& y_name, float height) {
  bool is_closed = false;
  plot_heading(name, title, {{"Remove", "Take it off the map", &is_closed}});
  Axis x;
  Axis y;
  for (const Point point : points) {
    x.include(point.x);
    y.include(point.y);
  }
  y.overlook_rounding(0);
  x.finish(0.01);
  y.finish(0.08);
  Plot plot(name, height, x, y);
  for (const Point point : points) plot.add_point(point.x, point.y);
  plot.draw_curve(colors::text, true);
  if (plot.hovered_x() && !points.empty()) {
    const Point nearest = std::ranges::min(
        points, {}, [&](Point point) { return std::abs(point.x - *plot.hovered_x()); });
    plot.draw_dot(nearest.x, nearest.y, colors::accent);
    show_readouts({{x_name, readable(nearest.x)}, {y_name, readable(nearest.y)}});
  }
  return !is_closed;
}

std::string probe_place(const host::InstanceInfo& info, const host::request::Probe& probe) {
  if (info.is_network()) return "a node";
  if (info.lattice == host::Lattice::line) return fmt::format("x {}", probe.cell->x);
  if (!info.is_volume()) return fmt::format("{}, {}", probe.cell->x, probe.cell->y);
  const auto [x, y, z] =
      probe.slice.by_axis(probe.cell->x, probe.cell->y, probe.slice.index_in(info));
  return fmt::format("{}, {}, {}", x, y, z);
}

}  // namespace

void draw_probe_plots(Desk& desk, float height) {
  MapState& map = desk.map;
  const host::InstanceInfo& info = *desk.info();
  const host::Field& field = info.fields[map.field];
  if (map.probe().cell) {
    const SeriesStore& series = map.probed();
    std::vector<Point> points;
    for (size_t row = 0; row < series.size(); ++row)
      points.push_back({series.value(row, info.fields.size()), series.value(row, map.field)});
    const std::string title =
        fmt::format("PROBE:  {} at {}", field.name, probe_place(info, map.probe()));
    report::value("probe", title);
    if (!draw_sampled("probe.plot", title, points, info.time_column() ? "time" : "step", field.name,
                      height))
      map.place_probe(std::nullopt);
    gap(8);
  }
  if (map.ruler) {
    const bool is_flat = map.on_screen && !map.on_screen->is_volume();
    const std::vector<Point> points =
        is_flat ? profile_along(*map.on_screen, *map.ruler) : std::vector<Point>();
    if (!draw_sampled("ruler.plot", "ALONG THE LINE:  " + field.name, points, "cells", field.name,
                      height))
      map.ruler.reset();
    gap(8);
  }
}

}  // namespace tessera::ui
