// A sample as planes of bits, 32 sites to a word, and where those bits come from.
#pragma once

#include <cstdint>

#include "tessera/random_bits.hpp"

namespace percolation {

inline constexpr std::uint32_t kWordBits = 32;
inline constexpr std::uint32_t kLongestSide = 1U << 24;
/// Keeps a word's index within 32 bits, and the sums of tally.hpp within theirs.
inline constexpr std::uint64_t kMostSites = std::uint64_t{1} << 36;
/// Of one z of a volume. The CPU numbers the sites of two such layers in 32 bits.
inline constexpr std::uint64_t kMostLayerSites = std::uint64_t{1} << 30;
/// On the sides of a periodic volume, each of which may need a node with a 32-bit number.
inline constexpr std::uint64_t kMostRimSites = std::uint64_t{1} << 31;

/// In the order of the parameter's choices, by which checkpoints know them.
enum class Shape : std::uint32_t { square, triangular, cubic, honeycomb };

/// Site percolation has one plane. Bond percolation has one for each bond that a site owns: to
/// x-1, to y-1, and to (x+1, y-1) on the triangular lattice or to z-1 on the cubic one.
enum Plane : std::uint32_t { kSites = 0, kLeft = 0, kUp = 1, kDiagonal = 2, kFront = 2 };

enum Axis : std::uint32_t { kAxisX, kAxisY, kAxisZ };

struct Site {
  std::uint32_t x, y, z;

  [[nodiscard]] TESSERA_RULE std::uint32_t along(std::uint32_t axis) const {
    if (axis == kAxisX) return x;
    return axis == kAxisY ? y : z;
  }
};

/// The honeycomb is a square lattice on which only sites with an even x + y have a link upwards.
TESSERA_RULE std::uint32_t honeycomb_up_sites(std::uint32_t y) { return 0x55555555U << y % 2; }

TESSERA_RULE std::uint32_t least(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }
TESSERA_RULE std::uint32_t lowest(std::uint32_t bits) { return bits & (0 - bits); }

/// The bits of word `column` of a row whose x is below `limit`.
TESSERA_RULE std::uint32_t bits_before(std::uint32_t limit, std::uint32_t column) {
  const std::uint32_t first = column * kWordBits;
  if (limit <= first) return 0;
  return limit - first >= kWordBits ? ~0U : (1U << (limit - first)) - 1;
}

/// The rows of a plane of bits go through y, and then z.
struct Lattice {
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t depth = 1;
  Shape shape = Shape::square;
  bool bonds = false;
  bool periodic = false;

  [[nodiscard]] TESSERA_RULE bool triangular() const { return shape == Shape::triangular; }
  [[nodiscard]] TESSERA_RULE bool cubic() const { return shape == Shape::cubic; }
  [[nodiscard]] TESSERA_RULE bool honeycomb() const { return shape == Shape::honeycomb; }
  [[nodiscard]] TESSERA_RULE std::uint32_t axes() const { return cubic() ? 3 : 2; }
  [[nodiscard]] TESSERA_RULE Site extent() const { return {width, height, depth}; }
  [[nodiscard]] TESSERA_RULE std::uint32_t rows() const { return height * depth; }
  [[nodiscard]] TESSERA_RULE std::uint64_t sites() const { return std::uint64_t{width} * rows(); }
  [[nodiscard]] TESSERA_RULE std::uint32_t directions() const {
    return triangular() || cubic() ? 3 : 2;
  }
  [[nodiscard]] TESSERA_RULE std::uint32_t planes() const { return bonds ? directions() : 1; }
  [[nodiscard]] TESSERA_RULE std::uint32_t row_words() const {
    return tessera::divide_up(width, kWordBits);
  }
  [[nodiscard]] TESSERA_RULE std::uint64_t plane_words() const {
    return std::uint64_t{row_words()} * rows();
  }
  [[nodiscard]] TESSERA_RULE std::uint64_t words() const { return plane_words() * planes(); }

  /// The sites of any word of a row that have a link in this direction, if the lattice goes on.
  [[nodiscard]] TESSERA_RULE std::uint32_t owners(std::uint32_t direction, std::uint32_t y) const {
    return direction == kUp && honeycomb() ? honeycomb_up_sites(y) : ~0U;
  }
  [[nodiscard]] TESSERA_RULE bool owns_link(std::uint32_t direction, Site at) const {
    return direction < directions() && (owners(direction, at.y) >> at.x % kWordBits & 1U) != 0;
  }

  /// It may lie one step outside.
  [[nodiscard]] TESSERA_RULE Site neighbour(std::uint32_t direction, Site at) const {
    if (direction == kLeft) return {at.x - 1, at.y, at.z};
    if (direction == kUp) return {at.x, at.y - 1, at.z};
    return cubic() ? Site{at.x, at.y, at.z - 1} : Site{at.x + 1, at.y - 1, at.z};
  }
  [[nodiscard]] TESSERA_RULE bool contains(Site at) const {
    return at.x < width && at.y < height && at.z < depth;
  }
  /// -1 for a neighbour before the near side, 1 for one beyond the far side, and otherwise 0.
  [[nodiscard]] TESSERA_RULE int turns(std::uint32_t axis, Site at) const {
    if (at.along(axis) < extent().along(axis)) return 0;
    return at.along(axis) == extent().along(axis) ? 1 : -1;
  }
  [[nodiscard]] TESSERA_RULE Site wrapped(Site at) const {
    return {at.x - turns(kAxisX, at) * width, at.y - turns(kAxisY, at) * height,
            at.z - turns(kAxisZ, at) * depth};
  }

  /// The sites of a word that have a neighbour in this direction, within the lattice's sides.
  [[nodiscard]] TESSERA_RULE std::uint32_t with_neighbour(std::uint32_t direction,
                                                          std::uint32_t column, std::uint32_t y,
                                                          std::uint32_t z) const {
    if (direction == kLeft) return bits_before(width, column) & ~bits_before(1, column);
    if (direction == kFront && cubic()) return z == 0 ? 0 : bits_before(width, column);
    if (y == 0) return 0;
    return bits_before(direction == kUp ? width : width - 1, column) & owners(direction, y);
  }

  /// The bits of a word that stand for a site, or for a bond within the lattice's sides.
  [[nodiscard]] TESSERA_RULE std::uint32_t inside(std::uint32_t plane, std::uint32_t column,
                                                  std::uint32_t y, std::uint32_t z) const {
    if (y >= height) return 0;
    return bonds ? with_neighbour(plane, column, y, z) : bits_before(width, column);
  }
};

/// Gives any word of any sample, as a pure function of their numbers.
struct Sampler {
  Lattice lattice;
  tessera::BitChance chance;
  tessera::RandomKey key;
  const std::uint32_t* given = nullptr;  ///< the planes of an input, in place of draws

  /// `index` counts the words of a plane, row by row. Bits outside the lattice are not cleared.
  template <class Word>
  [[nodiscard]] TESSERA_RULE Word draw(std::uint64_t sample, std::uint32_t plane,
                                       const Word& index) const {
    return chance.draw_bits(tessera::RandomSource<Word>{
        key, index, Word(tessera::high_word(sample)), tessera::low_word(sample), plane});
  }

  /// Bonds that cross a side are closed.
  [[nodiscard]] TESSERA_RULE std::uint32_t word(std::uint64_t sample, std::uint32_t plane,
                                                std::uint32_t column, std::uint32_t y,
                                                std::uint32_t z = 0) const {
    return bits(lattice.inside(plane, column, y, z), sample, plane, column, z * lattice.height + y);
  }

  /// With the bonds that cross the sides of a periodic lattice.
  [[nodiscard]] TESSERA_RULE std::uint32_t whole_word(std::uint64_t sample, std::uint32_t plane,
                                                      std::uint32_t column, std::uint32_t y,
                                                      std::uint32_t z) const {
    const std::uint32_t wanted = lattice.periodic
                                     ? bits_before(lattice.width, column) & lattice.owners(plane, y)
                                     : lattice.inside(plane, column, y, z);
    return bits(wanted, sample, plane, column, z * lattice.height + y);
  }

  /// Word `index` of all the sample's planes, laid end to end.
  [[nodiscard]] TESSERA_RULE std::uint32_t whole_word(std::uint64_t sample,
                                                      std::uint64_t index) const {
    const auto plane = static_cast<std::uint32_t>(index / lattice.plane_words());
    const auto in_plane = static_cast<std::uint32_t>(index % lattice.plane_words());
    const std::uint32_t row = in_plane / lattice.row_words();
    return whole_word(sample, plane, in_plane % lattice.row_words(), row % lattice.height,
                      row / lattice.height);
  }

 private:
  [[nodiscard]] TESSERA_RULE std::uint32_t bits(std::uint32_t wanted, std::uint64_t sample,
                                                std::uint32_t plane, std::uint32_t column,
                                                std::uint32_t row) const {
    if (wanted == 0) return 0;
    const std::uint32_t index = row * lattice.row_words() + column;
    if (given != nullptr) return wanted & given[plane * lattice.plane_words() + index];
    return wanted & draw(sample, plane, index);
  }
};

TESSERA_RULE constexpr std::uint32_t most_runs_in_word(bool bonds) {
  return bonds ? kWordBits : kWordBits / 2;
}

/// Which of a word's runs, that begin at `starts`, holds the lowest of `bits`.
TESSERA_RULE std::uint32_t run_at(std::uint32_t starts, std::uint32_t bits) {
  return tessera::popcount(starts & (bits ^ (bits - 1))) - 1;
}

/// The open links of a word's sites. Sites joined by `left` links form a run, and the fast paths
/// join runs, which needs only one of the links between any two.
struct Links {
  std::uint32_t left;
  std::uint32_t up;
  std::uint32_t diagonal;

  /// Serves links to the front too, with the row in front as that above.
  [[nodiscard]] TESSERA_RULE std::uint32_t needed_up(std::uint32_t left_above) const {
    return up & ~(up << 1 & left & left_above);
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t needed_diagonal(std::uint32_t left_above) const {
    return diagonal & ~(up & left_above >> 1) & ~((up & left) >> 1);
  }
};

}  // namespace percolation
