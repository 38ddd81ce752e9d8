#include <sched.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "tessera/cuda/runtime.cuh"

namespace tessera::cuda {
namespace {

constexpr std::size_t kLargestPooledBlock = 16U << 20;
constexpr std::uint64_t kPoolKeepsBytes = 1U << 30;
constexpr std::size_t kLargestShelvedBlock = 1U << 20;
constexpr std::size_t kShelfHoldsBytes = 256U << 20;
constexpr std::size_t kSmallestStaging = 4096;

bool means_no_usable_gpu(cudaError_t status) {
  return status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
         status == cudaErrorInvalidDevice || status == cudaErrorNoKernelImageForDevice ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorDevicesUnavailable ||
         status == cudaErrorStubLibrary || status == cudaErrorSystemDriverMismatch;
}

__global__ void do_nothing() {}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "reading the GPU's properties");
  return value;
}

/// Kept for the life of the process, since a sweep makes thousands of short-lived instances.
struct Device {
  int multiprocessors = 0;
  bool has_pool = false;
  std::vector<cudaStream_t> idle_streams;
};

std::mutex devices_mutex;
std::map<int, Device> devices;

/// Blocks that wait to be used again, since even the pool's calls queue for the driver's lock.
/// One goes only to the stream that left it, whose work on it is therefore in order.
class Shelf {
 public:
  /// Null if there is none.
  void* take(cudaStream_t stream, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = blocks_.extract({stream, bytes});
    if (!found) return nullptr;
    held_ -= bytes;
    return found.mapped();
  }

  /// False if there is no room.
  bool put(cudaStream_t stream, std::size_t bytes, void* memory) {
    const std::scoped_lock lock(mutex_);
    if (held_ + bytes > kShelfHoldsBytes) return false;
    blocks_.insert({{stream, bytes}, memory});
    held_ += bytes;
    return true;
  }

 private:
  std::mutex mutex_;
  std::multimap<std::pair<cudaStream_t, std::size_t>, void*> blocks_;
  std::size_t held_ = 0;
};

Shelf device_blocks;
Shelf pinned_blocks;

bool is_pooled(const Stream& stream, std::size_t bytes) {
  return bytes <= kLargestPooledBlock && stream.has_pool();
}

Device& open_device(int index) {
  if (const auto found = devices.find(index); found != devices.end()) return found->second;
  cudaFuncAttributes unused{};
  check(cudaFuncGetAttributes(&unused, do_nothing), "looking for code that suits this GPU");
  const Device device{attribute(cudaDevAttrMultiProcessorCount, index),
                      attribute(cudaDevAttrMemoryPoolsSupported, index) != 0};
  if (device.has_pool) {
    cudaMemPool_t pool = nullptr;
    std::uint64_t kept = kPoolKeepsBytes;
    check(cudaDeviceGetDefaultMemPool(&pool, index), "finding the memory pool");
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "sizing the pool");
  }
  return devices[index] = device;
}

/// As when a launcher has bound a rank to one core.
bool has_few_cores() {
  constexpr int kFewestToSpare = 8;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) < kFewestToSpare;
}

double free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free memory");
  return static_cast<double>(free);
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next call would report it again
  tessera_status kind = TESSERA_FAILED;
  if (means_no_usable_gpu(status)) kind = TESSERA_UNSUPPORTED;
  if (status == cudaErrorMemoryAllocation) kind = TESSERA_OUT_OF_MEMORY;
  throw Error(kind, text("CUDA failed while ", doing, ": ", cudaGetErrorString(status)));
}

Stream::Stream(int device) : device_(device) {
  check(cudaSetDevice(device), "opening the GPU");
  const std::scoped_lock lock(devices_mutex);
  Device& opened = open_device(device);
  multiprocessors_ = opened.multiprocessors;
  has_pool_ = opened.has_pool;
  if (opened.idle_streams.empty()) {
    check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "making a stream");
  } else {
    handle_ = opened.idle_streams.back();
    opened.idle_streams.pop_back();
  }
}

Stream::~Stream() {
  const std::scoped_lock lock(devices_mutex);
  devices[device_].idle_streams.push_back(handle_);
}

cudaStream_t Stream::use() const {
  check(cudaSetDevice(device_), "choosing the GPU");
  return handle_;
}

void Stream::wait() const {
  check(cudaGetLastError(), "launching a kernel");
  const cudaStream_t handle = use();
  // The driver's own wait is quicker, but spins on a core that another thread may need for halos.
  static const bool gives_way = has_few_cores();
  while (gives_way && cudaStreamQuery(handle) == cudaErrorNotReady) std::this_thread::yield();
  check(cudaStreamSynchronize(handle), "running a kernel");
}

void Stream::copy(void* target, const void* source, std::size_t bytes) const {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, use()), "copying");
}

void Stream::fill(void* target, int byte, std::size_t bytes) const {
  if (bytes == 0) return;
  check(cudaMemsetAsync(target, byte, bytes, use()), "clearing memory");
}

void Stream::require_memory(double bytes) const {
  // Asking costs more than a small run does, and a small allocation reports its own failure.
  if (bytes <= kLargestPooledBlock) return;
  use();
  const double free = free_bytes();
  if (bytes > free) throw out_of_memory(bytes, free, "GPU memory");
}

void DeviceFree::operator()(void* memory) const {
  try {
    const cudaStream_t handle = stream->use();
    if (bytes <= kLargestShelvedBlock && device_blocks.put(handle, bytes, memory)) return;
    check(is_pooled(*stream, bytes) ? cudaFreeAsync(memory, handle) : cudaFree(memory),
          "freeing memory");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The context is dead, and its memory is gone with it.
  }
}

std::unique_ptr<void, DeviceFree> allocate(const Stream& stream, std::size_t bytes) {
  if (bytes == 0) return {};
  const cudaStream_t handle = stream.use();
  void* memory = device_blocks.take(handle, bytes);
  if (memory != nullptr) return {memory, DeviceFree{&stream, bytes}};
  const cudaError_t status = is_pooled(stream, bytes) ? cudaMallocAsync(&memory, bytes, handle)
                                                      : cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw out_of_memory(static_cast<double>(bytes), free_bytes(), "GPU memory");
  }
  check(status, "allocating memory");
  return {memory, DeviceFree{&stream, bytes}};
}

Staging::Staging(const Stream& stream, std::size_t bytes)
    : capacity_(std::bit_ceil(std::max(bytes, kSmallestStaging))),
      memory_(pinned_blocks.take(nullptr, capacity_)) {
  if (memory_ != nullptr) return;
  stream.use();
  check(cudaHostAlloc(&memory_, capacity_, cudaHostAllocPortable), "pinning main memory");
}

Staging::~Staging() {
  if (!pinned_blocks.put(nullptr, capacity_, memory_)) cudaFreeHost(memory_);
}

}  // namespace tessera::cuda
