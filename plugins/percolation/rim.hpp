// How the fast paths close a periodic lattice. They label it as an open one, but make a node of
// each cluster that touches a side, and name it in a port for each site there. The links across the
// sides are added afterwards, between those nodes.
#pragma once

#include <cstdint>

#include "seam_nodes.hpp"

namespace percolation {

struct Rim {
  static constexpr std::uint32_t kEmpty = ~0U;

  Lattice lattice;
  std::uint32_t* ports =
      nullptr;  ///< of each sample: the near sides by axis, and then the far ones

  /// The ports of a sample.
  [[nodiscard]] TESSERA_RULE std::uint64_t size() const {
    return lattice.periodic ? 2 * ports_before(lattice.axes()) : 0;
  }

  /// Sets one thread's share of the ports within a box. `node_at` is given a site counted from the
  /// box's corner, and gives its node or kEmpty.
  template <class NodeAt>
  TESSERA_RULE void connect(std::uint32_t sample, Site corner, Site extent, std::uint32_t thread,
                            std::uint32_t threads, const NodeAt& node_at) const {
    TESSERA_NO_UNROLL
    for (std::uint32_t side = 0; side < 2 * lattice.axes(); ++side) {
      const std::uint32_t axis = side / 2;
      const bool far = side % 2 != 0;
      const std::uint32_t level = far ? extent.along(axis) - 1 : 0;
      if (corner.along(axis) + level != level_of(axis, far)) continue;
      TESSERA_NO_UNROLL
      for (std::uint32_t index = thread; index < face(axis, extent); index += threads) {
        const Site at = on_face(axis, level, extent, index);
        port(sample, axis, far, {corner.x + at.x, corner.y + at.y, corner.z + at.z}) = node_at(at);
      }
    }
  }

  /// For each port of the batch, after SeamNodes::start_winding. A cluster that wraps is marked as
  /// touching both sides, and so counts as spanning.
  TESSERA_RULE void wind(const Sampler& sampler, std::uint64_t first_sample, std::uint64_t index,
                         const SeamNodes& nodes, std::uint32_t axis) const {
    for_links(sampler, first_sample, index, [&](std::uint32_t a, std::uint32_t b, Site beyond) {
      if (Windings{nodes.windings}.closes_wrap(a, b, lattice.turns(axis, beyond))) {
        fetch_or(nodes.weights[a], weight_of(0, sides_across(axis)));
      }
    });
  }

  /// For each port of the batch, once all axes are wound.
  TESSERA_RULE void join(const Sampler& sampler, std::uint64_t first_sample, std::uint64_t index,
                         const SeamNodes& nodes) const {
    for_links(sampler, first_sample, index,
              [&](std::uint32_t a, std::uint32_t b, Site /*beyond*/) { nodes.unite(a, b); });
  }

 private:
  /// The sites of a box's face.
  TESSERA_RULE static std::uint32_t face(std::uint32_t axis, Site extent) {
    return (axis == kAxisX ? extent.y : extent.x) * (axis == kAxisZ ? extent.y : extent.z);
  }

  TESSERA_RULE static Site on_face(std::uint32_t axis, std::uint32_t level, Site extent,
                                   std::uint32_t index) {
    const std::uint32_t length = axis == kAxisX ? extent.y : extent.x;
    const std::uint32_t fast = index % length;
    const std::uint32_t slow = index / length;
    if (axis == kAxisX) return {level, fast, slow};
    return axis == kAxisY ? Site{fast, level, slow} : Site{fast, slow, level};
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t level_of(std::uint32_t axis, bool far) const {
    return far ? lattice.extent().along(axis) - 1 : 0;
  }

  [[nodiscard]] TESSERA_RULE std::uint64_t ports_before(std::uint32_t axis) const {
    std::uint64_t count = axis > kAxisX ? face(kAxisX, lattice.extent()) : 0;
    if (axis > kAxisY) count += face(kAxisY, lattice.extent());
    if (axis > kAxisZ) count += face(kAxisZ, lattice.extent());
    return count;
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t& port(std::uint32_t sample, std::uint32_t axis, bool far,
                                                 Site at) const {
    const std::uint32_t in_face = axis == kAxisX   ? at.z * lattice.height + at.y
                                  : axis == kAxisY ? at.z * lattice.width + at.x
                                                   : at.y * lattice.width + at.x;
    return ports[(2ULL * sample + (far ? 1 : 0)) * (size() / 2) + ports_before(axis) + in_face];
  }

  /// Calls use(node, other node, where the link points) for each open link that the site of a port
  /// owns across that port's side. One across a corner comes twice, which does no harm.
  template <class Use>
  TESSERA_RULE void for_links(const Sampler& sampler, std::uint64_t first_sample,
                              std::uint64_t index, const Use& use) const {
    if (ports[index] == kEmpty) return;
    const std::uint64_t half = index / (size() / 2);
    const auto in_half = static_cast<std::uint32_t>(index % (size() / 2));
    const auto sample = static_cast<std::uint32_t>(half / 2);
    const bool far = half % 2 != 0;
    if (far && !lattice.triangular()) return;
    const std::uint32_t axis = in_half < ports_before(kAxisY)   ? kAxisX
                               : in_half < ports_before(kAxisZ) ? kAxisY
                                                                : kAxisZ;
    const Site at =
        on_face(axis, level_of(axis, far), lattice.extent(), in_half - ports_before(axis));
    TESSERA_NO_UNROLL
    for (std::uint32_t direction = 0; direction < lattice.directions(); ++direction) {
      const Site beyond = lattice.neighbour(direction, at);
      if (!lattice.owns_link(direction, at) || lattice.turns(axis, beyond) != (far ? 1 : -1))
        continue;
      const std::uint32_t other = port(sample, axis, !far, lattice.wrapped(beyond));
      if (other == kEmpty) continue;
      if (lattice.bonds) {
        const std::uint32_t bonds =
            sampler.whole_word(first_sample + sample, direction, at.x / kWordBits, at.y, at.z);
        if ((bonds >> at.x % kWordBits & 1U) == 0) continue;
      }
      use(ports[index], other, beyond);
    }
  }
};

}  // namespace percolation
