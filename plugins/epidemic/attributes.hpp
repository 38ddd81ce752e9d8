// What a table by id says of the nodes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scheme.hpp"
#include "tessera/network/node_views.hpp"
#include "tessera/network/plan.hpp"

namespace epidemic {

/// Each array is empty, or has an entry for every node.
struct Attributes {
  std::vector<tessera::network::Dab> states;  ///< of the nodes that are given one
  std::vector<std::string> groups;
  std::vector<std::uint8_t> group;
  std::vector<float> susceptibility;
  std::vector<float> infectiousness;

  [[nodiscard]] bool weighs() const { return !susceptibility.empty() || !infectiousness.empty(); }
};

/// From the parameter `attributes`. The scheme gains V if the table names it.
Attributes read_attributes(const tessera::Setup& setup, const tessera::network::Plan& plan,
                           Scheme& scheme);

}  // namespace epidemic
