// The simple kernels, in which a thread takes a word at a time straight from the grid.
#pragma once

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/engine/plain.hpp"

namespace tessera::lattice {

template <class Rule>
__global__ void start_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                             WordRange range) {
  range.for_each([&](int column, int row) {
    store_word(pass.geometry, start_word(rule, pass, static_cast<std::uint32_t>(column), row),
               pass.target_row(row), column);
  });
}

template <class Rule, int kStage>
__global__ void __launch_bounds__(WordRange::kThreads)
    plain_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                 WordRange range) {
  if (OnCells<Rule> && has_stopped(pass)) return;
  std::uint32_t faults = 0;
  range.for_each([&](int column, int row) {
    step_word<kStage>(Context<Rule>{rule, pass, faults},
                      GridCells<Rule, kStage>{rule, pass, column, row}, column, row);
  });
  pass.report(faults);
}

/// for_each(visit) calls visit(column, row) on the thread's words.
template <class Rule, class ForEach>
__device__ __forceinline__ void measure_words(const Rule& rule, const Pass& pass,
                                              const ForEach& for_each) {
  const StepTotals<WordRange::kThreads> block(pass.format, 1);
  Accumulator<std::uint32_t> totals;
  totals.clear();
  std::uint64_t* const counts = pass.format.bins > 0 ? pass.partials + pass.format.words : nullptr;
  for_each([&](int column, int row) {
    gather_cells(rule, GatherAll{{{totals, true}}, counts},
                 [&](auto sink) { measure_stored(rule, pass, column, row, sink); });
  });
  flush_totals(rule, totals, true, block.level(0), true);
  block.publish(pass.partials, 1);
}

template <class Rule>
__global__ void __launch_bounds__(WordRange::kThreads)
    measure_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                   WordRange range) {
  measure_words(rule, pass, [&](auto visit) { range.for_each(visit); });
}

/// A block for each patch.
template <class Rule>
__global__ void __launch_bounds__(WordRange::kThreads)
    census_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                  const Patch* patches, int busy_word, Patch* busy) {
  const Patch patch = patches[blockIdx.x];
  const Patch none{{patch.columns.end, 0}, {patch.rows.end, 0}};
  if (threadIdx.x == 0) busy[blockIdx.x] = none;
  Patch own = none;
  measure_words(rule, pass, [&](auto visit) {
    const int columns = patch.columns.count();
#pragma unroll 1
    for (int index = threadIdx.x; index < columns * patch.rows.count(); index += blockDim.x) {
      const int column = patch.columns.first + index % columns;
      const int row = patch.rows.first + index / columns;
      visit(column, row);
      if (is_busy(rule, pass, column, row, busy_word)) own.take_in(column, row);
      store_word(pass.geometry, to_words(stored_cell<Rule>(pass, column, row)),
                 pass.target_row(row), column);
    }
  });
  if (own.empty()) return;
  atomicMin(&busy[blockIdx.x].columns.first, own.columns.first);
  atomicMax(&busy[blockIdx.x].columns.end, own.columns.end);
  atomicMin(&busy[blockIdx.x].rows.first, own.rows.first);
  atomicMax(&busy[blockIdx.x].rows.end, own.rows.end);
}

template <class Rule>
__global__ void derive_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass pass,
                              const __grid_constant__ PixelRange pixels) {
  std::uint32_t faults = 0;
  pixels.draw(pass, DerivedField<Rule>{{rule, pass, faults}, pixels.field});
  pass.report(faults);
}

}  // namespace tessera::lattice
