#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <map>
#include <mutex>
#include <tuple>

#include "src/network/erdos_renyi.hpp"
#include "src/network/generators.hpp"
#include "tessera/network/cuda_network.cuh"
#include "tessera/network/placement.hpp"

namespace tessera::network {
namespace {

struct CountEdges {
  SparseEdges drawn;
  std::uint32_t* arrivals;
  std::uint64_t* owned;

  __device__ void operator()(std::uint64_t node) const {
    std::uint32_t count = 0;
    drawn.for_each_later(static_cast<std::uint32_t>(node), [&](std::uint32_t later) {
      ++count;
      atomicAdd(arrivals + later, 1U);
    });
    owned[node] = count;
  }
};

struct AddArrivals {
  const std::uint32_t* arrivals;
  std::uint64_t* degrees;

  __device__ void operator()(std::uint64_t node) const { degrees[node] += arrivals[node]; }
};

/// Earlier neighbours come first in a row, in any order; later ones fill it from its end.
struct WriteArcs {
  SparseEdges drawn;
  std::uint32_t* unfilled;
  const std::uint64_t* offsets;
  std::uint32_t* targets;

  __device__ void operator()(std::uint64_t index) const {
    const auto node = static_cast<std::uint32_t>(index);
    std::uint64_t arc = offsets[node + 1];
    drawn.for_each_later(node, [&](std::uint32_t later) {
      targets[--arc] = later;
      targets[offsets[later] + atomicSub(unfilled + later, 1U) - 1] = node;
    });
  }
};

/// Shell's sort: in place, and quick on the short rows that are usual.
struct SortRow {
  const std::uint64_t* offsets;
  std::uint32_t* targets;

  __device__ void operator()(std::uint64_t node) const {
    std::uint32_t* const row = targets + offsets[node];
    const auto length = static_cast<std::uint32_t>(offsets[node + 1] - offsets[node]);
    std::uint32_t gap = 1;
    while (gap < length / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      for (std::uint32_t next = gap; next < length; ++next) {
        const std::uint32_t moving = row[next];
        std::uint32_t slot = next;
        for (; slot >= gap && row[slot - gap] > moving; slot -= gap) row[slot] = row[slot - gap];
        row[slot] = moving;
      }
    }
  }
};

struct RaiseLongest {
  const std::uint64_t* degrees;
  std::uint32_t* longest;

  __device__ void operator()(std::uint64_t node) const {
    if (degrees[node] > *longest) atomicMax(longest, static_cast<std::uint32_t>(degrees[node]));
  }
};

constexpr unsigned kGeneratingThreads = 1024;

struct RowFacts {
  std::uint64_t arcs;
  std::uint32_t longest;
};

/// The passes of CudaNetwork::generate_lists in one block, since on a small network they take less
/// time than their launches. It writes no arcs if there are more than `room`.
__global__ void __launch_bounds__(kGeneratingThreads)
    generate_in_a_block(SparseEdges drawn, std::uint32_t nodes, std::uint64_t* offsets,
                        std::uint32_t* targets, std::uint64_t room, RowFacts* facts) {
  using Scan = cub::BlockScan<std::uint32_t, kGeneratingThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scanning;
  __shared__ std::uint32_t longest;
  extern __shared__ std::uint32_t arrivals[];
  const auto for_each_node = [nodes](const auto& job) {
    for (std::uint32_t node = threadIdx.x; node < nodes; node += kGeneratingThreads) job(node);
    __syncthreads();
  };
  std::uint64_t* const degrees = offsets + 1;
  if (threadIdx.x == 0) offsets[0] = longest = 0;
  for_each_node([](std::uint32_t node) { arrivals[node] = 0; });
  for_each_node(CountEdges{drawn, arrivals, degrees});
  for_each_node(AddArrivals{arrivals, degrees});
  for_each_node(RaiseLongest{degrees, &longest});

  std::uint64_t arcs = 0;
  for (std::uint32_t first = 0; first < nodes; first += kGeneratingThreads) {
    const std::uint32_t node = first + threadIdx.x;
    std::uint32_t through = 0;
    std::uint32_t total = 0;
    Scan(scanning).InclusiveSum(node < nodes ? static_cast<std::uint32_t>(degrees[node]) : 0U,
                                through, total);
    if (node < nodes) degrees[node] = arcs + through;
    arcs += total;
    __syncthreads();
  }
  if (threadIdx.x == 0) *facts = {arcs, longest};
  if (arcs > room) return;
  for_each_node(WriteArcs{drawn, arrivals, offsets, targets});
  for_each_node(SortRow{offsets, targets});
}

/// Equal for plans that give the same network. A file's arrays stay while an instance uses them.
auto identity_of(int device, const Plan& plan) {
  const tessera_graph file = plan.file != nullptr ? *plan.file : tessera_graph{};
  const auto address = [](const void* array) { return reinterpret_cast<std::uintptr_t>(array); };
  return std::tuple(plan.key.low, plan.key.high, device, plan.kind, plan.layout, plan.nodes,
                    plan.p_edge, plan.links, plan.p_rewire, plan.incoming, address(file.offsets),
                    address(file.weights));
}

/// The network that a living instance already has, or a new one.
std::shared_ptr<const CudaNetwork> share(const Setup& setup, const Plan& plan) {
  static std::mutex mutex;
  static std::map<decltype(identity_of(0, plan)), std::weak_ptr<const CudaNetwork>> known;
  const auto identity = identity_of(setup.device, plan);
  std::unique_lock lock(mutex);
  if (auto living = known[identity].lock()) return living;
  lock.unlock();
  auto network = std::make_shared<const CudaNetwork>(setup, plan, 0);
  lock.lock();
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  known[identity] = network;
  return network;
}

}  // namespace

CudaNetwork::CudaNetwork(const Setup& setup, const Plan& plan, double bytes_per_node)
    : host_(setup.host), plan_(plan), stream_(setup.device), adjacency_{plan.layout, plan.nodes} {
  stream_.require_memory(plan.bytes() + bytes_per_node * plan.nodes);
  if (plan.layout == Layout::complete) {
    facts_ = complete_facts(plan.nodes);
    return;
  }
  offsets_ = allocate<std::uint64_t>(plan.nodes + std::uint64_t{1});
  if (plan.kind != Kind::erdos_renyi) {
    upload(setup);
  } else if (plan.layout == Layout::matrix) {
    generate_matrix();
  } else if (!generate_lists_in_a_block()) {
    generate_lists();
  }
  wait();
  adjacency_ = {plan.layout, plan.nodes, offsets_.data(), targets_.data(), weights_.data()};
}

void CudaNetwork::upload(const Setup& setup) {
  const CpuNetwork built(setup, plan_, 0);
  facts_ = built.facts();
  targets_ = allocate<std::uint32_t>(facts_.arcs);
  if (plan_.weighted()) weights_ = allocate<float>(facts_.arcs);
  copy(offsets_.data(), built.adjacency().offsets, offsets_.bytes());
  copy(targets_.data(), built.adjacency().targets, targets_.bytes());
  copy(weights_.data(), built.adjacency().weights, weights_.bytes());
}

/// False if the network is too large for that.
bool CudaNetwork::generate_lists_in_a_block() {
  constexpr std::uint32_t kMostNodes = 10000;
  constexpr double kMostEdges = 1 << 16;
  const double edges = plan_.p_edge * plan_.nodes * plan_.nodes / 2;
  if (plan_.nodes > kMostNodes || edges > kMostEdges) return false;
  targets_ =
      allocate<std::uint32_t>(2 * static_cast<std::uint64_t>(edges + 5 * std::sqrt(edges) + 1));
  const cuda::Staging staging(stream_, sizeof(RowFacts));
  auto* const found = reinterpret_cast<RowFacts*>(staging.data());
  generate_in_a_block<<<1, kGeneratingThreads, plan_.nodes * sizeof(std::uint32_t),
                        stream_.use()>>>(SparseEdges(plan_), plan_.nodes, offsets_.data(),
                                         targets_.data(), targets_.size(), found);
  wait();
  facts_ = {found->arcs / 2, found->arcs, found->longest, found->longest};
  return facts_.arcs <= targets_.size();
}

void CudaNetwork::generate_lists() {
  const SparseEdges drawn(plan_);
  const auto arrivals = allocate<std::uint32_t>(plan_.nodes);
  fill(arrivals.data(), 0, arrivals.bytes());
  for_each(plan_.nodes, CountEdges{drawn, arrivals.data(), offsets_.data() + 1});
  for_each(plan_.nodes, AddArrivals{arrivals.data(), offsets_.data() + 1});
  sum_degrees();
  targets_ = allocate<std::uint32_t>(facts_.arcs);
  for_each(plan_.nodes, WriteArcs{drawn, arrivals.data(), offsets_.data(), targets_.data()});
  for_each(plan_.nodes, SortRow{offsets_.data(), targets_.data()});
  wait();
}

void CudaNetwork::generate_matrix() {
  targets_ = allocate<std::uint32_t>(plan_.nodes * adjacency_.row_words());
  adjacency_.targets = targets_.data();
  const DenseTiles tiles(plan_, targets_.data());
  for_each(tiles.count(), tiles);
  for_each(plan_.nodes, CountMatrixRow{adjacency_, offsets_.data() + 1});
  sum_degrees();
}

/// Turns the degrees, held from offsets[1] on, into offsets, and notes the facts.
void CudaNetwork::sum_degrees() {
  std::uint64_t* const degrees = offsets_.data() + 1;
  const auto longest = allocate<std::uint32_t>(1);
  fill(longest.data(), 0, longest.bytes());
  fill(offsets_.data(), 0, sizeof(std::uint64_t));
  for_each(plan_.nodes, RaiseLongest{degrees, longest.data()});

  std::size_t scratch_bytes = 0;
  const auto scan = [&](void* scratch) {
    cuda::check(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, degrees, degrees, plan_.nodes,
                                              stream_.use()),
                "summing the degrees");
  };
  scan(nullptr);
  const auto scratch = allocate<std::uint8_t>(scratch_bytes + 1);
  scan(scratch.data());

  copy(&facts_.longest_row, longest.data(), longest.bytes());
  copy(&facts_.arcs, offsets_.data() + plan_.nodes, sizeof facts_.arcs);
  facts_.most_arcs_in = facts_.longest_row;
  facts_.edges = facts_.arcs / 2;
}

std::vector<std::uint32_t> CudaNetwork::places(const Host& host, const Plan& plan) const {
  if (keeps_own_order(plan)) return place_nodes(host, plan, {});
  host.require_memory(static_cast<double>(bytes()));
  std::vector<std::uint64_t> offsets(offsets_.size());
  std::vector<std::uint32_t> targets(targets_.size());
  copy(offsets.data(), offsets_.data(), offsets_.bytes());
  copy(targets.data(), targets_.data(), targets_.bytes());
  return place_nodes(host, plan, {Layout::lists, plan.nodes, offsets.data(), targets.data()});
}

SmallCudaNetwork::SmallCudaNetwork(const Setup& setup, const Plan& plan, double /*bytes_per_node*/)
    : CpuArrays(setup.host), device_(setup.device), plan_(plan), shared_(share(setup, plan)) {}

}  // namespace tessera::network
