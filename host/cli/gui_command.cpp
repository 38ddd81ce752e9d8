#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>

#include "host/base/process.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "host/worker/protocol/protocol.hpp"

namespace tessera::host {
namespace {

Options watched_spec_options() {
  Options options = spec_options();
  options.front() = {"MODEL", "", "A model's name, a model file, a run file or a result folder"};
  for (Option& option : options) {
    if (option.name == "--steps") option.help = "Pause at this step";
    if (option.name == "--every") option.help = "Plot the observables every N steps, at any speed";
  }
  return options;
}

std::optional<double> read_real(const Arguments& arguments, const std::string& name, double minimum,
                                double maximum) {
  const std::optional<std::string> typed = arguments.text(name);
  if (!typed) return std::nullopt;
  return parse_value({.name = name,
                      .default_value = {Origin::by_default},
                      .minimum = minimum,
                      .maximum = maximum},
                     *typed)
      .real;
}

void read_window_size(const Arguments& arguments, WindowLaunch& launch) {
  const std::optional<std::string> typed = arguments.text("--window");
  if (!typed) return;
  const size_t cross = lower_case(*typed).find('x');
  const uint64_t width = parse_count(typed->substr(0, cross)).value_or(0);
  const uint64_t height = parse_count(typed->substr(cross + 1)).value_or(0);
  if (cross == std::string::npos || width < 960 || height < 540 ||
      std::max(width, height) > 16384) {
    throw bad_input("--window takes WIDTHxHEIGHT from 960x540 to 16384x16384, not " +
                    excerpt(*typed));
  }
  launch.width = width;
  launch.height = height;
}

WindowLaunch read_launch(const Arguments& arguments) {
  WindowLaunch launch{.spec = read_spec(arguments)};
  const std::string named = arguments.text("MODEL").value_or("");
  std::error_code ignored;
  if (named != launch.spec.model && std::filesystem::is_directory(named, ignored)) {
    launch.result_folder = std::filesystem::absolute(named);
  }
  launch.has_only_a_name = !names_a_file(named) && !arguments.has("--preset") &&
                           !arguments.has("--set") && !arguments.has("--input") &&
                           !arguments.has("--changes");
  std::vector<std::string> flags{"--preset",  "--set",  "--input",
                                 "--changes", "--seed", "--replica"};
  for (const InputOption& option : input_options) flags.push_back(std::string("--") + option.key);
  for (const std::string& flag : flags) {
    if (!arguments.has(flag)) continue;
    // It is no longer the run that was recorded.
    launch.result_folder.clear();
    launch.spec.record = {};
  }
  launch.plugin_folders = plugin_folders(given_plugin_folders(arguments), own_installation());
  if (const std::optional<Backend> backend = read_backend(arguments)) {
    launch.worker.backend = to_string(*backend);
  }
  launch.worker.device = read_device(arguments);
  launch.worker.threads = read_threads(arguments);
  launch.worker.memory_limit = read_memory_limit(arguments);
  launch.worker.snapshot_budget =
      read_size(arguments, "--snapshot-memory").value_or(launch.worker.snapshot_budget);
  launch.paused = arguments.has("--paused");
  launch.speed =
      arguments.text("--speed") == "unlimited" ? 0 : read_real(arguments, "--speed", 1, 1e9);
  launch.scale = read_real(arguments, "--scale", 0.5, 4).value_or(0);
  read_window_size(arguments, launch);
  return launch;
}

// What can be refused is refused here, where the user typed it.
void check_spec(const Arguments& arguments, const RunSpec& spec) {
  if (!spec.source.empty()) {
    (void)resolve_values(read_model_of(arguments, spec).descriptor(), spec.preset, spec.parameters);
  } else if (!spec.model.empty()) {
    const Catalog catalog = read_catalog(arguments, spec.model);
    (void)resolve_values(catalog.find(spec.model).model, spec.preset, spec.parameters);
  } else if (!spec.preset.empty() || !spec.parameters.empty() || !spec.inputs.empty()) {
    throw bad_input("--preset, --set and --input need a MODEL; `tessera list` shows them");
  }
}

int open_window(const Arguments& arguments) {
  const WindowLaunch launch = read_launch(arguments);
  check_spec(arguments, launch.spec);
  const std::filesystem::path program = own_installation().window();
  if (!exists(program)) {
    throw failure(
        "this build has no window: it needs GLFW and Dear ImGui (scripts/packages.txt). "
        "`tessera run MODEL --out DIR` needs neither");
  }
  const std::vector<uint8_t> bytes = encode_launch(launch);
  const FileHandle file(memfd_create("launch", 0));
  if (write_all(file, std::as_bytes(std::span(bytes))) &&
      dup2(file.get(), inherited_descriptor) >= 0) {
    if (file.get() != inherited_descriptor) fcntl(file.get(), F_SETFD, FD_CLOEXEC);
    execl(program.c_str(), program.c_str(), launch_argument, nullptr);
  }
  throw failure(fmt::format("cannot start {}: {}", program.string(), std::strerror(errno)));
}

}  // namespace

Subcommand gui_command() {
  const Options own{
      memory_limit_option(),
      {"--snapshot-memory", "SIZE", "Memory for going back in time (default: 1G)"},
      {"--paused", "", "Start paused"},
      {"--speed", "N|unlimited", "Steps a second (default: what suits the model)"},
      {"--window", "WIDTHxHEIGHT", "The window's size in pixels"},
      {"--scale", "FACTOR", "The size of text and controls (default: the screen's)"},
  };
  return {"gui", "Watch and steer a model in a window",
          watched_spec_options() + machine_options() + own, open_window};
}

}  // namespace tessera::host
