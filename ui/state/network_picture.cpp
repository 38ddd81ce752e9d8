#include "ui/state/network_picture.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::ui {
namespace {

constexpr uint8_t network_ground[] = {0x11, 0x13, 0x17};
constexpr uint8_t edge_color[] = {0x74, 0x7e, 0x90};

host::Point pixel_of(const NetworkView& view, uint32_t node) {
  const host::Point spot = view.network->spots[node];
  return {(spot.x - view.left) * view.zoom, (spot.y - view.top) * view.zoom};
}

// Along its longer axis, shared between the two nearest pixels across that.
void add_line(std::vector<float>& ink, const NetworkView& view, host::Point from, host::Point to) {
  const bool is_steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
  if (is_steep) {
    from = {from.y, from.x};
    to = {to.y, to.x};
  }
  if (to.x < from.x) std::swap(from, to);
  const auto length = static_cast<double>(is_steep ? view.height : view.width);
  const auto breadth = static_cast<double>(is_steep ? view.width : view.height);
  if (std::max(from.y, to.y) < 0 || std::min(from.y, to.y) > breadth) return;
  const size_t along = is_steep ? view.width : 1;
  const size_t across = is_steep ? 1 : view.width;
  const double slope = (to.y - from.y) / std::max(1e-9, to.x - from.x);
  const auto end = static_cast<size_t>(std::clamp(to.x, 0.0, length));
  for (auto x = static_cast<size_t>(std::clamp(from.x, 0.0, length)); x < end; ++x) {
    const double y = from.y + (x + 0.5 - from.x) * slope - 0.5;
    if (y < 0 || y + 1 >= breadth) continue;
    const auto row = static_cast<size_t>(y);
    ink[x * along + row * across] += static_cast<float>(row + 1 - y);
    ink[x * along + (row + 1) * across] += static_cast<float>(y - row);
  }
}

host::Picture edges_of(const NetworkView& view) {
  const PlacedNetwork& network = *view.network;
  std::vector<float> ink(view.width * view.height);
  for (uint32_t node = 0; node < network.spots.size(); ++node) {
    for (const uint32_t other : network.neighbours(node)) {
      if (other < node && std::ranges::binary_search(network.neighbours(other), node)) continue;
      add_line(ink, view, pixel_of(view, node), pixel_of(view, other));
    }
  }
  // Where lines crowd, each is fainter.
  double total = 0;
  double squares = 0;
  for (const float amount : ink) {
    total += amount;
    squares += amount * amount;
  }
  const auto half_dark =
      static_cast<float>(std::max(0.8 / view.scale, 2.5 * squares / (total + 1) - 2));
  host::Picture picture{view.width, view.height, std::vector<uint8_t>(3 * ink.size())};
  for (size_t pixel = 0; pixel < ink.size(); ++pixel) {
    const float share = ink[pixel] / (ink[pixel] + half_dark);
    for (int channel = 0; channel < 3; ++channel) {
      picture.rgb[3 * pixel + channel] =
          network_ground[channel] + share * (edge_color[channel] - network_ground[channel]);
    }
  }
  return picture;
}

// Its rim is lighter, so that a dark node shows too.
void add_disc(host::Picture& picture, host::Point centre, float radius, const uint8_t* color) {
  const auto span = [&](double middle, uint64_t size) {
    return std::pair<uint64_t, uint64_t>(std::clamp<double>(middle - radius - 1, 0, size),
                                         std::clamp<double>(middle + radius + 2, 0, size));
  };
  const auto [left, right] = span(centre.x, picture.width);
  const auto [top, bottom] = span(centre.y, picture.height);
  for (uint64_t y = top; y < bottom; ++y) {
    for (uint64_t x = left; x < right; ++x) {
      const auto across = static_cast<float>(x + 0.5 - centre.x);
      const auto down = static_cast<float>(y + 0.5 - centre.y);
      const float inside = radius - std::sqrt(across * across + down * down);
      const float cover = std::clamp(inside + 0.5F, 0.0F, 1.0F);
      const float rim = 0.22F * std::clamp(1.5F - inside, 0.0F, 1.0F);
      uint8_t* const pixel = &picture.rgb[3 * (y * picture.width + x)];
      for (int channel = 0; channel < 3; ++channel)
        pixel[channel] += cover * (color[channel] + rim * (255 - color[channel]) - pixel[channel]);
    }
  }
}

}  // namespace

double NetworkView::radius_of(uint32_t node) const {
  const auto nodes = static_cast<double>(network->spots.size());
  const double usual = std::min(0.19 * zoom * PlacedNetwork::side / std::sqrt(nodes), 10 * scale);
  const double degree =
      (network->neighbours(node).size() + 1.0) / (network->targets.size() / nodes + 1);
  return std::max(scale, usual * std::clamp(std::cbrt(degree), 0.8, 2.2));
}

host::Picture NetworkPainter::paint(const NetworkView& view, const host::Picture& squares) {
  if (view != view_) edges_ = edges_of(view);
  view_ = view;
  host::Picture picture = edges_;
  for (uint32_t node = 0; node < view.network->spots.size(); ++node) {
    add_disc(picture, pixel_of(view, node), static_cast<float>(view.radius_of(node)),
             &squares.rgb.at(3 * view.network->places[node]));
  }
  return picture;
}

}  // namespace tessera::ui
