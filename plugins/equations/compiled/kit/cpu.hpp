// What the system's compiler is given before a generated rule: the row kernels of one instruction
// set. The plugin has the rest of the engine.
#pragma once

#include "compiled/cpu_module.hpp"
#include "tessera/lattice/cpu/row.hpp"
#include "tessera/lattice/cpu/row_totals.hpp"

namespace tessera::lattice {

inline equations::Convolvers plugins_convolvers;

template <class Real>
void convolve_row(RowJob job, int first, Weights<Real> weights, Real* sums) {
  if constexpr (sizeof(Real) == 4) {
    plugins_convolvers.singles(job, first, weights, sums);
  } else {
    plugins_convolvers.doubles(job, first, weights, sums);
  }
}

template <cpu::Isa isa, class Kernel>
void run_only_as(const Kernel& kernel) {
  if constexpr (isa == cpu::Isa::baseline) cpu::detail::run_baseline(kernel);
#ifdef __x86_64__
  if constexpr (isa == cpu::Isa::avx2) cpu::detail::run_avx2(kernel);
  if constexpr (isa == cpu::Isa::avx512) cpu::detail::run_avx512(kernel);
#endif
}

template <class Rule, int kStage, cpu::Isa isa>
void step_row_as(const RowJob& job) {
  run_only_as<isa>([&](auto /*isa*/) { CellRowStepper<Rule, kStage, isa, false>(job).run(); });
}

/// A generated rule has no tallies, so it is measured only when all is recorded.
template <class Rule, cpu::Isa isa>
void measure_row_as(const RowJob& job, std::uint64_t* partial) {
  run_only_as<isa>([&](auto /*isa*/) { measure_cells<Rule, false, true>(job, partial); });
}

/// As equations::FillRows.
template <class Rule, cpu::Isa isa>
int fill_rows(RowKernels& rows, const equations::Convolvers& convolvers) {
  using Sizes = TileSizes<Rule>;
  static_assert(Sizes::kTiled, "the model is too large for tiles");
  plugins_convolvers = convolvers;
  for_each_index(EachStage<Rule>(), [&](auto stage) {
    constexpr int kStage = decltype(stage)::value;
    rows.stages[kStage] = {kRadius<Rule, kStage>, kCellPlanes<StageInput<Rule, kStage>>,
                           step_row_as<Rule, kStage, isa>, nullptr, make_ghosts<Rule, kStage>};
  });
  if constexpr (kMeasuresResults<Rule> || kMeasuresSources<Rule>)
    rows.measure = measure_row_as<Rule, isa>;
  describe_rows<Rule>(rows);
  return Sizes::kDepth;
}

}  // namespace tessera::lattice
