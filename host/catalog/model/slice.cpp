#include "host/catalog/model/slice.hpp"

#include <fmt/format.h>

#include "host/base/error.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

Slice Slice::parse(std::string_view text) {
  const std::string typed = lower_case(trim(text));
  if (typed.empty()) return {};
  const size_t axis = std::string_view("xyz").find(typed[0]);
  const std::string_view rest = trim(std::string_view(typed).substr(1));
  const auto index = rest.starts_with('=') ? parse_count(trim(rest.substr(1))) : std::nullopt;
  if (axis <= 2 && (index || rest.empty())) return {static_cast<uint32_t>(axis), index};
  throw bad_input(fmt::format(
      "a slice is an axis and an index, as in z=12, or x, y or z alone for the middle; not {}",
      excerpt(text)));
}

Slice Slice::parse(std::string_view text, const InstanceInfo& info) {
  const Slice slice = parse(text);
  if (!info.is_volume() && !trim(text).empty()) {
    throw bad_input(fmt::format("the model is not 3D, so it has no slice {}", excerpt(text)));
  }
  if (slice.index < slice.count_in(info)) return slice;
  throw bad_input(fmt::format("there is no slice {}: {} runs from 0 to {}", excerpt(text),
                              "xyz"[slice.axis], slice.count_in(info) - 1));
}

uint64_t Slice::count_in(const InstanceInfo& info) const {
  return info.is_volume() ? info.shape.at(2 - axis) : 1;
}

uint64_t Slice::index_in(const InstanceInfo& info) const {
  return index.value_or(count_in(info) / 2);
}

View Slice::picture(const InstanceInfo& info, size_t field) const {
  if (!info.is_volume() || axis == 2) return {field, 0, 0, info.picture_width, info.picture_height};
  return {field, 0, 0, axis == 0 ? info.picture_height : info.picture_width, info.depth()};
}

View Slice::box(const InstanceInfo& info, View flat) const {
  if (!info.is_volume()) return flat;
  const auto [x, y, z] = by_axis(flat.x, flat.y, index_in(info));
  const auto [width, height, depth] = by_axis<uint64_t>(flat.width, flat.height, 1);
  const auto [across, down, through] = by_axis<uint64_t>(flat.pixels_x, flat.pixels_y, 1);
  return {flat.field, x, y, width, height, across, down, flat.mode, z, depth, through};
}

}  // namespace tessera::host
