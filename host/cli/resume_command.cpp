#include <fmt/format.h>

#include "host/catalog/spec/run_file.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_command.hpp"
#include "host/cli/run_options.hpp"

namespace tessera::host {
namespace {

std::filesystem::path resumed_folder(const std::filesystem::path& given) {
  std::error_code ignored;
  if (given.filename() == checkpoint_name && !is_directory(given, ignored)) {
    return given.has_parent_path() ? given.parent_path() : ".";
  }
  if (!is_directory(given, ignored)) {
    throw bad_input(fmt::format("{} is not a folder; give the --out of a run", given.string()));
  }
  return given;
}

// That of the latest run, unless the file itself was named.
std::filesystem::path resumed_checkpoint(const OutputFolder& folder, bool by_name) {
  const std::filesystem::path& path = folder.path();
  if (const auto unfinished = folder.unfinished(checkpoint_name); unfinished && !by_name) {
    note(fmt::format("going on with the run that is to replace the results in {}", path.string()));
    return *unfinished;
  }
  if (folder.manifest().is_sweep) {
    throw bad_input(fmt::format("{0} holds a sweep; continue it with: tessera sweep {1} --out {0}",
                                path.string(), (path / record_name).string()));
  }
  return path / checkpoint_name;
}

int resume_run(const Arguments& arguments) {
  const std::filesystem::path given = arguments.text("DIR").value_or("");
  OutputFolder folder(resumed_folder(given), OutputFolder::Claim::go_on);
  const Checkpoint checkpoint(resumed_checkpoint(folder, folder.path() != given));
  const CheckpointHeader& header = checkpoint.header();
  RunRequest request{checkpoint.spec(), &folder, arguments.number("--checkpoint-every", 1),
                     &checkpoint};
  if (!request.checkpoint_interval && header.interval != 0) {
    request.checkpoint_interval = header.interval;
  }
  if (arguments.has("--steps")) request.spec.steps = read_steps(arguments);
  request.spec.slice = arguments.text("--slice").value_or(request.spec.slice);
  if (request.spec.steps < header.step) {
    throw bad_input(
        fmt::format("--steps is the total, and the run is at step {} already", header.step));
  }
  return carry_out_run(arguments, request);
}

}  // namespace

Subcommand resume_command() {
  const Options own{
      {"DIR", "", "The folder of an earlier run", Option::Count::required},
      {"--steps", "N", "The total number of steps, or until-finished (default: the run's own)"},
      slice_option(),
      changed_plugin_option(),
  };
  return {"resume", "Continue a run from its checkpoint", own + long_run_options(), resume_run};
}

}  // namespace tessera::host
