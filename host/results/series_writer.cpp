#include "host/results/series_writer.hpp"

#include <fmt/format.h>

#include "host/base/names.hpp"

namespace tessera::host {

SeriesWriter::SeriesWriter(const OutputFolder& folder, const Simulation& simulation, uint64_t every)
    : figure_(folder.stage("series.png")),
      every_(every),
      scalars_(simulation.info().scalar_observables()),
      time_column_(simulation.info().time_column()),
      csv_(folder.stage("series.csv")),
      curves_(scalars_.size()) {
  csv_.text("step");
  for (const Observable& scalar : scalars_) csv_.text(scalar.name);
  csv_.end_row();
}

uint64_t SeriesWriter::next_row(uint64_t step) const { return next_multiple(step, every_); }

void SeriesWriter::take_row(uint64_t step, std::span<const double> scalars) {
  csv_.integer(static_cast<int64_t>(step));
  const double when = time_column_ ? scalars[*time_column_] : static_cast<double>(step);
  for (size_t index = 0; index < scalars.size(); ++index) {
    csv_.number(scalars[index]);
    curves_[index].add(when, scalars[index]);
  }
  csv_.end_row();
  last_step_ = step;
}

void SeriesWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (last_step_ != outcome.steps) take_row(outcome.steps, outcome.observation.scalars);
  commit(simulation.model().name);
}

void SeriesWriter::fail(const Simulation& simulation, const Divergence& divergence) {
  commit(fmt::format("{}, failed after step {}", simulation.model().name, divergence.step));
}

void SeriesWriter::commit(const std::string& title) {
  csv_.commit();
  if (scalars_.size() == (time_column_ ? 1 : 0)) return;
  try {
    draw(title);
  } catch (const Error& error) {
    warn(fmt::format("series.png was not drawn: {}", error.what()));
  }
}

void SeriesWriter::draw(const std::string& title) const {
  constexpr std::string_view error_suffix = "_stderr";
  CurveFigure figure{title, time_column_ ? scalars_[*time_column_].label() : "step"};
  for (size_t index = 0; index < scalars_.size(); ++index) {
    const Observable& scalar = scalars_[index];
    if (scalar.is_time()) continue;
    const std::string_view name = scalar.name;
    if (name.ends_with(error_suffix) &&
        index_of(scalars_, name.substr(0, name.size() - error_suffix.size()))) {
      continue;
    }
    figure.panels.push_back({scalar.label(), {curves_[index].curve()}});
  }
  write_figure(figure_, figure);
}

}  // namespace tessera::host
