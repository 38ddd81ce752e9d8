#include "host/runs/sweep/mean_series.hpp"

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/thinned_series.hpp"
#include "host/formats/text/words.hpp"
#include "host/runs/sweep/figures.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t most_series_curves = 8;

/// Rows at the multiples of --every, and at the step where the longest run ended.
class PointSeries {
 public:
  PointSeries(const Sweep& sweep, const Journal& journal, uint64_t point)
      : every_(sweep.spec().every.value_or(1)) {
    for_each_good_run(sweep, journal, point, [&](const RunResult& result) { add(result); });
  }

  [[nodiscard]] uint64_t rows() const {
    return names_.empty() ? 0 : (longest_.steps + every_ - 1) / every_ + 1;
  }
  [[nodiscard]] uint64_t step(uint64_t row) const { return std::min(row * every_, longest_.steps); }

  [[nodiscard]] Estimate at(uint64_t row, const std::string& name) const {
    const size_t column = std::find(names_.begin(), names_.end(), name) - names_.begin();
    if (column == names_.size()) return {};
    const size_t cell = row * names_.size() + column;
    return (cell < cells_.size() ? cells_[cell] : finals_[column]).estimate();
  }

  /// The clock of a run that has finished stands still, so this is that of the longest.
  [[nodiscard]] double time(uint64_t row, const std::string& name) const {
    const size_t column = std::find(names_.begin(), names_.end(), name) - names_.begin();
    if (column == names_.size()) return NAN;
    const size_t cell = row * names_.size() + column;
    return cell < longest_.series.size() ? longest_.series[cell] : longest_.finals[column];
  }

 private:
  void add(const RunResult& result) {
    names_ = result.names;
    if (result.steps >= longest_.steps) longest_ = result;
    finals_.resize(names_.size());
    // The earlier runs had all finished by a row that this one is the first to reach.
    while (cells_.size() < result.series.size()) {
      cells_.insert(cells_.end(), finals_.begin(), finals_.end());
    }
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      cells_[cell].add(cell < result.series.size() ? result.series[cell]
                                                   : result.finals[cell % names_.size()]);
    }
    for (size_t column = 0; column < names_.size(); ++column) {
      finals_[column].add(result.finals[column]);
    }
  }

  uint64_t every_;
  RunResult longest_;
  std::vector<std::string> names_;
  std::vector<ReplicaMean> cells_;
  std::vector<ReplicaMean> finals_;
};

void add_point_curves(CurveFigure& figure, const PointSeries& series, const std::string& label,
                      const Observable* time) {
  for (CurvePanel& panel : figure.panels) {
    ThinnedSeries thinned;
    for (uint64_t row = 0; row < series.rows(); ++row) {
      const Estimate estimate = series.at(row, panel.y_label);
      const double when =
          time != nullptr ? series.time(row, time->name) : static_cast<double>(series.step(row));
      thinned.add(when, estimate.mean, std::isnan(estimate.error) ? 0 : estimate.error);
    }
    panel.curves.push_back(thinned.curve(label));
  }
}

}  // namespace

void write_mean_series(const Sweep& sweep, const Journal& journal, const Summary& summary,
                       const std::filesystem::path& folder) {
  const SweepGrid& grid = sweep.grid();
  CsvWriter table(folder / "series.csv", needs_utf8_mark(grid));
  write_key_names(table, grid);
  table.text("step");
  for (const std::string& name : summary.observables) {
    table.text(name + "_mean").text(name + "_stderr");
  }
  table.end_row();
  const Observable* const time = time_of(sweep);
  CurveFigure figure{sweep.spec().model + ", mean of " + counted(sweep.replicas(), "replica"),
                     time != nullptr ? time->label() : "step"};
  for (const std::string& name : plotted_observables(sweep, summary)) {
    figure.panels.push_back({name});
  }

  const uint64_t drawn_every = (grid.points() + most_series_curves - 1) / most_series_curves;
  for (uint64_t point = 0; point < grid.points(); ++point) {
    const PointSeries series(sweep, journal, point);
    for (uint64_t row = 0; row < series.rows(); ++row) {
      write_keys(table, grid, point);
      table.integer(static_cast<int64_t>(series.step(row)));
      for (const std::string& name : summary.observables) {
        const Estimate estimate = series.at(row, name);
        table.number(estimate.mean).number(estimate.error);
      }
      table.end_row();
    }
    if (point % drawn_every == 0) add_point_curves(figure, series, grid.label(point), time);
  }
  table.commit();
  if (!figure.panels.empty()) draw_or_warn([&] { write_figure(folder / "series.png", figure); });
}

}  // namespace tessera::host
