#include "host/runs/sweep/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::vector<const Quantity*> plotted_quantities(const Sweep& sweep, const Summary& summary) {
  const auto kind =
      sweep.spec().average_from ? Quantity::Kind::time_mean : Quantity::Kind::final_value;
  std::vector<const Quantity*> plotted;
  for (const std::string& name : plotted_observables(sweep, summary)) {
    for (const Quantity& quantity : summary.quantities) {
      if (quantity.observable == name && quantity.kind == kind) plotted.push_back(&quantity);
    }
  }
  return plotted;
}

// The numeric key with the most values, if there is one.
size_t horizontal_axis(const std::vector<GridKey>& axes) {
  const auto fitter = [](const GridKey& a, const GridKey& b) {
    return std::pair(a.numeric, a.values.size()) < std::pair(b.numeric, b.values.size());
  };
  return std::max_element(axes.begin(), axes.end(), fitter) - axes.begin();
}

// One for each combination of the other keys.
std::vector<Curve> curves_of(const SweepGrid& grid, size_t along, const Quantity& quantity) {
  std::vector<Curve> curves;
  for (uint64_t point = 0; point < grid.points(); ++point) {
    const std::string label = grid.label(point, along);
    auto curve = std::find_if(curves.begin(), curves.end(),
                              [&](const Curve& other) { return other.label == label; });
    if (curve == curves.end() && curves.size() == most_curves) continue;
    if (curve == curves.end()) curve = curves.insert(curve, {label});
    double x = 0;
    if (along < grid.axes().size()) {
      const GridKey& axis = grid.axes()[along];
      const size_t place = grid.place(point, along);
      x = axis.numeric ? parse_number(axis.values[place]).value_or(0) : static_cast<double>(place);
    }
    const Estimate& estimate = quantity.at_points[point];
    const auto at = std::upper_bound(curve->x.begin(), curve->x.end(), x) - curve->x.begin();
    curve->x.insert(curve->x.begin() + at, x);
    curve->y.insert(curve->y.begin() + at, estimate.mean);
    curve->low.insert(curve->low.begin() + at, estimate.band().first);
    curve->high.insert(curve->high.begin() + at, estimate.band().second);
  }
  return curves;
}

CurveFigure curve_summary(const SweepGrid& grid, const std::vector<const Quantity*>& plotted) {
  const size_t along = horizontal_axis(grid.axes());
  CurveFigure figure{.x_names = {"all replicas"}, .markers = true};
  if (!grid.axes().empty()) {
    const GridKey& axis = grid.axes()[along];
    figure.x_label = axis.name;
    figure.x_names = axis.numeric ? std::vector<std::string>{} : axis.values;
    const uint64_t curves = grid.points() / axis.values.size();
    if (curves > most_curves) {
      note(fmt::format("summary.png shows the first {} of {} curves", most_curves, curves));
    }
  }
  for (const Quantity* quantity : plotted) {
    figure.panels.push_back({quantity->name, curves_of(grid, along, *quantity)});
  }
  return figure;
}

HeatmapFigure heatmap_summary(const SweepGrid& grid, const std::vector<const Quantity*>& plotted) {
  const GridKey& x = grid.axes()[0];
  const GridKey& y = grid.axes()[1];
  HeatmapFigure figure{.x = {x.name, x.values}, .y = {y.name, y.values}};
  for (const Quantity* quantity : plotted) {
    std::vector<double> values(grid.points());
    for (uint64_t point = 0; point < grid.points(); ++point) {
      values[grid.place(point, 1) * x.values.size() + grid.place(point, 0)] =
          quantity->at_points[point].mean;
    }
    figure.panels.push_back({quantity->name, std::move(values)});
  }
  return figure;
}

}  // namespace

void check_figure_kind(const Sweep& sweep) {
  const SweepFigure& figure = sweep.spec().sweep.figure;
  if (!figure.kind.empty() && figure.kind != "curves" && figure.kind != "heatmap") {
    throw bad_input(fmt::format("there is no figure {}; {}", excerpt(figure.kind),
                                suggest(figure.kind, {"curves", "heatmap"})));
  }
  if (figure.kind == "heatmap" && sweep.grid().axes().size() != 2) {
    throw bad_input("a heatmap needs exactly two varied keys");
  }
}

void check_plotted(const Sweep& sweep, const std::vector<std::string>& observables) {
  for (const std::string& name : sweep.spec().sweep.figure.plot) {
    if (std::find(observables.begin(), observables.end(), name) != observables.end()) continue;
    throw bad_input(fmt::format("there is no observable {} to plot; {}", excerpt(name),
                                suggest(name, observables)));
  }
}

const Observable* time_of(const Sweep& sweep) {
  const std::vector<Observable>& observables = sweep.model().descriptor().observables;
  const auto time = std::ranges::find_if(observables, &Observable::is_time);
  return time == observables.end() ? nullptr : &*time;
}

std::vector<std::string> plotted_observables(const Sweep& sweep, const Summary& summary) {
  if (!sweep.spec().sweep.figure.plot.empty()) return sweep.spec().sweep.figure.plot;
  std::vector<std::string> names = summary.observables;
  std::erase_if(names, [](const std::string& name) { return name.ends_with("_stderr"); });
  if (const Observable* time = time_of(sweep)) std::erase(names, time->name);
  return names;
}

std::string title_of(const Sweep& sweep, bool with_bands) {
  if (sweep.replicas() == 1) return sweep.spec().model;
  std::string band;
  if (with_bands && sweep.quantiles().size() > 1) {
    const auto [low, high] = std::ranges::minmax(sweep.quantiles());
    band = fmt::format(" and {}–{}%", format_number(low), format_number(high));
  }
  return fmt::format("{}, mean{} of {} replicas", sweep.spec().model, band, sweep.replicas());
}

void write_with_color_bar(const std::filesystem::path& path, const Picture& picture, ColorBar bar) {
  constexpr uint64_t narrowest_bar = 320;
  bar.width = static_cast<int>(std::max(narrowest_bar, picture.width));
  Picture whole = picture;
  draw_or_warn([&] {
    write_figure(path, bar);
    const Image below = read_image(path);
    whole = {below.width, picture.height + below.height};
    whole.rgb.assign(3 * whole.width * picture.height, 255);
    for (uint64_t y = 0; y < picture.height; ++y) {
      std::copy_n(&picture.rgb[3 * y * picture.width], 3 * std::min(picture.width, whole.width),
                  &whole.rgb[3 * y * whole.width]);
    }
    whole.rgb.insert(whole.rgb.end(), below.rgb.begin(), below.rgb.end());
  });
  write_png(path, whole);
}

void draw_or_warn(const std::function<void()>& draw) {
  try {
    draw();
  } catch (const Error& error) {
    warn(error.what());
  }
}

void write_summary_figure(const Sweep& sweep, const Summary& summary, const OutputFolder& folder) {
  const std::vector<const Quantity*> plotted = plotted_quantities(sweep, summary);
  if (plotted.empty()) return;
  const auto draw = [&](auto figure) {
    figure.title = title_of(sweep, std::is_same_v<decltype(figure), CurveFigure>);
    draw_or_warn([&] { write_figure(folder.stage("summary.png"), figure); });
  };
  if (sweep.grid().axes().size() == 2 && sweep.spec().sweep.figure.kind != "curves") {
    draw(heatmap_summary(sweep.grid(), plotted));
  } else {
    draw(curve_summary(sweep.grid(), plotted));
  }
}

}  // namespace tessera::host
