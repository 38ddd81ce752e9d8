// Joins the tiles of a flat sample. Each site on a seam has a port that names its node.
#pragma once

#include <cstdint>

#include "../rim.hpp"
#include "tiling.hpp"

namespace percolation {

struct Seams {
  // A port is 0 for an empty site. Otherwise it is 1 + the number of the node in its tile, and
  // says which of the site's own bonds are open.
  static constexpr std::uint32_t kStraight = 1U << 15;
  static constexpr std::uint32_t kSlanted = 1U << 14;
  static constexpr std::uint32_t kNumberMask = kSlanted - 1;

  Tiling tiling;
  SeamNodes nodes;
  Rim rim;
  std::uint16_t* ports = nullptr;  ///< round each tile: its top, left, bottom and right side

  [[nodiscard]] TESSERA_RULE std::uint16_t* ports_of(std::uint32_t tile) const {
    return ports + std::uint64_t{tile} * tiling.perimeter();
  }
  /// How far a bottom or right port lies behind the top or left one that faces it.
  [[nodiscard]] TESSERA_RULE std::uint32_t opposite() const { return tiling.perimeter() / 2; }

  /// For each `port` of the top and left sides.
  TESSERA_RULE void join(std::uint32_t tile, const TilePlace& place, std::uint32_t port,
                         bool triangular) const {
    const bool on_top = port < tiling.width;
    if ((place.seams & (on_top ? kTopSide : kLeftSide)) == 0) return;
    const std::uint32_t other = on_top ? tile - tiling.across : tile - 1;
    const std::uint32_t facing = port + opposite();
    const bool repeats = port != 0 && port != tiling.width &&
                         ports_of(tile)[port - 1] == ports_of(tile)[port] &&
                         ports_of(other)[facing - 1] == ports_of(other)[facing];
    if (!repeats) link(tile, port, kStraight, other, facing);
    if (!triangular) return;
    if (!on_top) {
      if (port + 1 < opposite()) link(other, facing + 1, kSlanted, tile, port);
    } else if (port + 1 < tiling.width) {
      link(tile, port, kSlanted, other, facing + 1);
    } else if ((place.seams & kRightSide) != 0) {
      link(tile, port, kSlanted, other + 1, opposite());
    }
  }

 private:
  TESSERA_RULE void link(std::uint32_t owner, std::uint32_t owner_port, std::uint32_t bond,
                         std::uint32_t other, std::uint32_t other_port) const {
    const std::uint32_t from = ports_of(owner)[owner_port];
    const std::uint32_t to = ports_of(other)[other_port];
    if ((from & bond) == 0 || to == 0) return;
    nodes.unite(nodes.node(owner, (from & kNumberMask) - 1),
                nodes.node(other, (to & kNumberMask) - 1));
  }
};

}  // namespace percolation
