#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/base/timing.hpp"
#include "host/engine/simulation/launch.hpp"

namespace tessera::host {

/// As tessera_benchmark.
struct Workload {
  std::string name;
  Backend backend = Backend::cpu;
  std::vector<Setting> settings;
  uint64_t lead_steps = 0;
  uint64_t steps = 0;
  double bytes_per_update = 0;
  bool every_step = false;
  std::optional<uint64_t> memory_limit;
  uint64_t runs = 0;
  std::string baseline;
  bool writes_results = false;
  unsigned ranks = 0;

  bool whole_command = writes_results;  ///< its start and end are timed too
  unsigned timings = usual_timings;

  [[nodiscard]] bool is_command() const { return whole_command || ranks != 0; }
};

/// The model's own workloads, or if it has none, one for each of its back ends.
[[nodiscard]] std::vector<Workload> workloads_of(const LoadedModel& model);

struct Measurement {
  double seconds = 0;
  uint64_t steps = 0;
  uint64_t updates_per_step = 0;
  uint64_t memory_bytes = 0;           ///< as the instance says
  uint64_t measured_memory_bytes = 0;  ///< what the GPU lost, or the process gained
  uint64_t hash = 0;
  std::string kernels;

  [[nodiscard]] double updates_per_second() const;
};

/// The median of the timings after a warm-up, each on a new simulation; by default a whole one.
/// With a memory limit, one simulation serves them all.
[[nodiscard]] Measurement measure_workload(const LoadedModel& model, const Workload& workload,
                                           const Setup& setup, const SimulationMaker& make = {});

/// The hash after the workload's steps on the model's plain path.
[[nodiscard]] uint64_t plain_hash(const LoadedModel& model, const Workload& workload, Setup setup);

/// Bytes read plus written per second: by one thread's memcpy, or by a copy within the GPU.
[[nodiscard]] double copy_bandwidth(Backend backend, uint32_t device);

}  // namespace tessera::host
