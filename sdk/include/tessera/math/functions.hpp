// The public names: those in `tessera` work in double, and those in `tessera::single` in float.
#pragma once

#include "tessera/math/derived.hpp"

namespace tessera {

template <std::floating_point Real>
TESSERA_RULE Real exp(Real x) {
  return static_cast<Real>(detail::maths::exponential(static_cast<double>(x)));
}

template <std::floating_point Real>
TESSERA_RULE Real log(Real x) {
  return static_cast<Real>(detail::maths::logarithm(static_cast<double>(x)));
}

/// For a base that is not negative.
template <std::floating_point Real>
TESSERA_RULE Real pow(Real base, Real exponent) {
  const auto power = static_cast<double>(exponent * tessera::log(static_cast<double>(base)));
  return static_cast<Real>(detail::maths::pick(exponent == 0, 1.0, tessera::exp(power)));
}

template <std::floating_point Real>
TESSERA_RULE Real sin(Real x) {
  return static_cast<Real>(detail::maths::sine(static_cast<double>(x), 0));
}

template <std::floating_point Real>
TESSERA_RULE Real cos(Real x) {
  return static_cast<Real>(detail::maths::sine(static_cast<double>(x), 1));
}

template <std::floating_point Real>
TESSERA_RULE Real atan(Real x) {
  return static_cast<Real>(detail::maths::arctangent(static_cast<double>(x)));
}

namespace single {

TESSERA_RULE float exp(float x) { return detail::maths::exponential(x); }
TESSERA_RULE float log(float x) { return detail::maths::logarithm(x); }
TESSERA_RULE float pow(float base, float exponent) { return detail::maths::power(base, exponent); }
TESSERA_RULE float sin(float x) {
  return detail::maths::pick(x == 0, x, detail::maths::sine(x, 0));
}
TESSERA_RULE float cos(float x) { return detail::maths::sine(x, 1); }
TESSERA_RULE float atan(float x) { return detail::maths::arctangent(x); }
TESSERA_RULE float sqrt(float x) { return tessera::sqrt(x); }
TESSERA_RULE float fma(float a, float b, float c) { return tessera::fma(a, b, c); }
TESSERA_RULE float abs(float x) { return tessera::abs(x); }
TESSERA_RULE float min(float a, float b) { return tessera::min(a, b); }
TESSERA_RULE float max(float a, float b) { return tessera::max(a, b); }
TESSERA_RULE float clamp(float x, float low, float high) { return tessera::clamp(x, low, high); }

}  // namespace single

namespace detail {

// Passing one of these takes a conversion, so every other function of the same name is preferred.
// A rule with `using namespace tessera` thus keeps its own `sign`, or <cmath>'s `floor`.

struct FloatArgument {
  // NOLINTNEXTLINE(google-explicit-constructor)
  TESSERA_RULE FloatArgument(std::same_as<float> auto x) : value(x) {}
  double value;
};

struct NumberArgument {
  template <class Number>
  requires std::is_arithmetic_v<Number>
      // NOLINTNEXTLINE(google-explicit-constructor)
      TESSERA_RULE NumberArgument(Number x) : value(static_cast<double>(x)) {}
  double value;
};

}  // namespace detail

// Floats give a float, since a function is preferred to a template; other numbers give a double.
#define TESSERA_OF_ONE_NUMBER(name)                                   \
  template <class = void>                                             \
  TESSERA_RULE double name(detail::NumberArgument x) {                \
    return detail::maths::name(x.value);                              \
  }                                                                   \
  TESSERA_RULE float name(detail::FloatArgument x) {                  \
    return static_cast<float>(detail::maths::name(x.value));          \
  }                                                                   \
  namespace single {                                                  \
  TESSERA_RULE float name(float x) { return detail::maths::name(x); } \
  }

#define TESSERA_OF_TWO_NUMBERS(name)                                              \
  template <class = void>                                                         \
  TESSERA_RULE double name(detail::NumberArgument a, detail::NumberArgument b) {  \
    return detail::maths::name(a.value, b.value);                                 \
  }                                                                               \
  TESSERA_RULE float name(detail::FloatArgument a, detail::FloatArgument b) {     \
    return static_cast<float>(detail::maths::name(a.value, b.value));             \
  }                                                                               \
  namespace single {                                                              \
  TESSERA_RULE float name(float a, float b) { return detail::maths::name(a, b); } \
  }

TESSERA_OF_ONE_NUMBER(floor)
TESSERA_OF_ONE_NUMBER(ceil)
TESSERA_OF_ONE_NUMBER(trunc)
TESSERA_OF_ONE_NUMBER(round)
TESSERA_OF_ONE_NUMBER(sign)
TESSERA_OF_ONE_NUMBER(expm1)
TESSERA_OF_ONE_NUMBER(log1p)
TESSERA_OF_ONE_NUMBER(log2)
TESSERA_OF_ONE_NUMBER(log10)
TESSERA_OF_ONE_NUMBER(cbrt)
TESSERA_OF_ONE_NUMBER(tan)
TESSERA_OF_ONE_NUMBER(asin)
TESSERA_OF_ONE_NUMBER(acos)
TESSERA_OF_ONE_NUMBER(sinh)
TESSERA_OF_ONE_NUMBER(cosh)
TESSERA_OF_ONE_NUMBER(tanh)
TESSERA_OF_ONE_NUMBER(asinh)
TESSERA_OF_ONE_NUMBER(acosh)
TESSERA_OF_ONE_NUMBER(atanh)
TESSERA_OF_TWO_NUMBERS(copysign)
TESSERA_OF_TWO_NUMBERS(fmod)
TESSERA_OF_TWO_NUMBERS(atan2)
TESSERA_OF_TWO_NUMBERS(hypot)

#undef TESSERA_OF_ONE_NUMBER
#undef TESSERA_OF_TWO_NUMBERS

namespace single {
TESSERA_RULE float mod(float a, float b) { return detail::maths::mod(a, b); }
}  // namespace single

template <class = void>
TESSERA_RULE double mod(detail::NumberArgument a, detail::NumberArgument b) {
  return detail::maths::mod(a.value, b.value);
}

/// Not by way of double, whose result could round up to the divisor.
TESSERA_RULE float mod(detail::FloatArgument a, detail::FloatArgument b) {
  return single::mod(static_cast<float>(a.value), static_cast<float>(b.value));
}

}  // namespace tessera
