// Everything that a lattice model needs: write a rule, and end with TESSERA_LATTICE_MODEL(Rule).
#pragma once

#include "tessera/lattice/engine/rule_adapter.hpp"
#include "tessera/lattice/rule/describe.hpp"
#include "tessera/math.hpp"

// The source is compiled twice. nvcc makes the GPU kernels, and the C++ compiler all the rest.
// Given several rules, an instance takes the first whose `fits()` is true.
#ifdef __CUDACC__
#include "tessera/lattice/cuda/offer.cuh"
#define TESSERA_LATTICE_MODEL(...)                                                 \
  [[maybe_unused]] static const bool TESSERA_JOIN(tessera_kernels_, __COUNTER__) = \
      ::tessera::lattice::offer_cuda_kernels<__VA_ARGS__>(#__VA_ARGS__);
#else
#include "tessera/lattice/cpu/kernels.hpp"
#define TESSERA_LATTICE_MODEL(...) \
  TESSERA_MODEL([] { return ::tessera::lattice::define_model<__VA_ARGS__>(#__VA_ARGS__); })
#endif
