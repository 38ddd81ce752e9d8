#include "host/results/video_recorder.hpp"

#include "host/engine/simulation/pictures.hpp"

namespace tessera::host {

uint64_t VideoRecorder::next_visit(uint64_t step) const {
  return failed_ ? never : next_multiple(step, interval_);
}

void VideoRecorder::visit(Simulation& simulation) {
  const size_t field = simulation.info().shown_field();
  Picture frame = picture_of(simulation, whole_view(simulation, field, planned_steps_, slice_),
                             style_of(simulation.info(), field), longest_video_side, slice_);
  last_step_ = simulation.steps_done();
  const uint64_t bytes = frame.rgb.size();
  try {
    backlog_.add(bytes, [this, frame = std::move(frame)] { writer_.add(frame); });
  } catch (const Error&) {
    failed_ = true;
    warn("the video has failed; the run goes on without it");
  }
}

void VideoRecorder::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (!failed_ && last_step_ != outcome.steps) visit(simulation);
  backlog_.wait();
  writer_.commit();
}

void VideoRecorder::fail(const Simulation& /*simulation*/, const Divergence& /*divergence*/) {
  try {
    backlog_.wait();
    if (!exists(path_)) writer_.commit();
  } catch (const Error& error) {
    warn(error.what());
  }
}

}  // namespace tessera::host
