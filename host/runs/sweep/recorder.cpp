#include "host/runs/sweep/recorder.hpp"

#include <algorithm>

#include "host/base/names.hpp"

namespace tessera::host {

RunRecorder::RunRecorder(const Sweep& sweep, uint64_t run, const Simulation& simulation)
    : sweep_(sweep),
      average_(sweep.spec().average_from.value_or(never),
               std::vector<Moments>(simulation.info().scalar_observables().size())),
      result_{run} {}

uint64_t RunRecorder::next_row(uint64_t step) const {
  const RunSpec& spec = sweep_.spec();
  return std::min(spec.every ? next_multiple(step, *spec.every) : never, average_.next_row(step));
}

void RunRecorder::take_row(uint64_t step, std::span<const double> scalars) {
  const RunSpec& spec = sweep_.spec();
  if (spec.every && step % *spec.every == 0) {
    result_.series.insert(result_.series.end(), scalars.begin(), scalars.end());
  }
  if (step >= average_.first_step()) average_.take_row(step, scalars);
}

void RunRecorder::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (outcome.interrupted) return;
  result_.steps = outcome.steps;
  result_.updates = outcome.steps * simulation.info().updates_per_step;
  result_.hash = outcome.hash;
  result_.names = names_of(simulation.info().scalar_observables());
  result_.finals = outcome.observation.scalars;
  for (const Moments& moments : average_.moments()) {
    result_.time_means.push_back(moments.mean());
    result_.time_variances.push_back(moments.variance());
  }
  for (const FieldQuery& query : sweep_.mean_fields()) {
    result_.fields.push_back(sample_field(simulation, query));
  }
}

}  // namespace tessera::host
