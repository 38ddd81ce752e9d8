// exp, log, sin and atan in each precision, from the basic operations alone. Every other function
// is built on these. Results rest on their bits, so no operation here may ever change.
#pragma once

#include "tessera/math/exact.hpp"

namespace tessera::detail::maths {

using Single = Format<float>;
using Double = Format<double>;

inline constexpr double kLn2High = 0x1.62e42feep-1;  // multiples of it are exact
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

/// The coefficients come lowest first.
template <class Real, class... Higher>
TESSERA_RULE Real polynomial(Real x, Real lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return tessera::fma(polynomial(x, higher...), x, lowest);
  }
}

/// A positive number as mantissa * 2^twos, with the mantissa within a factor sqrt(2) of 1.
template <class Real>
struct Factored {
  Real mantissa;
  Real twos;
};

template <class Real>
TESSERA_RULE Factored<Real> factor(Real x) {
  using F = Format<Real>;
  const auto above_root_half = bits_of(x) - bits_of(static_cast<Real>(0.7071067811865476));
  constexpr int kLowBits = 8 * sizeof(Real) - 32;
  const std::int32_t twos =
      static_cast<std::int32_t>(above_root_half >> kLowBits) >> (F::kFractionBits - kLowBits);
  const auto scale = static_cast<typename F::Bits>(twos) << F::kFractionBits;
  return {std::bit_cast<Real>(bits_of(x) - scale), static_cast<Real>(twos)};
}

/// `logarithm` if x is positive and finite, and otherwise what every logarithm of x is.
template <class Real>
TESSERA_RULE Real logarithm_or_limit(Real x, Real logarithm) {
  using F = Format<Real>;
  const Real of_small = pick(x >= 0, -F::kInfinity, F::kNotANumber);
  return pick(x >= F::kSmallest, pick(x < F::kInfinity, logarithm, x), of_small);
}

/// e^x as (1 + excess) * 2^twos.
template <class Real>
struct Growth {
  Real excess;
  typename Format<Real>::Bits twos_as_exponent;  ///< to be added to a number's bits

  [[nodiscard]] TESSERA_RULE Real scaled(Real x) const {
    return std::bit_cast<Real>(bits_of(x) + twos_as_exponent);
  }
};

// In double: Taylor series.

TESSERA_RULE double exponential(double x) {
  const double shifted = x * 1.4426950408889634 + Double::kRounder;
  const double twos = shifted - Double::kRounder;
  const double rest = (x - twos * kLn2High) - twos * kLn2Low;
  double sum = 1;
  TESSERA_UNROLL
  for (int order = 13; order > 0; --order) sum = 1 + sum * (rest * (1.0 / order));
  const double result = sum * std::bit_cast<double>((bits_of(shifted) + 1023) << 52);
  // Results near the ends of the range are cut off, so that none is denormal.
  return pick(x < -708, 0.0, pick(x > 709, Double::kInfinity, result));
}

TESSERA_RULE Growth<double> growth(double x) {
  const double shifted = x * 1.4426950408889634 + Double::kRounder;
  const double twos = shifted - Double::kRounder;
  const double rest = (x - twos * kLn2High) - twos * kLn2Low;
  double sum = 1;
  TESSERA_UNROLL
  for (int order = 13; order > 2; --order) sum = tessera::fma(sum, rest * (1.0 / order), 1.0);
  return {tessera::fma(rest * rest, sum / 2, rest), bits_of(shifted) << 52};
}

TESSERA_RULE double logarithm(double x) {
  const auto [mantissa, twos] = factor(x);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  TESSERA_UNROLL
  for (int order = 21; order > 0; order -= 2) sum = sum * (ratio * ratio) + 2.0 / order;
  return logarithm_or_limit(x, twos * kLn2High + (ratio * sum + twos * kLn2Low));
}

/// sin(x + quarter_turns * pi / 2), for |x| up to a million.
TESSERA_RULE double sine(double x, std::uint64_t quarter_turns) {
  const double shifted = x * (2 / kPi) + Double::kRounder;
  const double quarters = shifted - Double::kRounder;
  const double rest = (x - quarters * 0x1.921fb544p0) - quarters * 0x1.0b4611a626331p-34;
  double odd = 1;
  double even = 1;
  TESSERA_UNROLL
  for (int order = 16; order > 0; order -= 2) {
    odd = 1 - odd * (rest * rest) * (1.0 / (order * (order + 1)));
    even = 1 - even * (rest * rest) * (1.0 / (order * (order - 1)));
  }
  const std::uint64_t quadrant = std::bit_cast<std::uint64_t>(shifted) + quarter_turns;
  const double size = pick((quadrant & 1U) != 0, even, odd * rest);
  return pick((quadrant & 2U) != 0, -size, size);
}

TESSERA_RULE double arctangent(double x) {
  const bool steep = tessera::abs(x) > 1;
  double tangent = pick(steep, 1 / tessera::abs(x), tessera::abs(x));
  TESSERA_UNROLL
  for (int halving = 0; halving < 2; ++halving) tangent /= 1 + tessera::sqrt(1 + tangent * tangent);
  double sum = 0;
  TESSERA_UNROLL
  for (int order = 23; order > 0; order -= 2) sum = 4.0 / order - sum * (tangent * tangent);
  const double angle = pick(steep, kPi / 2 - sum * tangent, sum * tangent);
  return pick(x < 0, -angle, angle);
}

TESSERA_RULE double arctangent_up_to_one(double x) { return pick(x < 0x1p-30, x, arctangent(x)); }

// In single precision: minimax polynomials, fitted for the relative error.

inline constexpr float kSingleLn2High = 0x1.62e43p-1F;
inline constexpr float kSingleLn2Low = -0x1.05c61p-29F;

/// Of x + `low`, where `low` holds digits that x has no room for.
TESSERA_RULE Growth<float> growth(float x, float low = -0.0F) {
  const float shifted = tessera::fma(x, 1.442695F, Single::kRounder);
  const float twos = shifted - Single::kRounder;
  const float rest =
      tessera::fma(twos, -kSingleLn2Low, tessera::fma(twos, -kSingleLn2High, x)) + low;
  const float curve =
      polynomial(rest, 4.9999997e-1F, 1.6666546e-1F, 4.1667435e-2F, 8.366259e-3F, 1.3870646e-3F);
  return {tessera::fma(rest * rest, curve, rest), bits_of(shifted) << 23};
}

/// The last arguments whose exponentials are neither denormal nor infinite.
inline constexpr float kLowestSinglePower = -87.33654F;
inline constexpr float kHighestSinglePower = 88.72283F;

TESSERA_RULE float exponential(float x) {
  const Growth<float> grown = growth(x);
  const float result = pick(x < kLowestSinglePower, 0.0F, grown.scaled(1 + grown.excess));
  return pick(x <= kHighestSinglePower, result, x + Single::kInfinity);
}

/// For an x that is positive and finite.
TESSERA_RULE float logarithm_of_positive(float x) {
  const auto [mantissa, twos] = factor(x);
  const float excess = mantissa - 1;
  const float curve =
      polynomial(excess, -4.9999988e-1F, 3.3333325e-1F, -2.50016e-1F, 2.0001999e-1F, -1.6608757e-1F,
                 1.4181265e-1F, -1.3244839e-1F, 1.2908173e-1F, -7.6219074e-2F);
  return tessera::fma(twos, kSingleLn2High, tessera::fma(excess * excess, curve, excess));
}

TESSERA_RULE float logarithm(float x) { return logarithm_or_limit(x, logarithm_of_positive(x)); }

/// sin(x + quarter_turns * pi / 2). Beyond 2^20, where floats are an eighth of a radian apart, NaN.
TESSERA_RULE float sine(float x, std::uint32_t quarter_turns) {
  const float shifted = tessera::fma(x, static_cast<float>(2 / kPi), Single::kRounder);
  const float quarters = shifted - Single::kRounder;
  float rest = tessera::fma(quarters, -0x1.921fb6p0F, x);
  rest = tessera::fma(quarters, 0x1.777a5cp-25F, rest);
  rest = tessera::fma(quarters, 0x1.ee59dap-50F, rest);
  const float square = rest * rest;
  const float odd = tessera::fma(
      square * rest, polynomial(square, -1.6666651e-1F, 8.331927e-3F, -1.94845e-4F), rest);
  const float even = polynomial(square, 1.0F, -0.5F, 4.1666638e-2F, -1.3886959e-3F, 2.439365e-5F);
  const std::uint32_t quadrant = bits_of(shifted) + quarter_turns;
  const float size = pick((quadrant & 1U) != 0, even, odd);
  const auto result = std::bit_cast<float>(bits_of(size) ^ (quadrant & 2U) << 30);
  return pick(tessera::abs(x) <= 0x1p20F, result, Single::kNotANumber);
}

TESSERA_RULE float arctangent_up_to_one(float x) {
  const float square = x * x;
  const float curve =
      polynomial(square, -3.3333153e-1F, 1.9993769e-1F, -1.4211024e-1F, 1.0665893e-1F,
                 -7.5519934e-2F, 4.3209426e-2F, -1.636652e-2F, 2.9203598e-3F);
  return tessera::fma(square * x, curve, x);
}

TESSERA_RULE float arctangent(float x) {
  const float size = tessera::abs(x);
  const float angle = arctangent_up_to_one(pick(size > 1, 1 / size, size));
  return copysign(pick(size > 1, static_cast<float>(kPi / 2) - angle, angle), x);
}

}  // namespace tessera::detail::maths
