// What becomes of one node in one step. Both back ends decide with this code.
//
// A transition of chance p has the hazard -ln(1 - p), once for each contact. A node leaves its
// compartment with chance 1 - exp(-H), H being the sum over its exits, and takes each exit in
// proportion to its hazard. For one exit and k contacts that is 1 - (1 - p)^k. The draw belongs to
// the node, not to an edge, so it does not matter how the contacts were counted.
#pragma once

#include <cstdint>
#include <type_traits>

#include "scheme.hpp"
#include "tessera/math.hpp"
#include "tessera/network/adjacency.hpp"
#include "tessera/random.hpp"

namespace epidemic {

/// One slot more than there can be compartments: kNowhere pads the arrays, and has no exits.
inline constexpr std::uint32_t kSlots = kMostCompartments + 1;
inline constexpr std::uint8_t kNowhere = kSlots - 1;

/// Infectious compartments are numbered among themselves, as sources.
inline constexpr std::uint8_t kNoSource = 0xFF;

inline constexpr std::uint32_t kTabledContacts = 64;
inline constexpr std::uint64_t kCertain = std::uint64_t{1} << 32;
/// Any larger one is that of a certain exit.
inline constexpr double kLargestHazard = 1e300;

enum Purpose : std::uint32_t { kSeeding, kLeadingByte, kRestOfDraw, kVaccinating };

/// One Philox block gives this many nodes the leading byte of their draws. That byte nearly always
/// decides; a node computes the rest of its draw only on a tie.
inline constexpr std::uint32_t kNodesPerBlock = 16;

struct Exit {
  double hazard;  ///< for each contact; infinite for a chance of 1
  std::uint8_t to;
  std::uint8_t source;
};

struct Rule {
  std::uint32_t compartments;
  std::uint32_t sources;
  bool per_node;           ///< any number of contacts counts as one
  std::uint64_t infected;  ///< a bit for each compartment whose entry sets infected_at
  std::uint8_t source_of[kSlots];
  std::uint8_t compartment_of[kSlots];  ///< of each source
  std::uint16_t first_exit[kSlots + 1];
  Exit exits[kMostTransitions];

  /// A quick test for many nodes at once. A node cannot change if base + slope * contacts, summed
  /// over the sources, is 0; and it does not in this step if its leading byte is above that.
  std::uint8_t base[kSlots];
  std::uint8_t slope[kSlots][kSlots];  ///< by source, then compartment

  /// For compartments with one exit: a draw below this leaves, by the number of contacts.
  std::uint64_t threshold[kSlots][kTabledContacts];
};

Rule make_rule(const Scheme& scheme, bool per_node);

/// Weights are summed in fixed point, so that taking one away undoes adding it. This is the worth
/// of weight 1: the largest power of two with which no sum overflows.
double weight_scale(const tessera::network::Facts& facts);

/// What contacts are worth, where they are not all alike. Each array may be null, for 1 throughout.
struct Weighing {
  const float* weights;  ///< with infectiousness in them: by arc in lists, otherwise by sender
  const float* susceptibility;
  const float* infectiousness;
  double scale;

  /// No weight above 0 is rounded away.
  [[nodiscard]] TESSERA_RULE std::uint64_t amount(float weight) const {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(::ceil(weight * scale)));
  }

  [[nodiscard]] TESSERA_RULE double susceptibility_of(std::uint64_t node) const {
    return susceptibility != nullptr ? susceptibility[node] : 1;
  }
};

/// For each source and node, the neighbours in that source: counted in 8 or 32 bits, or weighed in
/// 64. CPU threads add to copies of their own, whose sum is the count.
template <class Count>
struct Contacts {
  static constexpr bool kWeighed = std::is_same_v<Count, std::uint64_t>;

  Count* counts;
  std::uint64_t stride;
  std::uint32_t copies;
  Weighing weighing;

  [[nodiscard]] TESSERA_RULE Count* array(std::uint32_t source, std::uint32_t copy = 0) const {
    return counts + (source * copies + copy) * stride;
  }

  [[nodiscard]] TESSERA_RULE Count at(std::uint32_t source, std::uint32_t node) const {
    Count sum = array(source)[node];
#ifndef __CUDA_ARCH__
    for (std::uint32_t copy = 1; copy < copies; ++copy) sum += array(source, copy)[node];
#endif
    return sum;
  }

  /// What an arc of the lists adds; in other layouts, what a node does.
  [[nodiscard]] TESSERA_RULE Count amount([[maybe_unused]] std::uint64_t index) const {
    if constexpr (kWeighed) {
      return weighing.amount(weighing.weights != nullptr ? weighing.weights[index] : 1.0F);
    } else {
      return 1;
    }
  }

  /// What a node's move adds to each neighbour in a matrix or a complete network. `gain` is 1, 0 or
  /// -1, as News gives it.
  [[nodiscard]] TESSERA_RULE Count amount(std::uint32_t node, std::uint32_t gain) const {
    return static_cast<Count>(static_cast<std::int32_t>(gain)) * amount(node);
  }

  [[nodiscard]] TESSERA_RULE double as_real(Count count) const {
    return kWeighed ? static_cast<double>(count) / weighing.scale : static_cast<double>(count);
  }

  [[nodiscard]] TESSERA_RULE double susceptibility(std::uint64_t node) const {
    return kWeighed ? weighing.susceptibility_of(node) : 1;
  }

  /// Rounded up, and at most 255: the contacts of the quick test.
  [[nodiscard]] TESSERA_RULE std::uint8_t as_byte(Count count,
                                                  [[maybe_unused]] std::uint64_t node) const {
    if constexpr (kWeighed) {
      double felt = ::ceil(as_real(count));
      if (weighing.susceptibility != nullptr) felt = ::ceil(felt * weighing.susceptibility[node]);
      return static_cast<std::uint8_t>(tessera::min(felt, 255.0));
    } else {
      return static_cast<std::uint8_t>(tessera::min<Count>(count, 255));
    }
  }
};

/// The draws that take a run from `step` to the next.
struct Draws {
  tessera::RandomKey key;
  std::uint64_t step;

  template <class Word>
  [[nodiscard]] TESSERA_RULE tessera::RandomBlock<Word> leading_bytes(Word block) const {
    return tessera::RandomSource<Word>{key, block, Word(0U), step, kLeadingByte}.block(0);
  }

  [[nodiscard]] TESSERA_RULE std::uint32_t leading_byte(std::uint32_t node) const {
    return byte_of(leading_bytes(node / kNodesPerBlock).word, node % kNodesPerBlock);
  }

  /// Word 0 completes the draw, and word 1 chooses among exits. The others choose the infector.
  [[nodiscard]] TESSERA_RULE tessera::RandomBlock<std::uint32_t> rest(std::uint32_t node) const {
    return tessera::RandomSource<std::uint32_t>{key, node, 0, step, kRestOfDraw}.block(0);
  }

  [[nodiscard]] TESSERA_RULE bool below(std::uint32_t node, std::uint32_t leading,
                                        std::uint64_t threshold) const {
    if (leading != threshold >> 24) return leading < threshold >> 24;
    return rest(node).word[0] >> 8 < (threshold & 0xFFFFFFU);
  }

  /// Without indexing, which would move the words out of a GPU's registers.
  TESSERA_RULE static std::uint32_t byte_of(const std::uint32_t (&words)[4], std::uint32_t index) {
    const std::uint32_t low = (index & 4U) != 0 ? words[1] : words[0];
    const std::uint32_t high = (index & 4U) != 0 ? words[3] : words[2];
    return ((index & 8U) != 0 ? high : low) >> (index % 4 * 8) & 0xFFU;
  }
};

TESSERA_RULE std::uint64_t threshold_of(double hazard) {
  const tessera::Chance chance(1 - tessera::exp(-hazard));
  return chance.certain() ? kCertain : chance.threshold();
}

TESSERA_RULE double hazard_of(const Exit& exit, double contacts, bool per_node,
                              double susceptibility = 1) {
  if (contacts == 0 || susceptibility == 0) return 0;
  return (per_node ? exit.hazard : exit.hazard * contacts) * susceptibility;
}

/// The exits open to one node.
template <class Count>
struct Choice {
  const Rule& rule;
  const Contacts<Count>& contacts;
  std::uint32_t node;
  std::uint8_t now;

  [[nodiscard]] TESSERA_RULE double hazard(std::uint32_t index) const {
    const Exit& exit = rule.exits[index];
    if (exit.source == kNoSource) return exit.hazard;
    return hazard_of(exit, contacts.as_real(contacts.at(exit.source, node)), rule.per_node,
                     contacts.susceptibility(node));
  }

  [[nodiscard]] TESSERA_RULE double total_hazard() const {
    double total = 0;
    for (std::uint32_t exit = rule.first_exit[now]; exit < rule.first_exit[now + 1]; ++exit) {
      total += hazard(exit);
    }
    return total;
  }

  /// The next compartment, by the definition.
  [[nodiscard]] TESSERA_RULE std::uint8_t next(const Draws& draws, std::uint32_t leading) const {
    const double total = total_hazard();
    if (!draws.below(node, leading, threshold_of(total))) return now;
    const std::uint32_t first = rule.first_exit[now];
    if (rule.first_exit[now + 1] == first + 1) return rule.exits[first].to;
    return pick(draws.rest(node).word[1] * 0x1p-32, total);
  }

  /// The same, from the table where that serves.
  [[nodiscard]] TESSERA_RULE std::uint8_t next_quickly(const Draws& draws,
                                                       std::uint32_t leading) const {
    const std::uint32_t first = rule.first_exit[now];
    const Exit& exit = rule.exits[first];
    const bool spontaneous = exit.source == kNoSource;
    const Count count = spontaneous ? 1 : contacts.at(exit.source, node);
    if (rule.first_exit[now + 1] != first + 1 || count >= kTabledContacts ||
        (Contacts<Count>::kWeighed && !spontaneous)) {
      return next(draws, leading);
    }
    return draws.below(node, leading, rule.threshold[now][count]) ? exit.to : now;
  }

  /// Exits that are certain share the chance equally, and leave none to the others.
  [[nodiscard]] TESSERA_RULE std::uint8_t pick(double uniform, double total) const {
    const bool certain = total > kLargestHazard;
    const std::uint32_t first = rule.first_exit[now];
    const std::uint32_t end = rule.first_exit[now + 1];
    if (certain) {
      total = 0;
      for (std::uint32_t exit = first; exit < end; ++exit) total += share(exit, true);
    }
    double passed = 0;
    for (std::uint32_t exit = first; exit < end; ++exit) {
      passed += share(exit, certain);
      if (uniform * total < passed) return rule.exits[exit].to;
    }
    return now;
  }

  [[nodiscard]] TESSERA_RULE double share(std::uint32_t exit, bool certain) const {
    if (!certain) return hazard(exit);
    return hazard(exit) > kLargestHazard ? 1 : 0;
  }
};

/// What a move means to the neighbours: the source that it leaves, and the one that it joins.
struct News {
  static constexpr std::uint32_t kNone = kNoSource << 8 | kNoSource;

  TESSERA_RULE static std::uint32_t of(const Rule& rule, std::uint8_t from, std::uint8_t to) {
    return static_cast<std::uint32_t>(rule.source_of[from] << 8 | rule.source_of[to]);
  }
  TESSERA_RULE static std::uint32_t left(std::uint32_t news) { return news >> 8; }
  TESSERA_RULE static std::uint32_t joined(std::uint32_t news) { return news & 0xFFU; }
  /// 1, 0 or -1, modulo 2^32.
  TESSERA_RULE static std::uint32_t gain(std::uint32_t news, std::uint32_t source) {
    return (joined(news) == source ? 1U : 0U) - (left(news) == source ? 1U : 0U);
  }
};

}  // namespace epidemic
