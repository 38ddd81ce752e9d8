#include "start.hpp"

#include <algorithm>
#include <cmath>

#include "rule.hpp"

namespace epidemic {

std::vector<tessera::network::Dab> given_states(const tessera::Setup& setup, const Design& design) {
  using tessera::network::Dab;
  const Scheme& scheme = design.scheme;
  std::vector<Dab> dabs;
  const tessera_raster* const input = setup.host.raster("state");
  if (const std::string& ids = setup.values.text("infected"); input == nullptr && !ids.empty()) {
    for (const std::uint32_t node : find_nodes(design.plan, ids, "infected"))
      dabs.push_back({node, static_cast<double>(scheme.seeded)});
  }
  dabs.insert(dabs.end(), design.attributes.states.begin(), design.attributes.states.end());
  for (std::uint32_t node = 0; input != nullptr && node < design.plan.nodes; ++node) {
    const double value = input->values[node];
    if (!std::isnan(value) && value != scheme.healthy) dabs.push_back({node, value});
  }
  if (design.attributes.states.empty()) return dabs;
  std::vector<bool> seen(design.plan.nodes);
  std::vector<Dab> first_of_each;
  for (const Dab& dab : dabs) {
    if (!seen[dab.node]) first_of_each.push_back(dab);
    seen[dab.node] = true;
  }
  return first_of_each;
}

std::vector<tessera::network::Dab> choose_vaccinees(const tessera::Setup& setup, Scheme scheme,
                                                    std::span<const std::uint8_t> state,
                                                    std::span<const std::uint64_t> offsets) {
  setup.host.require_memory(32.0 * static_cast<double>(state.size()));
  const tessera::RandomKey key = setup.key();
  std::vector<std::pair<std::uint64_t, std::uint32_t>> queue;
  for (std::uint32_t node = 0; node < state.size(); ++node) {
    if (state[node] != scheme.healthy) continue;
    const std::uint64_t degree = offsets.empty() ? 0 : offsets[node + 1] - offsets[node];
    const tessera::RandomSource<std::uint32_t> source{key, node, 0, 0, kVaccinating};
    queue.emplace_back(~degree << 32 | source.block(0).word[0], node);
  }
  const auto wanted = static_cast<std::size_t>(
      std::llround(setup.values.real("vaccinate") * static_cast<double>(state.size())));
  if (wanted > queue.size()) {
    setup.host.warn(tessera::text("vaccinate asks for ", wanted, " nodes, but only ", queue.size(),
                                  " start in ", scheme.compartments[scheme.healthy]));
  } else {
    std::nth_element(queue.begin(), queue.begin() + wanted, queue.end());
    queue.resize(wanted);
  }
  const double vaccinated = scheme.vaccinated();
  std::vector<tessera::network::Dab> dabs;
  dabs.reserve(queue.size());
  for (const auto& [rank, node] : queue) dabs.push_back({node, vaccinated});
  return dabs;
}

}  // namespace epidemic
