#include "host/tools/bench/at_scale.hpp"

#include <fmt/core.h>

#include "host/base/timing.hpp"
#include "host/engine/bands/fitting.hpp"
#include "host/runs/sweep/runner.hpp"

namespace tessera::host {
namespace {

Measurement sweep_once(const LoadedModel& model, const Workload& workload,
                       const RunnerOptions& options) {
  RunSpec spec{.parameters = workload.settings, .steps = workload.lead_steps + workload.steps};
  if (workload.every_step) spec.every = 1;
  spec.sweep.replicas = workload.runs;
  const Sweep sweep(model, spec);

  Measurement total{.steps = sweep.steps()};
  uint64_t updates = 0;
  const auto keep = [&](const RunResult& result) {
    if (result.failed()) throw failure(result.error);
    updates += result.updates;
    total.hash += result.hash;
  };
  LocalQueue queue({.runs = sweep.runs(), .keep = keep});
  const Stopwatch watch;
  work_through(queue, sweep, options);
  total.seconds = watch.seconds();
  total.updates_per_step = updates / total.steps;
  return total;
}

}  // namespace

Measurement measure_at_scale(const LoadedModel& model, const Workload& workload,
                             const Setup& setup) {
  if (workload.runs == 0) {
    if (!workload.memory_limit) return measure_workload(model, workload, setup);
    return measure_workload(model, workload, setup, [&](const LoadedModel&, const Setup& given) {
      return make_fitting_simulation(model, given, {workload.memory_limit});
    });
  }
  Measurement last;
  const double seconds = median_of_five([&] {
    last = sweep_once(model, workload, {.setup = setup, .memory_limit = workload.memory_limit});
    return last.seconds;
  });
  last.seconds = seconds;
  return last;
}

uint64_t plain_hash_at_scale(const LoadedModel& model, const Workload& workload,
                             const Setup& setup) {
  if (workload.runs == 0) return plain_hash(model, workload, setup);
  RunnerOptions options{.setup = setup, .batched = false};
  options.setup.flags |= TESSERA_SETUP_PLAIN;
  return sweep_once(model, workload, options).hash;
}

std::optional<Workload> baseline_of(const LoadedModel& model, const Workload& workload) {
  if (workload.baseline.empty()) {
    if (!workload.memory_limit) return std::nullopt;
    Workload whole = workload;
    whole.name = "the rate in memory";
    whole.memory_limit.reset();
    return whole;
  }
  for (const Workload& other : workloads_of(model)) {
    if (other.name == workload.baseline && other.backend == workload.backend) return other;
  }
  throw failure(fmt::format("{} has no benchmark '{}' to compare with", model.descriptor().name,
                            workload.baseline));
}

}  // namespace tessera::host
