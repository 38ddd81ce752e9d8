// The nodes' susceptibility and infectiousness, on either back end.
#pragma once

#include <algorithm>

#include "attributes.hpp"
#include "rule.hpp"

namespace epidemic {

/// Gives each of a node's arcs its weight times the node's infectiousness.
struct WeighArcs {
  tessera::network::Adjacency lists;
  const float* infectiousness;
  float* weights;

  TESSERA_RULE void operator()(std::uint64_t node) const {
    for (std::uint64_t arc = lists.offsets[node]; arc < lists.offsets[node + 1]; ++arc)
      weights[arc] = (lists.weights != nullptr ? lists.weights[arc] : 1.0F) * infectiousness[node];
  }
};

template <class Network>
class Factors {
 public:
  /// `padded` is the length that kernels may read.
  Factors(const Network& network, const Attributes& attributes, std::uint64_t padded) {
    tessera::network::Facts facts = network.facts();
    const tessera::network::Adjacency& adjacency = network.adjacency();
    weighing_.weights = adjacency.weights;
    if (std::vector<float> all = attributes.susceptibility; !all.empty()) {
      all.resize(padded);
      susceptibility_ = copy_to(network, all);
      weighing_.susceptibility = susceptibility_.data();
    }
    if (const std::vector<float>& all = attributes.infectiousness; !all.empty()) {
      facts.heaviest *= *std::max_element(all.begin(), all.end());
      if (!std::isfinite(facts.heaviest))
        throw tessera::invalid("the largest weight times the largest infectiousness exceeds 1e38");
      infectiousness_ = copy_to(network, all);
      weighing_.weights = weighing_.infectiousness = infectiousness_.data();
      if (adjacency.layout == tessera::network::Layout::lists) {
        arcs_ = network.template allocate<float>(facts.arcs);
        network.for_each(all.size(), WeighArcs{adjacency, infectiousness_.data(), arcs_.data()});
        weighing_.weights = arcs_.data();
      }
    }
    weighing_.scale = weight_scale(facts);
  }

  [[nodiscard]] const Weighing& weighing() const { return weighing_; }
  [[nodiscard]] std::uint64_t bytes() const {
    return susceptibility_.bytes() + infectiousness_.bytes() + arcs_.bytes();
  }

 private:
  typename Network::template Array<float> susceptibility_;
  typename Network::template Array<float> infectiousness_;
  typename Network::template Array<float> arcs_;
  Weighing weighing_{};
};

}  // namespace epidemic
