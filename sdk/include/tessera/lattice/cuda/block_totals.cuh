// A block's partial sums, gathered in shared memory so that few atomics reach the grid's.
#pragma once

#include "tessera/cuda/runtime.cuh"
#include "tessera/lattice/engine/partials.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

/// The `out` of a Flush that adds a whole warp's accumulators to a partial sum of its own.
class WarpPartial {
 public:
  __device__ __forceinline__ explicit WarpPartial(std::uint64_t* words) : words_(words) {}

  template <class Term>
  __device__ __forceinline__ void add(int word, Term term) const {
    merge_in(word, Merge::add, sum_of(term));
  }

  __device__ __forceinline__ void add_halves(int word, std::int64_t sum) const {
    constexpr int kPieceBits = 22;
    constexpr std::int64_t kPiece = (1 << kPieceBits) - 1;
    const std::int64_t low =
        small_sum(sum & kPiece) + (small_sum(sum >> kPieceBits & kPiece) << kPieceBits);
    const std::int64_t high = small_sum(sum >> 2 * kPieceBits) << (2 * kPieceBits - 32);
    merge_in(word, Merge::add, low & 0xFFFFFFFF);
    merge_in(word + 1, Merge::add, high + (low >> 32));
  }

  [[nodiscard]] __device__ __forceinline__ static std::uint32_t highest(std::uint32_t key) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(cuda::kWholeWarp, key);
#else
    return over_warp(key, [](std::uint32_t a, std::uint32_t b) { return tessera::max(a, b); });
#endif
  }

  __device__ __forceinline__ void add_to_bin(int word, int bin, std::int32_t term) const {
    merge_in(word, Merge::bin, empty_bin(bin) + sum_of(term));
  }

  __device__ __forceinline__ void raise(int word, std::uint32_t key) const {
    merge_in(word, Merge::raise, highest(key));
  }
  __device__ __forceinline__ void raise(int word, std::uint64_t key) const {
    const std::uint32_t high = highest(key >> 32);
    const std::uint32_t low = highest(key >> 32 == high ? static_cast<std::uint32_t>(key) : 0);
    merge_in(word, Merge::raise, std::uint64_t{high} << 32 | low);
  }

  __device__ __forceinline__ void join(int word, std::uint32_t bits) const {
    if (bits != 0) atomicOr(reinterpret_cast<unsigned long long*>(words_ + word), bits);
  }

 private:
  template <class Value, class Combine>
  __device__ __forceinline__ static Value over_warp(Value value, Combine combine) {
#pragma unroll
    for (int distance = cuda::kWarpLanes / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(cuda::kWholeWarp, value, distance));
    }
    return value;
  }

  /// Of terms below 2^26.
  __device__ __forceinline__ static std::int64_t small_sum(std::int64_t term) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(cuda::kWholeWarp, static_cast<int>(term));
#else
    return over_warp(static_cast<int>(term), [](int a, int b) { return a + b; });
#endif
  }

  template <class Term>
  __device__ __forceinline__ static std::uint64_t sum_of(Term term) {
    if constexpr (sizeof(Term) == 4) {
      return small_sum(term & 0xFFFF) + (small_sum(term >> 16) << 16);
    } else {
      return over_warp(static_cast<unsigned long long>(term), [](auto a, auto b) { return a + b; });
    }
  }

  __device__ __forceinline__ void merge_in(int word, Merge merge, std::uint64_t value) const {
    if (threadIdx.x % cuda::kWarpLanes == 0) words_[word] = merged(merge, words_[word], value);
  }

  std::uint64_t* words_;
};

/// Merges a bin into a word that other blocks merge into too, with no loop that they could crowd.
__device__ __forceinline__ void merge_bin_atomically(unsigned long long* word,
                                                     std::uint64_t value) {
  int bin = bin_in(value);
  unsigned long long seen = *static_cast<volatile unsigned long long*>(word);
  while (bin_in(seen) < bin) {
    const unsigned long long found = atomicCAS(word, seen, value);
    if (found == seen) return;
    seen = found;
  }
  if (bin_in(seen) > bin) return;
  // A higher bin may move in before the share lands, which is then taken back; and so on.
  for (std::uint64_t share = value - empty_bin(bin);; share = -share) {
    const int landed_in = bin_in(atomicAdd(word, share));
    if (landed_in == bin) return;
    bin = landed_in;
  }
}

/// Holds a partial sum for each warp and each of a few steps, within kWords words. Every thread of
/// the block must make each call.
template <int kWords>
class BlockTotals {
 public:
  __device__ __forceinline__ BlockTotals(const PartialFormat& format, int steps)
      : format_(format),
        step_words_(format.words * static_cast<int>(blockDim.x / cuda::kWarpLanes)) {
    __shared__ std::uint64_t words[kWords];
    words_ = words;
    const int used = tessera::min(steps * step_words_, kWords);
    for (int word = threadIdx.x; word < used; word += blockDim.x) words_[word] = 0;
    __syncthreads();
  }

  [[nodiscard]] __device__ __forceinline__ int most_steps() const { return kWords / step_words_; }

  [[nodiscard]] __device__ __forceinline__ WarpPartial level(int step) const {
    return WarpPartial(words_ + step * step_words_ +
                       threadIdx.x / cuda::kWarpLanes * format_.words);
  }

  /// Merges the first steps into as many partial sums of the grid's, and empties them.
  __device__ __forceinline__ void publish(std::uint64_t* partials, int steps) const {
    __syncthreads();
    const int words = format_.words;
#pragma unroll 1
    for (int index = threadIdx.x; index < steps * words; index += blockDim.x) {
      const Merge merge = format_.merge_of(index % words);
      std::uint64_t* const first = words_ + index / words * step_words_ + index % words;
      std::uint64_t value = 0;
#pragma unroll 1
      for (int offset = 0; offset < step_words_; offset += words) {
        value = merged(merge, value, first[offset]);
        first[offset] = 0;
      }
      if (value == 0) continue;
      auto* const target = reinterpret_cast<unsigned long long*>(partials) + index;
      if (merge == Merge::add) atomicAdd(target, value);
      if (merge == Merge::join) atomicOr(target, value);
      if (merge == Merge::raise) atomicMax(target, value);
      if (merge == Merge::bin) merge_bin_atomically(target, value);
    }
  }

 private:
  const PartialFormat& format_;
  int step_words_;
  std::uint64_t* words_;
};

/// For one step, in a block of this many threads.
template <int kThreads>
using StepTotals = BlockTotals<kThreads / cuda::kWarpLanes * kMostPartialWords>;

}  // namespace tessera::lattice
