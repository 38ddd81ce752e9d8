#include <map>
#include <mutex>

#include "tessera/lattice/cuda/block_totals.cuh"
#include "tessera/lattice/cuda/ordering.cuh"
#include "tessera/lattice/engine/gpu_queue.hpp"

namespace tessera::lattice {
namespace {

__global__ void hash_kernel(const __grid_constant__ Pass pass, WordRange range) {
  const StepTotals<WordRange::kThreads> block(pass.format, 1);
  std::uint64_t sum = 0;
  range.for_each([&](int column, int row) {
    sum += hash_word(pass.geometry, pass.source_row(row), column, row);
  });
  block.level(0).add(kHashWord, sum);
  block.publish(pass.partials, 1);
}

__global__ void render_kernel(const __grid_constant__ Pass pass,
                              const __grid_constant__ PixelRange pixels) {
  pixels.draw(pass, StoredField{pass, pixels.field});
}

struct AllLabels {
  TotalLabel of[kMostTotals];
};

__global__ void settle_kernel(const __grid_constant__ AllLabels labels,
                              const std::uint64_t* partial, double cells, double* totals) {
  await_last_kernel();
  admit_next_kernel();
  totals[threadIdx.x] = value_of(labels.of[threadIdx.x], partial, cells);
}

class CudaQueue final : public GpuQueue {
 public:
  CudaQueue(const GpuRule& own, int device) : GpuQueue(own), stream(device) {}

  void require_memory(double bytes) override { stream.require_memory(bytes); }
  std::shared_ptr<void> allocate(std::size_t bytes) override;
  std::shared_ptr<void> allocate_staging(std::size_t bytes) override;
  void copy(void* target, const void* source, std::size_t bytes) override;
  void zero(void* target, std::size_t bytes) override { stream.fill(target, 0, bytes); }
  void hash(const Pass& pass) override;
  void settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) override;
  void wait() override { stream.wait(); }
  void render(const Pass& pass, const Drawing& drawing) override;

  [[nodiscard]] int multiprocessors() const override { return stream.multiprocessors(); }
  KernelLimits limits_of(const void* kernel, bool runs_beside_another) override;
  void launch(const Launch& shape, void** arguments) override { enqueue(shape, arguments, false); }
  void launch_early(const Launch& shape, void** arguments) override {
    enqueue(shape, arguments, limits_of(shape.kernel, false).starts_early);
  }
  bool launch_all_at_once(const Launch& shape, void** arguments) override;
  void draw(const Drawing& drawing, const std::function<void(PixelRange)>& draw_some) override;
  void* scratch(std::size_t bytes) override;

  const cuda::Stream stream;

 private:
  void enqueue(const Launch& shape, void** arguments, bool starts_early) const;

  cuda::Buffer<std::byte> scratch_;
};

std::shared_ptr<void> CudaQueue::allocate(std::size_t bytes) {
  return cuda::allocate(stream, bytes);
}

std::shared_ptr<void> CudaQueue::allocate_staging(std::size_t bytes) {
  stream.use();
  void* memory = nullptr;
  cuda::check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable), "pinning main memory");
  return {memory, cudaFreeHost};
}

void CudaQueue::copy(void* target, const void* source, std::size_t bytes) {
  stream.copy(target, source, bytes);
}

void* CudaQueue::scratch(std::size_t bytes) {
  scratch_.reserve(stream, bytes);
  return scratch_.data();
}

void CudaQueue::hash(const Pass& pass) {
  const WordRange range(pass.geometry, pass.counted);
  hash_kernel<<<range.blocks(), WordRange::kThreads, 0, stream.use()>>>(pass, range);
}

void CudaQueue::settle(const Pass& pass, std::span<const TotalLabel> labels, double* totals) {
  if (labels.empty()) return;
  AllLabels all;
  std::copy(labels.begin(), labels.end(), all.of);
  const std::uint64_t* partial = pass.partials - pass.format.words;
  double cells = pass.geometry.cells();
  void* arguments[] = {&all, &partial, &cells, &totals};
  launch_early({reinterpret_cast<const void*>(settle_kernel), 1, static_cast<int>(labels.size())},
               arguments);
}

void CudaQueue::render(const Pass& pass, const Drawing& drawing) {
  draw(drawing, [&](const PixelRange& pixels) {
    render_kernel<<<pixels.blocks(), PixelRange::kThreads, 0, stream.use()>>>(pass, pixels);
  });
}

void CudaQueue::draw(const Drawing& drawing, const std::function<void(PixelRange)>& draw_some) {
  constexpr std::uint64_t kMostPixels = 1U << 21;
  const std::size_t size = drawing.field.element_bytes();
  const std::uint64_t end = (drawing.first_row + drawing.rows) * drawing.view.pixels_x;
  for (auto first = drawing.first_row * drawing.view.pixels_x; first < end; first += kMostPixels) {
    const std::uint64_t count = tessera::min(kMostPixels, end - first);
    void* const drawn = scratch(count * size);
    draw_some({drawing.field, drawing.view, first, count, drawn});
    stream.copy(static_cast<char*>(drawing.pixels) + first * size, drawn, count * size);
  }
  stream.wait();
}

KernelLimits CudaQueue::limits_of(const void* kernel, bool runs_beside_another) {
  static std::mutex mutex;
  static std::map<std::pair<const void*, int>, KernelLimits> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find({kernel, stream.device()}); found != known.end())
    return found->second;

  constexpr const char* kDoing = "sizing a launch";
  constexpr int kFirstToStartEarly = 90;
  stream.use();
  cudaFuncAttributes attributes{};
  cuda::check(cudaFuncGetAttributes(&attributes, kernel), kDoing);
  KernelLimits limits;
  cuda::check(cudaDeviceGetAttribute(&limits.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                     stream.device()),
              kDoing);
  limits.shared_bytes -= static_cast<int>(attributes.sharedSizeBytes);
  cuda::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   limits.shared_bytes),
              kDoing);
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&limits.resident_blocks, kernel,
                                                            attributes.maxThreadsPerBlock, 0),
              kDoing);
  limits.resident_blocks = tessera::max(limits.resident_blocks, 1);
  limits.registers = attributes.numRegs;
  // A multiprocessor divides its memory anew only when idle, so leave room for another kernel's
  // block.
  constexpr int kRoomForABlock = 80 << 10;
  const int wanted =
      limits.resident_blocks * static_cast<int>(attributes.sharedSizeBytes) + kRoomForABlock;
  if (runs_beside_another) {
    cuda::check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                     tessera::min(100, 100 * wanted / limits.shared_bytes)),
                kDoing);
  }
  // Code that was compiled for an older GPU does not wait, even on a newer one.
  limits.starts_early = attributes.ptxVersion >= kFirstToStartEarly;
  return known[{kernel, stream.device()}] = limits;
}

bool CudaQueue::launch_all_at_once(const Launch& shape, void** arguments) {
  const cudaStream_t handle = stream.use();
  int resident = 0;
  int offered = 0;
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, shape.kernel, shape.threads,
                                                            shape.shared_bytes),
              "sizing a launch");
  cuda::check(cudaDeviceGetAttribute(&offered, cudaDevAttrCooperativeLaunch, stream.device()),
              "sizing a launch");
  if (offered == 0 ||
      std::int64_t{shape.blocks} * shape.copies > std::int64_t{resident} * stream.multiprocessors())
    return false;
  const cudaError_t status =
      cudaLaunchCooperativeKernel(shape.kernel, dim3(shape.blocks, shape.copies),
                                  dim3(shape.threads), arguments, shape.shared_bytes, handle);
  // A GPU that is shared out among processes has less room than it reports.
  if (status == cudaErrorCooperativeLaunchTooLarge) return cudaGetLastError() == cudaSuccess;
  cuda::check(status, "launching a kernel");
  return true;
}

void CudaQueue::enqueue(const Launch& shape, void** arguments, bool starts_early) const {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(shape.blocks, shape.copies),
                                  dim3(shape.threads),
                                  static_cast<std::size_t>(shape.shared_bytes),
                                  stream.use(),
                                  &early,
                                  starts_early ? 1U : 0U};
  cuda::check(cudaLaunchKernelExC(&config, shape.kernel, arguments), "launching a kernel");
}

}  // namespace

Kernels cuda_kernels(const GpuRule& rule) {
  Kernels kernels = gpu_launcher(rule);
  kernels.make_queue = [&rule](const Setup& setup) -> std::unique_ptr<Queue> {
    return std::make_unique<CudaQueue>(rule, setup.device);
  };
  return kernels;
}

}  // namespace tessera::lattice
