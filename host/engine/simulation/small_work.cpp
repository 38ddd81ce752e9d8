#include "host/engine/simulation/small_work.hpp"

#include <algorithm>
#include <future>

#include "host/base/names.hpp"
#include "host/base/timing.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/engine/simulation/whole_simulation.hpp"

namespace tessera::host {
namespace {

constexpr double gpu_start_seconds = 0.4;
constexpr double trial_seconds = 0.01;

// These keep the trial short, and bound the loss if a run's later steps cost more than its first.
bool may_be_small(double cells, const PlannedWork& work) {
  constexpr double most_cells = 0x1p22;
  constexpr double most_updates = 0x1p30;
  return cells <= most_cells &&
         cells * static_cast<double>(work.steps) * static_cast<double>(work.runs) <= most_updates;
}

// Whether one run takes less than `allowed`, going by its making and its first steps.
bool takes_less(double allowed, const LoadedModel& model, const Setup& setup,
                const PlannedWork& work) {
  const Stopwatch watch;
  WholeSimulation simulation(model, setup);
  if (!may_be_small(static_cast<double>(simulation.info().updates_per_step), work)) return false;
  const double making = watch.seconds();
  std::vector<double> series;
  for (uint64_t steps = 1;; steps *= 2) {
    const double before = watch.seconds();
    const StepOutcome taken = simulation.step(std::min(steps, work.steps - simulation.steps_done()),
                                              simulation.has_cheap_series() ? &series : nullptr);
    const double now = watch.seconds();
    if (taken.cancelled || now > allowed) return false;
    if (taken.finished || simulation.steps_done() == work.steps) return true;
    const auto left = static_cast<double>(work.steps - simulation.steps_done());
    if (now - making > trial_seconds)
      return now + left * (now - before) / static_cast<double>(steps) < allowed;
  }
}

}  // namespace

double stated_cells(const ModelDescriptor& model, const Values& values) {
  double cells = 1;
  for (const char* name : {"width", "height", "nodes"}) {
    if (const auto index = index_of(model.parameters, name)) {
      cells *= std::max(1.0, static_cast<double>(values.at(*index).integer));
    }
  }
  if (model.has_depth) {
    const Value& depth = values.at(index_of(model.parameters, "depth").value_or(0));
    cells *= std::max(1.0, static_cast<double>(depth.integer));
  }
  return cells;
}

std::optional<std::string> why_cpu_is_sooner(const LoadedModel& model, Setup setup,
                                             const PlannedWork& work) {
  const ModelDescriptor& described = model.descriptor();
  const bool has_choice =
      described.supports(Backend::cpu) && described.supports(Backend::cuda) && setup.device == 0;
  if (!has_choice || !may_be_small(stated_cells(described, setup.values), work) ||
      !has_gpu_driver()) {
    return std::nullopt;
  }
  // Several runs go side by side, on a thread each.
  const uint64_t rounds = (work.runs + setup.threads->size() - 1) / setup.threads->size();
  const double allowed = gpu_start_seconds / static_cast<double>(rounds);
  if (work.runs > 1) setup.threads = std::make_shared<ThreadPool>(1);
  std::atomic<bool> overdue = false;
  setup.backend = Backend::cpu;
  setup.cancel = &overdue;
  setup.log = [](LogLevel, const std::string&) {};

  auto trial =
      std::async(std::launch::async, [&] { return takes_less(allowed, model, setup, work); });
  overdue = trial.wait_for(std::chrono::duration<double>(allowed)) == std::future_status::timeout;
  try {
    if (trial.get()) return "so little work is done before a GPU would have started";
  } catch (const Error&) {
    return std::nullopt;  // the run itself will say what is wrong
  }
  return std::nullopt;
}

}  // namespace tessera::host
