#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "tessera/random_bits.hpp"
#include "tests/sdk/numbers/evaluate.hpp"

namespace tessera {
namespace {

using Words4 = std::array<uint32_t, 4>;

template <class Key = RandomKey>
Words4 block_of(Words4 counter, Key key) {
  return std::to_array(
      philox<uint32_t>({{counter[0], counter[1], counter[2], counter[3]}}, key).word);
}

TEST(Philox, GivesTheKnownAnswersOfRandom123) {
  EXPECT_EQ(block_of({0, 0, 0, 0}, {0, 0}),
            (Words4{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(block_of({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}),
            (Words4{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(block_of({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
            (Words4{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Philox, EqualsRandom123OnRandomInputs) {
  std::mt19937 generator(1);
  const auto next = [&] { return static_cast<uint32_t>(generator()); };
  for (int trial = 0; trial < 1000; ++trial) {
    const Words4 counter{next(), next(), next(), next()};
    const RandomKey key{next(), next()};
    const Words4 expected =
        std::to_array(r123::Philox4x32()({{counter[0], counter[1], counter[2], counter[3]}},
                                         {{key.low, key.high}})
                          .v);
    ASSERT_EQ(block_of(counter, key), expected);
    ASSERT_EQ(block_of(counter, RoundKeys(key)), expected);
  }
}

TEST(Random, DrawsTheWordsOfSuccessiveBlocks) {
  const RandomSource<uint32_t> source{random_key(4, 2), 7, 8, 9, 1};
  Random random(source);
  for (uint32_t draw = 0; draw < 11; ++draw)
    EXPECT_EQ(random.bits(), source.block(draw / 4).word[draw % 4]);
}

TEST(Random, NormalTakesTwoDraws) {
  const RandomSource<uint32_t> source{random_key(4, 2), 7, 8, 9, 1};
  Random random(source);
  EXPECT_EQ(random.normal(10, 2), 10 + 2 * Random(source).normal());
  EXPECT_EQ(random.bits(), source.block(0).word[2]);
}

/// Counts in bins of half a deviation out to 4.5, and the moments, each within five of its own.
TEST(Random, NormalFollowsTheBellCurveIntoItsTails) {
  constexpr int kDraws = 4000000;
  const std::vector<float> unused(kDraws);
  std::array<double, 20> counts{};
  std::array<double, 5> moments{};
  double neighbours = 0;
  double last = 0;
  for (const double z :
       test::evaluate<float>(test::Function::normal, {unused, unused}, cpu::chosen_isa())) {
    ++counts[std::clamp(static_cast<int>(2 * z + 10), 0, 19)];
    moments[1] += z;
    moments[2] += z * z;
    moments[3] += z * z * z;
    moments[4] += z * z * z * z;
    neighbours += z * last;
    last = z;
  }
  const auto below = [](int bin) {
    return bin == 0 ? 0 : (bin == 20 ? 1 : std::erfc((10 - bin) / std::sqrt(8.0)) / 2);
  };
  for (int bin = 0; bin < 20; ++bin) {
    const double expected = kDraws * (below(bin + 1) - below(bin));
    EXPECT_NEAR(counts[bin], expected, 5 * std::sqrt(expected)) << "bin " << bin;
  }
  const double allowed = 5 / std::sqrt(kDraws);
  EXPECT_NEAR(moments[1] / kDraws, 0, allowed);
  EXPECT_NEAR(moments[2] / kDraws, 1, allowed * std::sqrt(2));
  EXPECT_NEAR(moments[3] / kDraws, 0, allowed * std::sqrt(15));
  EXPECT_NEAR(moments[4] / kDraws, 3, allowed * std::sqrt(96));
  EXPECT_NEAR(neighbours / kDraws, 0, allowed);
}

TEST(Chance, IsExactAtItsEndsAndResolvesTheSmallestStep) {
  EXPECT_FALSE(Chance(0).hit(0));
  EXPECT_TRUE(Chance(1).hit(~0U));
  EXPECT_TRUE(Chance(0x1p-32).hit(0));
  EXPECT_FALSE(Chance(0x1p-32).hit(1));
  EXPECT_FALSE(Chance(1 - 0x1p-32).hit(~0U));
  EXPECT_TRUE(Chance(1 - 0x1p-32).hit(~0U - 1));
}

/// Both ways of drawing, and both sides of the change from one to the other.
TEST(BitChance, HitsEachCellIndependentlyWithItsProbability) {
  constexpr uint32_t kWords = 200000;
  for (const double p : {0.0, 3.4375e-4, 0.0125, 0.07, 0.0701, 0.5, 0.592746, 0.999, 1.0}) {
    const BitChance chance(p);
    std::array<double, 32> by_cell{};
    std::array<double, 33> by_count{};
    for (uint32_t word = 0; word < kWords; ++word) {
      const uint32_t hits = chance.draw_bits(RandomSource<uint32_t>{{1, 2}, word, 0, 0, 0});
      ASSERT_EQ(chance.draw_few_bits(RandomSource<uint32_t>{{1, 2}, word, 0, 0, 0}), hits);
      ++by_count[std::popcount(hits)];
      for (uint32_t rest = hits; rest != 0; rest &= rest - 1) ++by_cell[std::countr_zero(rest)];
    }
    // Five standard deviations of a binomial count, and one more count where it is near zero.
    const auto expect_share = [&](double found, double share) {
      const double allowed = 5 * std::sqrt(kWords * share * (1 - share)) + (p > 0 && p < 1 ? 1 : 0);
      EXPECT_NEAR(found, kWords * share, allowed) << "p = " << p;
    };
    for (const double found : by_cell) expect_share(found, p);
    double ways = 1;
    for (int count = 0; count <= 32; ++count) {
      expect_share(by_count[count], ways * std::pow(p, count) * std::pow(1 - p, 32 - count));
      ways = ways * (32 - count) / (count + 1);
    }
  }
}

}  // namespace
}  // namespace tessera
