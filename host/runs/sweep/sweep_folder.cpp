#include "host/runs/sweep/sweep_folder.hpp"

#include <fmt/core.h>

#include <cstring>

#include "host/catalog/spec/run_file.hpp"
#include "host/engine/loop/progress.hpp"
#include "host/runs/sweep/crash_guard.hpp"
#include "host/runs/sweep/figures.hpp"
#include "host/runs/sweep/mean_fields.hpp"
#include "host/runs/sweep/mean_series.hpp"

namespace tessera::host {
namespace {

// Left by another sweep, they would pass for this one's.
void remove_earlier_tables(const OutputFolder& folder) {
  std::error_code ignored;
  for (const char* name : {"runs.csv", "summary.csv", "summary.png", "series.csv", "series.png"}) {
    remove(folder / name, ignored);
  }
}

class SweepProgress {
 public:
  SweepProgress(uint64_t runs, uint64_t done) : runs_(runs), done_before_(done), done_(done) {}
  ~SweepProgress() { show_status_line(""); }

  void count(uint64_t updates) {
    constexpr double redraw_seconds = 0.1;
    ++done_;
    const double seconds = watch_.seconds();
    if (seconds - shown_at_ < redraw_seconds) return;
    shown_at_ = seconds;
    show_status_line(fmt::format(
        "{}  run {} of {}  {} updates/s  {} left", format_bar(static_cast<double>(done_) / runs_),
        done_, runs_, format_rate(static_cast<double>(updates) / seconds),
        format_duration(seconds / (done_ - done_before_) * static_cast<double>(runs_ - done_))));
  }

 private:
  uint64_t runs_;
  uint64_t done_before_;
  uint64_t done_;
  Stopwatch watch_;
  double shown_at_ = 0;
};

// Gives the first run that has not been tried since the command was given.
uint64_t record_crash(const SweepCrash& crash, const Sweep& sweep, Journal& journal) {
  const std::string cause =
      fmt::format("{} crashed ({})", sweep.spec().model, strsignal(crash.signal));
  if (!crash.run || *crash.run >= sweep.runs()) {
    warn(cause + "; going on one run at a time");
    return 0;
  }
  journal.append({*crash.run, 1, cause});
  return *crash.run + 1;
}

void do_runs(RunQueue& queue, const Sweep& sweep, const RunnerOptions& options, Cluster* cluster) {
  if (cluster != nullptr) return work_on_all_ranks(queue, sweep, options, *cluster);
  std::optional<CrashGuard> guard;
  if (!CrashGuard::earlier_crash()) {
    guard.emplace();
    return work_through(queue, sweep, options);
  }
  // Guarded only once a run can be blamed, so that every restart gets further.
  work_one_by_one(queue, sweep, options, [&](uint64_t run) {
    CrashGuard::blame(run);
    if (!guard) guard.emplace();
  });
}

SweepOutcome do_missing_runs(const Sweep& sweep, Journal& journal, const RunnerOptions& options,
                             Cluster* cluster) {
  SweepOutcome outcome{journal.done_count()};
  const std::optional<SweepCrash> crash = CrashGuard::earlier_crash();
  const uint64_t first_run = crash ? record_crash(*crash, sweep, journal) : 0;
  for (uint64_t run = 0; run < first_run; ++run) outcome.failed += journal.is_done(run) ? 0 : 1;
  SweepProgress progress(sweep.runs(), outcome.done_before + outcome.failed);
  const Stopwatch watch;
  const auto keep = [&](const RunResult& result) {
    journal.append(result);
    ++(result.failed() ? outcome.failed : outcome.done_now);
    outcome.updates += result.updates;
    progress.count(outcome.updates);
  };
  LocalQueue queue(
      {.runs = sweep.runs(),
       .missing = sweep.runs() - outcome.done_before,
       .is_done = [&](uint64_t run) { return run < first_run || journal.is_done(run); },
       .keep = keep,
       .interrupt = options.setup.cancel,
       .ranks = cluster != nullptr ? static_cast<unsigned>(cluster->place().size) : 1});
  if (outcome.done_before < sweep.runs()) do_runs(queue, sweep, options, cluster);
  outcome.seconds = watch.seconds();
  journal.sync();
  outcome.interrupted = outcome.done_before + outcome.done_now + outcome.failed < sweep.runs();
  return outcome;
}

}  // namespace

SweepOutcome run_sweep(const Sweep& sweep, const std::filesystem::path& folder, bool force,
                       const RunnerOptions& options, Cluster* cluster) {
  check_figure_kind(sweep);
  std::error_code ignored;
  const OutputFolder claimed(folder, force || exists(folder / Journal::file_name, ignored));
  claimed.require_free("summary.png");
  Journal journal(claimed / Journal::file_name, sweep.identity(), sweep.runs(),
                  force && !CrashGuard::earlier_crash());
  claimed.remove_abandoned_files();
  if (journal.is_new()) remove_earlier_tables(claimed);
  write_run_file(claimed / "run.toml", sweep.spec(), sweep.model().descriptor());

  SweepOutcome outcome = do_missing_runs(sweep, journal, options, cluster);
  if (outcome.interrupted) return outcome;
  const Summary summary = write_tables(sweep, journal, folder);
  if (summary.failed > 0) outcome.first_failure = journal.read(summary.first_failed);
  if (summary.failed == sweep.runs()) return outcome;
  if (!sweep.mean_fields().empty()) {
    RunnerOptions uninterrupted = options;
    uninterrupted.setup.cancel = nullptr;
    write_mean_fields(
        sweep, journal, [&](uint64_t run) { return make_run_alone(sweep, run, uninterrupted); },
        folder);
  }
  check_plotted(sweep, summary.observables);
  if (sweep.spec().every) write_mean_series(sweep, journal, summary, folder);
  write_summary_figure(sweep, summary, folder);
  return outcome;
}

}  // namespace tessera::host
