#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// The host links no CUDA. These calls open the driver when they are first needed.

namespace tessera::host {

struct GpuSurvey {
  std::vector<std::string> names;  ///< one for each device
  std::string why_none;
};

/// Unlike the calls below, it does not start the driver, which takes a large part of a second.
[[nodiscard]] bool has_gpu_driver();

[[nodiscard]] const GpuSurvey& survey_gpus();

/// Bytes free on the device. It makes the context that plugins will use, and keeps it.
[[nodiscard]] uint64_t gpu_free_memory(uint32_t device);

/// Memory on a GPU, in the context that plugins use. Freeing it waits for the GPU's queued work.
class GpuMemory {
 public:
  GpuMemory(uint32_t device, uint64_t bytes);
  GpuMemory(const GpuMemory&) = delete;
  GpuMemory& operator=(const GpuMemory&) = delete;
  ~GpuMemory();

  [[nodiscard]] std::byte* data() const { return data_; }
  void upload(uint64_t offset, const void* source, uint64_t bytes);

 private:
  uint32_t device_;
  void* context_ = nullptr;
  std::byte* data_ = nullptr;
};

/// Bytes read plus bytes written per second by a large copy within the device; the median of five.
[[nodiscard]] double gpu_copy_bandwidth(uint32_t device);

}  // namespace tessera::host
