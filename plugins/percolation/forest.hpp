// Union-find that many GPU threads can work on at once. On the CPU the same code serves one thread.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tally.hpp"

namespace percolation {

#ifdef __CUDA_ARCH__
template <class Word>
TESSERA_RULE auto* as_atomic(Word& word) {
  using Atomic = std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>;
  return reinterpret_cast<Atomic*>(&word);
}
#define PERCOLATION_ATOMIC(name, on_gpu, result)                         \
  template <class Word>                                                  \
  TESSERA_RULE Word name(Word& word, std::type_identity_t<Word> value) { \
    return on_gpu(as_atomic(word), value);                               \
  }
#else
#define PERCOLATION_ATOMIC(name, on_gpu, result)                         \
  template <class Word>                                                  \
  TESSERA_RULE Word name(Word& word, std::type_identity_t<Word> value) { \
    const Word old = word;                                               \
    word = (result);                                                     \
    return old;                                                          \
  }
#endif

// Each gives the old value.
PERCOLATION_ATOMIC(fetch_add, atomicAdd, old + value)
PERCOLATION_ATOMIC(fetch_or, atomicOr, old | value)
PERCOLATION_ATOMIC(fetch_min, atomicMin, value < old ? value : old)
PERCOLATION_ATOMIC(fetch_max, atomicMax, value > old ? value : old)
#undef PERCOLATION_ATOMIC

TESSERA_RULE bool replace_if_equal(std::uint64_t& word, std::uint64_t expected,
                                   std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(as_atomic(word), expected, value) == expected;
#else
  if (word != expected) return false;
  word = value;
  return true;
#endif
}

/// Whether it holds for any lane of the warp, all of which must ask. As a loop's condition it keeps
/// the lanes in step; left alone they drift apart at atomics, and each then runs the rest by
/// itself.
TESSERA_RULE bool any_lane(bool holds) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, holds) != 0;
#else
  return holds;
#endif
}

TESSERA_RULE void add_weight(std::uint64_t& weight, std::uint64_t size, std::uint32_t sides) {
  fetch_add(weight, size);
  if (sides != 0) fetch_or(weight, weight_of(0, sides));
}

TESSERA_RULE void add_tally(Tally& tally, const Tally& part) {
  if (part.clusters == 0) return;
  fetch_add(tally.clusters, part.clusters);
  fetch_add(tally.sites, part.sites);
  fetch_add(tally.squares_low, part.squares_low);
  fetch_max(tally.largest, part.largest);
  if (part.squares_high != 0) fetch_add(tally.squares_high, part.squares_high);
  if (part.spans != 0) fetch_or(tally.spans, part.spans);
}

/// A node is one word: its parent, above `kLoadBits` bits that the forest leaves alone. A root is
/// its own parent, and any other parent is a smaller node, so a tree's root is its smallest.
template <class Word, int kLoadBits = 0>
struct Forest {
  static constexpr Word kLoadMask = (Word{1} << kLoadBits) - 1;

  Word* nodes;

  TESSERA_RULE static Word parent_in(Word word) { return word >> kLoadBits; }
  TESSERA_RULE static Word with_parent(Word word, Word parent) {
    return parent << kLoadBits | (word & kLoadMask);
  }

  [[nodiscard]] TESSERA_RULE Word read(Word node) const {
    return *static_cast<volatile Word*>(nodes + node);
  }

  /// After Rem: of the two nodes, the one with the larger parent moves to the smaller parent, and
  /// then the two parents are united. Trees are whole again only when all such calls have ended.
  TESSERA_RULE void unite(Word a, Word b) const {
    while (true) {
      const Word word_a = read(a);
      const Word word_b = read(b);
      if (parent_in(word_a) == parent_in(word_b)) return;
      const Word moved = word_a > word_b ? a : b;
      const Word word = word_a > word_b ? word_a : word_b;
      b = parent_in(word_a > word_b ? word_b : word_a);
      a = parent_in(fetch_min(nodes[moved], with_parent(word, b)));
      if (a == moved) return;
    }
  }

  /// While no other thread changes this tree.
  [[nodiscard]] TESSERA_RULE Word root(Word node) const {
    while (parent_in(nodes[node]) != node) node = parent_in(nodes[node]);
    return node;
  }

  /// Points a node at its root, and gives that. Each step is stored, to shorten others' climbs.
  TESSERA_RULE Word flatten(Word node) const {
    const Word word = read(node);
    Word parent = parent_in(word);
    for (Word next = parent_in(read(parent)); next != parent; next = parent_in(read(parent))) {
      parent = next;
      fetch_min(nodes[node], with_parent(word, parent));
    }
    return parent;
  }
};

}  // namespace percolation
