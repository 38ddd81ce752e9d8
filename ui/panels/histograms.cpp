#include "ui/panels/histograms.hpp"

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "ui/state/numbers.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::ui {
namespace {

struct Histogram {
  std::string name;
  std::string quantity;
  std::vector<double> heights;
  std::vector<double> edges;       ///< empty: bar i stands at i
  std::vector<std::string> names;  ///< of the bars; may be empty
  std::vector<ImU32> colors;
};

bool is_log_binned(const std::vector<double>& edges) {
  return edges.size() > 3 && edges[0] > 0 &&
         edges.back() - edges[edges.size() - 2] > 3 * (edges[1] - edges[0]);
}

std::string bar_name(const Histogram& histogram, size_t bar) {
  if (!histogram.names.empty()) return histogram.names[bar];
  if (histogram.edges.empty()) return std::to_string(bar);
  return readable(histogram.edges[bar], 3) + " to " + readable(histogram.edges[bar + 1], 3);
}

void draw_histogram(const Histogram& histogram, bool logarithmic, float height) {
  const size_t bars = histogram.heights.size();
  Axis x(is_log_binned(histogram.edges));
  Axis y(logarithmic);
  const auto edge = [&](size_t index) {
    return histogram.edges.empty() ? index - 0.5 : histogram.edges[index];
  };
  for (size_t index = 0; index <= bars; ++index) x.include(edge(index));
  for (const double value : histogram.heights) y.include(value);
  y.include(0);
  x.finish(0.01);
  y.finish(0.06);

  const Plot plot(histogram.name, height, x, y, {.names = histogram.names});
  const double inset = histogram.names.empty() ? 0 : 0.15;
  for (size_t bar = 0; bar < bars; ++bar) {
    // An open-ended bin is drawn to the edge of the plot.
    const double left = std::max(edge(bar), x.value_at(0));
    const double right = std::min(edge(bar + 1), x.value_at(1));
    const bool hovered = plot.hovered_x() >= left && plot.hovered_x() < right;
    plot.draw_bar(left + inset, right - inset, histogram.heights[bar],
                  hovered ? colors::text : histogram.colors[bar]);
    if (!hovered) continue;
    show_readouts({{"at", bar_name(histogram, bar)},
                   {histogram.quantity, readable(histogram.heights[bar], 3)}});
  }
}

}  // namespace

void draw_array(const host::Observable& observable, const std::vector<double>& values,
                bool logarithmic, float height) {
  Histogram histogram{"array." + observable.name, observable.name, values, observable.bin_edges};
  // Bins are often laid out for the largest case, and most then stay empty.
  while (!histogram.edges.empty() && histogram.heights.size() > 8 &&
         histogram.heights.back() == 0) {
    histogram.heights.pop_back();
    histogram.edges.pop_back();
  }
  histogram.colors.assign(values.size(), curve_color(2));
  draw_histogram(histogram, logarithmic, height);
}

void draw_field_histogram(const ColoredFrame& colored, bool logarithmic, float height) {
  const host::Field& field = colored.job.info->fields[colored.job.frame->view.field];
  Histogram histogram{"histogram", "share", colored.histogram, colored.edges,
                      host::names_of(field.categories)};
  const host::Palette& palette = host::find_palette(colored.job.choice.palette);
  const size_t bars = histogram.heights.size();
  for (size_t bar = 0; bar < bars; ++bar) {
    histogram.colors.push_back(lifted(
        field.categories.empty() ? palette.colors.at(bar * 255 / std::max<size_t>(1, bars - 1))
                                 : field.categories[bar].color));
  }
  draw_histogram(histogram, logarithmic, height);
}

}  // namespace tessera::ui
