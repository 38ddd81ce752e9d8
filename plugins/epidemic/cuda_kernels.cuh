// A step on the GPU is two kernels. In the sweep, each warp takes a group of nodes that is awake,
// 16 to a lane, and lists those that move; then their news is spread along their arcs.
//
// The work of each kernel is a function, so that a single block can also do them in turn.
#pragma once

#include "population.hpp"
#include "tessera/network/frontier.cuh"

namespace epidemic::kernels {

using tessera::cuda::kWarpLanes;
using tessera::cuda::kWholeWarp;
using tessera::network::grid_thread;
using tessera::network::grid_threads;
using tessera::network::Herald;
using tessera::network::HeraldCollector;
using tessera::network::kBlockThreads;
using tessera::network::warp_lane;

inline constexpr std::uint32_t kWarpNodes = kWarpLanes * kNodesPerBlock;
static_assert(kPadding % kWarpNodes == 0);

using Awake = tessera::network::AwakeGroups<kWarpNodes>;

template <class Count>
struct Step {
  const Rule* rule;
  std::uint32_t sources;
  std::uint64_t infected;
  Population population;
  Contacts<Count> contacts;
  Awake awake;
  std::uint32_t groups;
  tessera::network::DeviceFrontier frontier;
  StepRecord* record;
  Draws draws;
};

/// Books the moves that a block finds, and adds them to the step's record at its end.
template <class Count>
class Ledger {
 public:
  struct Shared {
    HeraldCollector::Shared heralds;
    std::uint32_t gained[kSlots];
  };

  /// It is a barrier.
  __device__ Ledger(const Step<Count>& step, Shared& shared)
      : step_(step), shared_(shared), heralds_(step.frontier, shared.heralds) {
    if (threadIdx.x < kSlots) shared.gained[threadIdx.x] = 0;
    __syncthreads();
  }

  /// Every lane of the warp must call it; `from` equals `to` where nothing moved.
  __device__ void note(std::uint32_t node, std::uint8_t from, std::uint8_t to) {
    std::uint32_t news = News::kNone;
    if (from != to) {
      atomicSub(shared_.gained + from, 1U);
      atomicAdd(shared_.gained + to, 1U);
      news = News::of(*step_.rule, from, to);
    }
    heralds_.add(news != News::kNone, {node, news});
  }

  __device__ void move(std::uint32_t node, std::uint8_t from, std::uint8_t to) {
    if (from != to) step_.population.move(node, to, step_.infected, step_.draws.step + 1);
    note(node, from, to);
  }

  __device__ void close(bool could_change) {
    if (__syncthreads_or(could_change) == 0) return;
    if (threadIdx.x == 0) step_.record->could_change = 1;
    if (threadIdx.x < kSlots && shared_.gained[threadIdx.x] != 0) {
      atomicAdd(step_.record->gained + threadIdx.x, shared_.gained[threadIdx.x]);
    }
    heralds_.finish();
  }

 private:
  const Step<Count>& step_;
  Shared& shared_;
  HeraldCollector heralds_;
};

/// The bytes of a lane's 16 nodes.
struct alignas(16) Sixteen {
  std::uint32_t word[4];

  [[nodiscard]] __device__ std::uint32_t operator[](int index) const {
    return __byte_perm(word[index / 4], 0, 0x4440 + index % 4);
  }
};

template <class Count>
__device__ Sixteen read_contacts(const Contacts<Count>& contacts, std::uint32_t source,
                                 std::uint32_t first) {
  const Count* const counts = contacts.array(source) + first;
  if constexpr (sizeof(Count) == 1) {
    return *reinterpret_cast<const Sixteen*>(counts);
  } else {
    struct alignas(16) Wide {
      Count count[kNodesPerBlock];
    };
    const Wide wide = *reinterpret_cast<const Wide*>(counts);
    Sixteen bytes{};
#pragma unroll
    for (int i = 0; i < kNodesPerBlock; ++i) {
      bytes.word[i / 4] |= std::uint32_t{contacts.as_byte(wide.count[i], first + i)} << (i % 4 * 8);
    }
    return bytes;
  }
}

/// Rule::base and Rule::slope, in shared memory.
struct Bounds {
  std::uint8_t base[kSlots];
  std::uint8_t slope[kSlots][kSlots];
};

/// Whether any node of the group can change.
template <class Count>
__device__ bool sweep_group(const Step<Count>& step, const Bounds& bounds, std::uint32_t group,
                            bool moves, Ledger<Count>& ledger) {
  const std::uint32_t first = group * kWarpNodes + warp_lane() * kNodesPerBlock;
  const Sixteen state = *reinterpret_cast<const Sixteen*>(step.population.state + first);
  Sixteen exposure = step.sources > 0 ? read_contacts(step.contacts, 0, first) : Sixteen{};
  std::uint32_t bound[kNodesPerBlock];
#pragma unroll
  for (int i = 0; i < kNodesPerBlock; ++i) {
    bound[i] = bounds.base[state[i]] + bounds.slope[0][state[i]] * exposure[i];
  }
#pragma unroll 1
  for (std::uint32_t source = 1; source < step.sources; ++source) {
    exposure = read_contacts(step.contacts, source, first);
#pragma unroll
    for (int i = 0; i < kNodesPerBlock; ++i)
      bound[i] += bounds.slope[source][state[i]] * exposure[i];
  }
  std::uint32_t any = 0;
#pragma unroll
  for (const std::uint32_t value : bound) any |= value;
  if (!__any_sync(kWholeWarp, any != 0)) return false;
  if (!moves) return true;

  const auto drawn = step.draws.leading_bytes(first / kNodesPerBlock);
  const Sixteen leading{{drawn.word[0], drawn.word[1], drawn.word[2], drawn.word[3]}};
  std::uint32_t candidates = 0;
#pragma unroll
  for (int i = 0; i < kNodesPerBlock; ++i) {
    if (bound[i] != 0 && leading[i] <= bound[i]) candidates |= 1U << i;
  }
  for (; __any_sync(kWholeWarp, candidates != 0); candidates &= candidates - 1) {
    const std::uint32_t index = tessera::network::lowest_bit(candidates | 1U << kNodesPerBlock);
    const auto from = static_cast<std::uint8_t>(Draws::byte_of(state.word, index));
    std::uint8_t to = from;
    if (candidates != 0) {
      const Choice<Count> choice{*step.rule, step.contacts, first + index, from};
      to = choice.next_quickly(step.draws, Draws::byte_of(leading.word, index));
    }
    ledger.move(first + index, from, to);
  }
  return true;
}

/// Without `moves` it only finds out whether anything can change.
template <class Count>
__device__ void sweep(const Step<Count>& step, bool moves) {
  __shared__ typename Ledger<Count>::Shared shared;
  __shared__ Bounds bounds;
  if (threadIdx.x < kSlots) {
    bounds.base[threadIdx.x] = step.rule->base[threadIdx.x];
    for (std::uint32_t source = 0; source < tessera::max(step.sources, 1U); ++source) {
      bounds.slope[source][threadIdx.x] = step.rule->slope[source][threadIdx.x];
    }
  }
  Ledger<Count> ledger(step, shared);

  const auto warps = static_cast<std::uint32_t>(grid_threads() / kWarpLanes);
  bool could_change = false;
  // Each lane looks up one of the warp's next 32 groups.
  for (auto base = static_cast<std::uint32_t>(grid_thread() / kWarpLanes); base < step.groups;
       base += warps * kWarpLanes) {
    const std::uint32_t own = base + warp_lane() * warps;
    unsigned awake = __ballot_sync(kWholeWarp, own < step.groups && step.awake.flags[own] != 0);
    for (; awake != 0; awake &= awake - 1) {
      const std::uint32_t lane = tessera::network::lowest_bit(awake);
      const bool active = sweep_group(step, bounds, base + lane * warps, moves, ledger);
      if (!active && lane == warp_lane()) step.awake.flags[own] = 0;
      could_change |= active;
    }
  }
  ledger.close(could_change);
}

/// A thread for each node. It lists each as new in its compartment, or takes a plain step.
template <class Count, bool moves>
__device__ void visit_nodes(const Step<Count>& step) {
  __shared__ typename Ledger<Count>::Shared shared;
  Ledger<Count> ledger(step, shared);
  bool could_change = !moves;
  for (auto index = grid_thread(); index < step.population.padded(); index += grid_threads()) {
    const auto node = static_cast<std::uint32_t>(index);
    const std::uint8_t now = step.population.state[node];
    if constexpr (moves) {
      const Choice<Count> choice{*step.rule, step.contacts, node, now};
      could_change |= choice.total_hazard() > 0;
      ledger.move(node, now, choice.next(step.draws, step.draws.leading_byte(node)));
    } else {
      ledger.note(node, kNowhere, now);
    }
  }
  ledger.close(could_change);
}

/// Adds or takes away an arc's amount. A byte is changed through the word around it: carries into
/// the other bytes cancel, since each count ends within its range.
template <class Count>
__device__ void count_arc(const Step<Count>& step, std::uint32_t source, std::uint32_t target,
                          std::uint64_t arc, bool adds) {
  Count* const counts = step.contacts.array(source);
  if constexpr (sizeof(Count) == 8) {
    const Count amount = step.contacts.amount(arc);
    tessera::network::add_atomically(counts + target, adds ? amount : 0 - amount);
  } else {
    constexpr std::uint32_t kPerWord = 4 / sizeof(Count);
    atomicAdd(reinterpret_cast<std::uint32_t*>(counts) + target / kPerWord,
              (adds ? 1U : ~0U) << (target % kPerWord * 8));
  }
}

template <class Count>
__device__ void wake_all(const Step<Count>& step) {
  for (auto group = grid_thread(); group < step.groups; group += grid_threads())
    step.awake.flags[group] = 1;
}

template <class Count>
__device__ void spread_over_lists(const Step<Count>& step) {
  const bool wakes_all = Awake::wakes_all(step.frontier.size->heralds, step.groups);
  if (wakes_all) wake_all(step);
  step.frontier.walk([&](std::uint32_t news, std::uint64_t arc) {
    // Streamed, so that the rows do not push the counts out of the cache.
    const std::uint32_t target = __ldcs(step.frontier.adjacency.targets + arc);
    const bool joins = News::joined(news) != kNoSource;
    count_arc(step, joins ? News::joined(news) : News::left(news), target, arc, joins);
    if (!joins) return;
    if (News::left(news) != kNoSource) count_arc(step, News::left(news), target, arc, false);
    if (!wakes_all) step.awake.wake(target);
  });
}

template <class Count>
__device__ void spread_plainly(const Step<Count>& step) {
  const tessera::network::Adjacency& lists = step.frontier.adjacency;
  for (auto node = grid_thread(); node < lists.nodes; node += grid_threads()) {
    const std::uint32_t source = step.rule->source_of[step.population.state[node]];
    if (source == kNoSource) continue;
    for (std::uint64_t arc = lists.offsets[node]; arc < lists.offsets[node + 1]; ++arc) {
      count_arc(step, source, lists.targets[arc], arc, true);
    }
  }
}

/// Each node looks for itself in each herald's row.
template <class Count>
__device__ void spread_over_matrix(const Step<Count>& step) {
  const std::uint32_t heralds = step.frontier.size->heralds;
  if (heralds > 0) wake_all(step);
  for (auto node = grid_thread(); node < step.population.nodes; node += grid_threads()) {
    for (std::uint32_t source = 0; source < step.sources; ++source) {
      Count gain = 0;
#pragma unroll 8
      for (std::uint32_t index = 0; index < heralds; ++index) {
        const Herald herald = step.frontier.heralds[index];
        const bool joined =
            step.frontier.adjacency.joined(herald.node, static_cast<std::uint32_t>(node));
        gain += joined ? step.contacts.amount(herald.node, News::gain(herald.news, source)) : 0;
      }
      step.contacts.array(source)[node] += gain;
    }
  }
}

__device__ inline void add_count(std::uint32_t* count, std::uint32_t gain) {
  atomicAdd(count, gain);
}
__device__ inline void add_count(std::uint64_t* count, std::uint64_t gain) {
  tessera::network::add_atomically(count, gain);
}

/// What all heralds together add to a source. Every thread of the block must call it.
template <class Count>
__device__ Count gain_from_all(const Step<Count>& step, std::uint32_t source) {
  if constexpr (Contacts<Count>::kWeighed) {
    __shared__ Count total;
    __syncthreads();  // the last source's total has been read
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    Count part = 0;
    for (std::uint64_t index = threadIdx.x; index < step.frontier.size->heralds;
         index += kBlockThreads) {
      const Herald herald = step.frontier.heralds[index];
      part += step.contacts.amount(herald.node, News::gain(herald.news, source));
    }
    add_count(&total, part);
    __syncthreads();
    return total;
  } else {
    return step.record->gained[step.rule->compartment_of[source]];
  }
}

/// Every node hears of every move but its own.
template <class Count>
__device__ void spread_to_all(const Step<Count>& step) {
  const std::uint32_t heralds = step.frontier.size->heralds;
  if (heralds == 0) return;
  wake_all(step);
  for (std::uint32_t source = 0; source < step.sources; ++source) {
    Count* const counts = step.contacts.array(source);
    const Count gain = gain_from_all(step, source);
    for (auto index = grid_thread(); index < step.population.nodes; index += grid_threads()) {
      add_count(counts + index, gain);
      if (index >= heralds) continue;
      const Herald herald = step.frontier.heralds[index];
      add_count(counts + herald.node,
                step.contacts.amount(herald.node, 0 - News::gain(herald.news, source)));
    }
  }
}

template <class Count>
__global__ void __launch_bounds__(kBlockThreads, 4)
    sweep_kernel(const __grid_constant__ Step<Count> step, bool moves) {
  sweep(step, moves);
}

template <class Count, void (*work)(const Step<Count>&)>
__global__ void __launch_bounds__(kBlockThreads) kernel(const __grid_constant__ Step<Count> step) {
  work(step);
}

}  // namespace epidemic::kernels
