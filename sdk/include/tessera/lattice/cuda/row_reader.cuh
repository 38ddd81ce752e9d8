// Brings a lane's columns down from the source, a few rows ahead of their use. The rows wait in
// shared memory: in registers they would crowd out time levels, and be waited for all at once.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "tessera/cuda/runtime.cuh"
#include "tessera/lattice/engine/gpu_launch.hpp"
#include "tessera/lattice/rule/planes.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

/// A thread's words that lie side by side, aligned.
template <int kColumns>
struct alignas(4 * kColumns) Packet {
  std::uint32_t word[kColumns];
};

template <int kPlaneCount, int kColumns>
class RowReader {
  using Packet = lattice::Packet<kColumns>;
  static constexpr int kRowWords = kPlaneCount * kColumns;
  static constexpr int kAhead = tessera::clamp(32 / kRowWords, 1, 4);
  static constexpr int kSlotPackets = kPlaneCount * kStripThreads;

 public:
  struct Row {
    Planes<std::uint32_t, kPlaneCount> cell[kColumns];
  };

  /// Past the last row that the source holds, it goes on from the first.
  __device__ __forceinline__ RowReader(const Pass& pass, int top, int column)
      : pass_(pass),
        column_(column),
        rows_left_(pass.held.count() - wrap(top - pass.held.first, pass.held.count())),
        row_(pass.source_row(top) + column) {
#pragma unroll
    for (int slot = 0; slot < kAhead; ++slot) request(slot * kSlotPackets);
  }

  __device__ __forceinline__ ~RowReader() { __pipeline_wait_prior(0); }

  __device__ __forceinline__ Row next() {
    __pipeline_wait_prior(kAhead - 1);
    asm volatile("" ::: "memory");
    Row row;
#pragma unroll
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      const Packet packet = packets()[oldest_ + plane * kStripThreads];
#pragma unroll
      for (int i = 0; i < kColumns; ++i) row.cell[i][plane] = packet.word[i];
    }
    asm volatile("" ::: "memory");
    request(oldest_);
    oldest_ = oldest_ == (kAhead - 1) * kSlotPackets ? 0 : oldest_ + kSlotPackets;
    return row;
  }

 private:
  __device__ __forceinline__ static Packet* packets() {
    __shared__ Packet waiting[kAhead * kSlotPackets];
    return waiting + threadIdx.x;
  }

  __device__ __forceinline__ void request(int slot) {
#pragma unroll
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      Packet* const packet = packets() + slot + plane * kStripThreads;
      const std::uint32_t* const words = row_ + std::int64_t{plane} * pass_.geometry.pitch;
      __pipeline_memcpy_async(packet, words, sizeof(Packet));
    }
    __pipeline_commit();
    row_ += pass_.geometry.row_words();
    if (--rows_left_ == 0) {
      row_ = pass_.source + column_;
      rows_left_ = pass_.held.count();
    }
  }

  const Pass& pass_;
  int column_;
  int rows_left_;
  const std::uint32_t* row_;
  int oldest_ = 0;
};

}  // namespace tessera::lattice
