// The other functions, each written once for both precisions, without a branch.
#pragma once

#include "tessera/math/series.hpp"

namespace tessera::detail::maths {

/// The sum of two numbers, with about twice the digits of one.
template <class Real>
struct Wide {
  Real high;
  Real low;
};

template <class Real>
TESSERA_RULE constexpr Wide<Real> wide_constant(double high, double low) {
  return {static_cast<Real>(high), static_cast<Real>((high - static_cast<Real>(high)) + low)};
}

template <class Real>
TESSERA_RULE Wide<Real> wide_sum(Real larger, Real smaller) {
  const Real sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// log x, for an x that is positive and finite, with a few digits more than a Real has.
template <class Real>
TESSERA_RULE Wide<Real> wide_logarithm(Real x) {
  // log m = 2 (s + s^3 / 3 + s^5 / 5 + ...), where s = (m - 1) / (m + 1).
  const auto [mantissa, twos] = factor(x);
  const Real excess = mantissa - 1;
  const Real inverse = 1 / (mantissa + 1);
  const Real s = excess * inverse;
  const Real s_low = tessera::fma(-s, excess, excess - 2 * s) * inverse;
  const Real square = s * s;
  constexpr int kLastOrder = Format<Real>::kSingle ? 11 : 23;
  Real tail = Real{2} / kLastOrder;
  TESSERA_UNROLL
  for (int order = kLastOrder - 2; order > 1; order -= 2) {
    tail = tessera::fma(tail, square, Real{2} / static_cast<Real>(order));
  }
  const Real small = tessera::fma(square, tessera::fma(tail, s, 2 * s_low), 2 * s_low);

  constexpr Wide<Real> kLn2 = wide_constant<Real>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
  const Real whole = twos * kLn2.high;
  const Real whole_low = tessera::fma(twos, kLn2.low, tessera::fma(twos, kLn2.high, -whole));
  const Wide<Real> sum = wide_sum(whole, 2 * s);
  return wide_sum(sum.high, (sum.low + whole_low) + small);
}

/// Rounded once, so that it is exact at the powers of the base.
template <class Real>
TESSERA_RULE Real scaled_logarithm(Real x, Wide<Real> scale) {
  const Wide<Real> natural = wide_logarithm(x);
  const Real low = tessera::fma(natural.high, scale.low, natural.low * scale.high);
  return logarithm_or_limit(x, tessera::fma(natural.high, scale.high, low));
}

template <class Real>
TESSERA_RULE Real log2(Real x) {
  return scaled_logarithm(x, wide_constant<Real>(0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56));
}

template <class Real>
TESSERA_RULE Real log10(Real x) {
  return scaled_logarithm(x, wide_constant<Real>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57));
}

template <class Real>
TESSERA_RULE Real log1p(Real x) {
  const Real sum = 1 + x;
  const Real lost = (x - (sum - 1)) / sum;
  return copysign(logarithm(sum) + pick(tessera::abs(lost) < 1, lost, 0), x);
}

/// For an x between -kSteep and kSteep.
template <class Real>
TESSERA_RULE Real moderate_expm1(Real x) {
  const Growth<Real> grown = growth(x);
  const Real scale = grown.scaled(1);
  return tessera::fma(scale, grown.excess, scale - 1);
}

/// Even at half of this, 1 is nothing beside e^x; and e^x is still a finite float.
inline constexpr float kSteep = 80;

template <class Real>
TESSERA_RULE Real expm1(Real x) {
  const Real moderate = moderate_expm1(pick(x < -kSteep, Real{-kSteep}, x));
  return copysign(pick(x < kSteep, moderate, exponential(x)), x);
}

template <class Real>
TESSERA_RULE Real tanh(Real x) {
  const Real twice = 2 * tessera::abs(x);
  const Real grown = moderate_expm1(pick(twice > kSteep, Real{kSteep}, twice));
  return copysign(grown / (grown + 2), x);
}

/// e^x / 2, for an x from kSteep up. It is finite for longer than e^x.
template <class Real>
TESSERA_RULE Real half_exponential(Real x) {
  const Real root = exponential(x / 2);
  return root / 2 * root;
}

template <class Real>
TESSERA_RULE Real sinh(Real x) {
  const Real size = tessera::abs(x);
  const Real grown = moderate_expm1(size);
  return copysign(pick(size < kSteep, (grown + grown / (grown + 1)) / 2, half_exponential(size)),
                  x);
}

template <class Real>
TESSERA_RULE Real cosh(Real x) {
  const Real size = tessera::abs(x);
  const Real grown = exponential(size);
  return pick(size < kSteep, (grown + 1 / grown) / 2, half_exponential(size));
}

/// log(1 + moderate); or log(2 x) where x is so large that the two agree and x^2 may overflow.
template <class Real>
TESSERA_RULE Real inverse_hyperbolic(Real x, Real moderate) {
  const bool large = x > Real{0x1p60};
  return log1p(pick(large, x, moderate)) + pick(large, static_cast<Real>(kLn2High + kLn2Low), 0);
}

template <class Real>
TESSERA_RULE Real asinh(Real x) {
  const Real size = tessera::abs(x);
  const Real root = tessera::sqrt(tessera::fma(x, x, Real{1}));
  return copysign(inverse_hyperbolic(size, size + x * x / (1 + root)), x);
}

template <class Real>
TESSERA_RULE Real acosh(Real x) {
  const Real excess = x - 1;
  const Real root = tessera::sqrt(tessera::fma(excess, excess, 2 * excess));
  return pick(x >= 1, inverse_hyperbolic(x, excess + root), Format<Real>::kNotANumber);
}

template <class Real>
TESSERA_RULE Real atanh(Real x) {
  const Real size = tessera::abs(x);
  const Real result = log1p(2 * size / (1 - size)) / 2;
  return copysign(pick(size <= 1, result, Format<Real>::kNotANumber), x);
}

template <class Real>
TESSERA_RULE Real tan(Real x) {
  return pick(x == 0, x, sine(x, 0) / sine(x, 1));
}

template <class Real>
TESSERA_RULE Real atan2(Real y, Real x) {
  const Real rise = tessera::abs(y);
  const Real run = tessera::abs(x);
  const bool steep = rise > run;
  const Real slope = pick(steep, run, rise) / pick(steep, rise, run);
  // Two zeros and two infinities have a direction, but no quotient.
  Real angle = arctangent_up_to_one(pick(rise == run, pick(rise == 0, Real{0}, 1), slope));
  angle = pick(steep, static_cast<Real>(kPi / 2) - angle, angle);
  angle = pick(copysign(Real{1}, x) < 0, static_cast<Real>(kPi) - angle, angle);
  return copysign(angle, y);
}

template <class Real>
TESSERA_RULE Real asin(Real x) {
  return atan2(x, tessera::sqrt(tessera::fma(-x, x, Real{1})));
}

template <class Real>
TESSERA_RULE Real acos(Real x) {
  return atan2(tessera::sqrt(tessera::fma(-x, x, Real{1})), x);
}

template <class Real>
TESSERA_RULE Real hypot(Real x, Real y) {
  using F = Format<Real>;
  // Scaled by a power of two, the squares neither overflow nor vanish.
  const Real a = tessera::abs(x);
  const Real b = tessera::abs(y);
  const Real larger = pick(a < b, b, a);
  Real unit = std::bit_cast<Real>(bits_of(larger) & F::kExponentBits);
  unit = pick(unit < F::kSmallest, F::kSmallest, unit);
  unit = pick(unit > 1 / F::kSmallest, 1 / F::kSmallest, unit);
  const auto inverse = std::bit_cast<Real>(2 * bits_of(Real{1}) - bits_of(unit));
  const Real long_side = larger * inverse;
  const Real short_side = pick(a < b, a, b) * inverse;
  const Real length = tessera::sqrt(tessera::fma(long_side, long_side, short_side * short_side));
  return pick((a == F::kInfinity) | (b == F::kInfinity), F::kInfinity, length * unit);
}

template <class Real>
TESSERA_RULE Real cbrt(Real x) {
  const Real size = tessera::abs(x);
  const Real guess = exponential(logarithm(size) * Real{1.0 / 3});
  const Real root = tessera::fma(size / (guess * guess) - guess, Real{1.0 / 3}, guess);  // Newton
  return copysign(pick((guess > 0) & (guess < Format<Real>::kInfinity), root, guess), x);
}

TESSERA_RULE float power(float base, float exponent) {
  const float size = tessera::abs(base);
  const Wide<float> natural = wide_logarithm(size);
  const float high = exponent * logarithm_or_limit(size, natural.high);
  const float low =
      tessera::fma(exponent, natural.low, tessera::fma(exponent, natural.high, -high));
  const Growth<float> grown = growth(high, low);
  // `low` can carry a result across either end of the range, so the product decides.
  float result = grown.scaled(pick(high < 0, 2.0F, 0.5F)) * (1 + grown.excess);
  result *= pick(high < 0, 0.5F, 2.0F);
  result = pick(high < kLowestSinglePower - 0.1F, 0.0F, result);
  result = pick(high <= kHighestSinglePower + 0.1F, result, high + Single::kInfinity);

  const bool whole = floor(exponent) == exponent;
  const bool odd = whole & (2 * floor(exponent / 2) != exponent);
  result = pick((size == 1) & (whole | (base == 1)), 1.0F, result);
  result = pick(odd, copysign(result, base), result);
  result = pick((base < 0) & (size < Single::kInfinity) & !whole, Single::kNotANumber, result);
  return pick(exponent == 0, 1.0F, result);
}

}  // namespace tessera::detail::maths
