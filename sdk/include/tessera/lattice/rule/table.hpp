// Read-only arrays that are too large for a rule to carry. `describe` says how they are filled.
#pragma once

#include "tessera/lattice/engine/geometry.hpp"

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
template <class Real>
struct Weights {
  /// A row's weights that are not zero lie from `first` to `end` - 1.
  struct Span {
    int first;
    int end;
  };

  /// Row dy + radius_y holds that of dx at dx + radius, and zeros up to its pitch. In a volume, dy
  /// stands for dz * (2 * radius + 1) + dy.
  Table<Real> taps;
  Table<Span> spans;
  int radius = 0;
  int radius_y = 0;
  int reach = 0;  ///< of the furthest that is not zero

  [[nodiscard]] TESSERA_RULE int pitch() const { return round_up(2 * radius + 1, 4); }

  /// Calls visit(dx, dy, weight) in reading order, which fixes the bits of the sum.
  template <class Visit>
  TESSERA_RULE void for_each(const Visit& visit) const {
    for (int row = 0; row < spans.size(); ++row) {
      const Span span = spans.data()[row];
      for (int tap = span.first; tap < span.end; ++tap)
        visit(tap - radius, row - radius_y, taps.data()[row * pitch() + tap]);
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
