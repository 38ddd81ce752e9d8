// Finds the clusters that wrap round a periodic lattice, along one axis at a time.
#pragma once

#include <cstdint>

#include "forest.hpp"

namespace percolation {

/// A forest in which each node also knows how often the way from its parent turns round the
/// lattice. A link within a tree that disagrees with those counts closes a loop that wraps. Like
/// Forest, it serves many GPU threads at once.
struct Windings {
  /// The rest of a node's word is its parent, and holds any site's index.
  static constexpr int kTurnBits = 64 - std::bit_width(kMostSites - 1);

  std::uint64_t* nodes;

  TESSERA_RULE void plant(std::uint64_t node, std::uint64_t parent) const {
    nodes[node] = word_of(parent, 0);
  }

  /// Adds a link that makes `turns` on its way from `a` to `b`, and tells whether it wraps.
  [[nodiscard]] TESSERA_RULE bool closes_wrap(std::uint64_t a, std::uint64_t b, int turns) const {
    while (true) {
      const std::uint64_t from = climb(a);
      const std::uint64_t to = climb(b);
      const std::uint64_t between = (from + turns - to) & Words::kLoadMask;
      const std::uint64_t root_a = Words::parent_in(from);
      const std::uint64_t root_b = Words::parent_in(to);
      if (root_a == root_b) return between != 0;
      const std::uint64_t moved = root_a < root_b ? root_b : root_a;
      const std::uint64_t word =
          root_a < root_b ? word_of(root_a, between) : word_of(root_b, 0 - between);
      if (replace_if_equal(nodes[moved], word_of(moved, 0), word)) return false;
    }
  }

 private:
  using Words = Forest<std::uint64_t, kTurnBits>;

  TESSERA_RULE static std::uint64_t word_of(std::uint64_t parent, std::uint64_t turns) {
    return Words::with_parent(turns, parent);
  }

  /// The node's root, with the turns from there. Any ancestor is as good a parent as another, so
  /// threads may halve the path in any order.
  [[nodiscard]] TESSERA_RULE std::uint64_t climb(std::uint64_t node) const {
    const Words words{nodes};
    std::uint64_t turns = 0;
    while (true) {
      const std::uint64_t word = words.read(node);
      const std::uint64_t parent = Words::parent_in(word);
      const std::uint64_t above = words.read(parent);
      turns += word + above;
      if (Words::parent_in(above) == parent) return word_of(parent, turns);
      *static_cast<volatile std::uint64_t*>(nodes + node) =
          word_of(Words::parent_in(above), word + above);
      node = Words::parent_in(above);
    }
  }
};

}  // namespace percolation
