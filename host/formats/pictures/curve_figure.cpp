#include <fmt/format.h>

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
constexpr std::array<const char*, 3> dash_types{"solid", "(5,4)", "(1,3)"};

std::uint32_t curve_color(std::size_t index, std::size_t count) {
  if (count <= curve_colors.size()) return curve_colors[index];
  return find_palette("viridis").colors[index * 230 / (count - 1)];  // its end is too pale
}

std::pair<double, double> band_at(const Curve& curve, std::size_t i) {
  if (i >= std::min(curve.low.size(), curve.high.size())) return {curve.y[i], curve.y[i]};
  return {curve.low[i], curve.high[i]};
}

CurvePanel drawable(const CurvePanel& panel) {
  CurvePanel result{panel.y_label, {}};
  for (const Curve& curve : panel.curves) {
    ThinnedSeries series;
    for (std::size_t i = 0; i < std::min(curve.x.size(), curve.y.size()); ++i) {
      series.add(curve.x[i], curve.y[i], band_at(curve, i));
    }
    result.curves.push_back(series.curve(curve.label));
  }
  return result;
}

Scale vertical_scale(const CurvePanel& panel, int tick_count) {
  Extent extent;
  for (const Curve& curve : panel.curves) {
    for (std::size_t i = 0; i < curve.y.size(); ++i) {
      const auto [low, high] = band_at(curve, i);
      for (const double value : {low, curve.y[i], high}) extent.include(value);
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
    gnuplot::Script script(plots_width() + legend_columns() * legend_width_, height(),
                           figure_.title);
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
      if (legend_width_ == 0) script.add(fmt::format("set key inside top right {}", key_style));
      plot(script, panels_[index]);
    }
    if (legend_width_ > 0) draw_legend(script);
    script.draw(path);
  }

 private:
  static constexpr int row_gap = 36;
  static constexpr int column_gap = 56;
  static constexpr std::string_view key_style = "Left reverse samplen 2.5 spacing 1.1 noenhanced";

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
    if (shared && names.longest_label() > 0) legend_width_ = gnuplot::label_width(names) + 100;
  }

  [[nodiscard]] int plots_width() const {
    return columns_ * (axis_width_ + panel_width_ + column_gap);
  }
  [[nodiscard]] int height() const {
    return rows_ * (row_gap + panel_height_) + line_height * 5 / 2;
  }

  [[nodiscard]] int legend_rows() const { return (height() - row_gap) / line_height - 1; }
  [[nodiscard]] int legend_columns() const {
    return (static_cast<int>(panels_.front().curves.size()) + legend_rows() - 1) / legend_rows();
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

  // Gnuplot keeps a key within its panel's height, so each column is an empty panel of its own.
  void draw_legend(gnuplot::Script& script) const {
    const std::vector<Curve>& curves = panels_.front().curves;
    script.add("unset border; unset tics; unset grid");
    for (int column = 0; column < legend_columns(); ++column) {
      script.begin_panel({plots_width() - column_gap / 2 + column * legend_width_, row_gap,
                          legend_width_, height() - row_gap});
      script.add(fmt::format("set key inside left top {}", key_style));
      std::vector<std::string> entries;
      const int end = std::min<int>(std::ssize(curves), (column + 1) * legend_rows());
      for (int index = column * legend_rows(); index < end; ++index)
        entries.push_back("NaN " + titled_style(curves[index], index, curves.size()));
      script.add("plot " + join(entries));
    }
  }

  void plot(gnuplot::Script& script, const CurvePanel& panel) const {
    const std::size_t count = panel.curves.size();
    std::vector<std::string> bands{"NaN notitle"};  // so that an empty panel is drawn too
    std::vector<std::string> lines;
    for (std::size_t index = 0; index < count; ++index) {
      const Curve& curve = panel.curves[index];
      if (curve.x.empty()) continue;
      script.add(fmt::format("$curve{} << END", index));
      for (std::size_t i = 0; i < curve.x.size(); ++i) {
        const auto [low, high] = band_at(curve, i);
        script.add(fmt::format("{} {} {} {}", curve.x[i], curve.y[i], low, high));
      }
      script.add("END");
      lines.push_back(
          fmt::format("$curve{} using 1:2 {}", index, titled_style(curve, index, count)));
      if (curve.low.empty()) continue;
      bands.push_back(fmt::format(
          "$curve{} using {} linecolor rgb '#{:06x}' notitle", index,
          has_markers(curve) ? "1:2:3:4 with yerrorbars pointtype -1 linewidth 2"
                             : "1:3:4 with filledcurves fill transparent solid 0.25 noborder",
          curve_color(index, count)));
    }
    bands.insert(bands.end(), lines.begin(), lines.end());
    script.add("plot " + join(bands));
  }

  [[nodiscard]] bool has_markers(const Curve& curve) const {
    return figure_.markers || curve.x.size() == 1;
  }

  [[nodiscard]] std::string titled_style(const Curve& curve, std::size_t index,
                                         std::size_t count) const {
    const std::string marker =
        fmt::format("pointtype {} pointsize {}", filled_markers[index % filled_markers.size()],
                    curve.x.size() > 40 ? 0.9 : 1.6);
    // Dashes tell apart the neighbours among many shades.
    const char* const dashes =
        dash_types[count > curve_colors.size() ? index % dash_types.size() : 0];
    // Named values have no order, so no line joins them.
    const std::string style = !has_markers(curve)
                                  ? fmt::format("lines linewidth 2.6 dashtype {}", dashes)
                              : figure_.x_names.empty() ? "linespoints linewidth 2 " + marker
                                                        : "points " + marker;
    return fmt::format("with {} linecolor rgb '#{:06x}' title {} noenhanced", style,
                       curve_color(index, count), gnuplot::literal(curve.label));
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
