// One thread's share in labelling a tile, as phases with a barrier between them. No site leaves
// shared memory. It is plain C++, so that tests can also run it on the CPU.
//
// Each run of sites within a word has a node. A thread first labels its own patch, with no atomics
// and no bank conflicts. Only its clusters' roots, its heads, then take part in the tile's forest.
#pragma once

#include <bit>
#include <cstdint>

#include "seams.hpp"

namespace percolation {

template <bool kBonds, Shape kShape>
class Patch {
 public:
  static constexpr bool kTriangular = kShape == Shape::triangular;
  static constexpr bool kHoneycomb = kShape == Shape::honeycomb;
  static constexpr std::uint32_t kRows = patch_rows(kBonds);
  static constexpr std::uint32_t kPlanes = kBonds ? (kTriangular ? 3 : 2) : 1;

  // Below its parent, a head holds the sides of the tile that it touches, and its size.
  static constexpr int kSizeBits = 15;
  static constexpr int kLoadBits = kSizeBits + 4;
  static constexpr std::uint32_t kSize = (1U << kSizeBits) - 1;
  static constexpr std::uint32_t kSides = 15U << kSizeBits;
  static_assert(kPatchRuns * kBlockThreads <= 1U << (32 - kLoadBits));
  static_assert(kRows * kWordBits * kBlockThreads <= kSize);

  struct Shared {
    std::uint32_t nodes[kPatchRuns * kBlockThreads];
    std::uint32_t planes[kPlanes][kRows][kBlockThreads];
    std::uint32_t seam_nodes[kBlockThreads];  ///< a count for each tile
    std::uint32_t bins[kSizeBits];
  };

  TESSERA_RULE Patch(Shared& shared, const Lattice& lattice, const Seams& seams,
                     std::uint32_t block, std::uint32_t thread)
      : shared_(shared),
        lattice_(lattice),
        seams_(seams),
        thread_(thread),
        tile_((block * kBlockThreads >> tiling().threads_log2) + (thread >> tiling().threads_log2)),
        place_(tiling().place(tile_)) {}

  [[nodiscard]] TESSERA_RULE bool in_batch() const { return tile_ < seams_.nodes.tiles; }
  [[nodiscard]] TESSERA_RULE std::uint32_t sample() const { return place_.sample; }

  /// Phase 1.
  TESSERA_RULE void draw_and_label(const Sampler& sampler, std::uint64_t first_sample) {
    shared_.seam_nodes[thread_] = 0;
    if (thread_ < kSizeBits) shared_.bins[thread_] = 0;
    for (std::uint32_t word = 0; word < kPlanes * kRows; ++word) {
      shared_.planes[word / kRows][word % kRows][thread_] =
          sampler.word(first_sample + sample(), word / kRows, column(), top() + word % kRows);
    }
    std::uint32_t unused_links[kRows];
    TESSERA_UNROLL
    for (std::uint32_t row = 0; row < kRows; ++row) unused_links[row] = label_row(row);
    TESSERA_UNROLL
    for (std::uint32_t row = 1; row < kRows; ++row) {
      const Word word{thread_, row};
      const Word above{thread_, row - 1};
      for_links(word, above, unused_links[row], links(word, above).needed_diagonal(left(above)),
                [this](std::uint32_t a, std::uint32_t b) { merge_heads(a, b); });
    }
  }

  /// Phase 2.
  TESSERA_RULE void join_neighbours() const {
    const Word first{thread_, 0};
    const Word above{patch_y() > 0 ? thread_ - tiling().columns() : thread_, kRows - 1};
    const Links all = patch_y() > 0 ? links(first, above) : Links{};
    for_links(first, above, all.needed_up(left(above)), all.needed_diagonal(left(above)),
              [this](std::uint32_t a, std::uint32_t b) { forest().unite(a, b); });
    join_left();
    if (kTriangular) join_up_and_right();
  }

  /// Phase 3: heads hand their loads to their roots.
  TESSERA_RULE void gather() {
    for (std::uint64_t rest = heads_; any_lane(rest != 0); rest &= rest - 1) {
      if (rest == 0) continue;
      const std::uint32_t head = first_head(rest);
      const std::uint32_t root = forest().flatten(head);
      if (root == head) continue;
      heads_ ^= rest & (0 - rest);
      const std::uint32_t load = shared_.nodes[head];
      fetch_add(shared_.nodes[root], load & kSize);
      if ((load & kSides) != 0) fetch_or(shared_.nodes[root], load & kSides);
    }
  }

  /// Phase 4: tallies the clusters that are whole. Each other becomes a node of the seams, and
  /// keeps that node's number in place of its size.
  TESSERA_RULE Tally settle() const {
    Tally tally;
    for (std::uint64_t rest = heads_; any_lane(rest != 0); rest &= rest - 1) {
      if (rest == 0) continue;
      std::uint32_t& root = shared_.nodes[first_head(rest)];
      const std::uint32_t size = root & kSize;
      const std::uint32_t sides = (root & kSides) >> kSizeBits;
      if ((sides & unfinished_sides()) == 0) {
        tally.add(size, sides);
        fetch_add(shared_.bins[Histogram::bin_of(size)], 1);
      } else {
        const std::uint32_t number = fetch_add(shared_.seam_nodes[first_thread()], 1);
        seams_.nodes.plant(tile_, number, weight_of(size, sides & ~unfinished_sides()));
        root = (root & ~kSize) | number;
      }
    }
    return tally;
  }

  /// Phase 5.
  TESSERA_RULE void publish(Histogram& histogram) const {
    if (thread_ < kSizeBits && shared_.bins[thread_] != 0) {
      fetch_add(histogram.counts[thread_], shared_.bins[thread_]);
    }
    if (!in_batch() || unfinished_sides() == 0) return;
    if (rank() == 0) seams_.nodes.counts[tile_] = shared_.seam_nodes[thread_];
    if (lattice_.periodic) connect_rim();
    if (place_.seams == 0) return;
    for (std::uint32_t port = rank(); port < tiling().perimeter(); port += tiling().threads()) {
      seams_.ports_of(tile_)[port] = static_cast<std::uint16_t>(port_value(port));
    }
  }

 private:
  using Nodes = Forest<std::uint32_t, kLoadBits>;

  /// A row of some thread's patch.
  struct Word {
    std::uint32_t thread;
    std::uint32_t row;
  };

  [[nodiscard]] TESSERA_RULE const Tiling& tiling() const { return seams_.tiling; }
  [[nodiscard]] TESSERA_RULE Nodes forest() const { return {shared_.nodes}; }
  [[nodiscard]] TESSERA_RULE std::uint32_t rank() const {
    return thread_ & (tiling().threads() - 1);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t first_thread() const { return thread_ - rank(); }
  [[nodiscard]] TESSERA_RULE std::uint32_t patch_x() const {
    return rank() & (tiling().columns() - 1);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t patch_y() const {
    return rank() >> tiling().columns_log2;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t column() const {
    return place_.x * tiling().columns() + patch_x();
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t unfinished_sides() const {
    return lattice_.periodic ? kSides >> kSizeBits : place_.seams;
  }
  /// Threads beyond the batch lie below the lattice, where nothing is occupied.
  [[nodiscard]] TESSERA_RULE std::uint32_t top() const {
    return in_batch() ? place_.y * tiling().height + patch_y() * kRows : lattice_.height;
  }

  // A word's bits. Bonds that would leave the lattice are closed, so no link leads outside it.

  [[nodiscard]] TESSERA_RULE std::uint32_t occupied(Word word) const {
    return kBonds ? ~0U : shared_.planes[kSites][word.row][word.thread];
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t open(Plane bond, Word word) const {
    if (bond == kDiagonal && !kTriangular) return 0;
    static_assert(kRows % 2 == 0);
    const std::uint32_t owners = bond == kUp && kHoneycomb ? honeycomb_up_sites(word.row) : ~0U;
    return shared_.planes[bond % kPlanes][word.row][word.thread] & owners;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t left(Word word) const {
    return open(kLeft, word) & occupied(word) << 1;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t starts(Word word) const {
    return occupied(word) & ~left(word);
  }
  [[nodiscard]] TESSERA_RULE Links links(Word word, Word above) const {
    return {left(word), open(kUp, word) & occupied(above),
            open(kDiagonal, word) & occupied(above) >> 1};
  }

  // Nodes. Those of one thread lie in one bank.

  TESSERA_RULE static std::uint32_t node_of(Word word, std::uint32_t run) {
    return (word.row * most_runs_in_word(kBonds) + run) * kBlockThreads + word.thread;
  }
  /// The node of the run at the lowest of `bits`.
  TESSERA_RULE static std::uint32_t node_at(Word word, std::uint32_t starts, std::uint32_t bits) {
    return node_of(word, run_at(starts, bits));
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t first_head(std::uint64_t heads) const {
#ifdef __CUDA_ARCH__
    return (__ffsll(static_cast<long long>(heads)) - 1) * kBlockThreads + thread_;
#else
    return std::countr_zero(heads) * kBlockThreads + thread_;
#endif
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t& head_of(std::uint32_t node) const {
    return shared_.nodes[Nodes::parent_in(shared_.nodes[node])];
  }

  /// Adds each run to the head of a run above it, or makes it a head. Gives the links not taken.
  TESSERA_RULE std::uint32_t label_row(std::uint32_t row) {
    const std::uint32_t y = top() + row;
    if (y >= lattice_.height) return 0;
    const Word word{thread_, row};
    const Word above{thread_, row == 0 ? 0 : row - 1};
    const std::uint32_t inside = bits_before(lattice_.width, column());
    const std::uint32_t sites = occupied(word) & inside;
    const std::uint32_t starts_above = starts(above);
    std::uint32_t up = row == 0 ? 0 : links(word, above).needed_up(left(above));
    const bool at_bottom = y + 1 == lattice_.height || y + 1 == (place_.y + 1) * tiling().height;
    const std::uint32_t sides = (row == 0 && patch_y() == 0 ? kTopSide << kSizeBits : 0U) |
                                (at_bottom ? kBottomSide << kSizeBits : 0U);

    std::uint32_t heads = 0;
    std::uint32_t node = node_of(word, 0);
    for (std::uint32_t rest = starts(word) & sites, run_bit = 1; rest != 0; run_bit <<= 1) {
      const std::uint32_t first = lowest(rest);
      rest ^= first;
      const std::uint32_t run = (lowest(rest) - first) & sites;
      const std::uint32_t link = lowest(up & run);
      if (link != 0) {
        const std::uint32_t upper = shared_.nodes[node_at(above, starts_above, link)];
        std::uint32_t& head = shared_.nodes[Nodes::parent_in(upper)];
        head = (head + tessera::popcount(run)) | sides;
        shared_.nodes[node] = upper;
      } else {
        shared_.nodes[node] = node << kLoadBits | sides | tessera::popcount(run);
        heads |= run_bit;
      }
      up ^= link;
      node += kBlockThreads;
    }
    heads_ |= std::uint64_t{heads} << (row * most_runs_in_word(kBonds));

    const bool at_right =
        patch_x() + 1 == tiling().columns() || column() + 1 == lattice_.row_words();
    const std::uint32_t last_site = inside ^ inside >> 1;
    if (patch_x() == 0 && (sites & 1U) != 0) head_of(node_of(word, 0)) |= kLeftSide << kSizeBits;
    if (at_right && (sites & last_site) != 0) {
      head_of(node - kBlockThreads) |= kRightSide << kSizeBits;
    }
    return up;
  }

  /// Calls join(a, b) with the nodes at the ends of each of these links.
  template <class Join>
  TESSERA_RULE void for_links(Word word, Word above, std::uint32_t up, std::uint32_t diagonal,
                              const Join& join) const {
    const std::uint32_t starts_here = starts(word);
    const std::uint32_t starts_above = starts(above);
    while (any_lane((up | diagonal) != 0)) {
      if ((up | diagonal) == 0) continue;
      const std::uint32_t link = lowest(up != 0 ? up : diagonal);
      const std::uint32_t target = up != 0 || !kTriangular ? link : link << 1;
      if (up != 0 || !kTriangular) {
        up ^= link;
      } else {
        diagonal ^= link;
      }
      join(node_at(word, starts_here, link), node_at(above, starts_above, target));
    }
  }

  /// Within the thread's own patch.
  TESSERA_RULE void merge_heads(std::uint32_t a, std::uint32_t b) {
    a = forest().root(Nodes::parent_in(shared_.nodes[a]));
    b = forest().root(Nodes::parent_in(shared_.nodes[b]));
    if (a == b) return;
    const std::uint32_t kept = a < b ? a : b;
    const std::uint32_t lost = a < b ? b : a;
    const std::uint32_t load = shared_.nodes[lost];
    shared_.nodes[kept] = (shared_.nodes[kept] + (load & kSize)) | (load & kSides);
    shared_.nodes[lost] = kept << kLoadBits;
    heads_ ^= std::uint64_t{1} << lost / kBlockThreads;
  }

  TESSERA_RULE void join_left() const {
    std::uint32_t rows = 0;
    TESSERA_UNROLL
    for (std::uint32_t row = 0; row < kRows; ++row) {
      if (patch_x() > 0)
        rows |= (open(kLeft, {thread_, row}) & occupied({thread_ - 1, row}) >> 31) << row;
    }
    if (!kBonds && !kHoneycomb) rows &= ~(rows << 1);  // the row above joins the same clusters
    for (; any_lane(rows != 0); rows &= rows - 1) {
      if (rows == 0) continue;
      const auto row = static_cast<std::uint32_t>(tessera::popcount(lowest(rows) - 1));
      const Word beside{thread_ - 1, row};
      forest().unite(node_of({thread_, row}, 0), node_at(beside, starts(beside), 1U << 31));
    }
  }

  TESSERA_RULE void join_up_and_right() const {
    for (std::uint32_t row = 0; any_lane(row < kRows); ++row) {
      if (patch_x() + 1 == tiling().columns() || (row == 0 && patch_y() == 0)) continue;
      const Word word{thread_, row};
      const Word target =
          row > 0 ? Word{thread_ + 1, row - 1} : Word{thread_ + 1 - tiling().columns(), kRows - 1};
      if ((open(kDiagonal, word) >> 31 & occupied(target)) == 0) continue;
      forest().unite(node_at(word, starts(word), 1U << 31), node_of(target, 0));
    }
  }

  /// Of a site of the tile.
  [[nodiscard]] TESSERA_RULE Word word_at(std::uint32_t x, std::uint32_t y) const {
    return {first_thread() + (y / kRows << tiling().columns_log2) + x / kWordBits, y % kRows};
  }

  /// Among the tile's nodes of the seams.
  [[nodiscard]] TESSERA_RULE std::uint32_t number_at(Word word, std::uint32_t bit) const {
    return shared_.nodes[forest().root(node_at(word, starts(word), bit))] & kSize;
  }

  TESSERA_RULE void connect_rim() const {
    const Site corner{place_.x * tiling().width, place_.y * tiling().height, 0};
    const Site extent{least(tiling().width, lattice_.width - corner.x),
                      least(tiling().height, lattice_.height - corner.y), 1};
    seams_.rim.connect(sample(), corner, extent, rank(), tiling().threads(), [&](Site at) {
      const Word word = word_at(at.x, at.y);
      const std::uint32_t bit = 1U << at.x % kWordBits;
      return (occupied(word) & bit) == 0 ? Rim::kEmpty
                                         : seams_.nodes.node(tile_, number_at(word, bit));
    });
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t port_value(std::uint32_t port) const {
    const Tiling& tile = tiling();
    const bool far = port >= seams_.opposite();
    const std::uint32_t along = far ? port - seams_.opposite() : port;
    const bool in_row = along < tile.width;
    const std::uint32_t x = in_row ? along : (far ? tile.width - 1 : 0);
    const std::uint32_t y = in_row ? (far ? tile.height - 1 : 0) : along - tile.width;
    const std::uint32_t side = (in_row ? kTopSide : kLeftSide) << (far ? 2 : 0);
    if ((place_.seams & side) == 0 || place_.x * tile.width + x >= lattice_.width ||
        place_.y * tile.height + y >= lattice_.height) {
      return 0;
    }
    const Word word = word_at(x, y);
    const std::uint32_t bit = 1U << x % kWordBits;
    if ((occupied(word) & bit) == 0) return 0;
    return (number_at(word, bit) + 1) |
           ((open(in_row ? kUp : kLeft, word) & bit) != 0 ? Seams::kStraight : 0) |
           ((open(kDiagonal, word) & bit) != 0 ? Seams::kSlanted : 0);
  }

  Shared& shared_;
  const Lattice& lattice_;
  const Seams& seams_;
  std::uint32_t thread_;
  std::uint32_t tile_;
  TilePlace place_;
  std::uint64_t heads_ = 0;  ///< a bit for each of the thread's nodes
};

/// Calls use(std::type_identity<Patch<...>>) for this lattice.
template <class Use>
void with_patch_type(const Lattice& lattice, const Use& use) {
  using std::type_identity;
  if (lattice.bonds && lattice.triangular())
    return use(type_identity<Patch<true, Shape::triangular>>{});
  // The bonds that the honeycomb lacks are drawn closed.
  if (lattice.bonds) return use(type_identity<Patch<true, Shape::square>>{});
  if (lattice.triangular()) return use(type_identity<Patch<false, Shape::triangular>>{});
  if (lattice.honeycomb()) return use(type_identity<Patch<false, Shape::honeycomb>>{});
  use(type_identity<Patch<false, Shape::square>>{});
}

}  // namespace percolation
