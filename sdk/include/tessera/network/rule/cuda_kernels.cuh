// A network rule's GPU kernels: a thread for each node.
#pragma once

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/network/cuda_network.cuh"
#include "tessera/network/rule/apply.hpp"
#include "tessera/network/rule/engine.hpp"

namespace tessera::network {

template <class Rule, bool kStarts>
void apply_on_cuda(const CudaNetwork& network, const void* rule, const NodePass& pass) {
  network.for_each(pass.adjacency.nodes,
                   ApplyRule<Rule, kStarts>{*static_cast<const Rule*>(rule), pass});
}

template <class Rule, bool kRecord>
__global__ void __launch_bounds__(kBlockThreads)
    measure_kernel(const __grid_constant__ Rule rule, const __grid_constant__ NodePass pass,
                   const __grid_constant__ lattice::Pass sums) {
  const lattice::StepTotals<kBlockThreads> totals(sums.format, 1);
  for (std::uint64_t done = 0; done < pass.adjacency.nodes;
       done += grid_threads() * lattice::kMostTermsAtOnce) {
    measure_nodes<kRecord>(rule, pass, done + grid_thread(), grid_threads(), totals.level(0));
  }
  totals.publish(sums.partials, 1);
}

template <class Rule>
void measure_on_cuda(const CudaNetwork& network, const void* rule, const NodePass& pass,
                     const lattice::Pass& sums) {
  network.launch(sums.record ? measure_kernel<Rule, true> : measure_kernel<Rule, false>,
                 pass.adjacency.nodes, *static_cast<const Rule*>(rule), pass, sums);
}

template <class Rule>
bool offer_cuda_kernels(const char* model) noexcept {
  if constexpr (is_sound<Rule>()) {
    const NodeKernels<CudaNetwork> kernels{apply_on_cuda<Rule, true>, apply_on_cuda<Rule, false>,
                                           measure_on_cuda<Rule>};
    register_cuda_simulation(model, simulations_with(kernels));
  }
  return true;
}

}  // namespace tessera::network
