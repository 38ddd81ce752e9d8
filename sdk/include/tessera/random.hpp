// Counter-based random numbers: a draw is a pure function of seed, replica, step, place and
// purpose, so no result depends on threads, back ends or the order of work.
#pragma once

#include <cstdint>

#include "tessera/math/series.hpp"
#include "tessera/portable.hpp"

namespace tessera {

inline constexpr int kPhiloxRounds = 10;

struct RandomKey {
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  [[nodiscard]] TESSERA_RULE RandomKey of_round(std::uint32_t round) const {
    return {low + round * 0x9E3779B9U, high + round * 0xBB67AE85U};
  }
};

/// A key with its rounds worked out, for kernels that do little else but draw.
class RoundKeys {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): it is the same key
  TESSERA_RULE RoundKeys(RandomKey key = {}) {
    for (int round = 0; round < kPhiloxRounds; ++round) rounds_[round] = key.of_round(round);
  }

  [[nodiscard]] TESSERA_RULE RandomKey of_round(std::uint32_t round) const {
    return rounds_[round];
  }

 private:
  RandomKey rounds_[kPhiloxRounds];
};

/// `Word` is std::uint32_t, or a vector of them (cpu/words.hpp).
template <class Word>
struct RandomBlock {
  Word word[4];
};

template <class Word>
struct WideProduct {
  Word high;
  Word low;
};

TESSERA_RULE WideProduct<std::uint32_t> multiply_wide(std::uint32_t word, std::uint32_t factor) {
  const std::uint64_t product = std::uint64_t{word} * factor;
  return {static_cast<std::uint32_t>(product >> 32), static_cast<std::uint32_t>(product)};
}

/// Philox4x32-10 of Salmon, Moraes, Dror and Shaw (2011).
template <class Word, class Key = RandomKey>
TESSERA_RULE RandomBlock<Word> philox(RandomBlock<Word> counter, const Key& key) {
  TESSERA_UNROLL
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const RandomKey added = key.of_round(round);
    const WideProduct<Word> first = multiply_wide(counter.word[0], 0xD2511F53U);
    const WideProduct<Word> second = multiply_wide(counter.word[2], 0xCD9E8D57U);
    counter = {{second.high ^ counter.word[1] ^ added.low, second.low,
                first.high ^ counter.word[3] ^ added.high, first.low}};
  }
  return counter;
}

TESSERA_RULE std::uint32_t low_word(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
TESSERA_RULE std::uint32_t high_word(std::uint64_t bits) { return low_word(bits >> 32); }

/// The key of one run.
TESSERA_RULE RandomKey random_key(std::uint64_t seed, std::uint64_t replica) {
  const RandomBlock<std::uint32_t> mixed = philox<std::uint32_t>(
      {{low_word(seed), high_word(seed), low_word(replica), high_word(replica)}}, {});
  return {mixed.word[0], mixed.word[1]};
}

/// Where the draws for one place, step and purpose come from: 4,096 blocks of four words.
/// A place is two words (a cell's x and y, or an edge's ends). Steps repeat after 2^44.
template <class Word, class Key = RandomKey>
struct RandomSource {
  Key key;
  Word place_low;
  Word place_high;
  std::uint64_t step;
  std::uint32_t purpose;  ///< below 256

  [[nodiscard]] TESSERA_RULE RandomBlock<Word> block(std::uint32_t index) const {
    const std::uint32_t stream = high_word(step) << 20 | (purpose & 0xFFU) << 12 | (index & 0xFFFU);
    return philox<Word>({{place_low, place_high, Word(low_word(step)), Word(stream)}}, key);
  }
};

/// A probability, held to 2^-32. 0 and 1 are exact.
class Chance {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a default reads `Chance pump = 0.01`
  TESSERA_RULE constexpr Chance(double probability = 0)
      : probability_(probability),
        threshold_(probability > 0 && scaled(probability) < kRange
                       ? static_cast<std::uint32_t>(scaled(probability))
                       : 0),
        certain_(scaled(probability) >= kRange ? 1 : 0) {}

  [[nodiscard]] TESSERA_RULE constexpr double probability() const { return probability_; }
  /// A draw below this is a hit, unless the chance is certain.
  [[nodiscard]] TESSERA_RULE constexpr std::uint32_t threshold() const { return threshold_; }
  [[nodiscard]] TESSERA_RULE constexpr bool certain() const { return certain_ != 0; }
  [[nodiscard]] TESSERA_RULE constexpr bool never() const { return (threshold_ | certain_) == 0; }
  [[nodiscard]] TESSERA_RULE constexpr bool hit(std::uint32_t draw) const {
    return (static_cast<std::uint32_t>(draw < threshold_) | certain_) != 0;
  }

 private:
  static constexpr double kRange = 4294967296.0;
  TESSERA_RULE static constexpr double scaled(double probability) {
    return probability * kRange + 0.5;
  }

  double probability_;
  std::uint32_t threshold_;
  std::uint32_t certain_;
};

/// Successive draws from one source. Two of these made alike give the same draws.
class Random {
 public:
  TESSERA_RULE explicit Random(const RandomSource<std::uint32_t>& source) : source_(source) {}

  TESSERA_RULE std::uint32_t bits() {
    if (drawn_ % 4 == 0) block_ = source_.block(drawn_ / 4);
    ++drawn_;
    const std::uint32_t next = block_.word[0];
    block_ = {{block_.word[1], block_.word[2], block_.word[3], 0}};
    return next;
  }

  /// In [0, 1), in steps of 2^-24.
  TESSERA_RULE float uniform() { return uniform_of(bits()); }
  TESSERA_RULE static float uniform_of(std::uint32_t draw) {
    return static_cast<float>(static_cast<std::int32_t>(draw >> 8)) * 0x1p-24F;
  }

  TESSERA_RULE float uniform(float low, float high) { return low + (high - low) * uniform(); }

  /// A standard normal number, by Box and Muller, from two draws: 40 bits give the radius, which so
  /// reaches 7.5, and 24 the angle.
  TESSERA_RULE float normal() {
    const std::uint32_t first = bits();
    return normal_of(first, bits());
  }
  TESSERA_RULE static float normal_of(std::uint32_t first, std::uint32_t second) {
    const auto real = [](std::uint32_t digits) {
      return static_cast<float>(static_cast<std::int32_t>(digits));
    };
    const float fine = real((first & 0xFFU) << 9 | (second & 0xFFU) << 1 | 1U) * 0x1p-41F;
    const float share = tessera::fma(real(first >> 8), 0x1p-24F, fine);
    const float radius = tessera::sqrt(-2 * detail::maths::logarithm_of_positive(share));
    const float half_turns = real((second >> 7 | 1U) - (1U << 24)) * 0x1p-25F;
    return radius * detail::maths::sine(half_turns * static_cast<float>(kPi), 0);
  }

  TESSERA_RULE float normal(float mean, float deviation) { return mean + deviation * normal(); }

  /// In [0, count).
  TESSERA_RULE std::uint32_t below(std::uint32_t count) {
    return multiply_wide(bits(), count).high;
  }

  TESSERA_RULE bool chance(const Chance& chance) { return chance.hit(bits()); }

 private:
  RandomSource<std::uint32_t> source_;
  RandomBlock<std::uint32_t> block_{};
  std::uint32_t drawn_ = 0;
};

}  // namespace tessera
