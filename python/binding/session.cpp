#include "python/binding/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "host/base/timing.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/results/result_writer.hpp"
#include "host/runs/sweep/sweep_folder.hpp"

namespace tessera::python {
namespace {

bool reads_files(const Simulation& simulation) {
  const std::vector<Parameter>& parameters = simulation.model().parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].is_file() && !simulation.info().values[index].text.empty()) return true;
  }
  return !simulation.instance().setup().inputs.empty();
}

// A record spells out the default, which would have the observables worked out at every step.
RunSpec without_default_rows(RunSpec spec) {
  if (spec.every == default_every) spec.every.reset();
  return spec;
}

}  // namespace

Job::Job(const std::string& backend, uint32_t device, unsigned threads,
         std::optional<uint64_t> memory_limit)
    : machine{.backend = parse_backend(backend),
              .device = device,
              .memory_limit = memory_limit,
              .threads = std::make_shared<ThreadPool>(threads)} {
  machine.interrupt = &interrupt;
}

uint64_t Series::next_row(uint64_t step) const {
  return every ? next_multiple(step, *every) : never;
}

void Series::take_row(uint64_t step, std::span<const double> scalars) {
  const size_t width = 1 + scalars.size();
  if (ends_at(step, width)) rows.resize(rows.size() - width);
  rows.push_back(static_cast<double>(step));
  rows.insert(rows.end(), scalars.begin(), scalars.end());
}

Session::Session(const LoadedModel& model, const RunSpec& spec, Job& job)
    : run_(std::make_unique<Run>(model, without_default_rows(spec), job.machine)),
      process_(getpid()) {
  run_->warn_of_differences(spec.record);
  // Files are hashed while they are still those that were read. Without any, that can wait.
  if (reads_files(run_->simulation())) (void)run_->recorded_spec();
  run_->watch(series_);
  run_->watch(job);
}

Session::Session(const LoadedModel& model, const Checkpoint& checkpoint, Job& job,
                 bool allow_changed_plugin)
    : run_(std::make_unique<Run>(model, without_default_rows(checkpoint.spec()), job.machine)),
      process_(getpid()) {
  run_->restore(checkpoint, allow_changed_plugin);
  checkpoint.replay_series(run_->simulation().info().scalar_observables().size(),
                           std::bind_front(&Series::take_row, &series_));
  run_->watch(series_);
  run_->watch(job);
}

// In the child of a fork, a model would wait for threads that only the parent has.
Session::~Session() {
  if (process_ == getpid()) return;
  [[maybe_unused]] const Run* const abandoned = run_.release();
}

uint64_t Session::steps_done() {
  const std::lock_guard lock(mutex_);
  return run_->steps_done();
}

std::vector<double> Session::rows_from(size_t first_value) {
  const std::lock_guard lock(mutex_);
  return {series_.rows.begin() + std::min(first_value, series_.rows.size()), series_.rows.end()};
}

bool Session::advance(uint64_t target, double seconds) {
  return use([&](Run& run, Series&) {
    const Stopwatch watch;
    run.advance(0);  // forgets an earlier interruption
    bool is_late = false;
    while (!is_late && run.loop().take_chunk(target)) is_late = watch.seconds() > seconds;
    run.advance(0);  // reports a divergence
    return !is_late;
  });
}

void run_into(const std::filesystem::path& folder, bool overwrite, const LoadedModel& model,
              const RunSpec& spec, Job& job, std::optional<uint64_t> checkpoint_interval) {
  using Claim = OutputFolder::Claim;
  OutputFolder claimed(folder, overwrite ? Claim::replace : Claim::empty);
  const uint64_t usual_steps = model.descriptor().default_steps;
  job.total = spec.steps.value_or(usual_steps);
  if (spec.average_from > job.total.load())
    throw bad_input("average_from lies beyond the last step");
  job.machine.planned_steps = job.total == until_finished ? usual_steps : job.total.load();
  Run run(model, spec, job.machine);
  run.warn_of_differences(spec.record);
  run.watch(job);
  run.record(claimed, checkpoint_interval);
  (void)run.finish();
}

void sweep_into(const std::filesystem::path& folder, bool overwrite, const LoadedModel& model,
                const RunSpec& spec, Job& job, bool figures, bool allow_changed_plugin) {
  const Sweep sweep(model, spec);
  job.total = sweep.runs();
  SweepRequest request{folder, overwrite, allow_changed_plugin};
  request.figures = figures;
  request.progress = [&](uint64_t ended, const SweepOutcome&) { job.done = ended; };

  const Machine& machine = job.machine;
  RunnerOptions options{make_setup(model.descriptor(), spec), !machine.backend,
                        machine.memory_limit};
  options.setup.threads = machine.threads;
  options.setup.device = machine.device;
  const BackendChoice choice = choose_sweep_backend(sweep, request, options.setup, machine.backend);
  if (!machine.backend) note(fmt::format("using {}: {}", to_string(choice.backend), choice.reason));
  options.setup.backend = choice.backend;
  options.setup.cancel = machine.interrupt;

  const SweepOutcome outcome = run_sweep(sweep, request, options);
  if (outcome.interrupted || outcome.failed == 0) return;
  const RunResult& first = outcome.first_failure;
  const std::string message =
      fmt::format("{} of {} runs failed, the first at {}: {}", outcome.failed, sweep.runs(),
                  sweep.label_of(first.run), first.error);
  if (outcome.failed < sweep.runs()) return warn(message);
  throw first.exit_status == 2 ? bad_input(message) : failure(message);
}

}  // namespace tessera::python
