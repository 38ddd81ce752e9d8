#include "host/engine/simulation/pictures.hpp"

#include <algorithm>

#include "host/engine/simulation/space_time.hpp"

namespace tessera::host {
namespace {

uint64_t parts_of(uint64_t total, uint64_t part) { return (total + part - 1) / part; }

// The view's first rows, as far as they show steps up to this one; at least one.
View until_step(View view, uint64_t step) {
  const uint64_t steps = std::clamp(step + 1, view.y + 1, view.y + view.height) - view.y;
  const uint64_t rows = parts_of(steps * view.pixels_y, view.height);
  view.height = std::max<uint64_t>(1, rows * view.height / view.pixels_y);
  view.pixels_y = rows;
  return view;
}

}  // namespace

Frame render_frame(Simulation& simulation, const View& view, const Slice& slice) {
  const SpaceTime* const past = simulation.space_time();
  View in_space = slice.box(simulation.info(), view);
  if (past != nullptr && view.height > 0) {
    in_space.y = 0;
    in_space.height = 1;
  }
  check_view(simulation.info(), in_space);
  Frame frame{simulation.steps_done(),
              past != nullptr ? until_step(view, simulation.steps_done()) : view};
  const std::vector<FrameLayer> layers = layers_of(simulation.info(), frame.view);
  frame.values.resize(layers.back().end);
  for (const FrameLayer& layer : layers) {
    View of_layer = view;
    of_layer.field = layer.field;
    if (past != nullptr) {
      past->render(of_layer, frame.view.pixels_y, &frame.values[layer.begin]);
    } else {
      simulation.render(slice.box(simulation.info(), of_layer), &frame.values[layer.begin]);
    }
  }
  return frame;
}

View whole_view(Simulation& simulation, size_t field, uint64_t last_step, const Slice& slice) {
  View whole = slice.picture(simulation.info(), field);
  // No run gets so far, and views that long would overflow.
  const uint64_t steps = std::min(last_step, uint64_t{1} << 48) + 1;
  if (simulation.space_time() != nullptr) whole.pixels_y = whole.height = steps;
  return whole;
}

View thinned_view(const InstanceInfo& info, View cells, uint64_t longest_side) {
  const bool is_line = info.lattice == Lattice::line;
  const uint64_t factor = parts_of(std::max(cells.width, is_line ? 1 : cells.height), longest_side);
  const uint64_t stride = is_line ? SpaceTime::stride_at(cells.height - 1) : factor;
  cells.pixels_x = parts_of(cells.width, factor);
  cells.pixels_y = parts_of(cells.height, stride);
  if (is_line) cells.height = cells.pixels_y * stride;
  return cells;
}

Picture picture_of(Simulation& simulation, const View& cells, const FieldStyle& style,
                   uint64_t longest_side, const Slice& slice) {
  const InstanceInfo& info = simulation.info();
  const View view = thinned_view(info, cells, longest_side);
  const Frame frame = render_frame(simulation, view, slice);
  Picture picture = draw(info, frame, style, frame.shown(), hexagons_for(view, longest_side),
                         simulation.instance().setup().threads->sharing());
  picture.height += view.pixels_y - frame.view.pixels_y;
  picture.rgb.resize(picture.width * picture.height * 3, blank_level);
  return picture;
}

Picture picture_of(Simulation& simulation, size_t field, const Slice& slice) {
  return picture_of(simulation, whole_view(simulation, field, simulation.steps_done(), slice),
                    style_of(simulation.info(), field), longest_picture_side, slice);
}

}  // namespace tessera::host
