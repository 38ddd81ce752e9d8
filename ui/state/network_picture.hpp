#pragma once

#include <memory>

#include "ui/state/network_layout.hpp"

namespace tessera::ui {

/// Which part of a placed network a picture shows.
struct NetworkView {
  std::shared_ptr<const PlacedNetwork> network;  ///< null for none
  double left = 0;
  double top = 0;
  double zoom = 1;  ///< pixels for each unit of the layout
  uint64_t width = 0;
  uint64_t height = 0;
  double scale = 1;  ///< of the window's controls

  /// In pixels; larger for a hub.
  [[nodiscard]] double radius_of(uint32_t node) const;
  bool operator==(const NetworkView&) const = default;
};

/// Draws nodes and edges into a picture, since a hundred thousand lines in every frame would stall
/// a software renderer. The edges are drawn again only when the view changes.
class NetworkPainter {
 public:
  /// Each node gets the colour that its place has in `squares`.
  [[nodiscard]] host::Picture paint(const NetworkView& view, const host::Picture& squares);

 private:
  NetworkView view_;
  host::Picture edges_;
};

}  // namespace tessera::ui
