#include "host/results/pictures.hpp"

#include <algorithm>

#include "host/catalog/model/style.hpp"

namespace tessera::host {

Picture picture_of(Simulation& simulation, size_t field, uint64_t longest_side) {
  const InstanceInfo& info = simulation.info();
  const auto divided_up = [](uint64_t total, uint64_t part) { return (total + part - 1) / part; };
  View view{field, 0, 0, info.picture_width, info.picture_height};
  const uint64_t factor = divided_up(std::max(view.width, view.height), longest_side);
  view.pixels_x = divided_up(view.width, factor);
  view.pixels_y = divided_up(view.height, factor);
  std::vector<std::byte> values(view.pixels_x * view.pixels_y *
                                element_bytes(info.fields.at(field).element));
  simulation.render(view, values.data());
  const tessera_backdrop backdrop = info.backdrop ? info.backdrop->abi() : tessera_backdrop{};
  return colorize(style_of(info, field), {values.data(), view.pixels_x, view.pixels_y},
                  {info.backdrop ? &backdrop : nullptr, view.width, view.height});
}

uint64_t VideoRecorder::next_visit(uint64_t step) const {
  return trouble_.empty() ? next_multiple(step, interval_) : never;
}

void VideoRecorder::visit(Simulation& simulation) {
  const Picture frame = picture_of(simulation, simulation.info().shown_field(), longest_video_side);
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
