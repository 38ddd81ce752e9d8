#include "host/engine/simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tessera::host {
namespace {

constexpr uint64_t strip_bytes = uint64_t{4} << 20;

// The length of equal pieces of `total` that are no longer than `most`.
uint64_t even_piece(uint64_t total, uint64_t most) {
  const uint64_t pieces = (total + most - 1) / most;
  return (total + pieces - 1) / pieces;
}

uint64_t row_count(const InstanceInfo& info) { return info.is_network() ? 1 : info.picture_height; }

void check_region(const auto& region, const InstanceInfo& info, uint64_t width, uint64_t height) {
  if (region.field >= info.fields.size())
    throw bad_input(fmt::format("there is no field {}", region.field));
  const auto fits = [](uint64_t first, uint64_t count, uint64_t side) {
    return count > 0 && count <= side && first <= side - count;
  };
  if (!fits(region.x, region.width, width) || !fits(region.y, region.height, height)) {
    throw bad_input(fmt::format("{} x {} cells at ({}, {}) do not lie in the picture of {} x {}",
                                region.width, region.height, region.x, region.y, width, height));
  }
  if (!fits(region.z, region.depth, info.depth())) {
    throw bad_input(fmt::format("a depth of {} at z = {} does not lie in the grid's depth of {}",
                                region.depth, region.z, info.depth()));
  }
}

}  // namespace

bool same_numbers(std::span<const double> first, std::span<const double> second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

View first_strip(const InstanceInfo& info, size_t field) {
  const uint64_t cells = strip_bytes / element_bytes(info.fields.at(field).element);
  const uint64_t row = info.shape.back();
  View strip{field, 0, 0, even_piece(row, cells),
             even_piece(row_count(info), std::max<uint64_t>(1, cells / row))};
  strip.pixels_z = strip.depth =
      even_piece(info.depth(), std::max<uint64_t>(1, cells / row / row_count(info)));
  if (info.is_network()) strip.mode = TESSERA_VIEW_NODES;
  return strip;
}

std::vector<View> strips_of(const InstanceInfo& info, size_t field) {
  const View first = first_strip(info, field);
  std::vector<View> strips;
  View strip = first;
  for (strip.z = 0; strip.z < info.depth(); strip.z += first.depth) {
    strip.pixels_z = strip.depth = std::min(first.depth, info.depth() - strip.z);
    for (strip.y = 0; strip.y < row_count(info); strip.y += first.height) {
      strip.pixels_y = strip.height = std::min(first.height, row_count(info) - strip.y);
      for (strip.x = 0; strip.x < info.shape.back(); strip.x += first.width) {
        strip.pixels_x = strip.width = std::min(first.width, info.shape.back() - strip.x);
        strips.push_back(strip);
      }
    }
  }
  return strips;
}

void for_each_strip(Simulation& simulation, size_t field,
                    const std::function<void(const View& strip, const void* values)>& take) {
  const InstanceInfo& info = simulation.info();
  const std::vector<View> strips = strips_of(info, field);
  std::vector<std::byte> values(strips[0].pixel_count() *
                                element_bytes(info.fields[field].element));
  for (const View& strip : strips) {
    simulation.render(strip, values.data());
    take(strip, values.data());
  }
}

uint64_t hash_of_fields(Simulation& simulation) {
  const std::vector<Field>& fields = simulation.info().fields;
  uint64_t hash = 0;
  for (size_t field = 0; field < fields.size(); ++field) {
    if (fields[field].has(TESSERA_FIELD_DISPLAY_ONLY)) continue;
    const size_t bytes = element_bytes(fields[field].element);
    uint64_t cell = 0;
    for_each_strip(simulation, field, [&](const View& strip, const void* values) {
      for (uint64_t index = 0; index < strip.pixel_count(); ++index) {
        uint64_t bits = 0;
        std::memcpy(&bits, static_cast<const std::byte*>(values) + index * bytes, bytes);
        hash += tessera_hash_term(field, cell++, bits);
      }
    });
  }
  return hash;
}

void check_view(const InstanceInfo& info, const View& view) {
  if (view.pixels_x == 0 || view.pixels_y == 0 || view.pixels_z == 0)
    throw bad_input("a view needs at least one pixel");
  if (view.pixels_z > 1 && !info.is_volume()) throw bad_input("only a volume has planes to view");
  if (view.mode != TESSERA_VIEW_PICTURE && !info.is_network()) {
    throw bad_input("only a network has nodes to view");
  }
  const bool nodes = view.mode == TESSERA_VIEW_NODES;
  check_region(view, info, nodes ? info.shape[0] : info.picture_width,
               nodes ? 1 : info.picture_height);
}

void check_patch(const InstanceInfo& info, const Patch& patch) {
  check_region(patch, info, info.picture_width, info.picture_height);
  if (patch.values.size() != patch.width * patch.height * patch.depth) {
    throw bad_input("a patch needs one value for each of its cells");
  }
}

}  // namespace tessera::host
