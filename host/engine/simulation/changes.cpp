#include "host/engine/simulation/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr int64_t patch_side = 1024;
constexpr int64_t volume_patch_side = 64;

Values changed_values(const Simulation& simulation, const std::vector<Setting>& settings) {
  const ModelDescriptor& model = simulation.model();
  Values values = simulation.info().values;
  apply_settings(model, settings, values);
  for (const Setting& setting : settings) {
    for (const size_t index : parameters_named(model, setting.name)) {
      if (model.parameters[index].is_live()) continue;
      std::vector<Parameter> live = model.parameters;
      std::erase_if(live, [](const Parameter& parameter) { return !parameter.is_live(); });
      const std::string others =
          live.empty() ? "nor can any other" : "these can: " + join(names_of(live));
      throw located(setting.source, bad_input(fmt::format("{} cannot change during a run; {}",
                                                          setting.name, others)));
    }
  }
  return values;
}

size_t painted_field(const InstanceInfo& info, const Stroke& stroke) {
  if (stroke.z.has_value() != info.is_volume()) {
    throw bad_input(stroke.z ? "the model is not 3D, so a stroke has no z"
                             : "the model is 3D, so a stroke needs z");
  }
  std::vector<Field> writable = info.fields;
  std::erase_if(writable, [](const Field& field) { return !field.has(TESSERA_FIELD_WRITABLE); });
  const auto index = index_of(info.fields, stroke.field);
  if (index && index_of(writable, stroke.field)) return *index;
  throw bad_input(fmt::format("there is no field {} that can be painted; {}", excerpt(stroke.field),
                              suggest(stroke.field, names_of(writable))));
}

double painted_value(const Field& field, const Stroke& stroke) {
  if (!stroke.category.empty()) {
    if (const auto index = index_of(field.categories, stroke.category)) {
      return static_cast<double>(*index);
    }
    throw bad_input(fmt::format("{} has no category {}; {}", field.name, excerpt(stroke.category),
                                suggest(stroke.category, names_of(field.categories))));
  }
  const auto count = static_cast<double>(field.categories.size());
  if (count > 0 &&
      (stroke.value < 0 || stroke.value >= count || stroke.value != std::floor(stroke.value))) {
    throw bad_input(fmt::format("{} cannot be painted with {}; it takes 0 to {} ({})", field.name,
                                format_number(stroke.value), count - 1,
                                join(names_of(field.categories))));
  }
  return stroke.value;
}

// Without a division, whole-number coordinates give exact answers on every machine.
bool within_reach(const Stroke& stroke, Lattice lattice, int64_t x, int64_t y, int64_t z,
                  double reach) {
  const bool hexagonal = lattice == Lattice::hexagonal;
  const double shift = hexagonal ? 0.5 : 0;
  const double row_squared = hexagonal ? 0.75 : 1;
  const auto from_start = [&](int64_t column, int64_t row, int64_t plane) {
    return std::array{static_cast<double>(column - stroke.x) + shift * ((row & 1) - (stroke.y & 1)),
                      static_cast<double>(row - stroke.y),
                      static_cast<double>(plane - stroke.z.value_or(0))};
  };
  const auto squared = [&](double across, double down, double through) {
    return across * across + row_squared * down * down + through * through;
  };
  const auto [dx, dy, dz] = from_start(stroke.to_x, stroke.to_y, stroke.to_z);
  const auto [px, py, pz] = from_start(x, y, z);
  const double along = px * dx + row_squared * py * dy + pz * dz;
  if (along <= 0) return squared(px, py, pz) <= reach * reach;
  if (along >= squared(dx, dy, dz)) return squared(px - dx, py - dy, pz - dz) <= reach * reach;
  return squared(py * dz - pz * dy, px * dy - py * dx, pz * dx - px * dz) <=
         reach * reach * squared(dx, dy, dz);
}

// Half a cell keeps the thinnest line unbroken; oblique to all axes, it needs half a diagonal.
double reach_of(const Stroke& stroke) {
  const bool is_oblique =
      stroke.x != stroke.to_x && stroke.y != stroke.to_y && stroke.z.value_or(0) != stroke.to_z;
  return std::clamp(stroke.radius, is_oblique ? 0.71 : 0.5, 0x1p42);
}

// False if the stroke misses the patch.
bool fill_patch(Patch& patch, Lattice lattice, const Stroke& stroke, double value) {
  const double reach = reach_of(stroke);
  const auto reaches = [&](uint64_t x, uint64_t y, uint64_t z, double distance) {
    return within_reach(stroke, lattice, static_cast<int64_t>(patch.x + x),
                        static_cast<int64_t>(patch.y + y), static_cast<int64_t>(patch.z + z),
                        distance);
  };
  if (!reaches(0, 0, 0, reach + static_cast<double>(patch.width + patch.height + patch.depth)))
    return false;
  const uint64_t plane = patch.width * patch.height;
  patch.values.assign(plane * patch.depth, std::numeric_limits<double>::quiet_NaN());
  bool touched = false;
  for (uint64_t index = 0; index < patch.values.size(); ++index) {
    if (!reaches(index % patch.width, index % plane / patch.width, index / plane, reach)) continue;
    patch.values[index] = value;
    touched = true;
  }
  return touched;
}

void paint(Simulation& simulation, const Stroke& stroke) {
  const InstanceInfo& info = simulation.info();
  Patch patch{painted_field(info, stroke)};
  const double value = painted_value(info.fields[patch.field], stroke);
  // Hexagons' rows lie closer than their columns, and every other one is shifted.
  const auto margin = static_cast<int64_t>(reach_of(stroke) * 1.2 + 1);
  const auto span = [margin](int64_t from, int64_t to, uint64_t size) {
    return std::pair(std::max<int64_t>(0, std::min(from, to) - margin),
                     std::min(static_cast<int64_t>(size), std::max(from, to) + margin + 1));
  };
  const auto [left, right] = span(stroke.x, stroke.to_x, info.picture_width);
  const auto [top, bottom] = span(stroke.y, stroke.to_y, info.picture_height);
  const auto [front, back] = span(stroke.z.value_or(0), stroke.to_z, info.depth());
  const int64_t side = info.is_volume() ? volume_patch_side : patch_side;
  for (int64_t z = front; z < back; z += side) {
    for (int64_t y = top; y < bottom; y += side) {
      for (int64_t x = left; x < right; x += side) {
        patch.x = x;
        patch.y = y;
        patch.z = z;
        patch.width = std::min(side, right - x);
        patch.height = std::min(side, bottom - y);
        patch.depth = std::min(side, back - z);
        if (fill_patch(patch, info.lattice, stroke, value)) simulation.write(patch);
      }
    }
  }
}

void at_change(const Change& change, const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    if (change.source.empty()) throw;
    throw located(change.source, error);
  }
}

}  // namespace

void apply_change(Simulation& simulation, const Change& change) {
  const Values values = changed_values(simulation, change.set);
  at_change(change, [&] {
    if (!change.set.empty()) simulation.set_live(values);
    for (const Stroke& stroke : change.paint) paint(simulation, stroke);
  });
}

void check_changes(const Simulation& simulation, const std::vector<Change>& changes) {
  const Instance& instance = simulation.instance();
  const InstanceInfo& info = simulation.info();
  for (const Change& change : changes) {
    changed_values(simulation, change.set);
    at_change(change, [&] {
      if (!change.set.empty())
        (void)instance.require<tessera_ext_live>("change parameters during a run");
      for (const Stroke& stroke : change.paint) {
        (void)instance.require<tessera_ext_write>("be painted");
        painted_value(info.fields[painted_field(info, stroke)], stroke);
      }
    });
  }
}

}  // namespace tessera::host
