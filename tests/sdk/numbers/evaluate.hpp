// The SDK's functions in loops, compiled as a plugin's kernels are.
#pragma once

#include <cstddef>
#include <vector>

#include "tessera/cpu/dispatch.hpp"
#include "tessera/math/functions.hpp"
#include "tessera/random.hpp"

// Each function's name and arguments, and its stated error in ulps in single and double precision.
#define TESSERA_FUNCTIONS(F) \
  F(floor, (x), 0, 0)        \
  F(ceil, (x), 0, 0)         \
  F(trunc, (x), 0, 0)        \
  F(round, (x), 0, 0)        \
  F(sign, (x), 0, 0)         \
  F(copysign, (x, y), 0, 0)  \
  F(fmod, (x, y), 0, 0)      \
  F(mod, (x, y), 0.5, 0.5)   \
  F(exp, (x), 1.5, 2)        \
  F(expm1, (x), 2, 2)        \
  F(log, (x), 1, 4)          \
  F(log1p, (x), 2, 4)        \
  F(log2, (x), 1, 1)         \
  F(log10, (x), 1, 1)        \
  F(pow, (x, y), 3, 40)      \
  F(cbrt, (x), 1, 1)         \
  F(hypot, (x, y), 1.5, 1.5) \
  F(sin, (x), 2, 3)          \
  F(cos, (x), 2, 3)          \
  F(tan, (x), 4, 5)          \
  F(asin, (x), 3, 6)         \
  F(acos, (x), 3, 6)         \
  F(atan, (x), 2, 6)         \
  F(atan2, (x, y), 3, 6)     \
  F(sinh, (x), 3, 4)         \
  F(cosh, (x), 3, 4)         \
  F(tanh, (x), 3, 4)         \
  F(asinh, (x), 3, 6)        \
  F(acosh, (x), 3, 6)        \
  F(atanh, (x), 3, 6)

namespace tessera::test {

#define TESSERA_ENUMERATOR(name, ...) name,
enum class Function { TESSERA_FUNCTIONS(TESSERA_ENUMERATOR) normal };

/// Calls `loop` with the function, as a callable of x, y and the index of the pair. Floats take
/// `tessera::single`. `normal` is a draw for that index.
template <class Real, class Loop>
TESSERA_RULE void with_function(Function function, const Loop& loop) {
#define TESSERA_CASE(name, arguments, ...)                           \
  case Function::name:                                               \
    return loop([](Real x, [[maybe_unused]] Real y, std::uint32_t) { \
      if constexpr (std::same_as<Real, float>) {                     \
        return single::name arguments;                               \
      } else {                                                       \
        return tessera::name arguments;                              \
      }                                                              \
    });
  switch (function) {
    TESSERA_FUNCTIONS(TESSERA_CASE)
    case Function::normal:
      return loop([](Real, Real, std::uint32_t index) {
        return Random({{1, 2}, index, 3, 4, 0}).normal();
      });
  }
}

template <class Real>
struct Arguments {
  std::vector<Real> x, y;
};

template <class Real>
std::vector<Real> evaluate(Function function, const Arguments<Real>& arguments, cpu::Isa isa);
template <class Real>
std::vector<Real> evaluate_on_gpu(Function function, const Arguments<Real>& arguments);

}  // namespace tessera::test
