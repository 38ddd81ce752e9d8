// How a kernel follows the one before it.
#pragma once

#include "tessera/lattice/engine/gpu_launch.hpp"

namespace tessera::lattice {

/// Whether an earlier pass has stopped the run. Every thread of the block must ask.
__device__ __forceinline__ bool has_stopped(const Pass& pass) {
  const volatile std::uint64_t* const faults = &pass.stop->faults;
  return __syncthreads_or(threadIdx.x == 0 && *faults != 0) != 0;
}

// From compute capability 9.0 on, a kernel can be launched while the one before it still runs.

/// Waits until the kernel before has ended.
__device__ __forceinline__ void await_last_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ __forceinline__ void admit_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace tessera::lattice
