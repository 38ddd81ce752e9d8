// What NVRTC is given before a generated rule. It has no standard library, and a machine that runs
// it need have no headers, so the few names that the kernels use of them are defined here.
#pragma once

#include "compiled/kit/standard_names.cuh"
#include "tessera/abi/hash.h"
#include "tessera/abi/model.h"

// For cuda_pipeline_primitives.h. Before compute capability 8.0, a copy is done at once.

__device__ __forceinline__ void __pipeline_memcpy_async(void* shared, const void* global,
                                                        std::size_t bytes) {
#if __CUDA_ARCH__ >= 800
  const auto place = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if (bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(global) : "memory");
  if (bytes == 8)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(place), "l"(global) : "memory");
  if (bytes == 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(place), "l"(global) : "memory");
#else
  if (bytes == 16) *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
  if (bytes == 8) *static_cast<uint2*>(shared) = *static_cast<const uint2*>(global);
  if (bytes == 4) *static_cast<unsigned*>(shared) = *static_cast<const unsigned*>(global);
#endif
}

__device__ __forceinline__ void __pipeline_commit() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// With more than three, it waits for longer than it must.
__device__ __forceinline__ void __pipeline_wait_prior([[maybe_unused]] std::size_t batches) {
#if __CUDA_ARCH__ >= 800
  if (batches == 0) asm volatile("cp.async.wait_group 0;");
  if (batches == 1) asm volatile("cp.async.wait_group 1;");
  if (batches == 2) asm volatile("cp.async.wait_group 2;");
  if (batches >= 3) asm volatile("cp.async.wait_group 3;");
#endif
}

// For tessera/cuda/runtime.cuh and tessera/model/simulation.hpp, which are otherwise the host's.

namespace tessera::cuda {
inline constexpr int kWarpLanes = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;
}  // namespace tessera::cuda

namespace tessera {
inline std::uint64_t first_cell(std::uint64_t origin, std::uint64_t cells, std::uint64_t pixels,
                                std::uint64_t pixel) {
  return origin + pixel * cells / pixels;
}
}  // namespace tessera

#include "tessera/lattice/cuda/kernels.cuh"

extern "C" __global__ void tessera_no_kernel() {}

/// NVRTC must be told which kernels to make before anyone knows which the rule has.
template <class Rule, int kPlace>
constexpr auto kernel_at() {
  constexpr auto kKernel = tessera::lattice::CudaKernels<Rule>::template at<kPlace>();
  using Tiles = tessera::lattice::TileShape<Rule>;
  constexpr bool kRepeats =
      kPlace == tessera::lattice::kCoarseTileKernel && Tiles::kRows == Tiles::kFewerRows;
  if constexpr (std::is_null_pointer_v<decltype(kKernel)> || kRepeats) {
    return &tessera_no_kernel;
  } else {
    return kKernel;
  }
}
