// Read-only arrays that are too large for a rule to carry. `describe` says how they are filled.
#pragma once

#include "tessera/lattice/engine/geometry.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

struct TablePlace {
  const void* on_host = nullptr;
  const void* on_device = nullptr;
  int size = 0;
};

template <class Entry>
class Table {
 public:
  Table() = default;
  explicit Table(TablePlace place) : place_(place) {}

  [[nodiscard]] TESSERA_RULE int size() const { return place_.size; }
  /// Entry{} beyond either end.
  [[nodiscard]] TESSERA_RULE Entry operator[](int index) const {
    return static_cast<unsigned>(index) < static_cast<unsigned>(size()) ? data()[index] : Entry{};
  }
  [[nodiscard]] TESSERA_RULE const Entry* data() const {
#ifdef __CUDA_ARCH__
    return static_cast<const Entry*>(place_.on_device);
#else
    return static_cast<const Entry*>(place_.on_host);
#endif
  }

 private:
  TablePlace place_;
};

/// The weights of `cells.convolve`. Its members are the engine's.
///
/// A sum is taken column by column. Where the weights are mirrored, opposite rows are added before
/// they are weighed, and a column serves the cells on both sides: a quarter of the products.
template <class Real>
struct Weights {
  /// A kernel may take this many distances at once, from any that is used.
  static constexpr int kMostAtOnce = 16;

  /// Rows from `first` to `end` - 1. Row 0 is at dy = -radius_y. In a volume, dy stands for
  /// dz * (2 * radius + 1) + dy.
  struct Span {
    int first;
    int end;
  };

  Table<Real> taps;
  /// For each |dx| from 0 to the last that is used, the rows with a weight at that distance or a
  /// greater one.
  Table<Span> spans;
  int radius = 0;
  int radius_y = 0;
  int reach = 0;  ///< of the furthest that is not zero
  bool mirrored_x = false;
  /// Then spans end with the middle row, which is its own opposite and so has half its weights.
  bool mirrored_y = false;

  [[nodiscard]] TESSERA_RULE int pitch() const { return round_up(radius + kMostAtOnce, 4); }
  [[nodiscard]] TESSERA_RULE int rows() const { return 2 * radius_y + 1; }

  /// Where a row's weights on one side begin in `taps`. They go by |dx|, and end in zeros.
  [[nodiscard]] TESSERA_RULE int place_of(int row, bool right) const {
    return (right && !mirrored_x ? rows() + row : row) * pitch();
  }

  /// The sum of value(dx, dy) times the weights, in the order that fixes its bits.
  template <class Value>
  [[nodiscard]] TESSERA_RULE Real sum_of(const Value& value) const {
    if (spans.size() == 0) return 0;  // never filled
    Real left = 0;
    Real right = 0;
    for (int dx = 1 - spans.size();; dx = dx < 0 ? -dx : 1 - dx) {  // from the outside in
      const Span span = spans.data()[abs(dx)];
      Real column = 0;
      for (int row = span.first; row < span.end; ++row) {
        const Real own = value(dx, row - radius_y);
        column = tessera::fma(taps.data()[place_of(row, dx > 0) + abs(dx)],
                              mirrored_y ? own + value(dx, radius_y - row) : own, column);
      }
      if (dx == 0) return left + right + column;
      (dx < 0 ? left : right) += column;
    }
  }

  /// The dy and dz for which a volume's dy stands.
  [[nodiscard]] TESSERA_RULE Line offset_of(int dy) const {
    const int side = 2 * radius + 1;
    return {(dy + radius_y) % side - radius, (dy + radius_y) / side - radius};
  }
};

/// The convolutions that a kernel has worked out for many cells at once. It finds them by running
/// `update` on one cell first; a cell that asks for another works it out alone.
class Convolutions {
 public:
  static constexpr int kMost = 4;

  /// The number of a new one, or -1.
  TESSERA_RULE int add(const void* taps, int plane, int room = kMost) {
    if (count_ >= room || count_ == kMost || find(taps, plane) >= 0) return -1;
    taps_[count_] = taps;
    planes_[count_] = plane;
    return count_++;
  }

  [[nodiscard]] TESSERA_RULE int find(const void* taps, int plane) const {
    int found = -1;
    TESSERA_UNROLL
    for (int index = 0; index < kMost; ++index) {
      if (index < count_ && taps_[index] == taps && planes_[index] == plane) found = index;
    }
    return found;
  }

 private:
  const void* taps_[kMost] = {};
  int planes_[kMost] = {};
  int count_ = 0;
};

}  // namespace tessera::lattice
