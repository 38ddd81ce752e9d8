#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "host/catalog/model/json.hpp"
#include "host/catalog/model/values.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/interrupt.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/supervisor.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/console.hpp"
#include "host/runs/sweep/sweep_folder.hpp"

namespace tessera::host {
namespace {

/// While it lives, what many runs say is shown once, and only so much of it.
class RepeatFilter {
 public:
  RepeatFilter() {
    set_log_sink([told = std::set<std::string>()](LogLevel level, const std::string& text) mutable {
      constexpr size_t most_messages = 12;
      if (told.size() > most_messages || !told.insert(text).second) return;
      print_log(level, told.size() > most_messages ? "further messages are left out" : text);
    });
  }
  ~RepeatFilter() { set_log_sink(print_log); }
};

class SweepProgress {
 public:
  explicit SweepProgress(uint64_t runs) : runs_(static_cast<double>(runs)) {}
  ~SweepProgress() { show_status_line(""); }

  void show(uint64_t ended, const SweepOutcome& outcome) {
    constexpr double redraw_seconds = 0.1;
    if (outcome.seconds - shown_at_ < redraw_seconds) return;
    shown_at_ = outcome.seconds;
    const double each = outcome.seconds / static_cast<double>(ended - outcome.done_before);
    show_status_line(
        fmt::format("{}  run {} of {:.0f}  {} updates/s  {} left", format_bar(ended / runs_), ended,
                    runs_, format_rate(static_cast<double>(outcome.updates) / outcome.seconds),
                    format_duration(each * (runs_ - ended))));
  }

 private:
  double runs_;
  double shown_at_ = 0;
};

std::vector<double> read_quantiles(const std::string& list) {
  std::vector<double> quantiles;
  for (const std::string& text : split_list(list)) {
    const std::optional<double> number = parse_number(text);
    if (!number) throw bad_input("--quantiles takes numbers such as 5,50,95, not " + excerpt(list));
    quantiles.push_back(*number);
  }
  return quantiles;
}

void lay_sweep_flags_over(SweepSpec& sweep, const Arguments& arguments) {
  const auto drop_from_file = [&](const std::string& key) {
    std::erase_if(sweep.vary, [&](const SweepAxis& axis) {
      return axis.name == key && axis.source != "--vary";
    });
  };
  for (const std::string& text : arguments.all("--set")) {
    drop_from_file(parse_setting(text, "--set").name);
  }
  for (const std::string& text : arguments.all("--vary")) {
    const Setting setting = parse_setting(text, "--vary");
    drop_from_file(setting.name);
    sweep.vary.push_back({.name = setting.name, .text = setting.value, .source = setting.source});
  }
  if (arguments.has("--replicas")) sweep.replicas = arguments.number("--replicas", 1);
  if (const auto file = arguments.text("--scenarios")) sweep.scenario_file = typed_path(*file);
  if (const auto list = arguments.text("--quantiles")) sweep.quantiles = read_quantiles(*list);
  sweep.keep_series |= arguments.has("--keep-series");
  sweep.pool |= arguments.has("--pool");
  if (arguments.has("--mean-field")) sweep.mean_fields = arguments.all("--mean-field");
  if (const auto names = arguments.text("--plot")) sweep.figure.plot = split_list(*names);
  sweep.figure.kind = arguments.text("--figure").value_or(sweep.figure.kind);
}

void print_sweep(const Sweep& sweep, const SweepOutcome& outcome, Backend backend,
                 const Arguments& arguments) {
  if (arguments.has("--json")) {
    const Cluster* cluster = Cluster::current();
    const Json json = {{"model", sweep.spec().model},
                       {"backend", to_string(backend)},
                       {"runs", sweep.runs()},
                       {"done_before", outcome.done_before},
                       {"done_now", outcome.done_now},
                       {"failed", outcome.failed},
                       {"updates", outcome.updates},
                       {"seconds", outcome.seconds},
                       {"ranks", cluster != nullptr ? cluster->place().size : 1},
                       {"interrupted", outcome.interrupted}};
    return fmt::print("{}\n", to_text(json));
  }
  fmt::print(
      "{}, {} x {}, on {}: {} in {}{}\n", sweep.spec().model,
      counted(sweep.grid().points(), "point"), counted(sweep.replicas(), "replica"),
      to_string(backend), counted(outcome.done_now, "run"), format_duration(outcome.seconds),
      outcome.done_before > 0 ? fmt::format(", after {} done before", outcome.done_before) : "");
  if (outcome.interrupted || outcome.kept_earlier) return;
  fmt::print("The results are in {}\n", arguments.text("--out").value_or(""));
}

void report_shortfall(const Sweep& sweep, const SweepOutcome& outcome, bool forced) {
  const char* kept = outcome.kept_earlier ? " (the earlier results are kept)" : "";
  if (outcome.interrupted) {
    throw failure(fmt::format("interrupted after {} of {} runs{}; the same command{} does the rest",
                              outcome.done_before + outcome.done_now, sweep.runs(), kept,
                              forced ? " without --force" : ""));
  }
  if (outcome.failed == 0) return;
  const RunResult& first = outcome.first_failure;
  const std::string message = fmt::format(
      "{} of {} failed{}, the first at {}: {}", outcome.failed, counted(sweep.runs(), "run"),
      outcome.kept_earlier ? kept : " (see runs.csv)", sweep.label_of(first.run), first.error);
  const bool all_wrong = outcome.failed == sweep.runs() && first.exit_status == 2;
  throw all_wrong ? bad_input(message) : failure(message);
}

int sweep_model(const Arguments& arguments) {
  SweepRequest request{arguments.text("--out").value_or(""), arguments.has("--force"),
                       arguments.has("--allow-changed-plugin"), Cluster::current()};
  if (request.cluster == nullptr) request.crashes = &supervise_sweep();
  RunSpec spec = read_spec(arguments);
  lay_sweep_flags_over(spec.sweep, arguments);
  const std::optional<Backend> wish = read_backend(arguments);
  const Sweep sweep(read_model_of(arguments, spec), spec);
  if (!spec.sweep.has_points() && !spec.sweep.replicas) {
    throw bad_input(
        "there is nothing to sweep: give --vary, --scenarios or --replicas, or [sweep] in the "
        "file");
  }
  if (!arguments.has("--out")) throw bad_input("a sweep needs --out DIR for its results");
  if (spec.frames) note("a sweep stores no frames; --mean-field averages the final fields");
  if (!spec.sweep.has_points() && spec.sweep.mean_fields.empty() &&
      std::ranges::any_of(spec.inputs,
                          [](const InputFile& input) { return !input.file.empty(); })) {
    note("for a map of how often each cell ends in a state, add --mean-field FIELD=CATEGORY,...");
  }

  const ModelDescriptor& model = sweep.model().descriptor();
  RunnerOptions options{read_setup(arguments, model, spec), !wish, read_memory_limit(arguments)};
  const BackendChoice choice = choose_sweep_backend(sweep, request, options.setup, wish);
  if (!wish) note(fmt::format("using {}: {}", to_string(choice.backend), choice.reason));
  options.setup.backend = choice.backend;
  options.setup.cancel = &catch_interrupts();

  std::optional<RepeatFilter> filter(std::in_place);
  SweepProgress progress(sweep.runs());
  request.progress = [&](uint64_t ended, const SweepOutcome& so_far) {
    progress.show(ended, so_far);
    if (ended == sweep.runs()) filter.emplace();  // the runs must not crowd out what follows
  };
  const SweepOutcome outcome = run_sweep(sweep, request, options);
  show_status_line("");
  print_sweep(sweep, outcome, choice.backend, arguments);
  report_shortfall(sweep, outcome, request.force);
  return 0;
}

}  // namespace

Subcommand sweep_command() {
  using Count = Option::Count;
  const Options own{
      {"--vary", "KEY=VALUES", "Vary a parameter over LO:HI:COUNT, LO:HI:COUNT:log or A,B,C",
       Count::repeated},
      {"--scenarios", "FILE.csv", "A point for each row of this table, crossed with --vary"},
      {"--replicas", "N", "Independent runs at each point (default: 1)"},
      {"--quantiles", "5,50,95", "Add these percentiles over replicas to the tables, and as bands"},
      {"--keep-series", "", "Write every run's series to run_series.csv"},
      {"--mean-field", "FIELD[=A,B]",
       "Map a field's mean over replicas, or the share in which a cell is A or B", Count::repeated},
      {"--pool", "", "One mean field for all points, by the scenarios' weights"},
      {"--plot", "NAME,NAME", "The observables in the figures (default: all)"},
      {"--figure", "curves|heatmap", "The kind of summary.png (default: a heatmap for two keys)"},
      changed_plugin_option(),
      memory_limit_option(),
      json_option(),
  };
  return {"sweep", "Run a grid of parameters times replicas, and summarise it",
          spec_options() + machine_options() + output_options() + own, sweep_model};
}

}  // namespace tessera::host
