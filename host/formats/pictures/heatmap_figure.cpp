#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/pictures/figure.hpp"
#include "host/formats/pictures/gnuplot.hpp"
#include "host/formats/pictures/palette.hpp"

namespace tessera::host {
namespace {

constexpr int color_bar_gap = 24;
constexpr int color_bar_width = 28;

std::string viridis_command() {
  const Palette& palette = find_palette("viridis");
  std::vector<std::string> stops;
  for (std::size_t i = 0; i < palette.colors.size(); i += 5) {
    stops.push_back(fmt::format("{} '#{:06x}'", i, palette.colors[i]));
  }
  return fmt::format("set palette defined ({})", join(stops));
}

Scale color_scale(const HeatmapPanel& panel) {
  Extent extent;
  for (const double value : panel.values) extent.include(value);
  return numeric_scale(extent, 5, 0);
}

// Boxes rather than an image, which gnuplot refuses for a single row or column.
void plot_cells(gnuplot::Script& script, const HeatmapPanel& panel, std::size_t columns) {
  std::string cells;
  for (std::size_t i = 0; columns > 0 && i < panel.values.size(); ++i) {
    if (!std::isfinite(panel.values[i])) continue;
    cells += fmt::format("{} {} {}\n", i % columns, i / columns, panel.values[i]);
  }
  if (cells.empty()) {
    script.add("plot NaN");
    return;
  }
  script.add("$cells << END\n" + cells + "END");
  script.add("plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror fill solid 1 linecolor palette");
}

}  // namespace

void write_figure(const std::filesystem::path& path, const HeatmapFigure& figure) {
  using gnuplot::line_height;
  const std::vector<HeatmapPanel> panels =
      figure.panels.empty() ? std::vector<HeatmapPanel>(1) : figure.panels;
  const auto count = static_cast<int>(panels.size());
  const int columns = count == 1 ? 1 : count <= 4 ? 2 : count <= 15 ? 3 : 5;
  const int width = count == 1 ? 960 : 600;
  const int height = width * 4 / 5;
  const Scale x_scale = gnuplot::horizontal_names(figure.x.names, width);
  const Scale y_scale = named_scale(figure.y.names, height / line_height);

  int bar_labels = 0;
  for (const HeatmapPanel& panel : panels) {
    bar_labels = std::max(bar_labels, gnuplot::label_width(color_scale(panel)));
  }
  const int left = gnuplot::label_width(y_scale) + 56;
  const int top = line_height * 3 / 2;
  const int column_width = left + width + color_bar_gap + color_bar_width + bar_labels + 24;
  const int row_height = top + height + line_height * 5 / 2;

  gnuplot::Script script(columns * column_width, (count + columns - 1) / columns * row_height,
                         figure.title);
  script.add(viridis_command());
  script.set_scale("x", x_scale);
  script.set_scale("y", y_scale);
  for (int index = 0; index < count; ++index) {
    const gnuplot::Box box{left + index % columns * column_width,
                           top + index / columns * row_height, width, height};
    script.begin_panel(box);
    script.set_scale("cb", color_scale(panels[index]));
    script.add(fmt::format("set colorbox user origin {} size {}",
                           script.at(box.left + width + color_bar_gap, box.top + height),
                           script.size(color_bar_width, height)));
    script.label(panels[index].label, box.left + width / 2, box.top - line_height * 2 / 3);
    script.label(figure.x.label, box.left + width / 2, box.top + height + line_height * 7 / 4);
    script.label(figure.y.label, box.left - left + line_height * 3 / 4, box.top + height / 2, true);
    plot_cells(script, panels[index], figure.x.names.size());
  }
  script.draw(path);
}

}  // namespace tessera::host
