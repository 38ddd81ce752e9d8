// Views and patches of a volume, whole and in bands, against its cells as results store them.
#include <fmt/format.h>

#include <cmath>

#include "host/catalog/model/slice.hpp"
#include "host/engine/bands/banded_simulation.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {
namespace {

std::vector<double> cells_in(Simulation& simulation, const View& box) {
  const tessera_element element = simulation.info().fields[box.field].element;
  std::vector<std::byte> pixels(box.pixel_count() * element_bytes(element) + render_margin);
  simulation.render(box, pixels.data());
  std::vector<double> cells(box.pixel_count());
  for (size_t index = 0; index < cells.size(); ++index)
    cells[index] = element_at(element, pixels.data(), index);
  return cells;
}

View whole_box(const InstanceInfo& info, size_t field) {
  return {.field = field,
          .width = info.picture_width,
          .height = info.picture_height,
          .depth = info.depth()};
}

// It touches no face, where there is room for that.
View inner_box(const InstanceInfo& info, size_t field) {
  const View all = whole_box(info, field);
  return {.field = field,
          .x = all.width / 3,
          .y = all.height / 4,
          .width = (all.width + 1) / 2,
          .height = (all.height + 1) / 2,
          .z = all.depth / 5,
          .depth = (all.depth + 1) / 2};
}

// Where cell `index` of the box is in the whole volume.
uint64_t place_of(const InstanceInfo& info, const View& box, uint64_t index) {
  const uint64_t row = index / box.width;
  return ((box.z + row / box.height) * info.picture_height + box.y + row % box.height) *
             info.picture_width +
         box.x + index % box.width;
}

void examine_views(Simulation& simulation, size_t field, const char* held) {
  const InstanceInfo& info = simulation.info();
  const std::vector<double> all = cells_in(simulation, whole_box(info, field));
  std::vector<View> boxes{inner_box(info, field)};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const uint64_t count = Slice{axis}.count_in(info);
    for (const uint64_t index : {uint64_t{0}, count / 2, count - 1}) {
      const Slice slice{axis, index};
      boxes.push_back(slice.box(info, slice.picture(info, field)));
    }
  }
  for (const View& box : boxes) {
    std::vector<double> expected(box.pixel_count());
    for (size_t index = 0; index < expected.size(); ++index)
      expected[index] = all[place_of(info, box, index)];
    if (same_bits(expected, cells_in(simulation, box))) continue;
    throw failure(fmt::format(
        "{}the {} x {} x {} cells of '{}' at {},{},{} are not the whole view's", held, box.width,
        box.height, box.depth, info.fields[field].name, box.x, box.y, box.z));
  }
}

// The values are the field's own from elsewhere, so it can hold them.
void examine_patch(Simulation& simulation, size_t field, const char* held) {
  const InstanceInfo& info = simulation.info();
  const std::vector<double> before = cells_in(simulation, whole_box(info, field));
  const View box = inner_box(info, field);
  Patch patch{field, box.x, box.y, box.width, box.height, {}, box.z, box.depth};
  std::vector<double> expected = before;
  for (uint64_t index = 0; index < box.pixel_count(); ++index) {
    const double value = index % 7 == 6 ? NAN : before[tessera_hash_mix(index) % before.size()];
    patch.values.push_back(value);
    if (!std::isnan(value)) expected[place_of(info, box, index)] = value;
  }
  simulation.write(patch);
  if (same_bits(expected, cells_in(simulation, whole_box(info, field)))) return;
  throw failure(
      fmt::format("{}a patch of {} x {} x {} cells at {},{},{} in '{}' reads back otherwise", held,
                  box.width, box.height, box.depth, box.x, box.y, box.z, info.fields[field].name));
}

void examine_volume(Simulation&& simulation, uint64_t steps, const char* held) {
  simulation.step(steps);
  const std::vector<Field>& fields = simulation.info().fields;
  for (size_t field = 0; field < fields.size(); ++field) {
    examine_views(simulation, field, held);
    if (fields[field].has(TESSERA_FIELD_WRITABLE) && simulation.model().offers(TESSERA_EXT_WRITE))
      examine_patch(simulation, field, held);
  }
}

}  // namespace

Verdict check_volume(const Subject& subject) {
  bool has_volume = false;
  const Verdict verdict = subject.for_each_trial([&](const Trial& trial) {
    if (!trial.is_volume) return;
    has_volume = true;
    examine_volume(trial.start(), trial.steps, "");
    if (!subject.descriptor().offers(TESSERA_EXT_BANDS)) return;
    std::unique_ptr<Instance> instance = make_banded_instance(trial.model, trial.setup, nullptr);
    const BandNeeds needs{band_layout(*instance), instance->info().depth(), trial.setup.backend};
    if (needs.rows < ghost_rows(needs.layout, 1)) return;
    examine_volume(
        BandedSimulation(std::move(instance), trial.setup, {2 * least_working_memory(needs)}),
        trial.steps, "in bands, ");
  });
  return has_volume || verdict.kind == Verdict::Kind::skipped ? verdict : skipped("it is not 3D");
}

}  // namespace tessera::host
