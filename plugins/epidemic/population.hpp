// The state of the nodes, and the simple passes over it, for either back end.
#pragma once

#include <limits>

#include "rule.hpp"
#include "tessera/abi/hash.h"
#include "tessera/network/node_views.hpp"

namespace epidemic {

/// The arrays are padded with kNowhere to a multiple of this, so that kernels need no edge cases.
inline constexpr std::uint64_t kPadding = 512;

/// What one step did.
struct StepRecord {
  std::uint32_t gained[kSlots];  ///< by each compartment, modulo 2^32
  std::uint32_t could_change;    ///< 0 if the run had finished before it
};

struct Population {
  std::uint8_t* state;
  std::int32_t* infected_at;
  std::uint32_t nodes;

  [[nodiscard]] TESSERA_RULE std::uint64_t padded() const {
    return tessera::round_up<std::uint64_t>(nodes, kPadding);
  }

  /// `infected` is Rule::infected.
  TESSERA_RULE void move(std::uint32_t node, std::uint8_t to, std::uint64_t infected,
                         std::uint64_t step) const {
    state[node] = to;
    if ((infected >> to & 1U) == 0) return;
    // As an unsigned number, "never" is later than any step.
    auto* const first = reinterpret_cast<std::uint32_t*>(infected_at + node);
    const auto now = static_cast<std::uint32_t>(
        tessera::min<std::uint64_t>(step, std::numeric_limits<std::int32_t>::max()));
#ifdef __CUDA_ARCH__
    atomicMin(first, now);  // unlike a load, it keeps no thread waiting
#else
    *first = tessera::min(*first, now);
#endif
  }
};

struct SeedAtRandom {
  Population population;
  std::uint64_t infected;
  tessera::RandomKey key;
  tessera::Chance chance;
  std::uint8_t healthy;
  std::uint8_t seeded;

  template <class Word>
  [[nodiscard]] TESSERA_RULE Word draw(Word node) const {
    return tessera::RandomSource<Word>{key, node, Word(0U), 0, kSeeding}.block(0).word[0];
  }

  TESSERA_RULE void decide(std::uint32_t node, std::uint32_t drawn) const {
    if (chance.hit(drawn) && population.state[node] == healthy)
      population.move(node, seeded, infected, 0);
  }

  TESSERA_RULE void operator()(std::uint64_t index) const {
    const auto node = static_cast<std::uint32_t>(index);
    decide(node, draw(node));
  }
};

struct ApplyDab {
  Population population;
  std::uint64_t infected;
  std::uint64_t step;
  const tessera::network::Dab* dabs;

  TESSERA_RULE void operator()(std::uint64_t index) const {
    population.move(dabs[index].node, static_cast<std::uint8_t>(dabs[index].value), infected, step);
  }
};

struct HashNode {
  Population population;

  TESSERA_RULE std::uint64_t operator()(std::uint64_t node) const {
    return tessera_hash_term(0, node, population.state[node]) +
           tessera_hash_term(1, node, static_cast<std::uint32_t>(population.infected_at[node]));
  }
};

/// Shows a field. Where a pixel covers several nodes, an infected one is not overlooked.
/// Unsigned words are shown in 64 bits, with kNoNode as -1.
template <class Value>
struct FieldReader {
  static constexpr bool kWidened = std::is_same_v<Value, std::uint32_t>;
  using Element = std::conditional_t<kWidened, std::int64_t, Value>;

  const Value* values;
  const std::uint8_t* state;
  std::uint64_t infected;

  [[nodiscard]] TESSERA_RULE Element value(std::uint32_t node) const {
    if constexpr (kWidened) {
      if (values[node] == tessera::network::kNoNode) return -1;
    }
    return values[node];
  }
  [[nodiscard]] TESSERA_RULE int rank(std::uint32_t node) const {
    return static_cast<int>(infected >> state[node] & 1U);
  }
};

}  // namespace epidemic
