// Holds samples on the GPU with a label for every site: for display, and as the plain path.
#pragma once

#include <cstdint>

#include "../labels.hpp"
#include "measurer.cuh"

namespace percolation {

class CudaLabeller final : public Measurer {
 public:
  CudaLabeller(const tessera::cuda::Stream& stream, const Lattice& lattice)
      : stream_(stream), lattice_(lattice) {}

  [[nodiscard]] std::uint64_t batch_samples() const override;
  [[nodiscard]] std::uint64_t memory_bytes() const override {
    return planes_.bytes() + entries_.bytes() + pixels_.bytes();
  }

  void draw(const Sampler& sampler, const Batch& batch);
  void label();
  void measure(const Sampler& sampler, const Batch& batch, Tally* tallies,
               Histogram* histogram) override;
  /// Shows the first sample, and waits.
  void render(const tessera_view& view, void* pixels);

 private:
  void run(Pass pass, std::uint32_t axis) const;
  [[nodiscard]] Labels labels() const { return {lattice_, planes_.data(), entries_.data()}; }

  const tessera::cuda::Stream& stream_;
  Lattice lattice_;
  std::uint64_t samples_ = 0;
  tessera::cuda::Buffer<std::uint32_t> planes_;
  tessera::cuda::Buffer<std::uint64_t> entries_;
  tessera::cuda::Buffer<std::uint8_t> pixels_;
};

}  // namespace percolation
