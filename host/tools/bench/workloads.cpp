#include "host/tools/bench/workloads.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/base/timing.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t default_timed_steps = 64;

Workload default_workload(const ModelDescriptor& model, Backend backend) {
  Workload workload{.name = "default", .backend = backend, .steps = default_timed_steps};
  const auto width = index_of(model.parameters, "width");
  const auto height = index_of(model.parameters, "height");
  if (!width || !height) return workload;
  const bool on_gpu = backend == Backend::cuda;
  const double cells = model.has_depth ? (on_gpu ? 512 : 160) : (on_gpu ? 16384 : 2048);
  std::vector<size_t> sides{*width, *height};
  if (model.has_depth) sides.push_back(*height + 1);
  for (const size_t index : sides) {
    const Parameter& side = model.parameters[index];
    workload.settings.push_back(
        {side.name, format_number(std::clamp(cells, side.minimum, side.maximum))});
  }
  for (const Field& field : model.fields) {
    if (field.has(TESSERA_FIELD_DISPLAY_ONLY)) continue;
    workload.bytes_per_update += 2 * static_cast<double>(element_bytes(field.element));
  }
  return workload;
}

Workload read_workload(const tessera_benchmark* abi, const std::string& model) {
  if (abi == nullptr || !TESSERA_HAS(tessera_benchmark, abi, baseline) || abi->name == nullptr ||
      abi->steps == 0 ||
      (abi->backend != TESSERA_BACKEND_CPU && abi->backend != TESSERA_BACKEND_CUDA)) {
    throw failure(model + " has a benchmark without a struct_size, name, back end or steps");
  }
  const bool has_commands = TESSERA_HAS(tessera_benchmark, abi, ranks);
  return {
      abi->name,
      Backend{abi->backend},
      read_settings(abi->settings, abi->setting_count, fmt::format("benchmark '{}'", abi->name)),
      abi->lead_steps,
      abi->steps,
      abi->bytes_per_update,
      abi->every_step != 0,
      abi->memory_limit != 0 ? std::optional(abi->memory_limit) : std::nullopt,
      abi->runs,
      text_or_empty(abi->baseline),
      has_commands && abi->writes_results != 0,
      has_commands ? abi->ranks : 0};
}

// Only differences of this mean anything.
int64_t memory_in_use(const Setup& setup) {
  if (setup.backend == Backend::cuda) return -static_cast<int64_t>(gpu_free_memory(setup.device));
  malloc_trim(0);
  return static_cast<int64_t>(resident_memory());
}

Measurement measure_once(Simulation* simulation, const Workload& workload, const Setup& setup,
                         int64_t memory_before, bool with_hash) {
  std::vector<double> series;
  const Stopwatch watch;
  const StepOutcome outcome =
      simulation->step(workload.steps, workload.every_step ? &series : nullptr);
  const double seconds = watch.seconds();
  const int64_t memory_gained = std::max<int64_t>(0, memory_in_use(setup) - memory_before);
  const InstanceInfo& info = simulation->instance().refresh_info();
  return {seconds,
          outcome.steps,
          info.updates_per_step,
          info.memory_bytes,
          static_cast<uint64_t>(memory_gained),
          with_hash ? simulation->hash() : 0,
          info.kernels};
}

double memcpy_bandwidth() {
  const size_t bytes = std::min(uint64_t{256} << 20, free_memory() / 4);
  const std::vector<char> from(bytes, 1);
  std::vector<char> to(bytes, 2);
  // Called through a volatile pointer, the copy cannot be optimised away.
  void* (*volatile copy)(void*, const void*, size_t) = std::memcpy;
  return median_of(usual_timings, [&] {
    const Stopwatch watch;
    copy(to.data(), from.data(), bytes);
    return 2.0 * static_cast<double>(bytes) / watch.seconds();
  });
}

}  // namespace

std::vector<Workload> workloads_of(const LoadedModel& model) {
  std::vector<Workload> workloads;
  const auto* table = model.extension<tessera_ext_benchmarks>();
  if (table != nullptr && table->benchmarks != nullptr) {
    for (uint64_t index = 0; index < table->benchmark_count; ++index) {
      workloads.push_back(read_workload(table->benchmarks[index], model.descriptor().name));
    }
  }
  if (!workloads.empty()) return workloads;
  for (const Backend backend : model.descriptor().backends) {
    workloads.push_back(default_workload(model.descriptor(), backend));
  }
  return workloads;
}

double Measurement::updates_per_second() const {
  return static_cast<double>(updates_per_step) * static_cast<double>(steps) / seconds;
}

Measurement measure_workload(const LoadedModel& model, const Workload& workload, const Setup& setup,
                             const SimulationMaker& make) {
  Measurement last;
  std::optional<uint64_t> hash;
  std::unique_ptr<Simulation> simulation;
  int64_t memory_before = 0;
  const double seconds = median_of(workload.timings, [&] {
    // Pinning a sliced grid's memory takes far longer than its steps, so such a run just goes on.
    if (!simulation || !workload.memory_limit) {
      simulation.reset();
      memory_before = memory_in_use(setup);
      simulation = launch(model, setup, setup.backend, make);
      simulation->step(workload.lead_steps);
    }
    last = measure_once(simulation.get(), workload, setup, memory_before, !hash);
    hash = hash.value_or(last.hash);
    return last.seconds;
  });
  last.seconds = seconds;
  last.hash = hash.value_or(0);
  return last;
}

uint64_t plain_hash(const LoadedModel& model, const Workload& workload, Setup setup) {
  setup.flags |= TESSERA_SETUP_PLAIN;
  WholeSimulation simulation(model, setup);
  simulation.step(workload.lead_steps + workload.steps);
  return simulation.hash();
}

double copy_bandwidth(Backend backend, uint32_t device) {
  return backend == Backend::cuda ? gpu_copy_bandwidth(device) : memcpy_bandwidth();
}

}  // namespace tessera::host
