#include "host/tools/bench/at_scale.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/base/timing.hpp"
#include "host/engine/bands/fitting.hpp"
#include "host/runs/sweep/runner.hpp"
#include "host/tools/bench/commands.hpp"

namespace tessera::host {
namespace {

// The plain path makes a launch for each step, so of a long sweep it repeats every so many runs.
bool is_checked(const Workload& workload, uint64_t run) {
  constexpr uint64_t checked_steps = 1'000'000;
  return run % std::max<uint64_t>(1, workload.runs * workload.steps / checked_steps) == 0;
}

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
    if (is_checked(workload, result.run)) total.hash += result.hash;
  };
  const bool plain = (options.setup.flags & TESSERA_SETUP_PLAIN) != 0;
  const auto left_out = [&](uint64_t run) { return plain && !is_checked(workload, run); };
  LocalQueue queue({.runs = sweep.runs(), .is_done = left_out, .keep = keep});
  const Stopwatch watch;
  work_through(queue, sweep, options);
  total.seconds = watch.seconds();
  total.updates_per_step = updates / total.steps;
  return total;
}

}  // namespace

Measurement measure_at_scale(const LoadedModel& model, const Workload& workload,
                             const Setup& setup) {
  if (workload.is_command()) return measure_command(model, workload, setup);
  if (workload.runs == 0) {
    if (!workload.memory_limit) return measure_workload(model, workload, setup);
    return measure_workload(model, workload, setup, [&](const LoadedModel&, const Setup& given) {
      return make_fitting_simulation(model, given, {workload.memory_limit});
    });
  }
  Measurement last;
  const double seconds = median_of(workload.timings, [&] {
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

std::optional<Workload> part_to_check(const Workload& workload, const Measurement& measurement) {
  constexpr uint64_t most_updates = 10'000'000'000;
  Workload part = workload;
  part.steps = 1 + most_updates / std::max<uint64_t>(measurement.updates_per_step, 1);
  part.timings = 1;
  if (workload.backend != Backend::cpu || workload.runs != 0 || part.steps >= measurement.steps)
    return std::nullopt;
  return part;
}

std::optional<Workload> baseline_of(const LoadedModel& model, const Workload& workload) {
  if (workload.baseline.empty()) {
    Workload simpler = workload;
    if (std::exchange(simpler.writes_results, false)) {
      simpler.name = "the rate without --out";
    } else if (std::exchange(simpler.ranks, std::min(workload.ranks, 1U)) > 1) {
      simpler.name = "the rate of one process";
    } else if (std::exchange(simpler.memory_limit, std::nullopt)) {
      simpler.name = "the rate in memory";
    } else {
      return std::nullopt;
    }
    return simpler;
  }
  for (Workload& other : workloads_of(model)) {
    other.timings = workload.timings;
    for (const Setting& setting : workload.settings) {
      if (setting.source == "--set") other.settings.push_back(setting);
    }
    if (other.name == workload.baseline && other.backend == workload.backend) return other;
  }
  throw failure(fmt::format("{} has no benchmark '{}' to compare with", model.descriptor().name,
                            workload.baseline));
}

}  // namespace tessera::host
