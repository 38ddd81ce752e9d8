#include "host/engine/simulation/launch.hpp"

#include <fmt/format.h>

#include "host/engine/simulation/gpu.hpp"
#include "host/engine/simulation/small_work.hpp"
#include "host/engine/simulation/space_time.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::unique_ptr<Simulation> make_with(const SimulationMaker& make, const LoadedModel& model,
                                      const Setup& setup) {
  if (make) return make(model, setup);
  return std::make_unique<WholeSimulation>(model, setup);
}

// Empty if the GPU can be tried.
std::string why_no_gpu(const ModelDescriptor& model) {
  if (!model.supports(Backend::cuda)) return model.name + " was built without CUDA kernels";
  return survey_gpus().why_none;
}

}  // namespace

std::optional<Backend> parse_backend(std::string_view name) {
  const std::string word = lower_case(name);
  if (word == "auto") return std::nullopt;
  if (word == "cpu") return Backend::cpu;
  if (word == "cuda") return Backend::cuda;
  throw bad_input(
      fmt::format("there is no back end {}; choose from auto, cpu, cuda", excerpt(name)));
}

BackendChoice choose_backend(const ModelDescriptor& model, std::optional<Backend> wish,
                             uint32_t device) {
  const bool has_cpu = model.supports(Backend::cpu);
  if (wish == Backend::cpu) {
    if (!has_cpu) throw bad_input(model.name + " has no cpu back end");
    return {Backend::cpu, "as asked"};
  }
  if (const std::string reason = why_no_gpu(model); !reason.empty()) {
    if (wish || !has_cpu) throw bad_input("cannot use the cuda back end: " + reason);
    return {Backend::cpu, reason};
  }
  const std::vector<std::string>& names = survey_gpus().names;
  if (device >= names.size()) {
    throw bad_input(
        fmt::format("there is no GPU {}; --device must be 0 to {}", device, names.size() - 1));
  }
  return {Backend::cuda, fmt::format("found {} as device {}", names[device], device)};
}

std::unique_ptr<Simulation> launch(const LoadedModel& model, Setup setup,
                                   std::optional<Backend> wish, const SimulationMaker& make,
                                   std::optional<uint64_t> planned_steps) {
  const auto sooner =
      !wish && planned_steps ? why_cpu_is_sooner(model, setup, {*planned_steps}) : std::nullopt;
  BackendChoice choice = sooner ? BackendChoice{Backend::cpu, *sooner}
                                : choose_backend(model.descriptor(), wish, setup.device);
  setup.backend = choice.backend;
  std::unique_ptr<Simulation> simulation;
  try {
    simulation = make_with(make, model, setup);
  } catch (const PluginError& error) {
    const bool gpu_declined =
        choice.backend == Backend::cuda &&
        (error.status() == TESSERA_UNSUPPORTED || error.status() == TESSERA_OUT_OF_MEMORY);
    if (wish || !gpu_declined || !model.descriptor().supports(Backend::cpu)) throw;
    choice = {Backend::cpu, fmt::format("the GPU declined: {}", error.what())};
    setup.backend = choice.backend;
    simulation = make_with(make, model, setup);
  }
  if (!wish) {
    const std::string message =
        fmt::format("using {}: {}", to_string(choice.backend), choice.reason);
    setup.log ? setup.log(LogLevel::note, message) : note(message);
  }
  if (!setup.pictured || simulation->info().lattice != Lattice::line) return simulation;
  return with_space_time(std::move(simulation));
}

}  // namespace tessera::host
