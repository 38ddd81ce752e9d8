// Where a rule is being applied, and its random numbers there.
#pragma once

#include <cstdint>

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/random_bits.hpp"

namespace tessera {

/// The step under which `start` draws, so that it shares no draw with `update`.
inline constexpr std::uint64_t kStartStep = (std::uint64_t{1} << 44) - 1;

/// One cell's place. Row 0 is the top, and in a volume z = 0 is the front.
class Site {
 public:
  TESSERA_RULE Site(const lattice::Geometry& geometry, RandomKey key, std::uint64_t steps_done,
                    int column, lattice::Line line, double now = 0)
      : x(column),
        y(line.y),
        z(line.z),
        width(geometry.width),
        height(geometry.height),
        depth(geometry.depth),
        step(steps_done),
        time_(now),
        wraps_x_(geometry.wraps_x()),
        wraps_y_(geometry.wraps_y()),
        wraps_z_(geometry.wraps_z()),
        key_(key),
        random_(random_at(x, y, z, 0)) {}

  int x;
  int y;
  int z;
  int width;
  int height;
  int depth;
  std::uint64_t step;  ///< in `update`: steps done so far

  /// Physical time; under an integrator, that of the stage. Without a time step, the steps done.
  [[nodiscard]] TESSERA_RULE double time() const { return time_; }

  /// This cell's draws for this step. Each use goes on where the last one stopped.
  [[nodiscard]] TESSERA_RULE Random& random() const { return random_; }

  /// The draws of any place, from their beginning, so that several cells can see the same ones.
  /// Purposes are below 256, and `random()` has purpose 0.
  [[nodiscard]] TESSERA_RULE Random random_at(int column, int row, std::uint32_t purpose) const {
    return Random(
        {key_, static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(row), step, purpose});
  }
  [[nodiscard]] TESSERA_RULE Random random_at(int column, int row, int slice,
                                              std::uint32_t purpose) const {
    return random_at(column, static_cast<int>(static_cast<std::uint32_t>(slice) * height + row),
                     purpose);
  }

  /// The draws of the cell dx to the right and dy down, which wraps round where the grid does.
  [[nodiscard]] TESSERA_RULE Random random_of(int dx, int dy, std::uint32_t purpose) const {
    return random_of(dx, dy, 0, purpose);
  }
  [[nodiscard]] TESSERA_RULE Random random_of(int dx, int dy, int dz, std::uint32_t purpose) const {
    return random_at(moved(x, dx, width, wraps_x_), moved(y, dy, height, wraps_y_),
                     moved(z, dz, depth, wraps_z_), purpose);
  }

  /// True on the two colours of a chessboard in turn, for rules whose neighbours must not change
  /// together. A periodic grid then needs even sides.
  [[nodiscard]] TESSERA_RULE bool my_turn() const {
    return ((static_cast<std::uint32_t>(x + y + z) + low_word(step)) & 1U) == 0;
  }

 protected:
  TESSERA_RULE void move(int dx, int dy, int dz) {
    x = moved(x, dx, width, wraps_x_);
    y = moved(y, dy, height, wraps_y_);
    z = moved(z, dz, depth, wraps_z_);
    random_ = random_at(x, y, z, 0);
  }
  TESSERA_RULE void wait(double duration) { time_ += duration; }

 private:
  /// Only `by` is divided, so that a loop over cells vectorises.
  TESSERA_RULE static int moved(int index, int by, int size, bool wraps) {
    if (by == 0) return index;
    const int near = index + (wraps ? by % size : by);
    const int period = wraps ? size : 0;
    return near + (near < 0 ? period : 0) - (near >= size ? period : 0);
  }

  double time_;
  bool wraps_x_;
  bool wraps_y_;
  bool wraps_z_;
  RandomKey key_;
  mutable Random random_;
};

/// The places of the cells in a word of bit planes.
template <class Word>
class BitSites {
 public:
  using Bits = Word;

  TESSERA_RULE BitSites(const RoundKeys& key, std::uint64_t steps_done, const Word& column, int row)
      : y(row), step(steps_done), key_(key), column_(column) {}

  int y;
  std::uint64_t step;  ///< in `update`: steps done so far

  /// Set for each cell independently. Give each use in a rule its own purpose, below 256.
  [[nodiscard]] TESSERA_RULE Bits chance(const BitChance& chance, std::uint32_t purpose) const {
    return chance.draw_few_bits(RandomSource<Word, const RoundKeys&>{
        key_, column_, Word(static_cast<std::uint32_t>(y)), step, purpose});
  }

  /// As Site::my_turn.
  [[nodiscard]] TESSERA_RULE Bits my_turn() const {
    return Bits(0x55555555U << ((static_cast<std::uint32_t>(y) + low_word(step)) & 1U));
  }

 protected:
  [[nodiscard]] TESSERA_RULE const Word& column() const { return column_; }

 private:
  const RoundKeys& key_;
  Word column_;
};

}  // namespace tessera
