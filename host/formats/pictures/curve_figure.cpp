#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/pictures/figure.hpp"
#include "host/formats/pictures/gnuplot.hpp"
#include "host/formats/pictures/palette.hpp"
#include "host/formats/pictures/thinned_series.hpp"

namespace tessera::host {
namespace {

using gnuplot::line_height;

// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array<std::uint32_t, 7> curve_colors{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                                    0xE69F00, 0x56B4E9, 0x333333};
constexpr std::array<int, 5> filled_markers{7, 5, 9, 13, 11};

std::uint32_t curve_color(std::size_t index, std::size_t count) {
  if (count <= curve_colors.size()) return curve_colors[index];
  return find_palette("viridis").colors[index * 230 / (count - 1)];  // its end is too pale
}

CurvePanel drawable(const CurvePanel& panel) {
  CurvePanel result{panel.y_label, {}};
  for (const Curve& curve : panel.curves) {
    ThinnedSeries series;
    for (std::size_t i = 0; i < std::min(curve.x.size(), curve.y.size()); ++i) {
      series.add(curve.x[i], curve.y[i], i < curve.error.size() ? curve.error[i] : 0);
    }
    result.curves.push_back(series.curve(curve.label));
  }
  return result;
}

double error_at(const Curve& curve, std::size_t i) {
  return curve.error.empty() ? 0 : curve.error[i];
}

Scale vertical_scale(const CurvePanel& panel, int tick_count) {
  Extent extent;
  for (const Curve& curve : panel.curves) {
    for (std::size_t i = 0; i < curve.y.size(); ++i) {
      extent.include(curve.y[i] - error_at(curve, i));
      extent.include(curve.y[i] + error_at(curve, i));
    }
  }
  return numeric_scale(extent, tick_count, 0.06);
}

std::vector<std::string> curve_labels(const CurvePanel& panel) {
  std::vector<std::string> labels;
  labels.reserve(panel.curves.size());
  for (const Curve& curve : panel.curves) labels.push_back(curve.label);
  return labels;
}

class CurvePlotter {
 public:
  explicit CurvePlotter(const CurveFigure& figure) : figure_(figure) {
    for (const CurvePanel& panel : figure.panels) panels_.push_back(drawable(panel));
    if (panels_.empty()) panels_.emplace_back();
    lay_out();
  }

  void draw(const std::filesystem::path& path) const {
    gnuplot::Script script(plots_width() + legend_width_, height(), figure_.title);
    script.add("set border 3; set grid xtics ytics linetype 1 linecolor rgb '#e6e6e6'");
    const Scale x_scale = horizontal_scale();
    for (int index = 0; index < std::ssize(panels_); ++index) {
      const gnuplot::Box box = box_of(index);
      const bool lowest = index + columns_ >= std::ssize(panels_);
      script.begin_panel(box);
      script.set_scale("x", x_scale, lowest);
      script.set_scale("y", y_scales_[index]);
      script.label(panels_[index].y_label, box.left - axis_width_ + line_height * 3 / 4,
                   box.top + box.height / 2, true);
      if (lowest) {
        script.label(figure_.x_label, box.left + box.width / 2,
                     box.top + box.height + line_height * 7 / 4);
      }
      place_legend(script, index);
      plot(script, panels_[index]);
    }
    script.draw(path);
  }

 private:
  static constexpr int row_gap = 36;
  static constexpr int column_gap = 56;

  void lay_out() {
    const auto count = static_cast<int>(panels_.size());
    const int most_in_one_column = figure_.markers ? 1 : 4;
    columns_ = count <= most_in_one_column ? 1 : count <= 8 ? 2 : count <= 21 ? 3 : 5;
    rows_ = (count + columns_ - 1) / columns_;
    panel_width_ = columns_ == 1 ? 1240 : 720;
    panel_height_ = count == 1 ? 720 : figure_.markers ? 440 : count == 2 ? 380 : 290;
    for (const CurvePanel& panel : panels_) {
      y_scales_.push_back(vertical_scale(panel, count == 1 ? 6 : 4));
      axis_width_ = std::max(axis_width_, gnuplot::label_width(y_scales_.back()) + 56);
    }
    const std::vector<std::string> labels = curve_labels(panels_.front());
    const bool shared = std::all_of(panels_.begin(), panels_.end(), [&](const CurvePanel& panel) {
      return curve_labels(panel) == labels;
    });
    const Scale names = named_scale(labels, labels.size());
    if (shared && names.longest_label() > 0) legend_width_ = gnuplot::label_width(names) + 80;
  }

  [[nodiscard]] int plots_width() const {
    return columns_ * (axis_width_ + panel_width_ + column_gap);
  }
  [[nodiscard]] int height() const {
    return rows_ * (row_gap + panel_height_) + line_height * 5 / 2;
  }

  [[nodiscard]] gnuplot::Box box_of(int index) const {
    return {axis_width_ + index % columns_ * (axis_width_ + panel_width_ + column_gap),
            row_gap + index / columns_ * (row_gap + panel_height_), panel_width_, panel_height_};
  }

  [[nodiscard]] Scale horizontal_scale() const {
    if (!figure_.x_names.empty()) return gnuplot::horizontal_names(figure_.x_names, panel_width_);
    Extent extent;
    for (const CurvePanel& panel : panels_) {
      for (const Curve& curve : panel.curves) {
        for (const double x : curve.x) extent.include(x);
      }
    }
    return numeric_scale(extent, columns_ == 1 ? 6 : 4, figure_.markers ? 0.04 : 0);
  }

  void place_legend(gnuplot::Script& script, int index) const {
    constexpr std::string_view style = "Left reverse samplen 1.5 spacing 1.1 noenhanced";
    if (legend_width_ == 0) {
      script.add(fmt::format("set key inside top right {}", style));
    } else if (index == 0) {
      script.add(fmt::format("set key left top at {} maxrows 1000 {}",
                             script.at(plots_width() - column_gap / 2, row_gap), style));
    }
  }

  void plot(gnuplot::Script& script, const CurvePanel& panel) const {
    const std::size_t count = panel.curves.size();
    const std::size_t legend_rows = panel_height_ / line_height;
    const std::size_t legend_stride = (count + legend_rows - 1) / legend_rows;
    std::vector<std::string> layers{"NaN notitle"};  // so that an empty panel is drawn too
    for (std::size_t index = 0; index < count; ++index) {
      const Curve& curve = panel.curves[index];
      if (curve.x.empty()) continue;
      script.add(fmt::format("$curve{} << END", index));
      for (std::size_t i = 0; i < curve.x.size(); ++i) {
        script.add(fmt::format("{} {} {}", curve.x[i], curve.y[i], error_at(curve, i)));
      }
      script.add("END");
      add_layers(layers, curve, index, count, index % legend_stride == 0 ? curve.label : "");
    }
    script.add("plot " + join(layers));
  }

  void add_layers(std::vector<std::string>& layers, const Curve& curve, std::size_t index,
                  std::size_t count, const std::string& label) const {
    const bool markers = figure_.markers || curve.x.size() == 1;
    const std::string color = fmt::format("linecolor rgb '#{:06x}'", curve_color(index, count));
    if (!curve.error.empty()) {
      layers.push_back(fmt::format(
          "$curve{} using {} {} notitle", index,
          markers ? "1:2:3 with yerrorbars pointtype -1 linewidth 2"
                  : "1:($2-$3):($2+$3) with filledcurves fill transparent solid 0.25 noborder",
          color));
    }
    const std::string marker =
        fmt::format("pointtype {} pointsize {}", filled_markers[index % filled_markers.size()],
                    curve.x.size() > 40 ? 0.9 : 1.6);
    // Named values have no order, so no line joins them.
    const std::string style = !markers                  ? "lines linewidth 2.6"
                              : figure_.x_names.empty() ? "linespoints linewidth 2 " + marker
                                                        : "points " + marker;
    layers.push_back(fmt::format("$curve{} using 1:2 with {} {} title {} noenhanced", index, style,
                                 color, gnuplot::literal(label)));
  }

  const CurveFigure& figure_;
  std::vector<CurvePanel> panels_;
  std::vector<Scale> y_scales_;
  int columns_ = 1;
  int rows_ = 1;
  int panel_width_ = 0;
  int panel_height_ = 0;
  int axis_width_ = 0;
  int legend_width_ = 0;  ///< 0 unless one legend serves all panels
};

}  // namespace

void write_figure(const std::filesystem::path& path, const CurveFigure& figure) {
  CurvePlotter(figure).draw(path);
}

}  // namespace tessera::host
