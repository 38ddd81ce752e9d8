// A way to find the clusters of samples on the GPU.
#pragma once

#include <cstdint>
#include <memory>

#include "../engine.hpp"
#include "tessera/cuda/runtime.cuh"

namespace percolation {

class Measurer {
 public:
  virtual ~Measurer() = default;

  [[nodiscard]] virtual std::uint64_t batch_samples() const = 0;
  [[nodiscard]] virtual std::uint64_t memory_bytes() const = 0;

  /// Queues the work that adds each sample to its tally, and all to the histogram.
  virtual void measure(const Sampler& sampler, const Batch& batch, Tally* tallies,
                       Histogram* histogram) = 0;
};

/// The fast path. Throws unless there is room for one sample.
std::unique_ptr<Measurer> make_tiler(const tessera::cuda::Stream& stream, const Lattice& lattice);

}  // namespace percolation
