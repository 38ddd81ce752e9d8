#pragma once

#include <algorithm>
#include <vector>

#include "tessera/lattice/engine/plan.hpp"

namespace tessera::lattice {

/// Counts, by their size, the unbroken runs of steps at which a tally is not zero.
class Bursts {
 public:
  explicit Bursts(const ArrayPlan& plan) : plan_(&plan), counts_(plan.observable->length) {}

  [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }

  void stepped(const Tally& tally) {
    const double now = tally.now(plan_->label.index);
    size_ += now;
    if (now != 0 || size_ == 0) return;
    const std::vector<double>& edges = plan_->observable->bin_edges;
    const auto above = std::upper_bound(edges.begin(), edges.end(), size_);
    if (above != edges.begin() && above != edges.end()) ++counts_[above - edges.begin() - 1];
    size_ = 0;
  }

  void save(const StateStream& stream) const {
    stream.write(size_);
    stream.write(counts_.data(), counts_.size() * sizeof(std::uint64_t));
  }

  void load(const StateStream& stream) {
    size_ = stream.read<double>();
    stream.read(counts_.data(), counts_.size() * sizeof(std::uint64_t));
  }

 private:
  const ArrayPlan* plan_;
  std::vector<std::uint64_t> counts_;
  double size_ = 0;  ///< of the one under way
};

}  // namespace tessera::lattice
