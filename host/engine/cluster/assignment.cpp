#include "host/engine/cluster/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "host/base/control_groups.hpp"
#include "host/base/memory.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/formats/text/file_hash.hpp"

namespace tessera::host {
namespace {

size_t gpu_count() { return std::max<size_t>(1, survey_gpus().names.size()); }

// The leader has probed the file, and the hash shows that this rank sees the same one.
LoadedModel load_same_model(const std::string& file, const std::string& sha256,
                            const RunSpec& spec) {
  if (file_sha256(file) == sha256) return load_unprobed(file, spec);
  throw failure(fmt::format("{} is not the file that rank 0 loaded", file));
}

}  // namespace

void add_values(Message& message, const Values& values) {
  message.add(uint64_t{values.size()});
  for (const Value& value : values)
    message.add(value.origin, value.integer, value.real, value.text);
}

Values read_values(MessageReader& message) {
  Values values(message.next<uint64_t>());
  for (Value& value : values) message.read(value.origin, value.integer, value.real, value.text);
  return values;
}

void add_assignment(Message& message, const LoadedModel& model, const Setup& setup) {
  const ModelDescriptor& descriptor = model.descriptor();
  message.add(std::filesystem::absolute(model.file()).string(), model.plugin_sha256(),
              descriptor.name, descriptor.source.file, descriptor.source.text);
  add_values(message, setup.values);
  message.add(uint64_t{setup.inputs.size()});
  for (const InputFile& input : setup.inputs) {
    message.add(input.field, input.file.string());
    for (const auto& option : input_options) message.add(input.*option.member);
  }
  // A pool of the default size stands for "all cores", which may be more on another rank.
  const unsigned threads = setup.threads->size() == ThreadPool().size() ? 0 : setup.threads->size();
  message.add(setup.seed, setup.replica, setup.backend, setup.device, setup.flags, threads);
}

Assignment read_assignment(MessageReader& message) {
  std::string file;
  std::string sha256;
  RunSpec spec;
  message.read(file, sha256, spec.model, spec.source.file, spec.source.text);
  Setup setup;
  setup.values = read_values(message);
  setup.inputs.resize(message.next<uint64_t>());
  for (InputFile& input : setup.inputs) {
    message.read(input.field);
    input.file = message.next<std::string>();
    for (const auto& option : input_options) message.read(input.*option.member);
  }
  message.read(setup.seed, setup.replica, setup.backend, setup.device, setup.flags);
  setup.threads = std::make_shared<ThreadPool>(message.next<unsigned>());
  return {load_same_model(file, sha256, spec), std::move(setup)};
}

Setup place_on_rank(Setup setup, const RankPlace& place) {
  if (setup.backend == Backend::cuda) {
    setup.device = static_cast<uint32_t>((setup.device + place.local_rank) % gpu_count());
  }
  const unsigned cores =
      std::max(1U, cores_within_quota(std::thread::hardware_concurrency()) / place.local_size);
  if (place.local_size > 1 && setup.threads->size() > cores) {
    setup.threads = std::make_shared<ThreadPool>(cores);
  }
  return setup;
}

uint64_t memory_share(const Setup& setup, const RankPlace& place) {
  if (setup.backend == Backend::cpu) return free_memory() / place.local_size;
  return gpu_free_memory(setup.device) / ((place.local_size + gpu_count() - 1) / gpu_count());
}

}  // namespace tessera::host
