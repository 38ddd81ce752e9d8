// What the interpreter and a generated rule must agree on, for a run to pass from one to the other.
//
// A generated rule has Features{dimensions, stages, reads_totals} and exactly these members:
//
//   const void* instance;
//   const void* tuning;
//   tessera::Weights<Real> weights[max(1, kernels)];
//   double wide[max(1, coefficients)];
//   Real narrow[max(1, coefficients)];
//
// Its Cell and Derived have a member for each of the Program's fields and derived fields, and its
// `measure` takes the Program's totals, all in order. Its `start` is never run.
#pragma once

#include <algorithm>
#include <cstddef>

#include "language/program.hpp"
#include "tessera/lattice/rule/table.hpp"

namespace tessera::equations {

struct Instance;
class Tuning;

/// How the bytes at Job::rule begin. Kernels are plain functions, and find their state here.
struct RuleHead {
  const Instance* instance = nullptr;
  Tuning* tuning = nullptr;
};

/// In bytes.
struct RuleLayout {
  explicit RuleLayout(const Program& program) {
    static_assert(sizeof(lattice::Weights<float>) == sizeof(lattice::Weights<double>));
    const std::size_t kernels = std::max<std::size_t>(program.kernels.size(), 1);
    const std::size_t coefficients = std::max<std::size_t>(program.coefficients.outputs.size(), 1);
    wide = weights + kernels * sizeof(lattice::Weights<float>);
    narrow = wide + coefficients * sizeof(double);
    size = round_up<std::size_t>(narrow + coefficients * (program.is_double ? 8 : 4), 8);
  }

  std::size_t weights = sizeof(RuleHead);
  std::size_t wide = 0;
  std::size_t narrow = 0;
  std::size_t size = 0;
};

/// Whether the rule has `measure(cell, cells, totals)`, not `measure(cell, totals)`. The engine
/// takes the two at different moments.
inline bool measures_around(const Program& program) {
  return std::ranges::any_of(program.measure.code, [](const Instruction& each) {
    return each.offset != Offset{} || each.op == Op::convolve || each.op == Op::position ||
           each.op == Op::time || each.op == Op::step;
  });
}

}  // namespace tessera::equations
