#include "tests/sdk/numbers/evaluate.hpp"

#include "tessera/cpu/float_mode.hpp"

namespace tessera::test {

template <class Real>
std::vector<Real> evaluate(Function function, const Arguments<Real>& arguments, cpu::Isa isa) {
  std::vector<Real> results(arguments.x.size());
  const cpu::FloatMode flushing;
  cpu::dispatch(isa, [&](auto /*isa*/) {
    const Real* const x = arguments.x.data();
    const Real* const y = arguments.y.data();
    Real* const result = results.data();
    const auto count = static_cast<int>(results.size());
    with_function<Real>(function, [&](auto of) {
      for (int index = 0; index < count; ++index) result[index] = of(x[index], y[index], index);
    });
  });
  return results;
}

template std::vector<float> evaluate(Function, const Arguments<float>&, cpu::Isa);
template std::vector<double> evaluate(Function, const Arguments<double>&, cpu::Isa);

}  // namespace tessera::test
