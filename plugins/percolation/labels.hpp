// A label for every site, found one site at a time. This is what is displayed, and it is the plain
// path against which the fast ones are checked.
#pragma once

#include <cstdint>

#include "forest.hpp"
#include "tessera/model/simulation.hpp"

namespace percolation {

enum FieldIndex : std::uint64_t { kSitesField, kClustersField, kBondsField, kSpanningField };

TESSERA_RULE bool shows_labels(std::uint64_t field) {
  return field == kClustersField || field == kSpanningField;
}

/// Each pass must have ended for all sites before the next begins. Only statistics need the last.
enum class Pass { plant, join, flatten, mark_roots, mark_sides, count_sites };
inline constexpr Pass kLabelPasses[] = {Pass::plant, Pass::join, Pass::flatten, Pass::mark_roots,
                                        Pass::mark_sides};

struct Site {
  std::uint32_t x, y, z;
};

TESSERA_RULE std::uint64_t pixel_count(const tessera_view& view) {
  return view.pixels_x * view.pixels_y * view.pixels_z;
}

/// One sample. After the passes, the entry of a cluster's first site is kRoot and the cluster's
/// weight, and that of any other occupied site is the first one's index.
struct Labels {
  static constexpr std::uint64_t kRoot = std::uint64_t{1} << 63;

  Lattice lattice;
  const std::uint32_t* planes = nullptr;
  std::uint64_t* entries = nullptr;

  /// The sample that lies `count` places further on in memory.
  [[nodiscard]] TESSERA_RULE Labels later(std::uint64_t count) const {
    return {lattice, planes + count * lattice.words(), entries + count * lattice.sites()};
  }

  TESSERA_RULE void run(Pass pass, Site at) const {
    const std::uint64_t site = index_of(at);
    const Forest<std::uint64_t> forest{entries};
    if (pass == Pass::plant) entries[site] = site;
    if (pass == Pass::plant || !occupied(at)) return;
    if (pass == Pass::join) {
      TESSERA_UNROLL
      for (std::uint32_t direction = 0; direction < kMostDirections; ++direction) {
        if (linked(direction, at)) forest.unite(site, index_of(neighbour(direction, at)));
      }
    }
    if (pass == Pass::flatten) forest.flatten(site);
    if (pass == Pass::mark_roots && entries[site] == site) entries[site] = kRoot;
    if (pass == Pass::mark_sides && sides_at(at) != 0) {
      fetch_or(entries[root_of(site)], weight_of(0, sides_at(at)));
    }
    if (pass == Pass::count_sites) fetch_add(entries[root_of(site)], 1);
  }

  /// Writes pixel number `pixel` of a view, which shows the first of its cells.
  TESSERA_RULE void render(const tessera_view& view, std::uint64_t pixel, void* pixels) const {
    using tessera::first_cell;
    const std::uint64_t row = pixel / view.pixels_x;
    Site at{};
    at.x = first_cell(view.x, view.width, view.pixels_x, pixel % view.pixels_x);
    at.y =
        first_cell(view.y, view.height, view.pixels_y, lattice.cubic() ? row % view.pixels_y : row);
    if (lattice.cubic()) at.z = first_cell(view.z, view.depth, view.pixels_z, row / view.pixels_y);
    if (shows_labels(view.field)) {
      static_cast<std::int64_t*>(pixels)[pixel] = label(at, view.field == kSpanningField);
    } else {
      static_cast<std::uint8_t*>(pixels)[pixel] =
          view.field == kBondsField ? bonds_at(at) : static_cast<std::uint8_t>(occupied(at));
    }
  }

 private:
  static constexpr std::uint32_t kMostDirections = 3;

  [[nodiscard]] TESSERA_RULE std::uint64_t row_of(Site at) const {
    return at.z * lattice.height + at.y;
  }
  [[nodiscard]] TESSERA_RULE std::uint64_t index_of(Site at) const {
    return row_of(at) * lattice.width + at.x;
  }

  [[nodiscard]] TESSERA_RULE bool bit(std::uint32_t plane, Site at) const {
    const std::uint64_t row = std::uint64_t{plane} * lattice.rows() + row_of(at);
    return (planes[row * lattice.row_words() + at.x / kWordBits] >> at.x % kWordBits & 1U) != 0;
  }

  [[nodiscard]] TESSERA_RULE bool occupied(Site at) const {
    return lattice.bonds || bit(kSites, at);
  }

  /// It may lie outside the lattice.
  [[nodiscard]] TESSERA_RULE Site neighbour(std::uint32_t direction, Site at) const {
    if (direction == kLeft) return {at.x - 1, at.y, at.z};
    if (direction == kUp) return {at.x, at.y - 1, at.z};
    return lattice.cubic() ? Site{at.x, at.y, at.z - 1} : Site{at.x + 1, at.y - 1, at.z};
  }

  /// For an occupied site.
  [[nodiscard]] TESSERA_RULE bool linked(std::uint32_t direction, Site at) const {
    if (direction >= lattice.directions()) return false;
    if (lattice.bonds) return bit(direction, at);
    const Site to = neighbour(direction, at);
    return to.x < lattice.width && to.y < lattice.height && to.z < lattice.depth && bit(kSites, to);
  }

  [[nodiscard]] TESSERA_RULE std::uint8_t bonds_at(Site at) const {
    if (!occupied(at)) return 0;
    std::uint8_t bonds = 0;
    for (std::uint32_t direction = 0; direction < kMostDirections; ++direction) {
      if (linked(direction, at)) bonds |= 1U << direction;
    }
    return bonds;
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t sides_at(Site at) const {
    const std::uint32_t flat = (at.y == 0 ? kTopSide : 0U) | (at.x == 0 ? kLeftSide : 0U) |
                               (at.y + 1 == lattice.height ? kBottomSide : 0U) |
                               (at.x + 1 == lattice.width ? kRightSide : 0U);
    if (!lattice.cubic()) return flat;
    return flat | (at.z == 0 ? kFrontSide : 0U) | (at.z + 1 == lattice.depth ? kBackSide : 0U);
  }

  [[nodiscard]] TESSERA_RULE std::uint64_t root_of(std::uint64_t site) const {
    const std::uint64_t entry = entries[site];
    return (entry & kRoot) != 0 ? site : entry;
  }

  [[nodiscard]] TESSERA_RULE std::int64_t label(Site at, bool negate_spanning) const {
    if (!occupied(at)) return 0;
    const std::uint64_t root = root_of(index_of(at));
    const auto name = static_cast<std::int64_t>(root + 1);
    return negate_spanning && spans_of(sides_of(entries[root])) != 0 ? -name : name;
  }
};

}  // namespace percolation
