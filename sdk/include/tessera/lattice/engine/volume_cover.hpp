// How a GPU's blocks share a pass over a volume: each takes a tile of x and y through some slices.
#pragma once

#include "tessera/lattice/engine/geometry.hpp"

namespace tessera::lattice {

/// What a plan must know of a rule's kernel.
struct VolumeKernel {
  static constexpr int kLanes = 32;

  int columns = 1;  ///< of a thread
  int rows = 1;
  int warps = 1;  ///< one below the other
  int most_steps = 0;
  int reach = 1;
  int radius = 1;
  int shared_bytes_a_step = 0;
  int most_measured_steps = 1;
};

/// The tiles along one axis. A wall that a tile's own cells can feel lies between two threads, so
/// where the size is no multiple of a thread's cells, the last tile is laid from the far wall.
struct VolumeAxis {
  struct Place {
    int origin;  ///< of the first thread, before wrapping
    RowRange own;
  };

  int size = 0;
  int halo = 0;
  int stride = 0;
  int tiles = 0;
  int from_far_wall = 0;  ///< cells that such a last tile owns

  [[nodiscard]] TESSERA_RULE Place place(int tile) const {
    const int seam = size - from_far_wall;
    if (tile * stride >= seam) return {size - stride - halo, {seam, size}};
    return {tile * stride - halo, RowRange{0, seam}.within({tile * stride, (tile + 1) * stride})};
  }
};

struct VolumeCover {
  VolumeAxis x;
  VolumeAxis y;
  RowRange slices;
  int chunk_slices = 1;
  int chunks = 0;
  int steps = 0;  ///< 0 if the kernel cannot take this grid

  [[nodiscard]] TESSERA_RULE RowRange chunk(int index) const {
    const int first = slices.first + index * chunk_slices;
    return slices.within({first, first + chunk_slices});
  }
  [[nodiscard]] std::int64_t blocks() const { return std::int64_t{x.tiles} * y.tiles * chunks; }
};

/// For as many of the pass's steps as can be taken at once.
VolumeCover cover_volume(const VolumeKernel& kernel, const Pass& pass, int shared_bytes,
                         int multiprocessors);

}  // namespace tessera::lattice
