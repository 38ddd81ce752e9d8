#include "host/engine/bands/fitting.hpp"

#include <fmt/format.h>

#include "host/base/memory.hpp"
#include "host/engine/bands/banded_simulation.hpp"
#include "host/engine/simulation/whole_simulation.hpp"

namespace tessera::host {
namespace {

bool has_bands(const LoadedModel& model) { return model.extension<tessera_ext_bands>() != nullptr; }

std::unique_ptr<Simulation> make_unsliceable(const LoadedModel& model, const Setup& setup,
                                             const BandOptions& options) {
  const std::string& name = model.descriptor().name;
  if (options.cluster != nullptr) {
    throw bad_input(
        fmt::format("{} cannot be split over ranks: it lacks the {} extension. Run it without "
                    "mpirun, or share out replicas with `tessera sweep`",
                    name, TESSERA_EXT_BANDS));
  }
  auto whole = std::make_unique<WholeSimulation>(model, setup);
  const uint64_t bytes = whole->info().memory_bytes;
  if (!options.memory_limit) return whole;
  if (bytes == 0)
    warn(fmt::format("{} does not say what it holds: --memory-limit is unused", name));
  if (bytes <= *options.memory_limit) return whole;
  throw PluginError(TESSERA_OUT_OF_MEMORY,
                    fmt::format("{} needs {}, which is more than --memory-limit, and cannot be "
                                "sliced: it lacks the {} extension",
                                name, format_bytes(bytes), TESSERA_EXT_BANDS));
}

// Null where bands must serve instead.
std::unique_ptr<Simulation> make_whole(const LoadedModel& model, const Setup& setup,
                                       std::optional<uint64_t> limit) {
  try {
    auto whole = std::make_unique<WholeSimulation>(model, setup);
    if (!limit || whole->info().memory_bytes <= *limit) return whole;
  } catch (const PluginError& error) {
    if (error.status() != TESSERA_OUT_OF_MEMORY) throw;
    if (setup.backend == Backend::cpu && !limit) throw;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Simulation> make_fitting_simulation(const LoadedModel& model, const Setup& setup,
                                                    const BandOptions& options) {
  if (!has_bands(model)) return make_unsliceable(model, setup, options);
  std::unique_ptr<Instance> banded;
  bool may_fit = options.cluster == nullptr;
  Setup again = setup;
  again.log = [](LogLevel, const std::string&) {};  // the first instance has said it all
  if (may_fit && options.memory_limit) {
    // Only an instance knows the grid's size, and a banded one takes no memory to tell it.
    banded = make_banded_instance(model, setup, nullptr);
    may_fit = band_layout(*banded).working_bytes_per_row <=
              *options.memory_limit / banded->info().shape[0];
  }
  if (may_fit) {
    auto whole = make_whole(model, banded ? again : setup, options.memory_limit);
    if (whole) return whole;
  }
  if (!banded) banded = make_banded_instance(model, setup, options.cluster);
  return std::make_unique<BandedSimulation>(std::move(banded), setup, options);
}

}  // namespace tessera::host
