#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ui/state/axis.hpp"
#include "ui/widgets/text.hpp"

namespace tessera::ui {

/// What stands under a plot.
struct XLabels {
  bool shown = true;
  std::vector<std::string> names;  ///< if given, they stand at x = 0, 1, ... in place of numbers
  float margin = 0;                ///< for the numbers at the left; 0 suits them
};

/// Axes with a grid in the layout, for the caller to draw in. Drawing is clipped while it lives.
class Plot {
 public:
  /// The axes are finished.
  Plot(const std::string& name, float height, Axis x, Axis y, const XLabels& labels = {});
  Plot(const Plot&) = delete;
  Plot& operator=(const Plot&) = delete;
  ~Plot();

  /// The height that labels under a plot take.
  [[nodiscard]] static float foot() { return px(18); }
  [[nodiscard]] ImVec2 place(double x, double y) const;
  /// The x under the pointer, if that is over the plot.
  [[nodiscard]] std::optional<double> hovered_x() const;

  /// Adds a point to the present curve. One that the axes cannot show breaks the curve.
  void add_point(double x, double y);
  /// Of the points in one column of pixels only the ends and extremes are drawn, if x rises.
  void draw_curve(ImU32 color, bool x_rises, float dash = 0);
  void draw_bar(double left, double right, double height, ImU32 color) const;
  void draw_dot(double x, double y, ImU32 color, float radius = px(7) / 2) const;
  void draw_error_bar(double x, double low, double high, ImU32 color) const;
  void draw_rule(double x, ImU32 color) const;

 private:
  void draw_axes(const Box& whole, const XLabels& labels);

  Axis x_;
  Axis y_;
  Box area_;
  bool hovered_;
  std::vector<std::vector<ImVec2>> pieces_;
};

struct Switch {
  const char* text;
  const char* help;
  bool* on;
};

/// A title over a plot, with switches at its right. Each is reported as NAME.TEXT.
void plot_heading(const std::string& name, const std::string& title,
                  std::initializer_list<Switch> switches);

struct Readout {
  std::string name;
  std::string value;
  ImU32 color = colors::none;
};

/// Values at the pointer, at once.
void show_readouts(const std::vector<Readout>& readouts);

}  // namespace tessera::ui
