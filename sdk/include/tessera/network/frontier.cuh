// The heralds of one step on the GPU: one kernel lists them, and the next walks their arcs.
#pragma once

#include "tessera/math.hpp"
#include "tessera/network/cuda_network.cuh"
#include "tessera/network/frontier.hpp"

namespace tessera::network {

/// A row longer than kShortRow is cut into pieces, each walked by a warp of its own.
inline constexpr std::uint32_t kShortRow = 64;
inline constexpr std::uint32_t kPieceArcs = 512;

struct Piece {
  Herald herald;
  std::uint32_t number;
};

/// Must be zero before the listing kernel.
struct FrontierSize {
  std::uint32_t heralds;
  std::uint32_t pieces;
};

struct DeviceFrontier {
  Adjacency adjacency;
  Herald* heralds;
  Piece* pieces;  ///< null where no row is long
  FrontierSize* size;

  __device__ void store(std::uint32_t slot, Herald herald) const {
    heralds[slot] = herald;
    if (pieces == nullptr) return;
    const std::uint32_t degree = adjacency.degree(herald.node);
    if (degree <= kShortRow) return;
    const std::uint32_t count = divide_up(degree, kPieceArcs);
    Piece* const own = pieces + atomicAdd(&size->pieces, count);
    for (std::uint32_t number = 0; number < count; ++number) own[number] = {herald, number};
  }

  /// Calls visit(news, arc) for each arc of each herald. Every thread of the grid must call it.
  template <class Visit>
  __device__ void walk(const Visit& visit) const {
    const auto warp = static_cast<std::uint32_t>(grid_thread() / cuda::kWarpLanes);
    const auto warps = static_cast<std::uint32_t>(grid_threads() / cuda::kWarpLanes);
    const FrontierSize listed = *size;
    // Few heralds are dealt thinly, so that no warp waits for one row after another.
    const std::uint32_t dealt = tessera::min(listed.heralds / warps + 1, 32U);
    for (std::uint32_t first = warp * dealt; first < listed.heralds; first += warps * dealt) {
      walk_short_rows(first, tessera::min(dealt, listed.heralds - first), visit);
    }
    for (std::uint32_t index = warp; index < listed.pieces; index += warps) {
      const Piece piece = pieces[index];
      const std::uint64_t first = adjacency.offsets[piece.herald.node] + piece.number * kPieceArcs;
      const std::uint64_t end =
          tessera::min(first + kPieceArcs, adjacency.offsets[piece.herald.node + 1]);
      for (std::uint64_t arc = first + warp_lane(); arc < end; arc += cuda::kWarpLanes) {
        visit(piece.herald.news, arc);
      }
    }
  }

  /// The warp lays up to 32 rows end to end, so that each lane has an arc whatever the degrees.
  template <class Visit>
  __device__ void walk_short_rows(std::uint32_t first, std::uint32_t count,
                                  const Visit& visit) const {
    const unsigned lane = warp_lane();
    Herald herald{};
    std::uint64_t row = 0;
    std::uint32_t degree = 0;
    if (lane < count) {
      herald = heralds[first + lane];
      row = adjacency.offsets[herald.node];
      degree = static_cast<std::uint32_t>(adjacency.offsets[herald.node + 1] - row);
      if (degree > kShortRow) degree = 0;
    }
    std::uint32_t end = degree;
    for (unsigned apart = 1; apart < cuda::kWarpLanes; apart *= 2) {
      const std::uint32_t before = __shfl_up_sync(cuda::kWholeWarp, end, apart);
      if (lane >= apart) end += before;
    }
    const std::uint64_t origin = row - (end - degree);
    const std::uint32_t total = __shfl_sync(cuda::kWholeWarp, end, cuda::kWarpLanes - 1);
    for (std::uint32_t done = 0; done < total; done += cuda::kWarpLanes) {
      const std::uint32_t position = done + lane;
      int owner = 0;
      for (int half = cuda::kWarpLanes / 2; half > 0; half /= 2) {
        if (__shfl_sync(cuda::kWholeWarp, end, owner + half - 1) <= position) owner += half;
      }
      const std::uint64_t arc = __shfl_sync(cuda::kWholeWarp, origin, owner) + position;
      const std::uint32_t news = __shfl_sync(cuda::kWholeWarp, herald.news, owner);
      if (position < total) visit(news, arc);
    }
  }
};

/// Gathers heralds in shared memory, since all warps adding to one counter would queue for it.
class HeraldCollector {
 public:
  static constexpr std::uint32_t kHeld = 128;

  struct Shared {
    Herald held[kBlockWarps][kHeld];
    std::uint32_t counts[kBlockWarps];
    std::uint32_t first_slot;
  };

  __device__ HeraldCollector(const DeviceFrontier& frontier, Shared& shared)
      : frontier_(frontier), shared_(shared), warp_(threadIdx.x / cuda::kWarpLanes) {}

  /// Every lane of the warp must call it.
  __device__ void add(bool wanted, Herald herald) {
    const unsigned adding = __ballot_sync(cuda::kWholeWarp, wanted);
    if (wanted) shared_.held[warp_][count_ + __popc(adding & ((1U << warp_lane()) - 1))] = herald;
    count_ += __popc(adding);
    if (count_ <= kHeld - cuda::kWarpLanes) return;
    std::uint32_t slot = 0;
    if (warp_lane() == 0) slot = atomicAdd(&frontier_.size->heralds, count_);
    hand_over(__shfl_sync(cuda::kWholeWarp, slot, 0));
  }

  /// Every thread of the block must call it. It is a barrier.
  __device__ void finish() {
    if (warp_lane() == 0) shared_.counts[warp_] = count_;
    __syncthreads();
    if (threadIdx.x == 0) {
      const std::uint32_t total = held_before(kBlockWarps);
      shared_.first_slot = total > 0 ? atomicAdd(&frontier_.size->heralds, total) : 0;
    }
    __syncthreads();
    if (count_ > 0) hand_over(shared_.first_slot + held_before(warp_));
  }

 private:
  [[nodiscard]] __device__ std::uint32_t held_before(unsigned warp) const {
    std::uint32_t total = 0;
    for (unsigned other = 0; other < warp; ++other) total += shared_.counts[other];
    return total;
  }

  __device__ void hand_over(std::uint32_t first_slot) {
    __syncwarp();
    for (std::uint32_t index = warp_lane(); index < count_; index += cuda::kWarpLanes) {
      frontier_.store(first_slot + index, shared_.held[warp_][index]);
    }
    __syncwarp();
    count_ = 0;
  }

  const DeviceFrontier& frontier_;
  Shared& shared_;
  unsigned warp_;
  std::uint32_t count_ = 0;
};

/// Room for every node to be a herald at once.
class CudaFrontier {
 public:
  explicit CudaFrontier(const CudaNetwork& network)
      : adjacency_(network.adjacency()),
        heralds_(network.allocate<Herald>(adjacency_.nodes)),
        pieces_(network.allocate<Piece>(most_pieces(adjacency_, network.facts()))) {}

  static std::uint64_t most_pieces(const Adjacency& adjacency, const Facts& facts) {
    if (adjacency.layout != Layout::lists || facts.longest_row <= kShortRow) return 0;
    const std::uint64_t long_rows =
        std::min<std::uint64_t>(adjacency.nodes, facts.arcs / kShortRow);
    return long_rows + facts.arcs / kPieceArcs;
  }

  [[nodiscard]] DeviceFrontier view(FrontierSize* size) const {
    return {adjacency_, heralds_.data(), pieces_.data(), size};
  }
  [[nodiscard]] std::uint64_t bytes() const { return heralds_.bytes() + pieces_.bytes(); }

 private:
  Adjacency adjacency_;
  cuda::Buffer<Herald> heralds_;
  cuda::Buffer<Piece> pieces_;
};

}  // namespace tessera::network
