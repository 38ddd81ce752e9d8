#include "host/worker/sampling.hpp"

#include <algorithm>
#include <tuple>

#include "host/engine/simulation/space_time.hpp"

namespace tessera::host {
namespace {

// As they are now, even on a line.
template <typename Number>
std::vector<Number> numbers_in(Simulation& simulation, const View& view, const Slice& slice) {
  const tessera_element element = simulation.info().fields[view.field].element;
  std::vector<uint8_t> bytes(view.pixel_count() * element_bytes(element));
  simulation.render(slice.box(simulation.info(), view), bytes.data());
  std::vector<Number> numbers(view.pixel_count());
  for (size_t pixel = 0; pixel < numbers.size(); ++pixel)
    numbers[pixel] = static_cast<Number>(element_at(element, bytes.data(), pixel));
  return numbers;
}

event::Vectors vectors_in(Simulation& simulation, const request::Look& look) {
  constexpr uint64_t longest_side = 128;
  View view = thinned_view(simulation.info(), look.view, longest_side);
  const auto component = [&](size_t field) {
    view.field = field;
    return numbers_in<float>(simulation, view, look.slice);
  };
  return {view.pixels_x, view.pixels_y, component(look.vector[0]), component(look.vector[1])};
}

Frame picture_in(Simulation& simulation, const request::Look& look) {
  const InstanceInfo& info = simulation.info();
  const View& view = look.view;
  if (view.depth > 1) {
    Frame box{simulation.steps_done(), view};
    box.values.resize(view.pixel_count() * element_bytes(info.fields[view.field].element));
    simulation.render(view, box.values.data());
    return box;
  }
  Frame frame = render_frame(simulation, view, look.slice);
  if (!look.overlays) return frame;
  for (const FrameLayer& layer : layers_of(with_overlays(info, *look.overlays), frame.view)) {
    frame.values.resize(layer.end);
    if (layer.field == view.field) continue;
    View of_layer = view;
    of_layer.field = layer.field;
    std::copy_n(render_frame(simulation, of_layer, look.slice).values.begin(),
                layer.end - layer.begin, &frame.values[layer.begin]);
  }
  return frame;
}

bool lies_in(const request::Probe& probe, const InstanceInfo& info) {
  const View whole = probe.slice.picture(info, 0);
  return probe.cell && probe.cell->x < whole.width && probe.cell->y < whole.height &&
         probe.slice.index < probe.slice.count_in(info);
}

}  // namespace

bool suits(const request::Look& look, const InstanceInfo& info) {
  const View& view = look.view;
  const View whole = look.slice.picture(info, view.field);
  const auto is_field = [&](size_t field) { return field < info.fields.size(); };
  return is_field(view.field) && std::ranges::all_of(look.vector, is_field) &&
         (!look.overlays || std::ranges::all_of(*look.overlays, is_field)) &&
         view.x + view.width <= whole.width &&
         (view.y + view.height <= whole.height || info.lattice == Lattice::line) &&
         view.z + view.depth <= info.depth() && look.slice.index < look.slice.count_in(info);
}

event::Frame frame_for(Simulation& simulation, const request::Look& look) {
  const InstanceInfo& info = simulation.info();
  const View& view = look.view;
  event::Frame frame{picture_in(simulation, look), look};
  if (info.lattice == Lattice::line) {
    frame.line = numbers_in<double>(simulation,
                                    {view.field, view.x, 0, view.width, 1, view.pixels_x, 1}, {});
  } else if (look.vector.size() == 2) {
    frame.vectors = vectors_in(simulation, look);
  }
  for (size_t field = 0; lies_in(look.pinned, info) && field < info.fields.size(); ++field) {
    const View cell{field, look.pinned.cell->x, look.pinned.cell->y, 1, 1};
    frame.pinned.push_back(numbers_in<double>(simulation, cell, look.pinned.slice).front());
  }
  return frame;
}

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
    const Frame one = render_frame(simulation, view, slice);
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
