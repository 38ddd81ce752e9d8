// A network rule's CPU kernels, and the model that is made of it.
#pragma once

#include <mutex>

#include "tessera/lattice/cpu/kernels.hpp"
#include "tessera/network/cpu_network.hpp"
#include "tessera/network/rule/apply.hpp"
#include "tessera/network/rule/engine.hpp"

namespace tessera::network {

inline constexpr std::uint64_t kNodesATask = lattice::kMostTermsAtOnce;

template <class Rule, bool kStarts>
void apply_on_cpu(const CpuNetwork& network, const void* rule, const NodePass& pass) {
  const cpu::Isa isa = cpu::chosen_isa();
  for_each_range(network.host(), pass.adjacency.nodes, kNodesATask,
                 [&](std::uint64_t first, std::uint64_t end) {
                   cpu::dispatch(isa, [&](auto /*isa*/) {
                     const ApplyRule<Rule, kStarts> apply{*static_cast<const Rule*>(rule), pass};
                     for (std::uint64_t node = first; node < end; ++node) apply(node);
                   });
                 });
}

template <class Rule>
void measure_on_cpu(const CpuNetwork& network, const void* rule, const NodePass& pass,
                    const lattice::Pass& sums) {
  const Rule& measuring = *static_cast<const Rule*>(rule);
  std::mutex merging;
  for_each_range(network.host(), pass.adjacency.nodes, kNodesATask,
                 [&](std::uint64_t first, std::uint64_t /*end*/) {
                   std::uint64_t partial[lattice::kMostPartialWords] = {};
                   if (sums.record) {
                     measure_nodes<true>(measuring, pass, first, 1, lattice::ToPartial{partial});
                   } else {
                     measure_nodes<false>(measuring, pass, first, 1, lattice::ToPartial{partial});
                   }
                   const std::lock_guard lock(merging);
                   lattice::merge_partials(sums.partials, partial, 1, sums.format);
                 });
}

template <class Rule>
NodeRuleType node_rule_type() {
  std::vector<lattice::TotalLabel> labels;
  measure_any_node(Rule{}, lattice::NoteLabels{labels});
  const auto description = std::make_shared<Describe<Rule>>(labels);
  description->plan().whole = "the nodes";
  Rule::describe(*description);

  NodeRuleType type{{description, &description->plan()},
                    lattice::kCellPlanes<typename Rule::Node>,
                    lattice::kHasReals<typename Rule::Node>};
  type.make_rule = [description](const Values& values, [[maybe_unused]] const Host& host) {
    const auto rule = std::make_shared<Rule>();
    description->assign(*rule, values);
    if constexpr (requires { &Rule::configure; }) rule->configure(host);
    return std::shared_ptr<const void>(rule);
  };
  if constexpr (Finishes<Rule>) {
    type.finished = [](const void* rule, const Tally& totals) {
      return static_cast<const Rule*>(rule)->finished(totals);
    };
  }
  return type;
}

template <class Rule>
Model define_model(const char* model) {
  if constexpr (is_sound<Rule>()) {
    const NodeKernels<CpuNetwork> kernels{apply_on_cpu<Rule, true>, apply_on_cpu<Rule, false>,
                                          measure_on_cpu<Rule>};
    return make_node_model(model, node_rule_type<Rule>(), simulations_with(kernels));
  } else {
    return {};
  }
}

}  // namespace tessera::network
