#include "host/runs/sweep/recorder.hpp"

#include "host/base/names.hpp"

namespace tessera::host {

RunRecorder::RunRecorder(const Sweep& sweep, uint64_t run, const TimeAverage* average,
                         const std::filesystem::path& spool)
    : sweep_(sweep), average_(average), series_(spool), result_{run} {}

uint64_t RunRecorder::next_row(uint64_t step) const {
  const std::optional<uint64_t> every = sweep_.spec().every;
  return every ? next_multiple(step, *every) : never;
}

void RunRecorder::take_row(uint64_t /*step*/, std::span<const double> scalars) {
  series_.append(std::as_bytes(scalars));
}

void RunRecorder::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (outcome.interrupted) return;
  result_.steps = outcome.steps;
  result_.updates = outcome.steps * simulation.info().updates_per_step;
  result_.hash = outcome.hash;
  result_.names = names_of(simulation.info().scalar_observables());
  result_.finals = outcome.observation.scalars;
  result_.series = {
      series_.size() / sizeof(double),
      [this](uint64_t offset, std::span<std::byte> bytes) { series_.read(offset, bytes); }};
  for (size_t index = 0; index < result_.names.size(); ++index) {
    const Moments moments = average_ != nullptr ? average_->moments()[index] : Moments();
    result_.time_means.push_back(moments.mean());
    result_.time_variances.push_back(moments.variance());
  }
  result_.finished = outcome.finished ? 1 : 0;
  for (const std::vector<uint64_t>& steps : outcome.fired) {
    result_.firings.push_back(steps.empty() ? NAN : static_cast<double>(steps.front()));
    result_.firings.push_back(static_cast<double>(steps.size()));
  }
  auto values = outcome.observation.arrays.begin();
  for (const Observable& array : simulation.info().array_observables())
    result_.arrays.push_back({array.name, array.bin_edges, *values++});
  for (const FieldQuery& query : sweep_.mean_fields()) {
    result_.fields.push_back(sample_field(simulation, query));
  }
}

}  // namespace tessera::host
