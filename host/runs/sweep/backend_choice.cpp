#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/small_work.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/runs/sweep/sweep_folder.hpp"

namespace tessera::host {
namespace {

Setup largest_setup(const Sweep& sweep, const Setup& base) {
  const ModelDescriptor& model = sweep.model().descriptor();
  Setup largest = sweep.setup_of(0, base);
  for (uint64_t run = sweep.replicas(); run < sweep.runs(); run += sweep.replicas()) {
    Setup setup = sweep.setup_of(run, base);
    if (stated_cells(model, setup.values) > stated_cells(model, largest.values))
      largest = std::move(setup);
  }
  return largest;
}

// An old driver, or a GPU for which there is no code, shows only when an instance is made.
std::optional<std::string> why_gpu_declines(const LoadedModel& model, const Setup& sweep_setup) {
  Setup setup{.values = default_values(model.descriptor()),
              .backend = Backend::cuda,
              .device = sweep_setup.device,
              .threads = sweep_setup.threads,
              .log = [](LogLevel, const std::string&) {}};
  try {
    const WholeSimulation trial(model, setup);
  } catch (const PluginError& error) {
    if (error.status() == TESSERA_UNSUPPORTED) return error.what();
  } catch (const Error&) {
    return std::nullopt;  // the model does not run on its defaults
  }
  return std::nullopt;
}

BackendChoice best_backend(const Sweep& sweep, const SweepRequest& request, const Setup& setup) {
  constexpr uint64_t most_small_points = 10000;
  const ModelDescriptor& model = sweep.model().descriptor();
  if (request.cluster == nullptr && sweep.grid().points() <= most_small_points) {
    const uint64_t steps = sweep.steps() == until_finished ? model.default_steps : sweep.steps();
    const auto sooner =
        why_cpu_is_sooner(sweep.model(), largest_setup(sweep, setup), {steps, sweep.runs()});
    if (sooner) return {Backend::cpu, *sooner};
  }
  BackendChoice choice = choose_backend(model, std::nullopt, setup.device);
  if (choice.backend == Backend::cpu || !model.supports(Backend::cpu)) return choice;
  const auto declined = why_gpu_declines(sweep.model(), setup);
  return declined ? BackendChoice{Backend::cpu, "the GPU declined: " + *declined} : choice;
}

}  // namespace

BackendChoice choose_sweep_backend(const Sweep& sweep, const SweepRequest& request,
                                   const Setup& setup, std::optional<Backend> wish) {
  // The trials run the plugin, which may be what crashed.
  if (wish || request.follows_a_crash())
    return choose_backend(sweep.model().descriptor(), wish, setup.device);
  CrashWatch unwatched;
  CrashWatch& crashes = request.crashes != nullptr ? *request.crashes : unwatched;
  crashes.in_flight = CrashWatch::several_runs;
  BackendChoice choice = best_backend(sweep, request, setup);
  crashes.in_flight = CrashWatch::no_run;
  return choice;
}

}  // namespace tessera::host
