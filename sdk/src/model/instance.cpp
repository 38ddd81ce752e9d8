#include "src/model/instance.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace {

/// `defaults`, overwritten by as much as the host's struct holds.
template <class Struct>
Struct completed(const Struct& given, Struct defaults) {
  std::memcpy(&defaults, &given, std::min<std::size_t>(given.struct_size, sizeof defaults));
  defaults.struct_size = sizeof defaults;
  return defaults;
}

thread_local std::vector<tessera::ScenePart> described_scene;

}  // namespace

void tessera::describe_scene(ScenePart part) { described_scene.push_back(std::move(part)); }

tessera_instance::tessera_instance(const tessera::Model& model, const tessera_setup& given)
    : description(model.description),
      setup{tessera::Values(description, {given.values, given.value_count}),
            tessera::Host(*given.host),
            given.backend,
            static_cast<int>(given.device),
            given.seed,
            given.replica,
            (given.flags & TESSERA_SETUP_PLAIN) != 0,
            (given.flags & TESSERA_SETUP_BANDED) != 0} {
  if ((description.data().backends & setup.backend) == 0) {
    throw tessera::Error(TESSERA_UNSUPPORTED, "this plugin was built without that back end");
  }
  if (setup.banded && !description.data().bands) {
    throw tessera::Error(TESSERA_UNSUPPORTED, "this model cannot be split into bands");
  }
  described_scene.clear();
  simulation = model.create(setup);
  scene = std::exchange(described_scene, {});
  outputs = simulation->outputs();

  info_.struct_size = sizeof info_;
  info_.rank = static_cast<std::uint32_t>(outputs.shape.size());
  info_.shape = outputs.shape.data();
  info_.picture_width = outputs.picture_width;
  info_.picture_height = outputs.picture_height;
  info_.fields = output_descriptors_.list(outputs.fields);
  info_.field_count = outputs.fields.size();
  info_.observables = output_descriptors_.list(outputs.observables);
  info_.observable_count = outputs.observables.size();
  info_.updates_per_step = outputs.updates_per_step;
  info_.lattice = outputs.lattice;
  if (const tessera::Backdrop& backdrop = outputs.backdrop; !backdrop.pixels.empty()) {
    info_.backdrop = output_descriptors_.keep(tessera_backdrop{
        sizeof(tessera_backdrop), 0, backdrop.width, backdrop.height, backdrop.pixels.data()});
  }
}

const tessera_instance_info* tessera_instance::info() {
  described_values_ = setup.values.all();
  value_descriptors_ = {};
  info_.values = value_descriptors_.list(described_values_);
  info_.memory_bytes = simulation->memory_bytes();
  kernels_ = simulation->kernels_in_use();
  info_.kernels = kernels_.empty() ? nullptr : kernels_.c_str();
  return &info_;
}

void tessera_instance::check_region(std::uint64_t field, std::uint64_t x, std::uint64_t y,
                                    std::uint64_t width, std::uint64_t height,
                                    bool of_nodes) const {
  if (field >= outputs.fields.size()) throw tessera::invalid("there is no field number ", field);
  const std::uint64_t columns = of_nodes ? outputs.shape[0] : outputs.picture_width;
  const std::uint64_t rows = of_nodes ? 1 : outputs.picture_height;
  if (width == 0 || height == 0 || x >= columns || y >= rows || width > columns - x ||
      height > rows - y) {
    throw tessera::invalid("a region of ", width, " x ", height, " at ", x, ",", y,
                           " does not lie within ", columns, " x ", rows);
  }
}

void tessera_instance::check_planes(std::uint64_t z, std::uint64_t depth) const {
  const std::uint64_t planes = outputs.shape.size() == 3 ? outputs.shape[0] : 1;
  if (depth == 0 || z >= planes || depth > planes - z) {
    throw tessera::invalid("a depth of ", depth, " at z = ", z, " does not lie within ", planes);
  }
}

tessera_view tessera_instance::checked(const tessera_view& given) const {
  const tessera_view view = completed(given, {.depth = 1, .pixels_z = 1});
  if (view.mode > TESSERA_VIEW_PLACES ||
      (view.mode != TESSERA_VIEW_PICTURE && outputs.shape.size() != 1)) {
    throw tessera::Error(TESSERA_UNSUPPORTED, "this model does not offer that kind of view");
  }
  const bool of_nodes = view.mode == TESSERA_VIEW_NODES;
  check_region(view.field, view.x, view.y, view.width, view.height, of_nodes);
  check_planes(view.z, view.depth);
  constexpr std::uint64_t kMostPixels = std::uint64_t{1} << 32;
  if (view.pixels_x == 0 || view.pixels_y == 0 || view.pixels_x > kMostPixels ||
      view.pixels_y > kMostPixels ||
      (of_nodes && (view.pixels_x != view.width || view.pixels_y != 1))) {
    throw tessera::invalid("this view cannot have ", view.pixels_x, " x ", view.pixels_y,
                           " pixels");
  }
  if (view.pixels_z == 0 || view.pixels_z > (outputs.shape.size() == 3 ? kMostPixels : 1)) {
    throw tessera::invalid("this view cannot have ", view.pixels_z, " planes of pixels");
  }
  return view;
}

tessera_patch tessera_instance::checked(const tessera_patch& given) const {
  const tessera_patch patch = completed(given, {.depth = 1});
  check_planes(patch.z, patch.depth);
  check_region(patch.field, patch.x, patch.y, patch.width, patch.height, false);
  const tessera::Field::Data& field = outputs.fields[patch.field].data();
  if ((field.flags & TESSERA_FIELD_WRITABLE) == 0) {
    throw tessera::invalid("the field '", field.name, "' cannot be written");
  }
  return patch;
}

void tessera::report_outcome(const Outcome& outcome, std::uint64_t asked,
                             tessera_outcome& reported) {
  reported.steps_done = outcome.steps_done;
  reported.finished = outcome.finished ? 1 : 0;
  if (outcome.steps_done < asked && !outcome.finished) throw Error(TESSERA_CANCELLED, "cancelled");
}
