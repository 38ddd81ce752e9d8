#include "host/runs/sweep/mean_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/pictures/thinned_series.hpp"
#include "host/runs/sweep/figures.hpp"

namespace tessera::host {
namespace {

/// Rows at the multiples of --every, and at the step where the longest run ended. A block of them
/// is in memory at a time.
class PointSeries {
 public:
  PointSeries(const Sweep& sweep, const Journal& journal, uint64_t point)
      : sweep_(sweep), journal_(journal), point_(point), every_(sweep.spec().every.value_or(1)) {
    for_each_good_run(sweep, journal, point, [&](const RunResult& result) {
      names_ = result.names;
      last_step_ = std::max(last_step_, result.steps);
    });
  }

  [[nodiscard]] uint64_t rows() const {
    return names_.empty() ? 0 : (last_step_ + every_ - 1) / every_ + 1;
  }
  [[nodiscard]] uint64_t step(uint64_t row) const { return std::min(row * every_, last_step_); }

  // Rows are asked for in order.

  [[nodiscard]] Estimate at(uint64_t row, const std::string& name) {
    const std::optional<size_t> cell = loaded_cell(row, name);
    return cell ? cells_[*cell] : Estimate();
  }

  /// The clock of a run that has finished stands still, so this is that of the longest.
  [[nodiscard]] double time(uint64_t row, const std::string& name) {
    const std::optional<size_t> cell = loaded_cell(row, name);
    return cell ? of_longest_[*cell] : NAN;
  }

 private:
  std::optional<size_t> loaded_cell(uint64_t row, const std::string& name) {
    const size_t column = std::find(names_.begin(), names_.end(), name) - names_.begin();
    if (column == names_.size()) return std::nullopt;
    if (row * names_.size() >= first_cell_ + cells_.size()) load_from(row);
    return row * names_.size() + column - first_cell_;
  }

  void load_from(uint64_t row) {
    constexpr uint64_t most_cells = uint64_t{1} << 16;
    constexpr uint64_t most_kept_values = uint64_t{1} << 23;
    const uint64_t cells_in_a_block =
        sweep_.quantiles().empty() ? most_cells
                                   : std::min(most_cells, most_kept_values / sweep_.replicas());
    first_cell_ = row * names_.size();
    cells_.resize(std::min(rows() - row, 1 + cells_in_a_block / names_.size()) * names_.size());
    std::vector samples(cells_.size(), ReplicaSample(sweep_.quantiles()));
    std::vector<double> values(cells_.size());
    for_each_good_run(sweep_, journal_, point_, [&](const RunResult& result) {
      const uint64_t size = result.series.size;
      const auto stored = std::span(values).first(
          std::min<uint64_t>(values.size(), size - std::min(size, first_cell_)));
      if (!stored.empty()) {
        result.series.bytes(first_cell_ * sizeof(double), std::as_writable_bytes(stored));
      }
      for (size_t cell = 0; cell < cells_.size(); ++cell) {
        if (cell >= stored.size()) values[cell] = result.finals.at(cell % names_.size());
        samples[cell].add(values[cell]);
      }
      if (result.steps == last_step_) of_longest_ = values;
    });
    std::ranges::transform(samples, cells_.begin(), &ReplicaSample::estimate);
  }

  const Sweep& sweep_;
  const Journal& journal_;
  uint64_t point_;
  uint64_t every_;
  uint64_t last_step_ = 0;
  std::vector<std::string> names_;
  uint64_t first_cell_ = 0;
  std::vector<Estimate> cells_;
  std::vector<double> of_longest_;
};

}  // namespace

void write_mean_series(const Sweep& sweep, const Journal& journal, const Summary& summary,
                       const OutputFolder& folder, bool with_figure) {
  const SweepGrid& grid = sweep.grid();
  SweepTable table(sweep, folder, "series.csv", {"step"},
                   estimate_columns(sweep, summary.observables));

  const Observable* const time = time_of(sweep);
  CurveFigure figure{title_of(sweep, true), time != nullptr ? time->label() : "step"};
  for (const std::string& name : plotted_observables(sweep, summary)) {
    if (with_figure) figure.panels.push_back({name});
  }

  const uint64_t drawn_every = (grid.points() + most_curves - 1) / most_curves;
  if (drawn_every > 1 && !figure.panels.empty())
    note(fmt::format("series.png shows one in {} of the {} points", drawn_every, grid.points()));
  for (uint64_t point = 0; point < grid.points(); ++point) {
    PointSeries series(sweep, journal, point);
    std::vector<ThinnedSeries> curves(point % drawn_every == 0 ? figure.panels.size() : 0);
    for (uint64_t row = 0; row < series.rows(); ++row) {
      table.keys(point).integer(static_cast<int64_t>(series.step(row)));
      for (const std::string& name : summary.observables) table.estimate(series.at(row, name));
      table.end_row();
      const double when =
          time != nullptr ? series.time(row, time->name) : static_cast<double>(series.step(row));
      for (size_t panel = 0; panel < curves.size(); ++panel) {
        const Estimate estimate = series.at(row, figure.panels[panel].y_label);
        curves[panel].add(when, estimate.mean, estimate.band());
      }
    }
    for (size_t panel = 0; panel < curves.size(); ++panel) {
      figure.panels[panel].curves.push_back(curves[panel].curve(grid.label(point)));
    }
  }
  table.commit();
  if (!figure.panels.empty())
    draw_or_warn([&] { write_figure(folder.stage("series.png"), figure); });
}

void write_run_series(const Sweep& sweep, const Journal& journal, const Summary& summary,
                      const OutputFolder& folder) {
  constexpr uint64_t rows_in_a_block = 4096;
  SweepTable table(sweep, folder, "run_series.csv", {"replica", "step"}, summary.observables);
  const uint64_t every = sweep.spec().every.value_or(1);
  std::vector<double> block;
  for (uint64_t run = 0; run < sweep.runs(); ++run) {
    if (!journal.is_done(run)) continue;
    const RunResult result = journal.read(run);
    const size_t width = result.names.size();
    std::vector<size_t> columns;
    for (const std::string& name : summary.observables)
      columns.push_back(std::ranges::find(result.names, name) - result.names.begin());
    const auto write_row = [&](uint64_t step, const double* values) {
      table.keys(run / sweep.replicas()).verbatim(std::to_string(sweep.replica_of(run)));
      table.integer(static_cast<int64_t>(step));
      for (const size_t column : columns) table.number(column < width ? values[column] : NAN);
      table.end_row();
    };
    const uint64_t rows = width == 0 ? 0 : result.series.size / width;
    for (uint64_t row = 0; row < rows; ++row) {
      if (row % rows_in_a_block == 0) {
        block.resize(std::min(rows_in_a_block, rows - row) * width);
        result.series.bytes(row * width * sizeof(double), std::as_writable_bytes(std::span(block)));
      }
      write_row(row * every, &block[row % rows_in_a_block * width]);
    }
    if (result.steps % every != 0) write_row(result.steps, result.finals.data());
  }
  table.commit();
}

}  // namespace tessera::host
