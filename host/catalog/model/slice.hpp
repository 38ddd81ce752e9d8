#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "host/catalog/model/descriptors.hpp"
#include "host/catalog/model/view.hpp"

namespace tessera::host {

/// The plane of a volume that a picture shows. Of the other two axes, the first runs across the
/// picture and the second down it. Whatever is no volume is its own picture, under any slice.
struct Slice {
  uint32_t axis = 2;              ///< 0 is x, 1 is y, 2 is z
  std::optional<uint64_t> index;  ///< none for the middle

  /// Such as "z=12", or "y" for the middle. Empty text is the middle z-plane.
  [[nodiscard]] static Slice parse(std::string_view text);
  /// Also refuses one that the instance does not have.
  [[nodiscard]] static Slice parse(std::string_view text, const InstanceInfo& info);

  /// How many slices there are along its axis.
  [[nodiscard]] uint64_t count_in(const InstanceInfo& info) const;
  [[nodiscard]] uint64_t index_in(const InstanceInfo& info) const;
  /// All of the picture's cells.
  [[nodiscard]] View picture(const InstanceInfo& info, size_t field) const;
  /// A view of the picture as one of the volume, with the same pixels in the same order.
  [[nodiscard]] View box(const InstanceInfo& info, View flat) const;

  /// Three values in the order x, y, z.
  template <typename Value>
  [[nodiscard]] std::array<Value, 3> by_axis(Value across, Value down, Value through) const {
    if (axis == 0) return {through, across, down};
    return axis == 1 ? std::array{across, through, down} : std::array{across, down, through};
  }

  bool operator==(const Slice&) const = default;
};

}  // namespace tessera::host
