// Hands the kernels that nvcc made of a rule to the launcher.
#pragma once

#include "tessera/lattice/cuda/kernels.cuh"
#include "tessera/lattice/engine/gpu_queue.hpp"
#include "tessera/lattice/engine/mistakes.hpp"

namespace tessera::lattice {

template <class Kernel>
const void* handle_of(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}
inline const void* handle_of(std::nullptr_t /*none*/) { return nullptr; }

template <class Rule>
bool offers_shortcut([[maybe_unused]] const void* rule) {
  if constexpr (HasShortcut<Rule>) return static_cast<const Rule*>(rule)->shortcut();
  return true;
}

template <class Rule, int... kPlace>
GpuRule gpu_rule(std::integer_sequence<int, kPlace...> /*places*/) {
  return {CudaKernels<Rule>::facts(),
          {handle_of(CudaKernels<Rule>::template at<kPlace>())...},
          offers_shortcut<Rule>};
}

template <class Rule>
Kernels cuda_kernels() {
  if constexpr (sound<Rule>()) {
    static const GpuRule own = gpu_rule<Rule>(std::make_integer_sequence<int, kGpuKernels>());
    return cuda_kernels(own);
  } else {
    return {};
  }
}

template <class... Rules>
bool offer_cuda_kernels(const char* model) noexcept {
  register_cuda_kernels(model, {cuda_kernels<Rules>()...});
  return true;
}

}  // namespace tessera::lattice
