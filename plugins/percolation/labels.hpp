// A label for every site, found one site at a time. This is what is displayed, and it is the plain
// path against which the fast ones are checked.
#pragma once

#include <cstdint>

#include "tessera/model/simulation.hpp"
#include "windings.hpp"

namespace percolation {

enum FieldIndex : std::uint64_t { kSitesField, kClustersField, kBondsField, kSpanningField };

TESSERA_RULE bool shows_labels(std::uint64_t field) {
  return field == kClustersField || field == kSpanningField;
}

/// Each pass must have ended for all sites before the next begins. Only statistics need the last.
enum class Pass { plant, join, flatten, mark_roots, mark_sides, start_winding, wind, count_sites };

/// Calls run(pass, axis) for the passes that label a sample. Inlining gives each a loop of its own.
template <class Run>
__attribute__((flatten)) void for_label_passes(const Lattice& lattice, const Run& run) {
  run(Pass::plant, 0);
  run(Pass::join, 0);
  run(Pass::flatten, 0);
  run(Pass::mark_roots, 0);
  if (!lattice.periodic) return run(Pass::mark_sides, 0);
  for (std::uint32_t axis = 0; axis < lattice.axes(); ++axis) {
    run(Pass::start_winding, axis);
    run(Pass::wind, axis);
  }
}

TESSERA_RULE std::uint64_t pixel_count(const tessera_view& view) {
  return view.pixels_x * view.pixels_y * view.pixels_z;
}

/// One sample. After the passes, the entry of a cluster's first site is kRoot and the cluster's
/// weight, and that of any other occupied site is the first one's index. A cluster that wraps
/// counts as touching both sides of that axis, and on a periodic lattice no other touches any.
struct Labels {
  static constexpr std::uint64_t kRoot = std::uint64_t{1} << 63;

  Lattice lattice;
  const std::uint32_t* planes = nullptr;
  std::uint64_t* entries = nullptr;

  /// Of a sample. On a periodic lattice, a node of Windings for each site follows.
  [[nodiscard]] TESSERA_RULE std::uint64_t entry_count() const {
    return lattice.sites() * (lattice.periodic ? 2 : 1);
  }

  /// The sample that lies `count` places further on in memory.
  [[nodiscard]] TESSERA_RULE Labels later(std::uint64_t count) const {
    return {lattice, planes + count * lattice.words(), entries + count * entry_count()};
  }

  TESSERA_RULE void run(Pass pass, std::uint32_t axis, Site at) const {
    const std::uint64_t site = index_of(at);
    const Forest<std::uint64_t> forest{entries};
    if (pass == Pass::plant) entries[site] = site;
    if (pass == Pass::plant || !occupied(at)) return;
    if (pass == Pass::join) {
      TESSERA_UNROLL
      for (std::uint32_t direction = 0; direction < kMostDirections; ++direction) {
        if (linked(direction, at))
          forest.unite(site, index_beyond(lattice.neighbour(direction, at)));
      }
    }
    if (pass == Pass::flatten) forest.flatten(site);
    if (pass == Pass::mark_roots && entries[site] == site) entries[site] = kRoot;
    if (pass == Pass::mark_sides && sides_at(at) != 0) {
      fetch_or(entries[root_of(site)], weight_of(0, sides_at(at)));
    }
    if (pass == Pass::start_winding) windings().plant(site, site);
    if (pass == Pass::wind) wind(axis, at);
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

  /// Of a neighbour that a site is linked to.
  [[nodiscard]] TESSERA_RULE std::uint64_t index_beyond(Site to) const {
    return index_of(lattice.contains(to) ? to : lattice.wrapped(to));
  }

  /// For an occupied site.
  [[nodiscard]] TESSERA_RULE bool linked(std::uint32_t direction, Site at) const {
    if (!lattice.owns_link(direction, at)) return false;
    if (lattice.bonds) return bit(direction, at);
    const Site to = lattice.neighbour(direction, at);
    if (lattice.contains(to)) return bit(kSites, to);
    return lattice.periodic && bit(kSites, lattice.wrapped(to));
  }

  [[nodiscard]] TESSERA_RULE Windings windings() const { return {entries + lattice.sites()}; }

  TESSERA_RULE void wind(std::uint32_t axis, Site at) const {
    for (std::uint32_t direction = 0; direction < kMostDirections; ++direction) {
      const Site to = lattice.neighbour(direction, at);
      if (linked(direction, at) &&
          windings().closes_wrap(index_of(at), index_beyond(to), lattice.turns(axis, to))) {
        fetch_or(entries[root_of(index_of(at))], weight_of(0, sides_across(axis)));
      }
    }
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
