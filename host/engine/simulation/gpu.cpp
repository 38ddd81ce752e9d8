#include "host/engine/simulation/gpu.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "host/base/error.hpp"
#include "host/base/timing.hpp"

namespace tessera::host {
namespace {

constexpr int cuda_no_device = 100;
constexpr int no_driver = -1;

void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library;
}

// Every call of the driver returns an int. The arguments must have the types of its prototype,
// in which an address on the GPU is as wide as a pointer.
template <typename... Arguments>
int try_driver(const char* name, Arguments... arguments) {
  void* function = driver_library() != nullptr ? dlsym(driver_library(), name) : nullptr;
  if (function == nullptr) return no_driver;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

void check_driver(int status, const char* name) {
  if (status == 0) return;
  if (status == no_driver) throw failure("no NVIDIA driver is installed");
  if (status == cuda_no_device) throw failure("the NVIDIA driver finds no GPU");
  const char* text = nullptr;
  try_driver("cuGetErrorString", status, &text);
  throw failure(fmt::format("the NVIDIA driver fails in {}: {}", name,
                            text != nullptr ? text : std::to_string(status)));
}

template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  check_driver(try_driver(name, arguments...), name);
}

int device_handle(uint32_t device) {
  int handle = 0;
  call_driver("cuDeviceGet", &handle, static_cast<int>(device));
  return handle;
}

GpuSurvey take_survey() {
  GpuSurvey survey;
  try {
    call_driver("cuInit", 0U);
    int count = 0;
    call_driver("cuDeviceGetCount", &count);
    if (count == 0) check_driver(cuda_no_device, "cuDeviceGetCount");
    for (int device = 0; device < count; ++device) {
      std::array<char, 256> name{};
      call_driver("cuDeviceGetName", name.data(), int{name.size() - 1}, device_handle(device));
      survey.names.emplace_back(name.data());
    }
  } catch (const Error& error) {
    return {{}, error.what()};
  }
  return survey;
}

// The primary context is the one that plugins' runtimes use. It is never released, since making it
// again takes a large part of a second.
class CurrentContext {
 public:
  explicit CurrentContext(uint32_t device) {
    if (!survey_gpus().why_none.empty()) throw failure(survey_gpus().why_none);
    call_driver("cuDevicePrimaryCtxRetain", &context_, device_handle(device));
    call_driver("cuCtxPushCurrent_v2", context_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { try_driver("cuCtxPopCurrent_v2", &context_); }

 private:
  void* context_ = nullptr;
};

}  // namespace

bool has_gpu_driver() { return access("/dev/nvidiactl", F_OK) == 0 || driver_library() != nullptr; }

const GpuSurvey& survey_gpus() {
  static const GpuSurvey survey = take_survey();
  return survey;
}

uint64_t gpu_free_memory(uint32_t device) {
  const CurrentContext context(device);
  size_t available = 0;
  size_t total = 0;
  call_driver("cuMemGetInfo_v2", &available, &total);
  return available;
}

GpuMemory::GpuMemory(uint32_t device, uint64_t bytes) : device_(device) {
  const CurrentContext context(device);
  call_driver("cuCtxGetCurrent", &context_);
  call_driver("cuMemAlloc_v2", &data_, size_t{bytes});
}

GpuMemory::~GpuMemory() {
  if (try_driver("cuCtxPushCurrent_v2", context_) != 0) return;
  try_driver("cuCtxSynchronize");
  try_driver("cuMemFree_v2", data_);
  try_driver("cuCtxPopCurrent_v2", &context_);
}

void GpuMemory::upload(uint64_t offset, const void* source, uint64_t bytes) {
  const CurrentContext context(device_);
  call_driver("cuMemcpyHtoD_v2", data_ + offset, source, size_t{bytes});
  call_driver("cuCtxSynchronize");
}

double gpu_copy_bandwidth(uint32_t device) {
  constexpr int copies = 10;
  const size_t bytes = std::min(uint64_t{2} << 30, gpu_free_memory(device) / 4096 * 1024);
  const CurrentContext context(device);
  const GpuMemory from(device, bytes);
  const GpuMemory to(device, bytes);
  call_driver("cuMemsetD8_v2", from.data(), static_cast<unsigned char>(0x5a), bytes);
  return median_of(usual_timings, [&] {
    call_driver("cuCtxSynchronize");
    const Stopwatch watch;
    for (int copy = 0; copy < copies; ++copy) {
      call_driver("cuMemcpyDtoD_v2", to.data(), from.data(), bytes);
    }
    call_driver("cuCtxSynchronize");
    return 2.0 * copies * static_cast<double>(bytes) / watch.seconds();
  });
}

}  // namespace tessera::host
