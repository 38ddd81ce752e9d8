// Who infected a node. Its draw said only that it left its compartment; given that, each cause won
// the race in proportion to its hazard. The choice takes words of the draw that a step never reads.
#pragma once

#include "rule.hpp"

namespace epidemic {

using tessera::network::kNoNode;

/// The neighbours that could have infected a node, by their states before the step.
struct Suspects {
  /// Where every pair is joined, sums over chunks of nodes save looking at them all.
  static constexpr std::uint32_t kChunk = 256;

  const Rule* rule;
  tessera::network::Adjacency incoming;
  Weighing weighing;
  const std::uint8_t* before;
  std::uint64_t* sums;  ///< by source, up to the end of each chunk; null for other networks

  /// Neighbours lie end to end, each as long as its weight.
  struct Search {
    std::uint64_t point;
    std::uint64_t passed = 0;
    std::uint32_t found = kNoNode;
  };

  [[nodiscard]] TESSERA_RULE std::uint64_t chunks() const {
    return tessera::divide_up<std::uint64_t>(incoming.nodes, kChunk);
  }

  [[nodiscard]] TESSERA_RULE std::uint64_t total(std::uint32_t node, std::uint32_t source) const {
    if (summed(node, source)) return sums[(source + 1) * chunks() - 1];
    return search_row(node, source, 0).passed;
  }

  /// `point` is below the total.
  [[nodiscard]] TESSERA_RULE std::uint32_t at(std::uint32_t node, std::uint32_t source,
                                              std::uint64_t point) const {
    if (!summed(node, source)) return search_row(node, source, point).found;
    const std::uint64_t* const through = sums + source * chunks();
    std::uint64_t low = 0;
    for (std::uint64_t high = chunks() - 1; low < high;) {
      const std::uint64_t middle = (low + high) / 2;
      if (through[middle] > point) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return search_chunk(low, source, point - (low > 0 ? through[low - 1] : 0)).found;
  }

  [[nodiscard]] TESSERA_RULE Search search_chunk(std::uint64_t chunk, std::uint32_t source,
                                                 std::uint64_t point) const {
    Search search{point};
    const std::uint8_t compartment = rule->compartment_of[source];
    const std::uint64_t end = tessera::min<std::uint64_t>((chunk + 1) * kChunk, incoming.nodes);
    for (std::uint64_t other = chunk * kChunk; other < end; ++other) {
      if (before[other] == compartment) pass(search, static_cast<std::uint32_t>(other), 1);
    }
    return search;
  }

  [[nodiscard]] TESSERA_RULE Search search_row(std::uint32_t node, std::uint32_t source,
                                               std::uint64_t point) const {
    Search search{point};
    const std::uint8_t compartment = rule->compartment_of[source];
    incoming.for_each_neighbour(node, [&](std::uint32_t other, float weight) {
      if (before[other] == compartment) pass(search, other, weight);
    });
    return search;
  }

  TESSERA_RULE void pass(Search& search, std::uint32_t other, float weight) const {
    if (search.passed <= search.point) search.found = other;
    if (weighing.infectiousness != nullptr) weight *= weighing.infectiousness[other];
    search.passed += weighing.amount(weight);
  }

  /// The sums do not serve a node that is among them itself.
  [[nodiscard]] TESSERA_RULE bool summed(std::uint32_t node, std::uint32_t source) const {
    return sums != nullptr && before[node] != rule->compartment_of[source];
  }
};

struct SumChunk {
  Suspects suspects;

  TESSERA_RULE void operator()(std::uint64_t index) const {
    const auto source = static_cast<std::uint32_t>(index / suspects.chunks());
    suspects.sums[index] = suspects.search_chunk(index % suspects.chunks(), source, 0).passed;
  }
};

struct AccumulateChunks {
  Suspects suspects;

  TESSERA_RULE void operator()(std::uint64_t source) const {
    std::uint64_t* const sums = suspects.sums + source * suspects.chunks();
    for (std::uint64_t chunk = 1; chunk < suspects.chunks(); ++chunk)
      sums[chunk] += sums[chunk - 1];
  }
};

/// One node's infection, which took it to the compartment `to`.
struct Infection {
  const Suspects& suspects;
  std::uint32_t node;
  std::uint8_t to;

  /// kNoNode if a transition without `by` won.
  [[nodiscard]] TESSERA_RULE std::uint32_t infector(const Draws& draws) const {
    const tessera::RandomBlock<std::uint32_t> drawn = draws.rest(node);
    const std::uint8_t source = winning_source(drawn.word[2] * 0x1p-32);
    if (source == kNoSource) return kNoNode;
    const auto total = static_cast<double>(suspects.total(node, source));
    return suspects.at(node, source, static_cast<std::uint64_t>(drawn.word[3] * 0x1p-32 * total));
  }

  /// Exits that are certain share the chance equally, as in Choice::pick.
  [[nodiscard]] TESSERA_RULE std::uint8_t winning_source(double uniform) const {
    const Rule& rule = *suspects.rule;
    const std::uint32_t first = rule.first_exit[suspects.before[node]];
    const std::uint32_t end = rule.first_exit[suspects.before[node] + 1];
    std::uint8_t source = kNoSource;
    std::uint32_t ways = 0;
    for (std::uint32_t exit = first; exit < end; ++exit) {
      if (rule.exits[exit].to != to) continue;
      source = rule.exits[exit].source;
      ++ways;
    }
    if (ways == 1) return source;
    double total = 0;
    double certain = 0;
    for (std::uint32_t exit = first; exit < end; ++exit) {
      const double own = hazard(rule.exits[exit]);
      total += own;
      certain += own > kLargestHazard ? 1 : 0;
    }
    double left = uniform * (certain > 0 ? certain : total);
    for (std::uint32_t exit = first; exit < end && left >= 0; ++exit) {
      double share = hazard(rule.exits[exit]);
      if (certain > 0) share = share > kLargestHazard ? 1 : 0;
      if (share > 0) source = rule.exits[exit].source;
      left -= share;
    }
    return source;
  }

  [[nodiscard]] TESSERA_RULE double hazard(const Exit& exit) const {
    if (exit.to != to) return 0;
    if (exit.source == kNoSource) return exit.hazard;
    const auto total = static_cast<double>(suspects.total(node, exit.source));
    return hazard_of(exit, total / suspects.weighing.scale, suspects.rule->per_node,
                     suspects.weighing.susceptibility_of(node));
  }
};

}  // namespace epidemic
