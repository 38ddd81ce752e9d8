#include "host/runs/sweep/sweep_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/formats/text/words.hpp"
#include "host/runs/sweep/figures.hpp"
#include "host/runs/sweep/identity.hpp"
#include "host/runs/sweep/mean_fields.hpp"
#include "host/runs/sweep/mean_series.hpp"

namespace tessera::host {
namespace {

void begin_folder(OutputFolder& folder, const Sweep& sweep, const SweepRequest& request) {
  using Start = OutputFolder::Start;
  const bool holds_a_sweep =
      folder.manifest().is_sweep && folder.manifest().files.contains(journal_name);
  const std::optional<std::filesystem::path> unfinished = folder.unfinished(journal_name);
  Start start = Start::anew;
  if (!request.force || request.follows_a_crash()) {
    if (holds_a_sweep) start = Start::in_place;
    if (unfinished && Journal::belongs_to(*unfinished, sweep.identity())) start = Start::unfinished;
  }
  if (start == Start::anew && !request.force) folder.require_empty();
  if (start == Start::in_place && unfinished) {  // a refusal must come before that is dropped
    (void)Journal(folder.path() / journal_name, sweep.identity(), sweep.runs(), false);
  }
  folder.begin(start, sweep.spec().record);
  for (const char* name : {"runs.csv", "summary.csv", "summary.png"}) folder.require_free(name);
  for (const char* name : {"series.csv", "series.png"}) {
    if (sweep.spec().every) folder.require_free(name);
  }
  if (sweep.spec().sweep.keep_series) folder.require_free("run_series.csv");
  for (const Observable& observable : sweep.model().descriptor().observables) {
    if (observable.length > 0) folder.require_free(array_file_name(observable.name));
  }
  require_free_for_mean_fields(sweep, folder);
}

// Does again a few of the stored runs, from all over the grid. Gives the first that differs.
std::optional<uint64_t> first_run_to_differ(const Sweep& sweep, const Journal& journal,
                                            const RunnerOptions& options) {
  constexpr uint64_t most_repeats = 4;
  const uint64_t last = journal.done_count() - 1;
  std::set<uint64_t> chosen;
  for (uint64_t run = 0, seen = 0; run < sweep.runs(); ++run) {
    if (!journal.is_done(run)) continue;
    for (uint64_t repeat = 0; repeat < most_repeats; ++repeat) {
      if (seen == last * repeat / (most_repeats - 1)) chosen.insert(run);
    }
    ++seen;
  }
  std::set<uint64_t> unconfirmed = chosen;
  const auto compare = [&](const RunResult& now) {
    const RunResult then = journal.read(now.run);
    if (!now.failed() && now.hash == then.hash && now.steps == then.steps &&
        now.names == then.names && same_numbers(now.finals, then.finals) &&
        same_numbers(now.time_means, then.time_means)) {
      unconfirmed.erase(now.run);
    }
  };
  LocalQueue queue({.runs = sweep.runs(),
                    .missing = chosen.size(),
                    .is_done = [&](uint64_t run) { return !chosen.contains(run); },
                    .keep = compare,
                    .interrupt = options.setup.cancel});
  work_through(queue, sweep, options);
  if (options.setup.cancel != nullptr && *options.setup.cancel)
    throw failure("interrupted before any new run");
  return unconfirmed.empty() ? std::nullopt : std::optional(*unconfirmed.begin());
}

void check_plugin_of(const Journal& journal, const Sweep& sweep, const SweepRequest& request,
                     const RunnerOptions& options) {
  const std::string earlier = plugin_sha256_in(journal.identity());
  if (earlier == sweep.spec().record.plugin_sha256 || journal.done_count() == 0 ||
      request.follows_a_crash())
    return;
  const std::string changed = sweep.model().origin() + " has changed since this sweep began";
  if (request.allow_changed_plugin) return warn(changed + ", so the results may mix two models");
  if (const std::optional<uint64_t> run = first_run_to_differ(sweep, journal, options)) {
    throw bad_input(
        fmt::format("{}, and no longer repeats the run at {}; start afresh with --force, or mix "
                    "the two with --allow-changed-plugin",
                    changed, sweep.label_of(*run)));
  }
  if (!earlier.empty()) warn(changed + ", but repeats the stored runs that were tried");
}

// Gives the first run that has not been tried since the command was given.
uint64_t record_crash(const CrashWatch& crash, const Sweep& sweep, Journal& journal) {
  const std::string cause =
      fmt::format("{} crashed ({})", sweep.spec().model, strsignal(crash.earlier_signal));
  if (crash.earlier_in_flight < 0) {
    warn(cause + "; going on one run at a time");
    return 0;
  }
  const auto run = static_cast<uint64_t>(crash.earlier_in_flight);
  journal.append({run, 1, cause});
  return run + 1;
}

void do_runs(RunQueue& queue, const Sweep& sweep, const SweepRequest& request,
             const RunnerOptions& options) {
  const auto announce = [&](int64_t runs) {
    if (request.crashes != nullptr) request.crashes->in_flight = runs;
  };
  if (request.cluster != nullptr) {
    work_on_all_ranks(queue, sweep, options, *request.cluster);
  } else if (request.follows_a_crash()) {
    work_one_by_one(queue, sweep, options, announce);
  } else {
    announce(CrashWatch::several_runs);
    work_through(queue, sweep, options);
  }
  announce(CrashWatch::no_run);
}

SweepOutcome do_missing_runs(const Sweep& sweep, Journal& journal, const SweepRequest& request,
                             const RunnerOptions& options) {
  SweepOutcome outcome{journal.done_count()};
  const uint64_t first_run =
      request.follows_a_crash() ? record_crash(*request.crashes, sweep, journal) : 0;
  for (uint64_t run = 0; run < first_run; ++run) outcome.failed += journal.is_done(run) ? 0 : 1;
  const auto ended = [&] { return outcome.done_before + outcome.done_now + outcome.failed; };

  for (uint64_t run = 0; request.result && run < sweep.runs(); ++run) {
    if (journal.is_done(run)) request.result(journal.read(run));
  }

  const Stopwatch watch;
  const auto keep = [&](const RunResult& result) {
    journal.append(result);
    if (request.result) request.result(result);
    ++(result.failed() ? outcome.failed : outcome.done_now);
    outcome.updates += result.updates;
    outcome.seconds = watch.seconds();
    if (request.progress) request.progress(ended(), outcome);
  };
  LocalQueue queue(
      {.runs = sweep.runs(),
       .missing = sweep.runs() - outcome.done_before,
       .is_done = [&](uint64_t run) { return run < first_run || journal.is_done(run); },
       .keep = keep,
       .interrupt = options.setup.cancel,
       .ranks =
           request.cluster != nullptr ? static_cast<unsigned>(request.cluster->place().size) : 1});
  if (outcome.done_before < sweep.runs()) do_runs(queue, sweep, request, options);
  outcome.seconds = watch.seconds();
  journal.sync();
  outcome.interrupted = ended() < sweep.runs();
  return outcome;
}

void write_means(const Sweep& sweep, const Journal& journal, const Summary& summary,
                 RunnerOptions options, const OutputFolder& folder, bool figures) {
  options.setup.cancel = nullptr;
  if (!sweep.mean_fields().empty()) {
    write_mean_fields(
        sweep, journal, [&](uint64_t run) { return make_run_alone(sweep, run, options); }, folder,
        figures);
  }
  if (sweep.spec().every) write_mean_series(sweep, journal, summary, folder, figures);
  if (sweep.spec().sweep.keep_series) write_run_series(sweep, journal, summary, folder);
  if (summary.has_old_runs) {
    note(
        "runs stored by Tessera 1.0 have no `finished` and no array observables; --force runs them "
        "again");
  } else {
    write_mean_arrays(sweep, journal, folder);
  }
  if (figures) write_summary_figure(sweep, summary, folder);
}

void require_endings(const Sweep& sweep) {
  Ending worst = Ending::expected;
  for (uint64_t point = 0; point < sweep.grid().points() && worst != Ending::impossible; ++point) {
    if (const Ending ending = sweep.ending_at(point); ending != Ending::expected) worst = ending;
  }
  require_ending(sweep.model(), worst);
}

// Of a model that does not say, the runs that did finish show that it can.
void warn_of_cut_runs(const Sweep& sweep, const Summary& summary) {
  uint64_t cut = 0;
  for (uint64_t point = 0; point < sweep.grid().points(); ++point) {
    if (summary.unfinished[point] == 0) continue;
    const Ending ending = sweep.ending_at(point);
    if (ending == Ending::expected || (ending == Ending::unknown && summary.finished > 0))
      cut += summary.unfinished[point];
  }
  if (cut == 0) return;
  warn(
      fmt::format("the default of {} cut off {} of {} before the end (see `finished` in "
                  "runs.csv); give --steps N or --steps until-finished",
                  counted(sweep.steps(), "step"), cut, counted(sweep.runs(), "run")));
}

}  // namespace

SweepOutcome run_sweep(const Sweep& sweep, const SweepRequest& request, RunnerOptions options) {
  using Claim = OutputFolder::Claim;
  check_figure_kind(sweep);
  if (!request.follows_a_crash()) {
    for (const std::string& warning : sweep.warnings()) warn(warning);
    if (sweep.steps() == until_finished) require_endings(sweep);
  }
  OutputFolder folder(request.folder, request.force ? Claim::replace : Claim::go_on);
  begin_folder(folder, sweep, request);
  options.spool = folder.progress_file(journal_name);
  Journal journal(options.spool, sweep.identity(), sweep.runs(), false);
  check_plugin_of(journal, sweep, request, options);
  const auto publish = [&] { folder.publish(sweep.spec(), sweep.model().descriptor()); };
  if (journal.is_new() && !folder.is_replacing()) publish();

  SweepOutcome outcome = do_missing_runs(sweep, journal, request, options);
  outcome.kept_earlier = folder.is_replacing();
  if (outcome.interrupted) return outcome;
  const Summary summary = write_tables(sweep, journal, folder);
  if (summary.failed > 0) outcome.first_failure = journal.read(summary.first_failed);
  outcome.first_failure.series = {};
  const bool has_results = summary.failed < sweep.runs();
  if (!has_results && folder.is_replacing()) {
    folder.withdraw();
    return outcome;
  }
  if (has_results) write_means(sweep, journal, summary, options, folder, request.figures);
  publish();
  folder.remove_checkpoints_files();
  outcome.kept_earlier = false;
  if (sweep.has_default_steps()) warn_of_cut_runs(sweep, summary);
  if (has_results) check_plotted(sweep, summary.observables);
  return outcome;
}

}  // namespace tessera::host
