// Every function in both precisions: its error against libm in long double, and its bits.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tessera/abi/hash.h"
#include "tests/sdk/numbers/evaluate.hpp"
#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

// Named as libm names those for long double.
namespace exact {

long double signl(long double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }

long double modl(long double x, long double y) {
  const long double rest = std::fmod(x, y);
  return std::copysign(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest, y);
}

}  // namespace exact

struct Promise {
  Function function;
  const char* name;
  long double (*exact)(long double x, long double y);
  double single_ulps, double_ulps;
};

std::vector<Promise> promises() {
  using namespace exact;
#define TESSERA_PROMISE(name, arguments, single_ulps, double_ulps)                               \
  {Function::name, #name,                                                                        \
   [](long double x, [[maybe_unused]] long double y) { return name##l arguments; }, single_ulps, \
   double_ulps},
  return {TESSERA_FUNCTIONS(TESSERA_PROMISE)};
}

/// All pairs of some special values, and then numbers of every size and of the usual sizes.
template <class Real>
Arguments<Real> arguments_to_try(std::size_t random_count, std::uint64_t seed = 1) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> special{0,
                            0.5,
                            1,
                            1.5,
                            2,
                            2.5,
                            3,
                            80,
                            88.72283F,
                            87.33654F,
                            89.4F,
                            1000,
                            0x1p23 + 1,
                            std::nextafter(Real{0.5}, Real{0}),
                            static_cast<Real>(kPi),
                            Limits::min(),
                            Limits::max(),
                            Limits::infinity(),
                            Limits::quiet_NaN()};
  for (const Real value : std::vector(special)) special.push_back(-value);
  Arguments<Real> arguments;
  for (const Real x : special) {
    arguments.x.insert(arguments.x.end(), special.size(), x);
    arguments.y.insert(arguments.y.end(), special.begin(), special.end());
  }
  std::mt19937_64 random(seed);
  const auto draw = [&]() -> Real {
    const double unit = static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63;
    const double mantissa = std::copysign(1.0, unit) + unit;
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    switch (below(6)) {
      case 0:
        return std::ldexp(mantissa, below(2 * Limits::max_exponent - 4) + Limits::min_exponent);
      case 1:
        return std::ldexp(mantissa, below(30) - 10);
      case 2:
        return 1 + std::ldexp(unit, -below(20));
      case 3:
        return below(41) - 20;
      case 4:
        return 300 * unit;
      default:
        return 2 * unit;
    }
  };
  for (std::size_t index = 0; index < random_count; ++index) {
    arguments.x.push_back(draw());
    arguments.y.push_back(draw());
  }
  return arguments;
}

/// The ranges that docs/sdk-numbers.md gives.
template <class Real>
bool is_promised(Function function, Real x, Real y, long double exact) {
  constexpr bool kSingle = std::same_as<Real, float>;
  constexpr long double kEpsilon = std::numeric_limits<Real>::epsilon();
  switch (function) {
    case Function::sin:
    case Function::cos:
    case Function::tan:
      if (std::abs(x) > 1e6) return std::isinf(x);
      return kSingle || std::abs(std::sin(2.0L * x)) > 1e-9 * std::abs(x);
    case Function::mod:
      if (static_cast<Real>(exact) == y) return false;
      [[fallthrough]];
    case Function::fmod:
      if (y == 0 || std::isinf(x)) return true;
      return !(std::abs(y) < 1e-30 || std::abs(x / y) * kEpsilon * kEpsilon >= 1);
    case Function::pow:
      return kSingle || (x > 0 && std::abs(y * std::log(x)) < 10);
    case Function::exp:
    case Function::expm1:
      return kSingle || !(std::abs(x) > 708 && std::abs(x) < 710);
    case Function::atan:
      return kSingle || !(std::abs(x) < 1e-300);
    default:
      return true;
  }
}

/// Infinite for a wrong NaN or a zero of the wrong sign.
template <class Real>
double error_in_ulps(Real found, long double exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(found) || std::isnan(exact)) {
    return std::isnan(found) && std::isnan(exact) ? 0 : INFINITY;
  }
  if (std::signbit(found) != std::signbit(exact)) return INFINITY;
  if (found == 0 && std::abs(exact) < Limits::min() * 1.000001L) return 0;
  const long double overflow = std::ldexp(1.0L, Limits::max_exponent);
  const long double size = std::min(std::abs(exact), overflow);
  const int twos = std::clamp(std::ilogb(size), Limits::min_exponent - 1, Limits::max_exponent - 1);
  const long double difference = std::min<long double>(std::abs(found), overflow) - size;
  return static_cast<double>(std::ldexp(std::abs(difference), Limits::digits - 1 - twos));
}

template <class Real>
void expect_stated_errors(const Arguments<Real>& arguments) {
  for (const Promise& promise : promises()) {
    const std::vector<Real> results = evaluate(promise.function, arguments, cpu::chosen_isa());
    double worst = 0;
    std::size_t where = 0;
    for (std::size_t index = 0; index < results.size(); ++index) {
      const long double exact = promise.exact(arguments.x[index], arguments.y[index]);
      if (!is_promised(promise.function, arguments.x[index], arguments.y[index], exact)) continue;
      const double error = error_in_ulps(results[index], exact);
      if (error > worst) std::tie(worst, where) = std::pair(error, index);
    }
    EXPECT_LE(worst, sizeof(Real) == 4 ? promise.single_ulps : promise.double_ulps)
        << promise.name << " of " << arguments.x[where] << ", " << arguments.y[where] << " is "
        << results[where];
  }
}

TEST(Functions, KeepTheirStatedErrorsInSingle) {
  expect_stated_errors(arguments_to_try<float>(10000));
}
TEST(Functions, KeepTheirStatedErrorsInDouble) {
  expect_stated_errors(arguments_to_try<double>(10000));
}

TEST(SlowFunctions, KeepTheirStatedErrors) {
  expect_stated_errors(arguments_to_try<float>(1000000, 2));
  expect_stated_errors(arguments_to_try<double>(1000000, 2));
}

/// A NaN's payload is the processor's own.
template <class Real>
std::uint64_t hash_of(const std::vector<Real>& values) {
  std::uint64_t hash = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Real value = values[index];
    hash += tessera_hash_term(0, index, std::isnan(value) ? 1 : detail::maths::bits_of(value));
  }
  return hash;
}

/// `elsewhere(function, arguments)` must give the bits of the baseline instruction set.
template <class Real>
void expect_same_bits(const Arguments<Real>& arguments, const auto& elsewhere) {
  std::vector<Promise> all = promises();
  all.push_back({Function::normal, "normal"});
  for (const Promise& promise : all) {
    EXPECT_EQ(hash_of(elsewhere(promise.function, arguments)),
              hash_of(evaluate(promise.function, arguments, cpu::Isa::baseline)))
        << promise.name << " in " << 8 * sizeof(Real) << " bits";
  }
}

TEST(Functions, GiveTheSameBitsOnEveryInstructionSet) {
  for (const cpu::Isa isa : {cpu::Isa::avx2, cpu::Isa::avx512}) {
    if (isa > cpu::chosen_isa()) continue;
    const auto on_isa = [isa](Function function, const auto& arguments) {
      return evaluate(function, arguments, isa);
    };
    expect_same_bits(arguments_to_try<float>(20000), on_isa);
    expect_same_bits(arguments_to_try<double>(20000), on_isa);
  }
}

#ifdef TESSERA_HAS_CUDA
TEST(Functions, GiveTheSameBitsOnCuda) {
  TESSERA_NEEDS_GPU();
  const auto on_gpu = [](Function function, const auto& arguments) {
    return evaluate_on_gpu(function, arguments);
  };
  expect_same_bits(arguments_to_try<float>(200000), on_gpu);
  // A GPU keeps denormal doubles, so stay clear of them.
  Arguments<double> moderate = arguments_to_try<double>(200000);
  for (std::vector<double>* values : {&moderate.x, &moderate.y}) {
    for (double& value : *values) {
      if (value != 0 && std::isfinite(value))
        value = std::ldexp(value, std::ilogb(value) % 400 - std::ilogb(value));
    }
  }
  expect_same_bits(moderate, on_gpu);
}
#endif

TEST(Functions, KeepTheirBitsFromReleaseToRelease) {
  const Arguments<float> singles = arguments_to_try<float>(2000);
  const Arguments<double> doubles = arguments_to_try<double>(2000);
  std::uint64_t hash = 0;
  for (int index = 0; index <= static_cast<int>(Function::normal); ++index) {
    const auto function = static_cast<Function>(index);
    hash += tessera_hash_term(index, hash_of(evaluate(function, singles, cpu::chosen_isa())),
                              hash_of(evaluate(function, doubles, cpu::chosen_isa())));
  }
  EXPECT_EQ(hash, 7591491856876116991U);
}

}  // namespace
}  // namespace tessera::test
