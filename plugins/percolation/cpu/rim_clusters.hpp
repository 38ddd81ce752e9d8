// The clusters of one periodic sample that touch its sides, kept until all strips are done.
#pragma once

#include <cstdint>

#include "../rim.hpp"
#include "tessera/cpu/buffer.hpp"

namespace percolation {

class RimClusters {
 public:
  explicit RimClusters(const Lattice& lattice)
      : lattice_(lattice),
        ports_(Rim{lattice}.size()),
        parents_(ports_.size()),
        weights_(ports_.size()),
        windings_(ports_.size()) {}

  static std::uint64_t memory_bytes(const Lattice& lattice) {
    return Rim{lattice}.size() * 2 * (sizeof(std::uint32_t) + sizeof(std::uint64_t));
  }

  [[nodiscard]] Rim rim() const { return {lattice_, ports_.data()}; }
  [[nodiscard]] SeamNodes nodes() const {
    return {.parents = parents_.data(), .weights = weights_.data(), .windings = windings_.data()};
  }

  void clear() { count_ = 0; }

  /// At most one for each port.
  std::uint32_t add_node() {
    nodes().plant(0, count_, 0);
    return count_++;
  }

  /// Once all ports are connected.
  void close(const Sampler& sampler, std::uint64_t sample, Tally& tally,
             Histogram& histogram) const {
    const Rim sides = rim();
    const SeamNodes all = nodes();
    for (std::uint32_t axis = 0; axis < lattice_.axes(); ++axis) {
      for (std::uint32_t node = 0; node < count_; ++node) all.start_winding(node);
      for (std::size_t port = 0; port < ports_.size(); ++port)
        sides.wind(sampler, sample, port, all, axis);
    }
    for (std::size_t port = 0; port < ports_.size(); ++port) sides.join(sampler, sample, port, all);
    for (std::uint32_t node = 0; node < count_; ++node) all.gather(node);
    for (std::uint32_t node = 0; node < count_; ++node) {
      if (parents_[node] == node) count_cluster(weights_[node], tally, histogram);
    }
  }

 private:
  Lattice lattice_;
  tessera::cpu::Buffer<std::uint32_t> ports_, parents_;
  tessera::cpu::Buffer<std::uint64_t> weights_, windings_;
  std::uint32_t count_ = 0;
};

}  // namespace percolation
