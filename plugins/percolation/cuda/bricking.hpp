// How volumes are cut up for the GPU, and joined again. A brick is one word wide, and is labelled
// by one block, with a thread for each word.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "../rim.hpp"

namespace percolation {

/// The most runs in a brick, whose nodes must fit in the 48 KB of shared memory that any GPU has.
inline constexpr std::uint32_t kBrickRuns = 8192;

struct BrickPlace {
  std::uint32_t sample;  ///< within the batch
  std::uint32_t x;       ///< in bricks
  std::uint32_t y;
  std::uint32_t z;
  std::uint32_t seams;  ///< the sides at which another brick follows
};

struct Bricking {
  std::uint32_t height = 0;  ///< of a brick, in sites
  std::uint32_t depth = 0;
  std::uint32_t across = 0;  ///< bricks in a sample
  std::uint32_t down = 0;
  std::uint32_t deep = 0;
  std::uint32_t word_runs = 0;  ///< the most runs in a word, and the most links between two

  [[nodiscard]] TESSERA_RULE std::uint32_t words() const { return height * depth; }
  [[nodiscard]] TESSERA_RULE std::uint32_t threads() const {
    return tessera::round_up(words(), kWordBits);
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t per_sample() const { return across * down * deep; }

  // A port is a place for a link between two bricks, and has the same number in both. Those along x
  // come first, one for each word. Those along y and then z have `word_runs` for each word.
  [[nodiscard]] TESSERA_RULE std::uint32_t first_port(std::uint32_t face_word) const {
    return words() + face_word * word_runs;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t ports() const { return first_port(depth + height); }
  [[nodiscard]] std::uint32_t most_nodes() const {
    return std::min(2 * ports(), words() * word_runs);
  }

  [[nodiscard]] TESSERA_RULE BrickPlace place(std::uint32_t brick) const {
    const std::uint32_t x = brick % across;
    const std::uint32_t y = brick / across % down;
    const std::uint32_t layer = brick / across / down;
    const std::uint32_t z = layer % deep;
    return {layer / deep, x, y, z,
            (x > 0 ? kLeftSide : 0U) | (x + 1 < across ? kRightSide : 0U) |
                (y > 0 ? kTopSide : 0U) | (y + 1 < down ? kBottomSide : 0U) |
                (z > 0 ? kFrontSide : 0U) | (z + 1 < deep ? kBackSide : 0U)};
  }
};

/// The bricks that waste the least on faces and on idle threads.
inline Bricking choose_bricking(const Lattice& lattice, std::uint32_t most_runs = kBrickRuns) {
  constexpr double kFaceCost = 2;  // of a word on a face, in words
  const std::uint32_t word_runs = most_runs_in_word(lattice.bonds);
  const std::uint32_t most_words = most_runs / word_runs;
  Bricking best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::uint32_t height = std::min(lattice.height, most_words); height > 0; --height) {
    const std::uint32_t deep = tessera::divide_up(lattice.depth, most_words / height);
    const Bricking bricks{height,
                          tessera::divide_up(lattice.depth, deep),
                          lattice.row_words(),
                          tessera::divide_up(lattice.height, height),
                          deep,
                          std::min(word_runs, lattice.width)};
    const double faces = 2 * kFaceCost * (bricks.height + bricks.depth);
    const double cost = (bricks.threads() + faces) * bricks.per_sample();
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = bricks;
  }
  return best;
}

/// Two numbers below 2^16.
struct alignas(4) Pair {
  std::uint16_t first;
  std::uint16_t second;
};

TESSERA_RULE Pair pair_of(std::uint32_t first, std::uint32_t second) {
  return {static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(second)};
}

/// What the bricks of a batch share in device memory.
struct Brickwork {
  Lattice lattice;
  Bricking bricking;
  SeamNodes nodes;
  Rim rim;
  /// The samples, column by column so that a brick's lie together. A word's planes are adjacent.
  std::uint32_t* words = nullptr;
  std::uint16_t* ports = nullptr;  ///< the node's number at each used port of a brick's far sides
  Pair* links = nullptr;           ///< a list of port and node's number, for its near sides
  std::uint32_t* link_counts = nullptr;

  [[nodiscard]] TESSERA_RULE std::uint64_t first_port_of(std::uint32_t brick) const {
    return std::uint64_t{brick} * bricking.ports();
  }

  /// For each `index` below the samples times the words of a plane, before all else.
  TESSERA_RULE void draw(const Sampler& sampler, std::uint64_t first_sample,
                         std::uint64_t index) const {
    const auto column = static_cast<std::uint32_t>(index / lattice.rows());
    const auto row = static_cast<std::uint32_t>(index % lattice.rows());
    for (std::uint32_t plane = 0; plane < lattice.planes(); ++plane) {
      words[index * lattice.planes() + plane] =
          sampler.word(first_sample + column / bricking.across, plane, column % bricking.across,
                       row % lattice.height, row / lattice.height);
    }
  }

  /// For each link of each brick, once all are labelled.
  TESSERA_RULE void join(std::uint32_t brick, std::uint32_t index) const {
    const auto [port, number] = links[first_port_of(brick) + index];
    std::uint32_t distance = 1;
    if (port >= bricking.first_port(0)) distance *= bricking.across;
    if (port >= bricking.first_port(bricking.depth)) distance *= bricking.down;
    const std::uint32_t other = brick - distance;
    nodes.unite(nodes.node(brick, number), nodes.node(other, ports[first_port_of(other) + port]));
  }
};

}  // namespace percolation
