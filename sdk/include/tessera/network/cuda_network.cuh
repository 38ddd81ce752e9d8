// A network in GPU memory, with the members of CpuNetwork.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "tessera/cuda/runtime.cuh"
#include "tessera/network/cpu_network.hpp"

namespace tessera::network {

inline constexpr unsigned kBlockThreads = 256;
inline constexpr unsigned kBlockWarps = kBlockThreads / cuda::kWarpLanes;

__device__ inline std::uint64_t grid_thread() {
  return std::uint64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
}
__device__ inline std::uint64_t grid_threads() { return std::uint64_t{gridDim.x} * kBlockThreads; }
__device__ inline unsigned warp_lane() { return threadIdx.x % cuda::kWarpLanes; }

__device__ inline std::uint64_t add_atomically(std::uint64_t* target, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(target), amount);
}

template <class Job>
__global__ void __launch_bounds__(kBlockThreads) for_each_kernel(std::uint64_t count, Job job) {
  for (std::uint64_t index = grid_thread(); index < count; index += grid_threads()) job(index);
}

template <class Term>
__global__ void __launch_bounds__(kBlockThreads)
    sum_kernel(std::uint64_t count, Term term, std::uint64_t* total) {
  std::uint64_t part = 0;
  for (std::uint64_t index = grid_thread(); index < count; index += grid_threads()) {
    part += term(index);
  }
  for (int apart = cuda::kWarpLanes / 2; apart > 0; apart /= 2) {
    part += __shfl_xor_sync(cuda::kWholeWarp, part, apart);
  }
  if (warp_lane() == 0) add_atomically(total, part);
}

class CudaNetwork {
 public:
  template <class Element>
  using Array = cuda::Buffer<Element>;

  CudaNetwork(const Setup& setup, const Plan& plan, double bytes_per_node);

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Adjacency& adjacency() const { return adjacency_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] std::uint64_t bytes() const {
    return offsets_.bytes() + targets_.bytes() + weights_.bytes();
  }
  [[nodiscard]] std::vector<std::uint32_t> places() const { return places(host_, plan_); }
  /// For another instance with the same network.
  [[nodiscard]] std::vector<std::uint32_t> places(const Host& host, const Plan& plan) const;

  template <class Element>
  [[nodiscard]] Array<Element> allocate(std::uint64_t count) const {
    return Array<Element>(stream_, count);
  }

  void copy(void* target, const void* source, std::uint64_t bytes) const {
    stream_.copy(target, source, bytes);
    stream_.wait();
  }
  void fill(void* target, int byte, std::uint64_t bytes) const {
    stream_.fill(target, byte, bytes);
  }
  void wait() const { stream_.wait(); }

  /// Queues a kernel whose threads stride over `count` items, on no more blocks than fill the GPU.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), std::uint64_t count,
              const Arguments&... arguments) const {
    constexpr std::uint64_t kBlocksPerMultiprocessor = 8;
    const std::uint64_t blocks =
        std::clamp<std::uint64_t>(divide_up<std::uint64_t>(count, kBlockThreads), 1,
                                  kBlocksPerMultiprocessor * stream_.multiprocessors());
    kernel<<<static_cast<unsigned>(blocks), kBlockThreads, 0, stream_.use()>>>(arguments...);
  }

  template <class Job>
  void for_each(std::uint64_t count, const Job& job) const {
    launch(for_each_kernel<Job>, count, count, job);
  }

  template <class Term>
  [[nodiscard]] std::uint64_t sum(std::uint64_t count, const Term& term) const {
    const auto summed = allocate<std::uint64_t>(1);
    fill(summed.data(), 0, summed.bytes());
    launch(sum_kernel<Term>, count, count, term, summed.data());
    std::uint64_t total = 0;
    copy(&total, summed.data(), sizeof total);
    return total;
  }

 private:
  void upload(const Setup& setup);
  bool generate_lists_in_a_block();
  void generate_lists();
  void generate_matrix();
  void sum_degrees();

  Host host_;
  Plan plan_;
  cuda::Stream stream_;
  Array<std::uint64_t> offsets_;
  Array<std::uint32_t> targets_;
  Array<float> weights_;
  Adjacency adjacency_;
  Facts facts_;
};

/// For small networks, on which a call to the GPU costs more than a pass by the CPU. The model's
/// arrays lie in main memory, and the adjacency on the GPU, where instances share it if they can.
class SmallCudaNetwork : public CpuArrays {
 public:
  SmallCudaNetwork(const Setup& setup, const Plan& plan, double bytes_per_node);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Adjacency& adjacency() const { return shared_->adjacency(); }
  [[nodiscard]] const Facts& facts() const { return shared_->facts(); }
  [[nodiscard]] std::uint64_t bytes() const { return shared_->bytes(); }
  [[nodiscard]] std::vector<std::uint32_t> places() const { return shared_->places(host(), plan_); }

 private:
  int device_;
  Plan plan_;
  /// Its host and its plan's file are those of an instance that may have ended.
  std::shared_ptr<const CudaNetwork> shared_;
};

}  // namespace tessera::network
