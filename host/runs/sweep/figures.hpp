#pragma once

#include <filesystem>
#include <functional>

#include "host/runs/sweep/summary.hpp"

namespace tessera::host {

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

/// The tables hold everything, so a figure that cannot be drawn is only a warning.
void draw_or_warn(const std::function<void()>& draw);

}  // namespace tessera::host
