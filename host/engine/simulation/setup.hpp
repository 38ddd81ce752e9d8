#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "host/base/log.hpp"
#include "host/catalog/model/descriptors.hpp"
#include "host/catalog/spec/run_spec.hpp"
#include "host/engine/simulation/input_cache.hpp"
#include "host/engine/simulation/thread_pool.hpp"

namespace tessera::host {

/// All that an instance is made from. Copies share their threads and decoded inputs.
struct Setup {
  Values values;
  std::vector<InputFile> inputs;
  uint64_t seed = 1;
  uint64_t replica = 0;
  Backend backend = Backend::cpu;
  uint32_t device = 0;
  uint32_t flags = 0;     ///< TESSERA_SETUP_*
  bool pictured = false;  ///< whether a line must keep its past

  std::shared_ptr<ThreadPool> threads = std::make_shared<ThreadPool>();
  std::shared_ptr<InputCache> cache = std::make_shared<InputCache>();
  const std::atomic<bool>* cancel = nullptr;  ///< while true, long calls return early
  LogSink log;                                ///< for the plugin's messages; empty for host::log
};

/// The spec's checked values, inputs, seed and replica, on the CPU with all cores.
[[nodiscard]] Setup make_setup(const ModelDescriptor& model, const RunSpec& spec);

/// What results take over from the files that an instance read.
struct Provenance {
  std::optional<Georeference> georeference;  ///< of the first input that has one
  std::shared_ptr<const Graph> graph;        ///< for its nodes' ids; may be null
};

}  // namespace tessera::host
