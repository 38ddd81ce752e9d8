#include "tessera/network/cpu_network.hpp"

#include <cmath>
#include <numeric>

#include "src/network/generators.hpp"
#include "tessera/network/placement.hpp"

namespace tessera::network {
namespace {

std::vector<std::uint32_t> count_arcs_in(const Adjacency& lists) {
  std::vector<std::uint32_t> counts(lists.nodes, 0);
  for (std::uint64_t arc = 0; arc < lists.offsets[lists.nodes]; ++arc) ++counts[lists.targets[arc]];
  return counts;
}

Rows reversed_rows(const Adjacency& lists) {
  const std::uint64_t arcs = lists.offsets[lists.nodes];
  Rows rows{cpu::Buffer<std::uint64_t>(lists.nodes + std::size_t{1}),
            cpu::Buffer<std::uint32_t>(arcs)};
  if (lists.weights != nullptr) rows.weights = cpu::Buffer<float>(arcs);
  std::vector<std::uint32_t> unfilled = count_arcs_in(lists);
  std::exclusive_scan(unfilled.begin(), unfilled.end(), rows.offsets.data(), std::uint64_t{0});
  rows.offsets[lists.nodes] = arcs;
  for (std::uint32_t node = lists.nodes; node-- > 0;) {
    lists.for_each_neighbour(node, [&](std::uint32_t target, float weight) {
      const std::uint64_t arc = rows.offsets[target] + --unfilled[target];
      rows.targets[arc] = node;
      if (lists.weights != nullptr) rows.weights[arc] = weight;
    });
  }
  return rows;
}

float heaviest_weight(const tessera_graph& file) {
  float heaviest = 0;
  for (std::uint64_t node = 0; node < file.node_count; ++node) {
    for (std::uint64_t arc = file.offsets[node]; arc < file.offsets[node + 1]; ++arc) {
      const float weight = file.weights[arc];
      if (!std::isfinite(weight) || weight < 0) {
        throw invalid("graph: the edge from '", file.id_text + file.id_offsets[node], "' to '",
                      file.id_text + file.id_offsets[file.targets[arc]], "' has the weight ",
                      weight, "; weights must be finite and not negative");
      }
      heaviest = std::max(heaviest, weight);
    }
  }
  return heaviest;
}

Facts facts_of(const Plan& plan, const Adjacency& adjacency) {
  if (plan.layout == Layout::complete) return complete_facts(plan.nodes);
  Facts facts;
  facts.arcs = adjacency.offsets[plan.nodes];
  facts.edges = plan.directed() ? facts.arcs : facts.arcs / 2;
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    facts.longest_row = std::max(facts.longest_row, adjacency.degree(node));
  }
  facts.most_arcs_in = facts.longest_row;
  if (plan.directed()) {
    const std::vector<std::uint32_t> arcs_in = count_arcs_in(adjacency);
    facts.most_arcs_in = *std::max_element(arcs_in.begin(), arcs_in.end());
  }
  if (plan.weighted()) facts.heaviest = heaviest_weight(*plan.file);
  return facts;
}

}  // namespace

CpuNetwork::CpuNetwork(const Setup& setup, const Plan& plan, double bytes_per_node)
    : CpuArrays(setup.host), plan_(plan), adjacency_{plan.layout, plan.nodes} {
  constexpr double kBuildingBytesPerNode = 8;
  const bool reversed = plan.incoming && plan.directed();
  const bool builds = reversed || (plan.file == nullptr && plan.layout != Layout::complete);
  if (builds) bytes_per_node = std::max(bytes_per_node, kBuildingBytesPerNode);
  host().require_memory((builds ? plan.bytes() : 0) + bytes_per_node * plan.nodes);

  if (plan.file != nullptr) {
    adjacency_ = {plan.layout, plan.nodes, plan.file->offsets, plan.file->targets,
                  plan.file->weights};
  }
  if (builds) {
    rows_ = reversed ? reversed_rows(adjacency_) : generate_rows(host(), plan);
    adjacency_ = {plan.layout, plan.nodes, rows_.offsets.data(), rows_.targets.data(),
                  rows_.weights.data()};
  }
  facts_ = facts_of(plan, adjacency_);
}

std::uint64_t CpuNetwork::bytes() const {
  if (plan_.file != nullptr) return static_cast<std::uint64_t>(plan_.bytes());
  return rows_.offsets.bytes() + rows_.targets.bytes();
}

std::vector<std::uint32_t> CpuNetwork::places() const {
  return place_nodes(host(), plan_, adjacency_);
}

}  // namespace tessera::network
