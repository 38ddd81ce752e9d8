#pragma once

#include "host/catalog/model/cell_layout.hpp"
#include "host/worker/protocol/protocol.hpp"

namespace tessera::ui {

/// A network whose nodes lie in a square.
struct PlacedNetwork : host::event::Network {
  static constexpr uint64_t side = 1000;

  std::vector<host::Point> spots;

  /// None if no node lies within `reach`.
  [[nodiscard]] std::optional<uint32_t> nearest(host::Point place, double reach) const;
};

/// Distances on the page follow those along the edges. The same network gives the same places.
[[nodiscard]] PlacedNetwork lay_out(host::event::Network network);

}  // namespace tessera::ui
