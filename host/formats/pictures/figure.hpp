#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/formats/pictures/picture.hpp"

namespace tessera::host {

/// Points that are not finite are left out, and long curves are thinned.
struct Curve {
  std::string label;  ///< shown in a legend unless empty
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;  ///< empty, or the ends of each point's error bar
  std::vector<double> high;
};

/// Each panel has its own vertical scale.
struct CurvePanel {
  std::string y_label;
  std::vector<Curve> curves;
};

struct CurveFigure {
  std::string title;
  std::string x_label;
  std::vector<CurvePanel> panels;
  std::vector<std::string> x_names;  ///< if given, x = i stands for x_names[i]
  bool markers = false;  ///< points with error bars; otherwise lines, with errors as a band
};

/// Cells are evenly spaced, whatever their names.
struct HeatmapAxis {
  std::string label;
  std::vector<std::string> names;
};

struct HeatmapPanel {
  std::string label;
  std::vector<double> values;  ///< values[j * x.names.size() + i] is at x name i, y name j
};

struct HeatmapFigure {
  std::string title;
  HeatmapAxis x;
  HeatmapAxis y;
  std::vector<HeatmapPanel> panels;
};

/// To go below a picture.
struct ColorBar {
  std::string label;
  double low = 0;
  double high = 1;
  Picture colors;  ///< one row, evenly from low to high
  int width = 0;
};

/// Draws a PNG with gnuplot and writes it atomically. All text is shown as it stands.
/// A missing or failing gnuplot is a failure.
void write_figure(const std::filesystem::path& path, const CurveFigure& figure);
void write_figure(const std::filesystem::path& path, const HeatmapFigure& figure);
void write_figure(const std::filesystem::path& path, const ColorBar& bar);

}  // namespace tessera::host
