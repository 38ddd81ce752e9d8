// The GPU as a queue, and what its kernels share.
#pragma once

#include "tessera/cuda/runtime.cuh"
#include "tessera/lattice/engine/queue.hpp"

namespace tessera::lattice {

/// A thread for each of some pixels of a view.
struct PixelRange {
  static constexpr int kThreads = 256;

  FieldLayout field;
  tessera_view view;
  std::uint64_t first;
  std::uint64_t count;
  void* pixels;

  [[nodiscard]] unsigned blocks() const { return divide_up<std::uint64_t>(count, kThreads); }

  template <class FieldCells>
  __device__ __forceinline__ void draw(const Pass& pass, const FieldCells& cells) const {
    const std::uint64_t index = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x;
    if (index >= count) return;
    const std::uint64_t pixel = first + index;
    const RowRange rows = rows_of_pixel(pass, view, pixel / view.pixels_x);
    field.store(pixel_value(cells, view, pixel % view.pixels_x, rows), pixels, index);
  }
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(int device) : stream(device) {}

  [[nodiscard]] bool on_host() const override { return false; }
  void require_memory(double bytes) override { stream.require_memory(bytes); }
  std::shared_ptr<void> allocate(std::size_t bytes) override;
  std::shared_ptr<void> allocate_staging(std::size_t bytes) override;
  void copy(void* target, const void* source, std::size_t bytes) override;
  void zero(void* target, std::size_t bytes) override { stream.fill(target, 0, bytes); }
  void hash(const Pass& pass) override;
  void settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) override;
  void wait() override { stream.wait(); }
  void render(const Pass& pass, const Drawing& drawing) override;

  /// Calls launch(pixels) for a few pixels at a time, and brings them to main memory.
  void draw(const Drawing& drawing, const std::function<void(const PixelRange&)>& launch);

  /// GPU memory that lives until the next call.
  void* scratch(std::size_t bytes);

  const cuda::Stream stream;

 private:
  cuda::Buffer<std::byte> scratch_;
};

/// For the simple kernels: each thread takes a few rows of one column of words.
struct WordRange {
  static constexpr int kThreads = 256;

  WordRange(const Geometry& geometry, RowRange range)
      : rows(range),
        columns(geometry.columns),
        thread_rows(static_cast<int>(
            tessera::clamp<std::int64_t>(std::int64_t{columns} * rows.count() >> 19, 1, 16))) {}

  [[nodiscard]] unsigned blocks() const {
    const std::int64_t threads = std::int64_t{columns} * divide_up(rows.count(), thread_rows);
    return static_cast<unsigned>(divide_up<std::int64_t>(threads, kThreads));
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    const std::int64_t thread = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
    const auto column = static_cast<int>(thread % columns);
    const int first = rows.first + static_cast<int>(thread / columns) * thread_rows;
#pragma unroll 1
    for (int row = first; row < tessera::min(first + thread_rows, rows.end); ++row)
      visit(column, row);
  }

  RowRange rows;
  int columns;
  int thread_rows;
};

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

/// What a kernel can have on one GPU.
struct KernelLimits {
  int shared_bytes = 0;     ///< beyond its static ones
  int resident_blocks = 1;  ///< on a multiprocessor, of its largest kind
  int registers = 0;        ///< of a thread
  bool starts_early = false;
};

/// Also lets the kernel use all that memory. Remembered for each GPU, from the first call.
KernelLimits limits_of(const void* kernel, const cuda::Stream& stream,
                       bool runs_beside_another = false);

/// Launches it only if all its blocks can run at once, so that they can wait for each other.
bool launch_all_at_once(const void* kernel, dim3 blocks, int threads, int shared_bytes,
                        const cuda::Stream& stream, void** arguments);

/// For a kernel that calls await_last_kernel.
void launch_early(const void* kernel, dim3 blocks, int threads, int shared_bytes,
                  const cuda::Stream& stream, void** arguments);

}  // namespace tessera::lattice
