#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/run_options.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/console.hpp"
#include "host/front/location.hpp"
#include "host/tools/bench/at_scale.hpp"
#include "host/tools/bench/report.hpp"

namespace tessera::host {
namespace {

struct BenchJob {
  LoadedModel model;
  Workload workload;
  Setup setup;
};

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::vector<LoadedModel> benched_models(const Arguments& arguments) {
  std::vector<LoadedModel> models;
  for (const std::string& name : arguments.all("MODEL"))
    models.push_back(read_model_of(arguments, spec_named(name)));
  if (arguments.has("MODEL")) return models;
  const Catalog catalog = read_catalog(arguments);
  for (const CatalogEntry& entry : catalog.models) {
    if (entry.model.source.empty()) models.push_back(load_model(entry, own_installation()));
  }
  return models;
}

BenchJob make_job(const LoadedModel& model, Workload workload, const Arguments& arguments) {
  for (const std::string& text : arguments.all("--set")) {
    workload.settings.push_back(parse_setting(text, "--set"));
  }
  workload.timings = static_cast<unsigned>(
      std::min<uint64_t>(arguments.number("--timings", 1).value_or(usual_timings), 1000));
  Setup setup = read_setup(arguments, model.descriptor(), {.parameters = workload.settings});
  setup.backend = workload.backend;
  setup.log = [](LogLevel, const std::string&) {};
  return {model, std::move(workload), std::move(setup)};
}

// All are made before any is timed, so that a mistake in the flags costs no waiting.
std::vector<BenchJob> chosen_jobs(const Arguments& arguments) {
  const std::optional<Backend> wish = read_backend(arguments);
  const std::vector<std::string> only = arguments.all("--only");
  std::vector<std::string> names;
  std::vector<BenchJob> jobs;
  for (const LoadedModel& model : benched_models(arguments)) {
    for (const Workload& workload : workloads_of(model)) {
      if (wish && workload.backend != wish) continue;
      if (std::ranges::count(names, workload.name) == 0) names.push_back(workload.name);
      const auto picks = [&](const std::string& pattern) {
        return matches(pattern, workload.name);
      };
      if (only.empty() || std::any_of(only.begin(), only.end(), picks))
        jobs.push_back(make_job(model, workload, arguments));
    }
  }
  for (const std::string& name : only) {
    if (std::any_of(names.begin(), names.end(), std::bind_front(matches, name))) continue;
    throw bad_input(
        fmt::format("there is no workload {}; {}", excerpt(name), suggest(name, names)));
  }
  if (jobs.empty()) throw bad_input("there is no workload for these models on this back end");
  return jobs;
}

// Empty if the job's back end can be used. With --backend, one that cannot is an error.
std::string why_not_here(const BenchJob& job, bool was_asked_for) {
  if (job.workload.backend == Backend::cpu) return {};
  const BackendChoice choice =
      choose_backend(job.model.descriptor(),
                     was_asked_for ? std::optional(Backend::cuda) : std::nullopt, job.setup.device);
  return choice.backend == Backend::cuda ? "" : choice.reason;
}

// What does not fit this machine is a remark; anything else is a failure.
void attempt(BenchRow& row, const std::function<void()>& work) {
  try {
    work();
  } catch (const PluginError& error) {
    row.remark = error.what();
    row.failed = error.status() != TESSERA_OUT_OF_MEMORY && error.status() != TESSERA_UNSUPPORTED;
  } catch (const Error& error) {
    row.remark = error.what();
    row.failed = true;
  }
}

void add_remark(BenchRow& row, const std::string& remark) {
  row.remark += (row.remark.empty() ? "" : "; ") + remark;
}

void compare_with_baseline(const BenchJob& job, Setup setup, const Measurement& measurement,
                           BenchRow& row) {
  const std::optional<Workload> baseline = baseline_of(job.model, job.workload);
  if (!baseline) return;
  setup.values = resolve_values(job.model.descriptor(), {}, baseline->settings);
  const double share = measurement.updates_per_second() /
                       measure_at_scale(job.model, *baseline, setup).updates_per_second();
  row.share_of_baseline = share;
  add_remark(row, fmt::format("{:.0f}% of {}", 100 * share, baseline->name));
}

void time_job(const BenchJob& job, const std::vector<unsigned>& thread_counts,
              BenchReport& report) {
  std::optional<uint64_t> plain;
  for (const unsigned threads : thread_counts) {
    BenchRow row{job.model.descriptor().name, job.workload, threads};
    show_status_line(fmt::format("timing {}, {}", row.model, job.workload.name));
    Setup setup = job.setup;
    setup.threads = std::make_shared<ThreadPool>(threads);
    attempt(row, [&] {
      const Measurement measurement = measure_at_scale(job.model, job.workload, setup);
      if (measurement.steps < job.workload.steps) {
        row.remark = fmt::format("it finished after {} timed steps", measurement.steps);
      }
      if (measurement.steps == 0) return;
      row.measurement = measurement;
      if (row.remark.empty()) row.remark = measurement.kernels;
      show_status_line(fmt::format("checking {}, {}", row.model, job.workload.name));
      const std::optional<Workload> part = part_to_check(job.workload, measurement);
      if (part) add_remark(row, fmt::format("hashes compared after {} steps", part->steps));
      if (!plain) plain = plain_hash_at_scale(job.model, part.value_or(job.workload), job.setup);
      row.equals_plain =
          plain == (part ? measure_at_scale(job.model, *part, setup) : measurement).hash;
      compare_with_baseline(job, setup, measurement, row);
    });
    report.add(std::move(row));
  }
}

int bench_models(const Arguments& arguments) {
  const std::vector<BenchJob> jobs = chosen_jobs(arguments);
  const bool backend_given = read_backend(arguments).has_value();
  BenchReport report(arguments.has("--json"), jobs.front().setup.device);
  for (const BenchJob& job : jobs) {
    if (why_not_here(job, backend_given).empty()) report.bandwidth(job.workload.backend);
  }
  for (const BenchJob& job : jobs) {
    if (const std::string reason = why_not_here(job, backend_given); !reason.empty()) {
      report.add(
          {.model = job.model.descriptor().name, .workload = job.workload, .remark = reason});
    } else if (job.workload.backend == Backend::cpu && !arguments.has("--threads")) {
      time_job(job, {1, 2}, report);
    } else {
      time_job(job, {job.setup.threads->size()}, report);
    }
  }
  report.finish();
  return 0;
}

}  // namespace

Subcommand bench_command() {
  using Count = Option::Count;
  const Options options{
      {"MODEL", "", "The models or model files to time (default: all plugins' models)",
       Count::repeated},
      {"--only", "NAME", "Time only the workloads of this name, in which * is any text",
       Count::repeated},
      {"--timings", "N", "Take the median of N timings (default: 5)"},
      {"--set", "KEY=VALUE", "Change a parameter in every workload", Count::repeated},
      {"--backend", "auto|cpu|cuda", "Time only this back end's workloads (default: all)"},
      {"--threads", "N", "CPU threads (default: a row with 1 and a row with 2)"},
      {"--device", "N", "Which GPU (default: 0)"},
      json_option(),
  };
  return {"bench", "Time the models' workloads against the memory's bandwidth", options,
          bench_models};
}

}  // namespace tessera::host
