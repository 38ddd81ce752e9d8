#include "host/worker/scenery.hpp"

#include <algorithm>

#include "host/catalog/model/abi.hpp"
#include "host/engine/simulation/pictures.hpp"
#include "host/engine/simulation/usage.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t most_drawn_nodes = 25'000;
constexpr uint64_t most_drawn_arcs = 500'000;

struct Scenery {
  event::Scene scene;
  event::Network network{.offsets = {0}};

  static Scenery& at(void* context) { return *static_cast<Scenery*>(context); }
};

Scenery ask_for_scenery(const Instance& instance, uint64_t most_arcs) {
  Scenery scenery;
  const auto* table = instance.model().extension<tessera_ext_scene>();
  if (table == nullptr || table->struct_size < sizeof *table || table->describe == nullptr)
    return scenery;
  tessera_scene sink{sizeof sink, 0, most_arcs, &scenery};
  sink.scale = [](void* context, double cell_width, const char* unit) {
    Scenery::at(context).scene.cell_width = cell_width;
    Scenery::at(context).scene.unit = text_or_empty(unit);
  };
  sink.arrow = [](void* context, const char* name, double x, double y, const char* unit) {
    Scenery::at(context).scene.arrows.push_back({text_or_empty(name), x, y, text_or_empty(unit)});
  };
  sink.code = [](void* context, const char* field, double first, double last, const char* name,
                 uint32_t color) {
    Scenery::at(context).scene.codes.push_back(
        {text_or_empty(field), first, last, text_or_empty(name), color});
  };
  sink.neighbours = [](void* context, const uint32_t* nodes, uint64_t count) {
    event::Network& network = Scenery::at(context).network;
    network.targets.insert(network.targets.end(), nodes, nodes + count);
    network.offsets.push_back(network.targets.size());
  };
  instance.call_to_the_end(table->describe, &sink);
  return scenery;
}

// A category that is clear lets the backdrop stand for it. Here it is bright, and the rest dull.
Picture marked_start(Simulation& start) {
  constexpr uint64_t longest_side = 2048;
  const InstanceInfo& info = start.info();
  const Field& field = info.fields[info.shown_field()];
  if (!info.backdrop || info.lattice != Lattice::square ||
      std::ranges::count(field.categories, 0, &Category::backdrop_opacity) == 0) {
    return {};
  }
  const Frame frame = render_frame(
      start, thinned_view(info, whole_view(start, info.shown_field(), 0), longest_side));
  Picture picture = draw(info, frame, style_of(info, frame.view.field), frame.shown(), {});
  for (size_t pixel = 0; pixel < frame.view.pixel_count(); ++pixel) {
    const double value = element_at(field.element, frame.values.data(), pixel);
    if (!(value >= 0 && value < field.categories.size())) continue;
    const Category& category = field.categories[static_cast<size_t>(value)];
    uint8_t* const rgb = &picture.rgb[3 * pixel];
    const int grey = (rgb[0] + rgb[1] + rgb[2]) / 3;
    for (int channel = 0; channel < 3; ++channel) {
      const int own = category.color >> (16 - 8 * channel) & 255;
      rgb[channel] = category.backdrop_opacity == 0 ? std::min(255, own * 4 / 3 + rgb[channel] / 4)
                                                    : (grey + rgb[channel]) / 3;
    }
  }
  return picture;
}

}  // namespace

event::Scene scene_of(const Simulation& simulation) {
  return ask_for_scenery(simulation.instance(), 0).scene;
}

std::optional<event::Network> network_of(Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  const uint64_t nodes = info.cell_count();
  if (!info.is_network() || nodes > most_drawn_nodes) return std::nullopt;
  event::Network network = ask_for_scenery(simulation.instance(), most_drawn_arcs).network;
  if (network.offsets.size() != nodes + 1 ||
      std::ranges::any_of(network.targets, [&](uint32_t node) { return node >= nodes; })) {
    return std::nullopt;
  }
  View picture{0, 0, 0, info.picture_width, info.picture_height};
  picture.mode = TESSERA_VIEW_PLACES;
  std::vector<int64_t> at_places(picture.pixel_count());
  simulation.render(picture, at_places.data());
  network.places.resize(nodes);
  for (size_t place = 0; place < at_places.size(); ++place) {
    if (static_cast<uint64_t>(at_places[place]) < nodes) network.places[at_places[place]] = place;
  }
  const auto& graph = simulation.instance().provenance().graph;
  for (uint64_t node = 0; node < nodes; ++node)
    network.ids.push_back(graph ? std::string(graph->id(node)) : std::to_string(node));
  return network;
}

event::Considered considered(const LoadedModel& model, const request::Consider& consider,
                             const Timeline* present) {
  event::Considered answer;
  try {
    answer.unused = usage_of(model, consider.values, consider.inputs).unused;
    if (!consider.with_preview || present == nullptr) return answer;
    Setup setup = present->simulation().instance().setup();
    setup.values = consider.values;
    setup.inputs = consider.inputs;
    setup.backend = model.descriptor().backends.front();
    setup.flags = 0;
    setup.log = [&](LogLevel /*level*/, const std::string& message) { answer.remark = message; };
    WholeSimulation start(model, setup);
    answer.preview = marked_start(start);
  } catch (const Error& error) {
    answer.remark = error.what();
  }
  return answer;
}

}  // namespace tessera::host
