// One thread's share in labelling a brick of a volume, as phases with a barrier between them. It is
// plain C++, so that tests can also run it on the CPU.
//
// Each run of sites within a word has a node in shared memory. At the threshold, three links in
// four are taken without an atomic, as a run's first parent. A brick has eight times the surface of
// a flat tile, so it reads its neighbours' words and passes on only the clusters that really go
// further.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bricking.hpp"

namespace percolation {

template <bool kBonds>
class Brick {
 public:
  static constexpr std::uint32_t kMostThreads = kBrickRuns / most_runs_in_word(kBonds);

  static std::size_t shared_bytes(const Bricking& bricking) {
    return sizeof(Totals) + bricking.threads() * (kWordNodes + kWordQueue) * sizeof(std::uint32_t);
  }

  TESSERA_RULE Brick(std::byte* shared, const Brickwork& work, std::uint32_t brick,
                     std::uint32_t thread)
      : totals_(*reinterpret_cast<Totals*>(shared)),
        nodes_(reinterpret_cast<std::uint32_t*>(shared + sizeof(Totals))),
        work_(work),
        brick_(brick),
        thread_(thread),
        place_(bricking().place(brick)) {}

  /// Phase 1: each run takes a run in front of it or above it as its parent, if it touches one.
  TESSERA_RULE void plant() {
    if (thread_ == 0) totals_ = {};
    const std::uint32_t y = thread_ % bricking().height;
    const std::uint32_t z = thread_ / bricking().height;
    if (y >= rows() || z >= layers()) return;
    const Word word = word_at(y, z);
    const std::uint32_t sites = occupied(word) & inside();
    starts_ = starts(word) & sites;
    if (y > 0) up_ = {needed(kUp, word), starts(word - step(kUp))};
    if (z > 0) front_ = {needed(kFront, word), starts(word - step(kFront))};

    std::uint32_t exits = leaving_left(word);
    if (exits != 0) ends_ |= kLeftSide;
    if (const std::uint32_t right = leaving_right(word); right != 0) {
      exits |= right;
      ends_ |= kRightSide;
    }
    if (y == 0) exits |= leaving(kTopSide, word);
    if (y + 1 == rows()) exits |= leaving(kBottomSide, word);
    if (z == 0) exits |= leaving(kFrontSide, word);
    if (z + 1 == layers()) exits |= leaving(kBackSide, word);

    std::uint32_t node = first_node();
    for (std::uint32_t rest = starts_; rest != 0; ++node) {
      const std::uint32_t first = lowest(rest);
      rest ^= first;
      const std::uint32_t run = (lowest(rest) - first) & sites;
      const Link link = take_link(run);
      nodes_[node] = (link.bit != 0 ? link.target : node) << kLoadBits |
                     ((run & exits) != 0 ? kGoesOn : 0) | tessera::popcount(run);
    }
  }

  /// Phase 2: shortens the climbs, which costs less in step than in loops of unequal length. The
  /// links that are left go into a queue, so that all threads have as many to unite.
  TESSERA_RULE void shorten_and_queue() {
    constexpr int kHops = 3;
    TESSERA_NO_UNROLL
    for (std::uint32_t node = first_node(); node < end_node(); ++node) {
      const std::uint32_t own = nodes_[node];
      std::uint32_t parent = Nodes::parent_in(own);
      TESSERA_UNROLL
      for (int hop = 0; hop < kHops; ++hop) parent = Nodes::parent_in(forest().read(parent));
      // Others may read this word meanwhile: its old parent and its new one are both ancestors.
      *static_cast<volatile std::uint32_t*>(nodes_ + node) = Nodes::with_parent(own, parent);
    }
    std::uint32_t slot =
        fetch_add(totals_.queued, tessera::popcount(up_.links) + tessera::popcount(front_.links));
    for (; has_links() && slot < queue_length(); ++slot) queue()[slot] = take_pair();
  }

  /// Phase 3. What did not fit in the queue comes last.
  TESSERA_RULE void unite() {
    const std::uint32_t queued = least(totals_.queued, queue_length());
    for (auto slot = thread_; any_lane(slot < queued || has_links());
         slot += bricking().threads()) {
      if (slot >= queued && !has_links()) continue;
      const Pair pair = slot < queued ? queue()[slot] : take_pair();
      forest().unite(pair.first, pair.second);
    }
  }

  /// Phase 4: runs hand their loads to their roots.
  TESSERA_RULE void gather() {
    for (std::uint32_t node = first_node(); any_lane(node < end_node()); ++node) {
      if (node >= end_node()) continue;
      const std::uint32_t own = nodes_[node];
      const std::uint32_t root = forest().root(Nodes::parent_in(own));
      if (root == node) {
        roots_ |= 1U << (node - first_node());
      } else {
        fetch_add(nodes_[root], own & kSize);
        if ((own & kGoesOn) != 0) fetch_or(nodes_[root], kGoesOn);
      }
    }
  }

  /// Phase 5: tallies the clusters that are whole. Each other becomes a node of the seams, and
  /// keeps that node's number in place of its size.
  TESSERA_RULE void settle() const {
    Tally whole;
    for (std::uint32_t rest = roots_; any_lane(rest != 0); rest &= rest - 1) {
      if (rest == 0) continue;
      std::uint32_t& root = nodes_[first_node() + run_at(~0U, rest)];
      const std::uint32_t size = root & kSize;
      if ((root & kGoesOn) == 0) {
        whole.add(size, 0);
        fetch_add(totals_.bins[Histogram::bin_of(size)], 1);
      } else {
        const std::uint32_t number = fetch_add(totals_.seam_nodes, 1);
        work_.nodes.plant(brick_, number, size);
        root = (root & ~kSize) | number;
      }
    }
    fetch_add(totals_.clusters, whole.clusters);
    fetch_add(totals_.sites, whole.sites);
    fetch_add(totals_.squares, whole.squares_low);
    fetch_max(totals_.largest, whole.largest);
  }

  /// Phase 6. The words of the faces along y and z are dealt out afresh, to fill a few warps.
  TESSERA_RULE void pass_on() const {
    if ((ends_ & kLeftSide) != 0) pass_through(kLeftSide, thread_, first_node());
    if ((ends_ & kRightSide) != 0) pass_through(kRightSide, thread_, end_node() - 1);
    const std::uint32_t near_words = bricking().depth + bricking().height;
    for (auto index = thread_; index < 2 * near_words; index += bricking().threads()) {
      const bool far = index >= near_words;
      pass_on_word(far ? index - near_words : index, far);
    }
    if (lattice().periodic) connect_rim();
  }

  /// Phase 7.
  TESSERA_RULE void publish(Tally* tallies, Histogram& histogram) const {
    if (thread_ < kSizeBits && totals_.bins[thread_] != 0) {
      fetch_add(histogram.counts[thread_], totals_.bins[thread_]);
    }
    if (thread_ != 0) return;
    add_tally(tallies[place_.sample],
              {totals_.clusters, totals_.sites, totals_.squares, 0, totals_.largest});
    work_.nodes.counts[brick_] = totals_.seam_nodes;
    work_.link_counts[brick_] = totals_.links;
  }

 private:
  static constexpr std::uint32_t kPlanes = kBonds ? 3 : 1;
  /// Odd, so that the threads of a warp start in different banks.
  static constexpr std::uint32_t kWordNodes = most_runs_in_word(kBonds) + 1;
  /// A little above the links that a word has left at the threshold.
  static constexpr std::uint32_t kWordQueue = kBonds ? 4 : 2;

  // Below its parent, a node holds whether it leaves the brick or lies on a side of the lattice,
  // and its size.
  static constexpr int kSizeBits = 16;
  static constexpr int kLoadBits = kSizeBits + 1;
  static constexpr std::uint32_t kGoesOn = 1U << kSizeBits;
  static constexpr std::uint32_t kSize = kGoesOn - 1;
  static_assert(kMostThreads * kWordNodes <= 1U << (32 - kLoadBits));
  static_assert(kMostThreads * kWordBits <= kSize);

  using Nodes = Forest<std::uint32_t, kLoadBits>;
  using Word = const std::uint32_t*;  ///< into Brickwork::words

  /// In 32 bits, for which shared memory has atomics.
  struct Totals {
    std::uint32_t clusters = 0;
    std::uint32_t sites = 0;
    std::uint32_t squares = 0;
    std::uint32_t largest = 0;
    std::uint32_t bins[kSizeBits] = {};
    std::uint32_t queued = 0;
    std::uint32_t seam_nodes = 0;
    std::uint32_t links = 0;
  };

  /// The word above or in front, within the brick.
  struct Neighbour {
    std::uint32_t links = 0;  ///< to it, and not yet taken
    std::uint32_t starts = 0;
  };

  struct Link {
    std::uint32_t bit;  ///< 0 for none
    std::uint32_t target;
  };

  [[nodiscard]] TESSERA_RULE const Lattice& lattice() const { return work_.lattice; }
  [[nodiscard]] TESSERA_RULE const Bricking& bricking() const { return work_.bricking; }
  [[nodiscard]] TESSERA_RULE Nodes forest() const { return {nodes_}; }
  [[nodiscard]] TESSERA_RULE std::uint32_t first_node() const { return thread_ * kWordNodes; }
  [[nodiscard]] TESSERA_RULE std::uint32_t end_node() const {
    return first_node() + tessera::popcount(starts_);
  }
  [[nodiscard]] TESSERA_RULE Pair* queue() const {
    return reinterpret_cast<Pair*>(nodes_ + bricking().threads() * kWordNodes);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t queue_length() const {
    return bricking().threads() * kWordQueue;
  }

  // The part of the brick that lies within the lattice.

  [[nodiscard]] TESSERA_RULE std::uint32_t inside() const {
    return bits_before(lattice().width, place_.x);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t rows() const {
    return least(bricking().height, lattice().height - place_.y * bricking().height);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t layers() const {
    return least(bricking().depth, lattice().depth - place_.z * bricking().depth);
  }

  // A word's bits. Bonds that would leave the lattice are closed, so no link leads outside it.

  [[nodiscard]] TESSERA_RULE Word word_at(std::uint32_t y, std::uint32_t z) const {
    const std::uint64_t column = place_.sample * bricking().across + place_.x;
    const std::uint32_t row =
        (place_.z * bricking().depth + z) * lattice().height + place_.y * bricking().height + y;
    return work_.words + (column * lattice().rows() + row) * kPlanes;
  }
  /// From a word's neighbour in this direction to the word.
  [[nodiscard]] TESSERA_RULE std::size_t step(Plane direction) const {
    if (direction == kLeft) return std::size_t{lattice().rows()} * kPlanes;
    return direction == kUp ? kPlanes : lattice().height * kPlanes;
  }
  TESSERA_RULE static std::uint32_t occupied(Word word) { return kBonds ? ~0U : *word; }
  TESSERA_RULE static std::uint32_t open(Plane bond, Word word) { return word[bond % kPlanes]; }
  TESSERA_RULE static std::uint32_t left(Word word) {
    return open(kLeft, word) & occupied(word) << 1;
  }
  TESSERA_RULE static std::uint32_t starts(Word word) { return occupied(word) & ~left(word); }

  /// One link for each run of the word and each run above or in front that it touches.
  [[nodiscard]] TESSERA_RULE std::uint32_t needed(Plane direction, Word word) const {
    const Word before = word - step(direction);
    return Links{left(word), open(direction, word) & occupied(before), 0}.needed_up(left(before));
  }

  // The sites of a word on a face that lead into the next brick. At a side of the lattice, a site
  // of each run that lies on it.

  [[nodiscard]] TESSERA_RULE std::uint32_t leaving_left(Word word) const {
    if ((place_.seams & kLeftSide) == 0) return occupied(word) & 1U;
    return open(kLeft, word) & occupied(word - step(kLeft)) >> 31;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t leaving_right(Word word) const {
    if ((place_.seams & kRightSide) == 0) return occupied(word) & (inside() ^ inside() >> 1);
    return occupied(word) & open(kLeft, word + step(kLeft)) << 31;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t leaving(std::uint32_t side, Word word) const {
    if ((place_.seams & side) == 0) return starts(word) & inside();
    const Plane direction = (side & (kTopSide | kBottomSide)) != 0 ? kUp : kFront;
    return needed(direction, (side & kNearSides) != 0 ? word : word + step(direction));
  }

  [[nodiscard]] TESSERA_RULE bool has_links() const { return (up_.links | front_.links) != 0; }

  /// One of the links of these sites, which is then no longer left.
  TESSERA_RULE Link take_link(std::uint32_t sites) {
    const bool forward = (front_.links & sites) != 0;
    const std::uint32_t bit = lowest((forward ? front_.links : up_.links) & sites);
    front_.links &= ~bit;
    up_.links ^= forward ? 0 : bit;
    const std::uint32_t other = thread_ - (forward ? bricking().height : 1);
    return {bit, other * kWordNodes + run_at(forward ? front_.starts : up_.starts, bit)};
  }

  TESSERA_RULE Pair take_pair() {
    const Link link = take_link(~0U);
    return pair_of(first_node() + run_at(starts_, link.bit), link.target);
  }

  /// `face_word` counts as in Bricking::first_port.
  TESSERA_RULE void pass_on_word(std::uint32_t face_word, bool far) const {
    const bool along_y = face_word < bricking().depth;
    const std::uint32_t y = along_y ? (far ? rows() - 1 : 0) : face_word - bricking().depth;
    const std::uint32_t z = along_y ? face_word : (far ? layers() - 1 : 0);
    if (y >= rows() || z >= layers()) return;
    const std::uint32_t side = (along_y ? kTopSide : kFrontSide) << (far ? 2 : 0);
    const Word word = word_at(y, z);
    const std::uint32_t first = (z * bricking().height + y) * kWordNodes;
    const std::uint32_t word_starts = starts(word);
    std::uint32_t port = bricking().first_port(face_word);
    for (std::uint32_t rest = leaving(side, word); rest != 0; rest &= rest - 1) {
      pass_through(side, port++, first + run_at(word_starts, rest));
    }
  }

  TESSERA_RULE void pass_through(std::uint32_t side, std::uint32_t port, std::uint32_t node) const {
    const std::uint32_t number = number_of(node);
    const std::uint64_t first = work_.first_port_of(brick_);
    if ((place_.seams & side) == 0) {
      if (lattice().periodic) return;
      fetch_or(work_.nodes.weights[work_.nodes.node(brick_, number)], weight_of(0, side));
    } else if ((side & kNearSides) != 0) {
      work_.links[first + fetch_add(totals_.links, 1)] = pair_of(port, number);
    } else {
      work_.ports[first + port] = static_cast<std::uint16_t>(number);
    }
  }

  TESSERA_RULE void connect_rim() const {
    const Site corner{place_.x * kWordBits, place_.y * bricking().height,
                      place_.z * bricking().depth};
    const Site extent{least(kWordBits, lattice().width - corner.x), rows(), layers()};
    work_.rim.connect(place_.sample, corner, extent, thread_, bricking().threads(), [&](Site at) {
      const Word word = word_at(at.y, at.z);
      if ((occupied(word) >> at.x & 1U) == 0) return Rim::kEmpty;
      const std::uint32_t first = (at.z * bricking().height + at.y) * kWordNodes;
      return work_.nodes.node(brick_, number_of(first + run_at(starts(word), 1U << at.x)));
    });
  }

  /// Among the brick's nodes of the seams.
  [[nodiscard]] TESSERA_RULE std::uint32_t number_of(std::uint32_t node) const {
    return nodes_[forest().root(node)] & kSize;
  }

  Totals& totals_;
  std::uint32_t* nodes_;
  const Brickwork& work_;
  std::uint32_t brick_;
  std::uint32_t thread_;
  BrickPlace place_;
  std::uint32_t starts_ = 0;
  Neighbour up_, front_;
  std::uint32_t ends_ = 0;   ///< the sides along x that the word leaves by, or lies on
  std::uint32_t roots_ = 0;  ///< a bit for each of the word's runs
};

}  // namespace percolation
