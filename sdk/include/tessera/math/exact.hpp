// Operations that are exact or rounded once, and so the same everywhere.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tessera/portable.hpp"

namespace tessera {

inline constexpr double kPi = 3.141592653589793;

// All are templates, so that `using namespace tessera` does not make CUDA's own calls ambiguous.

// nvcc declares C's functions by itself. Elsewhere they would take <cmath>.
#ifdef __CUDACC__
#define TESSERA_INSTRUCTION(name, ...) return ::name(__VA_ARGS__)
#else
#define TESSERA_INSTRUCTION(name, ...)                                              \
  if constexpr (std::same_as<Real, float>) return __builtin_##name##f(__VA_ARGS__); \
  if constexpr (std::same_as<Real, double>) return __builtin_##name(__VA_ARGS__);   \
  return static_cast<Real>(__builtin_##name##l(__VA_ARGS__))
#endif

/// a * b + c, rounded once. The compiler never fuses operations by itself.
template <std::floating_point Real>
TESSERA_RULE Real fma(Real a, Real b, Real c) {
  TESSERA_INSTRUCTION(fma, a, b, c);
}

template <std::floating_point Real>
TESSERA_RULE Real sqrt(Real x) {
  TESSERA_INSTRUCTION(sqrt, x);
}

template <class Real>
TESSERA_RULE Real abs(Real x) {
  if constexpr (std::floating_point<Real>) {
    TESSERA_INSTRUCTION(fabs, x);
  } else {
    return static_cast<Real>(x < 0 ? -x : x);
  }
}

template <class Number>
TESSERA_RULE constexpr Number min(Number a, Number b) {
  return b < a ? b : a;
}

template <class Number>
TESSERA_RULE constexpr Number max(Number a, Number b) {
  return a < b ? b : a;
}

template <class Number>
TESSERA_RULE constexpr Number clamp(Number x, Number low, Number high) {
  return tessera::min(tessera::max(x, low), high);
}

namespace detail::maths {

template <class Real>
struct Format {
  static constexpr bool kSingle = std::same_as<Real, float>;
  using Bits = std::conditional_t<kSingle, std::uint32_t, std::uint64_t>;
  static constexpr int kFractionBits = kSingle ? 23 : 52;
  static constexpr Bits kBias = kSingle ? 127 : 1023;
  static constexpr Bits kSignBit = Bits{1} << (8 * sizeof(Real) - 1);
  static constexpr Bits kExponentBits = (2 * kBias + 1) << kFractionBits;

  static constexpr Real kEpsilon = kSingle ? 0x1p-23 : 0x1p-52;
  static constexpr Real kSmallest = kSingle ? 0x1p-126 : 0x1p-1022;
  static constexpr Real kInfinity = __builtin_inf();
  static constexpr Real kNotANumber = __builtin_nan("");
  /// Adding this leaves the nearest integer in the low bits.
  static constexpr Real kRounder = Real{1.5} / kEpsilon;
};

template <class Real>
TESSERA_RULE auto bits_of(Real x) {
  return std::bit_cast<typename Format<Real>::Bits>(x);
}

/// `condition ? a : b` by a mask. GCC threads jumps through chains of `?:`, and then finds the loop
/// around them too tangled to vectorise.
template <class Real>
TESSERA_RULE Real pick(bool condition, Real a, std::type_identity_t<Real> b) {
  using Bits = typename Format<Real>::Bits;
  const Bits mask = Bits{0} - Bits{condition};
  return std::bit_cast<Real>((bits_of(a) & mask) | (bits_of(b) & ~mask));
}

template <class Real>
TESSERA_RULE Real copysign(Real size, Real sign) {
  constexpr auto kSignBit = Format<Real>::kSignBit;
  return std::bit_cast<Real>((bits_of(size) & ~kSignBit) | (bits_of(sign) & kSignBit));
}

template <class Real>
TESSERA_RULE Real floor(Real x) {
  TESSERA_INSTRUCTION(floor, x);
}

template <class Real>
TESSERA_RULE Real ceil(Real x) {
  TESSERA_INSTRUCTION(ceil, x);
}

template <class Real>
TESSERA_RULE Real trunc(Real x) {
  TESSERA_INSTRUCTION(trunc, x);
}

#undef TESSERA_INSTRUCTION

template <class Real>
TESSERA_RULE Real round(Real x) {
  constexpr Real kBelowHalf = Real{0.5} - Format<Real>::kEpsilon / 4;
  return trunc(x + copysign(kBelowHalf, x));
}

template <class Real>
TESSERA_RULE Real sign(Real x) {
  return pick(tessera::abs(x) > 0, copysign(Real{1}, x), x);
}

template <class Real>
TESSERA_RULE Real fmod(Real dividend, Real divisor) {
  using F = Format<Real>;
  const Real whole = tessera::abs(dividend);
  const Real part = tessera::abs(divisor);
  // Each round is exact, and takes off as many digits of the quotient as a Real has.
  const Real quotient = trunc(whole / part);
  Real rest = tessera::fma(-quotient, part, whole);
  rest = tessera::fma(-floor(rest / part), part, rest);
  rest = pick(rest < 0, rest + part, rest);
  rest = pick(quotient < 1 / (F::kEpsilon * F::kEpsilon), rest, F::kNotANumber);
  return copysign(pick(whole < part, whole, rest), dividend);
}

template <class Real>
TESSERA_RULE Real mod(Real dividend, Real divisor) {
  const Real rest = fmod(dividend, divisor);
  const Real turned = pick((rest != 0) & ((rest < 0) != (divisor < 0)), rest + divisor, rest);
  // A tiny rest of the other sign rounds to the divisor itself, which is outside the period.
  return copysign(pick(turned == divisor, Real{0}, turned), divisor);
}

}  // namespace detail::maths
}  // namespace tessera
