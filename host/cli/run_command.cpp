#include "host/cli/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/run_report.hpp"
#include "host/engine/bands/fitting.hpp"
#include "host/engine/loop/interrupt.hpp"
#include "host/engine/loop/progress.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/results/checkpoint/checkpointer.hpp"
#include "host/results/result_writer.hpp"
#include "host/results/video_recorder.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t default_video_frames = 300;

template <typename Type>
Type* or_null(std::optional<Type>& held) {
  return held ? &*held : nullptr;
}

void check_schedule(const RunSpec& spec, uint64_t steps, const Arguments& arguments) {
  if (spec.average_from > steps) {
    throw bad_input(fmt::format("--average-from {} lies beyond the run's {} steps",
                                spec.average_from.value_or(0), steps));
  }
  if (arguments.has("--frames") && !arguments.has("--out") && !arguments.has("--video")) {
    warn("--frames stores nothing without --out or --video");
  }
  if (!spec.sweep.vary.empty()) note("[sweep] is left to 'tessera sweep'; this is a single run");
}

// The files of a run. They are claimed before the model is made, so that a refusal comes at once.
struct RunOutputs {
  RunOutputs(const Arguments& arguments, const RunRequest& request, uint64_t steps) {
    const bool force = request.overwrite;
    if (request.folder) folder.emplace(*request.folder, force).remove_abandoned_files();
    const auto file = arguments.text("--video");
    if (!file) return;
    std::error_code ignored;
    if (!force && std::filesystem::exists(*file, ignored)) {
      throw bad_input(fmt::format("{} already exists; add --force to replace it", *file));
    }
    video.emplace(*file,
                  request.spec.frames.value_or(std::max<uint64_t>(1, steps / default_video_frames)),
                  steps);
  }

  std::optional<OutputFolder> folder;
  std::optional<VideoRecorder> video;
};

// Also brings the simulation to the checkpoint, if there is one.
RunSpec recorded_spec(const RunRequest& request, Simulation& simulation) {
  RunSpec resolved = resolved_spec(request.spec, simulation.model(), simulation.info().values);
  if (request.checkpoint != nullptr) request.checkpoint->restore(simulation, resolved.record);
  for (const std::string& difference : differences(request.spec.record, resolved.record)) {
    warn(difference + ", so the results may differ");
  }
  return resolved;
}

SimulationMaker fitting_maker(const Arguments& arguments) {
  const BandOptions options{read_memory_limit(arguments), Cluster::current()};
  return [options](const LoadedModel& model, const Setup& setup) {
    return make_fitting_simulation(model, setup, options);
  };
}

std::vector<Moments> averages_so_far(const RunRequest& request, const Simulation& simulation) {
  if (request.checkpoint != nullptr) return request.checkpoint->averages();
  return std::vector<Moments>(simulation.info().scalar_observables().size());
}

std::string what_was_kept(const RunRequest& request, const Simulation& simulation) {
  if (!request.folder) return "";
  const bool resumable = simulation.model().offers(TESSERA_EXT_STATE);
  return "; the results so far were written" +
         (resumable ? fmt::format(", and `tessera resume {}` goes on", *request.folder) : "");
}

int run_model(const Arguments& arguments) {
  const RunRequest request{read_spec(arguments), arguments.text("--out"), arguments.has("--force"),
                           arguments.number("--checkpoint-every", 1)};
  if (request.checkpoint_interval && !request.folder) {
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
  RunSpec spec = request.spec;
  const std::optional<Backend> backend = read_backend(arguments);
  const LoadedModel model = load_model(read_catalog(arguments).find(spec.model));
  Setup setup = read_setup(arguments, model.descriptor(), spec);
  RunPlan plan{spec.steps.value_or(model.descriptor().default_steps), spec.changes};
  plan.check_every = spec.every;
  check_schedule(spec, plan.steps, arguments);

  setup.cancel = plan.interrupt = &catch_interrupts();
  RunOutputs outputs(arguments, request, plan.steps);
  setup.pictured = outputs.folder || outputs.video;
  const std::unique_ptr<Simulation> simulation =
      launch(model, setup, backend, fitting_maker(arguments));
  const bool is_repeat = !spec.record.sha256.empty() || !spec.record.plugin_version.empty();
  if (outputs.folder || is_repeat) spec = recorded_spec(request, *simulation);

  std::optional<TimeAverage> average;
  if (spec.average_from) average.emplace(*spec.average_from, averages_so_far(request, *simulation));
  std::optional<ResultWriter> results;
  std::optional<Checkpointer> keeper;
  if (outputs.folder) {
    keeper.emplace(*outputs.folder, *simulation, spec, request.checkpoint_interval,
                   results.emplace(*outputs.folder, *simulation, spec, or_null(average)),
                   or_null(average));
    plan.resumed = request.checkpoint != nullptr;
    if (plan.resumed) keeper->continue_from(*request.checkpoint, *simulation);
  }
  ProgressBar progress(*simulation, plan.steps);
  plan.observers = {&progress, or_null(average), or_null(keeper), or_null(outputs.video)};
  std::erase(plan.observers, nullptr);

  const RunOutcome outcome = run_loop(*simulation, plan);
  print_outcome(*simulation, outcome, or_null(average), arguments.has("--json"));
  if (outputs.folder && !arguments.has("--json")) {
    fmt::print("\nThe results are in {}\n", outputs.folder->path().string());
  }
  if (!outcome.interrupted) return 0;
  throw failure(fmt::format("interrupted at step {} of {}{}", outcome.steps, plan.steps,
                            what_was_kept(request, *simulation)));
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
