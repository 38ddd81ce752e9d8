#include "host/cli/run_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/cli/interrupt.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/run_report.hpp"
#include "host/engine/cluster/cluster.hpp"
#include "host/results/video_recorder.hpp"
#include "host/runs/run.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t default_video_frames = 300;

void check_schedule(const RunSpec& spec, uint64_t steps, const Arguments& arguments) {
  if (spec.average_from > steps) {
    throw bad_input(fmt::format("--average-from {} lies beyond the run's {} steps",
                                spec.average_from.value_or(0), steps));
  }
  if (arguments.has("--frames") && !arguments.has("--out") && !arguments.has("--video")) {
    warn("--frames stores nothing without --out or --video");
  }
  if (spec.sweep.has_points()) note("[sweep] is left to 'tessera sweep'; this is a single run");
}

std::unique_ptr<VideoRecorder> open_video(const Arguments& arguments, const RunSpec& spec,
                                          uint64_t steps) {
  const auto file = arguments.text("--video");
  if (!file) return nullptr;
  std::error_code ignored;
  if (!arguments.has("--force") && std::filesystem::exists(*file, ignored)) {
    throw bad_input(fmt::format("{} already exists; add --force to replace it", *file));
  }
  return std::make_unique<VideoRecorder>(
      *file, spec.frames.value_or(std::max<uint64_t>(1, steps / default_video_frames)), steps,
      Slice::parse(spec.slice));
}

Machine read_machine(const Arguments& arguments) {
  return {.backend = read_backend(arguments),
          .device = read_device(arguments),
          .memory_limit = read_memory_limit(arguments),
          .cluster = Cluster::current(),
          .threads = std::make_shared<ThreadPool>(read_threads(arguments))};
}

std::string what_was_kept(const RunRequest& request, const Simulation& simulation) {
  if (request.folder == nullptr) return "";
  const bool resumable = simulation.model().offers(TESSERA_EXT_STATE);
  return "; the results so far were written" +
         (resumable
              ? fmt::format(", and `tessera resume {}` goes on", request.folder->path().string())
              : "");
}

int run_model(const Arguments& arguments) {
  using Claim = OutputFolder::Claim;
  RunRequest request{read_spec(arguments), nullptr, arguments.number("--checkpoint-every", 1)};
  std::optional<OutputFolder>
      folder;  // claimed before the model is made, so a refusal comes at once
  if (const auto path = arguments.text("--out")) {
    request.folder =
        &folder.emplace(*path, arguments.has("--force") ? Claim::replace : Claim::empty);
  } else if (request.checkpoint_interval) {
    throw bad_input("--checkpoint-every needs --out DIR for the checkpoints");
  }
  return carry_out_run(arguments, request);
}

}  // namespace

Options long_run_options() {
  return machine_options() +
         Options{{"--checkpoint-every", "N", "Also write a checkpoint every N steps"},
                 memory_limit_option(),
                 json_option()};
}

int carry_out_run(const Arguments& arguments, const RunRequest& request) {
  const RunSpec& spec = request.spec;
  Machine machine = read_machine(arguments);
  const LoadedModel model = read_model_of(arguments, spec);
  const uint64_t steps = spec.steps.value_or(model.descriptor().default_steps);
  const uint64_t likely_steps = steps == until_finished ? model.descriptor().default_steps : steps;
  check_schedule(spec, steps, arguments);
  machine.interrupt = &catch_interrupts();
  const std::unique_ptr<VideoRecorder> video = open_video(arguments, spec, likely_steps);

  machine.planned_steps = likely_steps;
  machine.pictured = request.folder != nullptr || video;
  Run run(model, spec, machine);
  if (request.checkpoint != nullptr) {
    run.restore(*request.checkpoint, arguments.has("--allow-changed-plugin"));
  } else {
    run.warn_of_differences(spec.record);
  }
  ProgressBar progress(run.simulation(), steps);
  run.watch(progress);
  if (request.folder != nullptr) {
    request.folder->watch_writing(std::bind_front(&ProgressBar::show_writing, &progress));
    run.record(*request.folder, request.checkpoint_interval, request.checkpoint);
  }
  if (video) run.watch(*video);

  const RunOutcome outcome = run.finish();
  print_outcome(run.simulation(), outcome, run.average(), spec.triggers, arguments.has("--json"));
  if (request.folder != nullptr && !arguments.has("--json")) {
    fmt::print("\nThe results are in {}\n", request.folder->path().string());
  }
  if (!outcome.interrupted) return 0;
  throw failure(fmt::format("interrupted at step {}{}{}", outcome.steps,
                            steps == until_finished ? "" : fmt::format(" of {}", steps),
                            what_was_kept(request, run.simulation())));
}

Subcommand run_command() {
  const Options own{
      {"--frames", "N", "Store the fields every N steps, not only at the end"},
      {"--video", "FILE", "Film the run (.mp4, .webm, .gif, ...)"},
  };
  return {"run", "Run a model, or a run file",
          spec_options() + output_options() + own + long_run_options(), run_model};
}

}  // namespace tessera::host
