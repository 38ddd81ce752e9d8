// Marks for code that is compiled for both the CPU and the GPU.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define TESSERA_RULE __host__ __device__ __forceinline__
#else
// Inlining is what lets one function be compiled for each instruction set.
#define TESSERA_RULE __attribute__((always_inline)) inline
#endif

// For what a kernel seldom runs, and should not be swollen by.
#ifdef __CUDACC__
#define TESSERA_SELDOM __host__ __device__ __noinline__
#else
#define TESSERA_SELDOM __attribute__((noinline))
#endif

// A constant array, outside any struct, that a rule may index on either back end.
#ifdef __CUDA_ARCH__
#define TESSERA_TABLE [[maybe_unused]] static __device__ constexpr
#else
#define TESSERA_TABLE [[maybe_unused]] static constexpr
#endif

// Unrolls the next loop wholly, so that the arrays it indexes can live in registers; or
// keeps a rarely run one short.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TESSERA_UNROLL _Pragma("unroll")
#define TESSERA_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TESSERA_UNROLL
#define TESSERA_NO_UNROLL
#else
#define TESSERA_UNROLL _Pragma("GCC unroll 256")
#define TESSERA_NO_UNROLL
#endif

namespace tessera {

TESSERA_RULE int popcount(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

template <class Integer>
TESSERA_RULE constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

template <class Integer>
TESSERA_RULE constexpr Integer round_up(Integer count, Integer multiple) {
  return divide_up(count, multiple) * multiple;
}

/// The remainder in [0, size), also of a negative index.
template <class Integer>
TESSERA_RULE constexpr Integer wrap(Integer index, Integer size) {
  const Integer remainder = index % size;
  return remainder < 0 ? remainder + size : remainder;
}

}  // namespace tessera
