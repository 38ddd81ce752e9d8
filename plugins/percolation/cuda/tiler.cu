// The fast path of the GPU: the tiles of a flat sample, or the bricks of a volume, are labelled in
// shared memory, and then joined at their seams.
#include "brick.hpp"
#include "measurer.cuh"
#include "patch.hpp"
#include "warp.cuh"

namespace percolation {
namespace {

using tessera::cuda::Buffer;
using tessera::cuda::Stream;

// A batch lasts a few milliseconds, beside which its launches and its wait do not count.
constexpr std::uint64_t kBatchSites = 1U << 30;
constexpr std::uint64_t kFlatBatchBytes = 288U << 20;
constexpr std::uint64_t kVolumeBatchBytes = 640U << 20;

template <class ThisPatch>
__global__ void __launch_bounds__(kBlockThreads)
    label_tiles(const __grid_constant__ Sampler sampler, const __grid_constant__ Seams seams,
                std::uint64_t first_sample, Tally* tallies, Histogram* histogram) {
  __shared__ typename ThisPatch::Shared shared;
  ThisPatch patch(shared, sampler.lattice, seams, blockIdx.x, threadIdx.x);
  patch.draw_and_label(sampler, first_sample);
  __syncthreads();
  patch.join_neighbours();
  __syncthreads();
  patch.gather();
  __syncthreads();
  add_over_lanes<std::uint32_t>(tallies + patch.sample(), patch.settle(),
                                min(seams.tiling.threads(), kWarpLanes));
  __syncthreads();
  patch.publish(*histogram);
}

__global__ void join_tiles(const Seams seams, bool triangular) {
  for_each_warp(seams.nodes.tiles, [&](std::uint32_t tile, unsigned lane) {
    const TilePlace place = seams.tiling.place(tile);
    for (unsigned port = lane; port < seams.opposite(); port += kWarpLanes) {
      seams.join(tile, place, port, triangular);
    }
  });
}

__global__ void draw_bricks(const __grid_constant__ Sampler sampler,
                            const __grid_constant__ Brickwork work, const Batch batch) {
  for_each_thread(batch.count * work.lattice.plane_words(),
                  [&](std::uint64_t index) { work.draw(sampler, batch.first, index); });
}

template <class ThisBrick>
__global__ void __launch_bounds__(ThisBrick::kMostThreads)
    label_bricks(const __grid_constant__ Brickwork work, Tally* tallies, Histogram* histogram) {
  extern __shared__ std::uint32_t shared_words[];
  ThisBrick brick(reinterpret_cast<std::byte*>(shared_words), work, blockIdx.x, threadIdx.x);
  brick.plant();
  __syncthreads();
  brick.shorten_and_queue();
  __syncthreads();
  brick.unite();
  __syncthreads();
  brick.gather();
  __syncthreads();
  brick.settle();
  __syncthreads();
  brick.pass_on();
  __syncthreads();
  brick.publish(tallies, *histogram);
}

__global__ void join_bricks(const Brickwork work) {
  for_each_warp(work.nodes.tiles, [&](std::uint32_t brick, unsigned lane) {
    const std::uint32_t links = work.link_counts[brick];
    for (unsigned link = lane; link < links; link += kWarpLanes) work.join(brick, link);
  });
}

template <class Work>
__device__ void for_each_node(const SeamNodes& nodes, const Work& work) {
  for_each_warp(nodes.tiles, [&](std::uint32_t tile, unsigned lane) {
    const std::uint32_t in_tile = nodes.counts[tile];
    for (unsigned number = lane; number < in_tile; number += kWarpLanes)
      work(nodes.node(tile, number));
  });
}

__global__ void start_windings(const SeamNodes nodes) {
  for_each_node(nodes, [&](std::uint32_t node) { nodes.start_winding(node); });
}

__global__ void wind_rim(const __grid_constant__ Sampler sampler, const Batch batch, const Rim rim,
                         const SeamNodes nodes, std::uint32_t axis) {
  for_each_thread(batch.count * rim.size(),
                  [&](std::uint64_t port) { rim.wind(sampler, batch.first, port, nodes, axis); });
}

__global__ void join_rim(const __grid_constant__ Sampler sampler, const Batch batch, const Rim rim,
                         const SeamNodes nodes) {
  for_each_thread(batch.count * rim.size(),
                  [&](std::uint64_t port) { rim.join(sampler, batch.first, port, nodes); });
}

__global__ void gather_nodes(const SeamNodes nodes) {
  for_each_node(nodes, [&](std::uint32_t node) { nodes.gather(node); });
}

__global__ void tally_nodes(const SeamNodes nodes, Tally* tallies, Histogram* histogram) {
  with_histogram(*histogram, [&](const auto& count) {
    for_each_warp(nodes.tiles, [&](std::uint32_t tile, unsigned lane) {
      const std::uint32_t in_tile = nodes.counts[tile];
      Tally part;
      for (unsigned number = lane; number < in_tile; number += kWarpLanes) {
        const std::uint32_t node = nodes.node(tile, number);
        if (nodes.parents[node] == node) count(part, nodes.weights[node]);
      }
      add_over_lanes<std::uint64_t>(tallies + tile / nodes.tiles_per_sample, part, kWarpLanes);
    });
  });
}

unsigned warp_blocks(const SeamNodes& nodes) {
  return loop_blocks(std::uint64_t{nodes.tiles} * kWarpLanes);
}

/// The memory of SeamNodes and of the Rim, and what follows the joining of the seams.
class NodeStore {
 public:
  NodeStore(const Lattice& lattice, std::uint32_t tiles_per_sample, std::uint32_t most_nodes)
      : lattice_(lattice), tiles_per_sample_(tiles_per_sample), most_nodes_(most_nodes) {}

  [[nodiscard]] std::uint64_t bytes_per_sample() const {
    const std::uint64_t of_node =
        sizeof(std::uint32_t) + (lattice_.periodic ? 2 : 1) * sizeof(std::uint64_t);
    return tiles_per_sample_ * (sizeof(std::uint32_t) + most_nodes_ * of_node) +
           rim().size() * sizeof(std::uint32_t);
  }
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return counts_.bytes() + parents_.bytes() + weights_.bytes() + windings_.bytes() +
           rim_ports_.bytes();
  }

  void reserve(const Stream& stream, std::uint64_t samples) {
    const std::uint64_t tiles = samples * tiles_per_sample_;
    if (tessera::high_word(tiles * most_nodes_) != 0) {
      throw tessera::Error(TESSERA_UNSUPPORTED, "a lattice this large runs only on the CPU");
    }
    counts_.reserve(stream, tiles);
    parents_.reserve(stream, tiles * most_nodes_);
    weights_.reserve(stream, tiles * most_nodes_);
    if (lattice_.periodic) windings_.reserve(stream, tiles * most_nodes_);
    rim_ports_.reserve(stream, samples * rim().size());
  }

  [[nodiscard]] SeamNodes nodes(std::uint64_t samples) const {
    return {static_cast<std::uint32_t>(samples * tiles_per_sample_),
            tiles_per_sample_,
            most_nodes_,
            counts_.data(),
            parents_.data(),
            weights_.data(),
            windings_.data()};
  }
  [[nodiscard]] Rim rim() const { return {lattice_, rim_ports_.data()}; }

  void finish(cudaStream_t queue, const Sampler& sampler, const Batch& batch, Tally* tallies,
              Histogram* histogram) const {
    const SeamNodes all = nodes(batch.count);
    if (lattice_.periodic) {
      const unsigned port_blocks = loop_blocks(batch.count * rim().size());
      for (std::uint32_t axis = 0; axis < lattice_.axes(); ++axis) {
        start_windings<<<warp_blocks(all), kLoopThreads, 0, queue>>>(all);
        wind_rim<<<port_blocks, kLoopThreads, 0, queue>>>(sampler, batch, rim(), all, axis);
      }
      join_rim<<<port_blocks, kLoopThreads, 0, queue>>>(sampler, batch, rim(), all);
    }
    gather_nodes<<<warp_blocks(all), kLoopThreads, 0, queue>>>(all);
    tally_nodes<<<warp_blocks(all), kLoopThreads, 0, queue>>>(all, tallies, histogram);
  }

 private:
  Lattice lattice_;
  std::uint32_t tiles_per_sample_;
  std::uint32_t most_nodes_;
  Buffer<std::uint32_t> counts_;
  Buffer<std::uint32_t> parents_;
  Buffer<std::uint64_t> weights_;
  Buffer<std::uint64_t> windings_;
  Buffer<std::uint32_t> rim_ports_;
};

class FlatTiler final : public Measurer {
 public:
  FlatTiler(const Stream& stream, const Lattice& lattice)
      : stream_(stream),
        tiling_(choose_tiling(lattice)),
        has_nodes_(tiling_.has_seams() || lattice.periodic),
        store_(lattice, tiling_.per_sample(), tiling_.most_nodes) {
    reserve(1);
  }

  [[nodiscard]] std::uint64_t batch_samples() const override {
    const std::uint64_t sites =
        std::uint64_t{tiling_.per_sample()} * tiling_.width * tiling_.height;
    return std::min(kBatchSites / sites, kFlatBatchBytes / (bytes_per_sample() + sizeof(Tally)));
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return ports_.bytes() + store_.memory_bytes();
  }

  void measure(const Sampler& sampler, const Batch& batch, Tally* tallies,
               Histogram* histogram) override {
    reserve(batch.count);
    const Seams seams{tiling_, store_.nodes(batch.count), store_.rim(), ports_.data()};
    const cudaStream_t queue = stream_.use();
    const unsigned blocks =
        tessera::divide_up(seams.nodes.tiles, kBlockThreads / tiling_.threads());
    with_patch_type(sampler.lattice, [&](auto patch) {
      label_tiles<typename decltype(patch)::type>
          <<<blocks, kBlockThreads, 0, queue>>>(sampler, seams, batch.first, tallies, histogram);
    });
    if (tiling_.has_seams()) {
      join_tiles<<<warp_blocks(seams.nodes), kLoopThreads, 0, queue>>>(
          seams, sampler.lattice.triangular());
    }
    if (has_nodes_) store_.finish(queue, sampler, batch, tallies, histogram);
  }

 private:
  [[nodiscard]] std::uint64_t ports_per_sample() const {
    return tiling_.has_seams() ? std::uint64_t{tiling_.per_sample()} * tiling_.perimeter() : 0;
  }

  [[nodiscard]] std::uint64_t bytes_per_sample() const {
    if (!has_nodes_) return 0;
    return ports_per_sample() * sizeof(std::uint16_t) + store_.bytes_per_sample();
  }

  void reserve(std::uint64_t samples) {
    const std::uint64_t bytes = samples * bytes_per_sample();
    if (bytes <= memory_bytes()) return;
    stream_.require_memory(static_cast<double>(bytes - memory_bytes()));
    store_.reserve(stream_, samples);
    ports_.reserve(stream_, samples * ports_per_sample());
  }

  const Stream& stream_;
  Tiling tiling_;
  bool has_nodes_;
  NodeStore store_;
  Buffer<std::uint16_t> ports_;
};

template <class ThisBrick>
class VolumeTiler final : public Measurer {
 public:
  VolumeTiler(const Stream& stream, const Lattice& lattice)
      : stream_(stream),
        lattice_(lattice),
        bricking_(choose_bricking(lattice)),
        store_(lattice, bricking_.per_sample(), bricking_.most_nodes()) {
    reserve(1);
  }

  [[nodiscard]] std::uint64_t batch_samples() const override {
    return kVolumeBatchBytes / (bytes_per_sample() + sizeof(Tally));
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return words_.bytes() + ports_.bytes() + links_.bytes() + link_counts_.bytes() +
           store_.memory_bytes();
  }

  void measure(const Sampler& sampler, const Batch& batch, Tally* tallies,
               Histogram* histogram) override {
    reserve(batch.count);
    const Brickwork work{lattice_,      bricking_,          store_.nodes(batch.count),
                         store_.rim(),  words_.data(),      ports_.data(),
                         links_.data(), link_counts_.data()};
    const cudaStream_t queue = stream_.use();
    draw_bricks<<<loop_blocks(batch.count * lattice_.plane_words()), kLoopThreads, 0, queue>>>(
        sampler, work, batch);
    label_bricks<ThisBrick>
        <<<work.nodes.tiles, bricking_.threads(), ThisBrick::shared_bytes(bricking_), queue>>>(
            work, tallies, histogram);
    join_bricks<<<warp_blocks(work.nodes), kLoopThreads, 0, queue>>>(work);
    store_.finish(queue, sampler, batch, tallies, histogram);
  }

 private:
  [[nodiscard]] std::uint64_t bytes_per_sample() const {
    const std::uint64_t of_brick =
        bricking_.ports() * (sizeof(std::uint16_t) + sizeof(Pair)) + sizeof(std::uint32_t);
    return lattice_.words() * sizeof(std::uint32_t) + bricking_.per_sample() * of_brick +
           store_.bytes_per_sample();
  }

  void reserve(std::uint64_t samples) {
    const std::uint64_t bytes = samples * bytes_per_sample();
    if (bytes <= memory_bytes()) return;
    stream_.require_memory(static_cast<double>(bytes - memory_bytes()));
    const std::uint64_t bricks = samples * bricking_.per_sample();
    store_.reserve(stream_, samples);
    words_.reserve(stream_, samples * lattice_.words());
    ports_.reserve(stream_, bricks * bricking_.ports());
    links_.reserve(stream_, bricks * bricking_.ports());
    link_counts_.reserve(stream_, bricks);
  }

  const Stream& stream_;
  Lattice lattice_;
  Bricking bricking_;
  NodeStore store_;
  Buffer<std::uint32_t> words_;
  Buffer<std::uint16_t> ports_;
  Buffer<Pair> links_;
  Buffer<std::uint32_t> link_counts_;
};

}  // namespace

std::unique_ptr<Measurer> make_tiler(const Stream& stream, const Lattice& lattice) {
  if (!lattice.cubic()) return std::make_unique<FlatTiler>(stream, lattice);
  if (lattice.bonds) return std::make_unique<VolumeTiler<Brick<true>>>(stream, lattice);
  return std::make_unique<VolumeTiler<Brick<false>>>(stream, lattice);
}

}  // namespace percolation
