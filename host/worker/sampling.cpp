#include "host/worker/sampling.hpp"

#include <tuple>

#include "host/engine/simulation/space_time.hpp"

namespace tessera::host {

std::optional<event::Reading> read_cell(Simulation& simulation, request::Cell cell,
                                        const Slice& slice) {
  const InstanceInfo& info = simulation.info();
  const View whole = whole_view(simulation, 0, simulation.steps_done(), slice);
  if (cell.x >= whole.width || cell.y >= whole.height || slice.index >= slice.count_in(info))
    return std::nullopt;
  if (const SpaceTime* past = simulation.space_time())
    std::tie(cell.x, cell.y) = past->source_of(cell.x, cell.y);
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
    const event::Frame one = render_frame(simulation, view, slice);
    reading.values.push_back(element_at(info.fields[view.field].element, one.values.data(), 0));
  }
  return reading;
}

Picture picture_for(Simulation& simulation, const request::Save& save, uint64_t longest_side) {
  return picture_of(simulation, save.region,
                    chosen_style(simulation.info(), save.region.field, save.palette, save.range),
                    longest_side, save.slice);
}

}  // namespace tessera::host
