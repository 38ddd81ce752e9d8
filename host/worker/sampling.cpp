#include "host/worker/sampling.hpp"

#include <algorithm>

#include "host/worker/protocol/frame_colors.hpp"

namespace tessera::host {

event::Frame render_frame(Simulation& simulation, const View& view) {
  check_view(simulation.info(), view);
  event::Frame frame{simulation.steps_done(), view};
  frame.values.resize(view.pixels_x * view.pixels_y *
                      element_bytes(simulation.info().fields[view.field].element));
  simulation.render(view, frame.values.data());
  return frame;
}

std::optional<event::Reading> read_cell(Simulation& simulation, request::Cell cell) {
  const InstanceInfo& info = simulation.info();
  if (cell.x >= info.picture_width || cell.y >= info.picture_height) return std::nullopt;
  event::Reading reading{cell};
  View view{.x = cell.x, .y = cell.y, .width = 1, .height = 1};
  if (info.is_network()) {
    int64_t node = -1;
    view.mode = TESSERA_VIEW_PLACES;
    simulation.render(view, &node);
    if (node < 0) return reading;
    const auto& graph = simulation.instance().provenance().graph;
    reading.node = graph ? std::string(graph->id(node)) : std::to_string(node);
    view.mode = TESSERA_VIEW_PICTURE;
  }
  for (view.field = 0; view.field < info.fields.size(); ++view.field) {
    const event::Frame one = render_frame(simulation, view);
    reading.values.push_back(element_at(info.fields[view.field].element, one.values.data(), 0));
  }
  return reading;
}

Picture picture_for(Simulation& simulation, const request::Save& save, uint64_t longest_side) {
  View view = save.region;
  const uint64_t side = std::max({view.width, view.height, longest_side});
  view.pixels_x = std::max<uint64_t>(1, view.width * longest_side / side);
  view.pixels_y = std::max<uint64_t>(1, view.height * longest_side / side);
  const event::Frame frame = render_frame(simulation, view);
  const InstanceInfo& info = simulation.info();
  return color_frame(info, chosen_style(info, view.field, save.palette, save.range), frame);
}

}  // namespace tessera::host
