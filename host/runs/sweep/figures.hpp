#pragma once

#include <filesystem>
#include <functional>

#include "host/formats/pictures/figure.hpp"
#include "host/runs/sweep/summary.hpp"

namespace tessera::host {

/// In one panel.
inline constexpr size_t most_curves = 16;

/// Refuses a kind of figure that the sweep cannot have.
void check_figure_kind(const Sweep& sweep);
/// Refuses a name to plot that is none of these. Only the runs know them for certain.
void check_plotted(const Sweep& sweep, const std::vector<std::string>& observables);

/// The model's physical time; null if it has none.
[[nodiscard]] const Observable* time_of(const Sweep& sweep);

/// Those that `plot` names, or else all but the time and the standard errors.
[[nodiscard]] std::vector<std::string> plotted_observables(const Sweep& sweep,
                                                           const Summary& summary);

/// summary.png: curves with error bars, or for two keys a heatmap.
void write_summary_figure(const Sweep& sweep, const Summary& summary, const OutputFolder& folder);

[[nodiscard]] std::string title_of(const Sweep& sweep, bool with_bands);

/// Writes the picture, pixel for pixel, with the bar below it. That gets a width to suit.
void write_with_color_bar(const std::filesystem::path& path, const Picture& picture, ColorBar bar);

/// The tables hold everything, so a figure that cannot be drawn is only a warning.
void draw_or_warn(const std::function<void()>& draw);

}  // namespace tessera::host
