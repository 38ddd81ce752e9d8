#include "tessera/math.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tessera/abi/hash.h"

namespace {

TEST(PortableMath, AgreesWithLibm) {
  std::mt19937_64 random(2);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const double power = between(-700, 700) / (trial % 2 == 0 ? 1 : 1000);
    const double positive = std::exp(power);
    const double angle = between(-1e6, 1e6) / (trial % 2 == 0 ? 1 : 1e5);
    const double slope = std::tan(between(-1.57, 1.57));
    ASSERT_NEAR(tessera::exp(power) / positive, 1, 1e-14) << power;
    ASSERT_NEAR(tessera::log(positive) / std::log(positive), 1, 1e-14) << positive;
    ASSERT_NEAR(tessera::sin(angle), std::sin(angle), 1e-14) << angle;
    ASSERT_NEAR(tessera::cos(angle), std::cos(angle), 1e-14) << angle;
    ASSERT_NEAR(tessera::atan(slope) / std::atan(slope), 1, 1e-14) << slope;
    ASSERT_NEAR(tessera::pow(std::abs(slope), 2.5) / std::pow(std::abs(slope), 2.5), 1, 1e-13);
  }
}

TEST(PortableMath, IsExactAtSpecialValues) {
  EXPECT_EQ(tessera::exp(0.0), 1);
  EXPECT_EQ(tessera::exp(-1e9), 0);
  EXPECT_EQ(tessera::exp(1e9), INFINITY);
  EXPECT_EQ(tessera::log(1.0), 0);
  EXPECT_EQ(tessera::log(0.0), -INFINITY);
  EXPECT_TRUE(std::isnan(tessera::log(-1.0)));
  EXPECT_EQ(tessera::pow(0.0, 3.0), 0);
  EXPECT_EQ(tessera::pow(0.0, 0.0), 1);
  EXPECT_EQ(tessera::sin(0.0), 0);
  EXPECT_EQ(tessera::cos(0.0), 1);
  EXPECT_EQ(tessera::atan(0.0F), 0);
}

TEST(PortableMath, KeepsTheBitsOfTheFirstRelease) {
  std::uint64_t hash = 0;
  const auto add = [&](double value) {
    hash = tessera_hash_mix(hash + std::bit_cast<std::uint64_t>(value));
  };
  const auto add_all = [&](auto x) {
    for (const auto value : {tessera::exp(x), tessera::log(tessera::abs(x)), tessera::sin(x),
                             tessera::cos(x), tessera::atan(x), tessera::pow(x * x, x)}) {
      add(value);
    }
  };
  for (int step = -3000; step <= 3000; ++step) {
    add_all(step * 0.0137);
    add_all(static_cast<float>(step) * 0.0137F);
  }
  EXPECT_EQ(hash, 3155985143588124844U);
}

TEST(PortableMath, TakesLogarithmsOfPowersExactly) {
  for (int twos = -126; twos < 128; ++twos) {
    EXPECT_EQ(tessera::single::log2(std::ldexp(1.0F, twos)), twos);
    EXPECT_EQ(tessera::log2(std::ldexp(1.0, 8 * twos)), 8 * twos);
  }
  double power = 1;
  for (int tens = 0; tens <= 22; ++tens, power *= 10) {
    EXPECT_EQ(tessera::log10(power), tens);
    EXPECT_EQ(tessera::single::log10(static_cast<float>(power)), tens);
  }
}

TEST(PortableMath, KeepsModWithinThePeriod) {
  EXPECT_EQ(tessera::mod(-1, 3), 2);
  EXPECT_EQ(tessera::fmod(-1, 3), -1);
  EXPECT_EQ(tessera::mod(-1e-20, 1.0), 0);
  EXPECT_EQ(tessera::mod(-1e-10F, 1.0F), 0);
}

TEST(PortableMath, GivesNaNWhereSinglePrecisionHasNoAnswer) {
  EXPECT_TRUE(std::isnan(tessera::single::sin(2e6F)));
  EXPECT_TRUE(std::isnan(tessera::single::fmod(1e20F, 3)));
}

static_assert(std::same_as<decltype(tessera::tanh(1.0F)), float>);
static_assert(std::same_as<decltype(tessera::atan2(1.0F, 2.0)), double>);

// A rule's own functions and <cmath>'s are preferred, as if the SDK had none of those names.
namespace old_rule {

using namespace tessera;

template <class Number>
constexpr int sign(Number x) {
  return x < 0 ? -1 : 1;
}
constexpr int mod(int a, int b) { return a % b; }

}  // namespace old_rule

namespace uses_old_rule {

using namespace old_rule;

static_assert(sign(0.0F) == 1 && mod(-1, 3) == -1);
// NOLINTNEXTLINE(performance-type-promotion-in-math-fn): that is what an old rule does
static_assert(std::same_as<decltype(floor(1.0F)), decltype(::floor(1.0F))>);
static_assert(std::same_as<decltype(atan2(1, 2.0F)), decltype(::atan2(1, 2.0F))>);

}  // namespace uses_old_rule

}  // namespace
