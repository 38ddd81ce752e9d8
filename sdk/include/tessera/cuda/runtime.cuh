// The CUDA runtime behind RAII, with errors checked inside the plugin.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>

#include "tessera/error.hpp"

namespace tessera::cuda {

inline constexpr int kWarpLanes = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

/// Throws unless the call succeeded. After a launch, pass cudaGetLastError().
void check(cudaError_t status, const char* doing);

/// A queue of work on one GPU. Making one throws TESSERA_UNSUPPORTED where that GPU is missing or
/// the plugin holds no code for it. It must outlive the buffers made with it.
class Stream {
 public:
  explicit Stream(int device);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Makes its GPU current on this thread, and gives the handle for a launch. The host may call
  /// from any thread, so begin every entry point with it.
  cudaStream_t use() const;
  /// Waits for the queue, and reports any launch that failed.
  void wait() const;
  /// In either direction; queued, so `wait` before the host reads the result.
  void copy(void* target, const void* source, std::size_t bytes) const;
  void fill(void* target, int byte, std::size_t bytes) const;
  /// Throws, saying how much is needed, unless this much GPU memory is free.
  void require_memory(double bytes) const;

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  [[nodiscard]] bool has_pool() const { return has_pool_; }

 private:
  int device_;
  int multiprocessors_ = 0;
  bool has_pool_ = false;
  cudaStream_t handle_ = nullptr;
};

struct DeviceFree {
  const Stream* stream = nullptr;
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

/// Small blocks are those that the stream's earlier users left, or come from a pool. Unlike
/// cudaMalloc, neither stalls other instances.
std::unique_ptr<void, DeviceFree> allocate(const Stream& stream, std::size_t bytes);

/// Pinned main memory on loan, for the length of a call: copies are fastest from and to it, and
/// kernels may use it as it is. Wait for the stream before the loan ends.
class Staging {
 public:
  Staging(const Stream& stream, std::size_t bytes);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_); }

 private:
  std::size_t capacity_;
  void* memory_;
};

/// An uninitialised array in GPU memory.
template <class Element>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Stream& stream, std::size_t count)
      : memory_(allocate(stream, count * sizeof(Element))), size_(count) {}

  [[nodiscard]] Element* data() const { return static_cast<Element*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(Element); }

  /// Makes room for at least `count` elements. Growing loses the contents.
  void reserve(const Stream& stream, std::size_t count) {
    if (count <= size_) return;
    *this = Buffer();
    *this = Buffer(stream, count);
  }

 private:
  std::unique_ptr<void, DeviceFree> memory_;
  std::size_t size_ = 0;
};

}  // namespace tessera::cuda
