// The nodes that do not start healthy, other than the random seeds.
#pragma once

#include <span>
#include <vector>

#include "design.hpp"

namespace epidemic {

/// From the input `state`, the attributes and `infected`, of which the later wins. No node comes
/// twice.
std::vector<tessera::network::Dab> given_states(const tessera::Setup& setup, const Design& design);

/// The share `vaccinate` of all nodes, taken from those that `state` has healthy: the nodes of the
/// highest degree, with ties broken by a draw. Without `offsets` the draw alone decides.
std::vector<tessera::network::Dab> choose_vaccinees(const tessera::Setup& setup, Scheme scheme,
                                                    std::span<const std::uint8_t> state,
                                                    std::span<const std::uint64_t> offsets);

}  // namespace epidemic
