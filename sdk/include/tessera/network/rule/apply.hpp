// Applying a network rule to one node, and short compile errors for common mistakes in it.
#pragma once

#include <concepts>

#include "tessera/lattice/engine/mistakes.hpp"
#include "tessera/network/rule/nodes.hpp"

namespace tessera::network {

template <class Sink>
using NodeTotals = lattice::Totals<Sink, std::uint32_t, false>;
using NodeAccumulator = lattice::Accumulator<std::uint32_t>;

template <class Rule, class Totals = NodeTotals<lattice::Gather<std::uint32_t>>>
concept MeasuresNode = requires(const Rule& rule, typename Rule::Node node, Totals& totals) {
  rule.measure(node, totals);
};

template <class Rule, class Totals = NodeTotals<lattice::Gather<std::uint32_t>>>
concept MeasuresNodes = requires(const Rule& rule, typename Rule::Node node,
                                 const Nodes<typename Rule::Node>& nodes, Totals& totals) {
  rule.measure(node, nodes, totals);
};

template <class Rule>
concept Finishes = requires(const Rule& rule, const Tally& totals) {
  { rule.finished(totals) } -> std::same_as<bool>;
};

template <class Rule, bool kStarts>
struct ApplyRule {
  using Node = typename Rule::Node;

  Rule rule;
  NodePass pass;

  TESSERA_RULE void operator()(std::uint64_t index) const {
    const auto node = static_cast<std::uint32_t>(index);
    if constexpr (kStarts) {
      static_cast<Node*>(pass.target)[node] = rule.start(NodeSite(pass, node));
    } else {
      static_cast<Node*>(pass.target)[node] = rule.update(Nodes<Node>(pass, node));
    }
  }
};

/// Runs the rule's `measure` into a sink. A rule that has none gets each member's mean.
template <class Rule, class Sink>
TESSERA_RULE void measure_node(const Rule& rule, const Nodes<typename Rule::Node>& nodes,
                               Sink sink) {
  NodeTotals<Sink> totals(sink, 0U);
  if constexpr (MeasuresNodes<Rule>) {
    rule.measure(nodes.centre(), nodes, totals);
  } else if constexpr (MeasuresNode<Rule>) {
    rule.measure(nodes.centre(), totals);
  } else {
    lattice::measure_members(nodes.centre(), totals);
  }
}

/// Any node will do where only the order of `measure`'s calls matters.
template <class Rule, class Sink>
TESSERA_RULE void measure_any_node(const Rule& rule, Sink sink) {
  const typename Rule::Node alone{};
  NodePass pass;
  pass.adjacency.nodes = 1;
  pass.source = &alone;
  measure_node(rule, Nodes<typename Rule::Node>(pass, 0), sink);
}

/// Adds up to kMostTermsAtOnce nodes, `stride` apart, to `out`. Without `kRecord` only the tallies
/// are taken, and the compiler drops the work for the other totals.
template <bool kRecord, class Rule, class Out>
TESSERA_RULE void measure_nodes(const Rule& rule, const NodePass& pass, std::uint64_t first,
                                std::uint64_t stride, Out out) {
  NodeAccumulator totals;
  totals.clear();
  const std::uint64_t end =
      tessera::min<std::uint64_t>(pass.adjacency.nodes, first + stride * lattice::kMostTermsAtOnce);
  for (std::uint64_t node = first; node < end; node += stride) {
    const Nodes<typename Rule::Node> nodes(pass, static_cast<std::uint32_t>(node));
    if (lattice::has_nan(nodes.centre())) {
      totals.faults |= lattice::kNanFault;
    }
    measure_node(rule, nodes, lattice::GatherAll{{{totals, kRecord}}, nullptr});
  }
  measure_any_node(rule, lattice::Flush<std::uint32_t, Out>{{totals, kRecord}, out, true});
  out.join(lattice::kFaultWord, totals.faults);
}

/// Members that cannot be called would otherwise be passed over in silence. A name is ambiguous in
/// this class exactly if the rule has it too.
struct OptionalNames {
  int measure;
  int finished;
};
template <class Rule>
struct WithOptionalNames : Rule, OptionalNames {};

template <class Rule>
constexpr bool has_sound_functions() {
  using Node = typename Rule::Node;
  constexpr bool kStarts = requires(const Rule& rule, const NodeSite& site) {
    { rule.start(site) } -> std::same_as<Node>;
  };
  static_assert(kStarts,
                "Tessera: the rule needs `TESSERA_RULE Node start(tessera::NodeSite site) const`");
  constexpr bool kUpdates = requires(const Rule& rule, const Nodes<Node>& nodes) {
    { rule.update(nodes) } -> std::same_as<Node>;
  };
  static_assert(kUpdates, "Tessera: the rule needs `TESSERA_RULE Node update(auto nodes) const`");
  constexpr bool kMeasures = MeasuresNode<Rule> || MeasuresNodes<Rule> || requires {
    &WithOptionalNames<Rule>::measure;
  };
  static_assert(kMeasures,
                "Tessera: write `TESSERA_RULE void measure(Node node, auto& totals) const`, or the "
                "same with `auto nodes` before the totals");
  constexpr bool kFinishes = Finishes<Rule> || requires { &WithOptionalNames<Rule>::finished; };
  static_assert(kFinishes, "Tessera: write `bool finished(const tessera::Tally& totals) const`");
  return kStarts && kUpdates && kMeasures && kFinishes;
}

/// Nothing else is compiled unless this holds.
template <class Rule>
constexpr bool is_sound() {
  constexpr bool kHasNode = requires { typename Rule::Node; };
  static_assert(kHasNode, "Tessera: a network rule needs a `struct Node`");
  if constexpr (lattice::is_plain_rule<Rule>() && kHasNode) {
    constexpr bool kWords =
        lattice::WordCell<typename Rule::Node> && sizeof(typename Rule::Node) <= 256;
    static_assert(kWords,
                  "Tessera: a Node has up to 64 members of four bytes: float, int, unsigned or an "
                  "enum (not double, bool or char), and no constructor");
    if constexpr (kWords) return has_sound_functions<Rule>();
  }
  return false;
}

}  // namespace tessera::network
