#include "host/results/video_recorder.hpp"

#include "host/engine/simulation/pictures.hpp"

namespace tessera::host {

uint64_t VideoRecorder::next_visit(uint64_t step) const {
  return trouble_.empty() ? next_multiple(step, interval_) : never;
}

void VideoRecorder::visit(Simulation& simulation) {
  const size_t field = simulation.info().shown_field();
  const Picture frame = picture_of(simulation, whole_view(simulation, field, planned_steps_),
                                   style_of(simulation.info(), field), longest_video_side);
  last_step_ = simulation.steps_done();
  try {
    writer_.add(frame);
  } catch (const Error& error) {
    trouble_ = error.what();
    warn("the video has failed; the run goes on without it");
  }
}

void VideoRecorder::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (trouble_.empty() && last_step_ != outcome.steps) visit(simulation);
  if (!trouble_.empty()) throw failure(trouble_);
  writer_.commit();
}

}  // namespace tessera::host
