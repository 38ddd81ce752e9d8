// The clusters that a tile, a brick or the CPU's strips cannot finish alone, as one forest.
#pragma once

#include <cstdint>

#include "windings.hpp"

namespace percolation {

struct SeamNodes {
  std::uint32_t tiles = 0;  ///< in the batch
  std::uint32_t tiles_per_sample = 0;
  std::uint32_t most_nodes = 0;     ///< of a tile
  std::uint32_t* counts = nullptr;  ///< of each tile's nodes
  std::uint32_t* parents = nullptr;
  std::uint64_t* weights = nullptr;
  std::uint64_t* windings = nullptr;  ///< on a periodic lattice

  [[nodiscard]] TESSERA_RULE std::uint32_t node(std::uint32_t tile, std::uint32_t number) const {
    return tile * most_nodes + number;
  }

  TESSERA_RULE void plant(std::uint32_t tile, std::uint32_t number, std::uint64_t weight) const {
    parents[node(tile, number)] = node(tile, number);
    weights[node(tile, number)] = weight;
  }

  TESSERA_RULE void unite(std::uint32_t a, std::uint32_t b) const {
    Forest<std::uint32_t>{parents}.unite(a, b);
  }

  /// For each node and axis, once all are joined within the lattice's sides.
  TESSERA_RULE void start_winding(std::uint32_t node) const {
    Windings{windings}.plant(node, parents[node]);
  }

  /// For each node, once all are joined.
  TESSERA_RULE void gather(std::uint32_t node) const {
    const std::uint32_t root = Forest<std::uint32_t>{parents}.flatten(node);
    if (root != node) add_weight(weights[root], size_of(weights[node]), sides_of(weights[node]));
  }
};

}  // namespace percolation
