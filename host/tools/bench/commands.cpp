#include "host/tools/bench/commands.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "host/base/process.hpp"
#include "host/catalog/model/json.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"

namespace tessera::host {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "tessera-bench-XXXXXX") {
    if (mkdtemp(path_.data()) != nullptr) return;
    throw failure(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Command run_command_of(const LoadedModel& model, const Workload& workload, const Setup& setup) {
  Command command;
  const auto add = [&](std::initializer_list<std::string> words) {
    command.arguments.insert(command.arguments.end(), words);
  };
  if (workload.ranks > 1) {
    if (!find_program("mpirun")) throw PluginError(TESSERA_UNSUPPORTED, "mpirun is not installed");
    add({"mpirun", "-n", std::to_string(workload.ranks)});
  }
  const ModelDescriptor& described = model.descriptor();
  add({own_installation().program(), "run",
       described.source.empty() ? described.name : described.source.file, "--json"});
  add({"--plugins", absolute(model.file()).parent_path()});
  add({"--steps", std::to_string(workload.lead_steps + workload.steps)});
  add({"--backend", to_string(setup.backend), "--device", std::to_string(setup.device)});
  add({"--threads", std::to_string(setup.threads->size())});
  for (const Setting& setting : workload.settings)
    add({"--set", setting.name + "=" + setting.value});
  if (workload.memory_limit) add({"--memory-limit", std::to_string(*workload.memory_limit)});
  return command;
}

}  // namespace

Measurement measure_command(const LoadedModel& model, const Workload& workload,
                            const Setup& setup) {
  const Command plain_command = run_command_of(model, workload, setup);
  Measurement measurement{.updates_per_step =
                              WholeSimulation(model, setup).info().updates_per_step};
  measurement.seconds = median_of(workload.timings, [&] {
    const ScratchFolder folder;
    Command command = plain_command;
    if (workload.writes_results)
      command.arguments.insert(command.arguments.end(), {"--out", folder.path()});
    const Stopwatch watch;
    const ProcessResult result = run_process(command, Seconds(3600));
    const double whole_seconds = watch.seconds();
    const Json report = Json::parse(result.output, nullptr, false);
    if (!result.succeeded() || !report.is_object()) {
      throw failure(
          fmt::format("{} {}: {}", command.arguments[0], result.ending(), trim(result.errors)));
    }
    measurement.steps = report.at("steps");
    measurement.hash = std::stoull(report.at("state_hash").get<std::string>(), nullptr, 16);
    return workload.whole_command ? whole_seconds : report.at("seconds").get<double>();
  });
  return measurement;
}

}  // namespace tessera::host
