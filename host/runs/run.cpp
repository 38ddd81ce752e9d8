#include "host/runs/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/model/slice.hpp"
#include "host/catalog/spec/setting_tables.hpp"
#include "host/engine/bands/fitting.hpp"
#include "host/engine/simulation/launch.hpp"
#include "host/engine/simulation/usage.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "host/formats/text/words.hpp"
#include "host/results/checkpoint/checkpointer.hpp"
#include "host/runs/handover.hpp"

namespace tessera::host {
namespace {

std::unique_ptr<Simulation> launch_on(const Machine& machine, const LoadedModel& model,
                                      const RunSpec& spec) {
  Setup setup = make_setup(model.descriptor(), spec);
  setup.device = machine.device;
  if (machine.threads) setup.threads = machine.threads;
  setup.cancel = machine.interrupt;
  setup.log = machine.log;
  setup.pictured = machine.pictured;
  std::unique_ptr<Simulation> simulation = launch(
      model, setup, machine.backend,
      [&](const LoadedModel& loaded, const Setup& how) {
        return make_fitting_simulation(loaded, how, {machine.memory_limit, machine.cluster});
      },
      machine.cluster == nullptr ? machine.planned_steps : std::nullopt);
  if (spec.earlier.empty()) return simulation;
  if (machine.cluster != nullptr) throw bad_input("a run with `earlier` parts needs a single rank");
  replay_earlier_parts(spec, *simulation);
  note(fmt::format("the equations were last edited at step {}, so results and settings begin there",
                   simulation->steps_done()));
  if (spec.steps && *spec.steps < simulation->steps_done())
    throw bad_input(
        fmt::format("the run cannot end at step {}, before its last edit", *spec.steps));
  return simulation;
}

// The steps that a few seconds take.
uint64_t steps_worth_repeating(const Simulation& simulation) {
  const uint64_t updates = uint64_t{1} << (simulation.backend() == Backend::cuda ? 38 : 33);
  constexpr uint64_t most_steps = uint64_t{1} << 20;
  return std::min(most_steps,
                  1 + updates / std::max<uint64_t>(1, simulation.info().updates_per_step));
}

// The ABI has no status for it.
bool tells_of_divergence(const PluginError& error) {
  return error.status() == TESSERA_FAILED &&
         std::string_view(error.what()).find("NaN") != std::string_view::npos;
}

// Patches are regions of the picture, so each node's value goes where the node is shown.
std::vector<double> laid_out_as_pictured(Simulation& network, size_t field,
                                         const std::vector<double>& by_node) {
  const InstanceInfo& info = network.info();
  if (by_node.size() != info.cell_count()) throw bad_input("a network needs one value a node");
  View picture{field, 0, 0, info.picture_width, info.picture_height};
  picture.mode = TESSERA_VIEW_PLACES;
  std::vector<int64_t> nodes(picture.pixel_count());
  network.render(picture, nodes.data());
  std::vector<double> values;
  values.reserve(nodes.size());
  for (const int64_t node : nodes) values.push_back(node < 0 ? NAN : by_node.at(node));
  return values;
}

size_t changes_until(const std::vector<Change>& changes, uint64_t step) {
  return std::count_if(changes.begin(), changes.end(),
                       [&](const Change& change) { return change.step <= step; });
}

// Some maps and edge lists that 1.0 misread are now read rightly, though no file has changed.
void warn_if_read_otherwise(const RunRecord& earlier, const RunOutcome& outcome) {
  const bool is_of_1_0 = earlier.plugin_sha256.empty() && !earlier.state_hash.empty();
  if (!is_of_1_0 || earlier.sha256.empty() || earlier.steps_done != outcome.steps ||
      earlier.state_hash == format_hash(outcome.hash))
    return;
  warn(
      fmt::format("Tessera 1.0 ended this run with state_hash {}. Unless a setting or a file has "
                  "changed, an input is now read differently: see docs/install.md",
                  earlier.state_hash));
}

}  // namespace

Run::Run(const LoadedModel& model, const RunSpec& spec, const Machine& machine)
    : Run(spec, launch_on(machine, model, spec), machine.interrupt) {
  const Setup& setup = simulation_->instance().setup();
  is_repeatable_ = spec_.earlier.empty();
  UnusedKeys unused(model, spec_);
  unused.add_run(setup);
  for (const std::string& warning : unused.warnings()) warn(warning);
  if (spec_.steps == until_finished) require_ending(model, ending_of(model, spec_, setup));
}

Run::Run(RunSpec spec, std::unique_ptr<Simulation> simulation, const std::atomic<bool>* interrupt,
         Seconds chunk_time)
    : spec_(with_change_tables_read(std::move(spec), simulation->model())),
      simulation_(std::move(simulation)),
      first_values_(simulation_->info().values),
      loop_(*simulation_, {.steps = spec_.steps.value_or(simulation_->model().default_steps),
                           .changes = spec_.changes,
                           .interrupt = interrupt,
                           .check_every = spec_.every,
                           .chunk_time = chunk_time,
                           .triggers = spec_.triggers}) {
  (void)Slice::parse(spec_.slice, simulation_->info());
  if (!spec_.average_from) return;
  const size_t scalars = simulation_->info().scalar_observables().size();
  watch(average_.emplace(*spec_.average_from, std::vector<Moments>(scalars)));
}

Run::~Run() = default;

const RunSpec& Run::recorded_spec() {
  if (!recorded_) {
    recorded_ = resolved_spec(spec_, simulation_->model(), first_values_);
    recorded_->every = spec_.every.value_or(default_every);
    recorded_->sweep = {};
    recorded_->record.plugin_sha256 = simulation_->instance().model().sha256();
  }
  recorded_->changes = loop_.plan().changes;
  recorded_->record.triggers = loop_.trigger_log();
  recorded_->record.written_at = written_at_;
  return *recorded_;
}

void Run::warn_of_differences(const RunRecord& earlier) {
  if (earlier.written_at) {
    warn(
        fmt::format("a field of the recorded run was written at step {}, which a run file cannot "
                    "repeat; only its checkpoint has the effect",
                    *earlier.written_at));
  }
  if (earlier.sha256.empty() && earlier.plugin_version.empty()) return;
  const RunRecord& now = recorded_spec().record;
  for (const std::string& difference : differences(earlier, now))
    warn(difference + ", so the results may differ");
  if (!earlier.plugin_sha256.empty() && earlier.plugin_sha256 != now.plugin_sha256) {
    note(simulation_->instance().model().origin() + " has changed since the run was recorded");
  }
}

void Run::restore(const Checkpoint& checkpoint, bool allow_changed_plugin) {
  is_repeatable_ = false;
  written_at_ = checkpoint.spec().record.written_at;
  const RunRecord& now = recorded_spec().record;
  checkpoint.require_same_inputs(*simulation_, now);
  const std::string& plugin = checkpoint.spec().record.plugin_sha256;
  const bool changed = plugin != now.plugin_sha256;
  const auto differs_at =
      changed && !allow_changed_plugin ? first_difference_from(checkpoint) : std::nullopt;

  checkpoint.restore(*simulation_, now);
  const std::string file = simulation_->instance().model().origin();
  if (differs_at) {
    throw checkpoint.refusal(
        fmt::format("{} has changed, and no longer repeats this run by step {}; "
                    "--allow-changed-plugin goes on all the same",
                    file, *differs_at));
  }
  if (changed && !plugin.empty()) {
    warn(fmt::format("{} has changed since the checkpoint was written{}", file,
                     allow_changed_plugin ? "" : ", but repeats as much of the run as was tried"));
  }
  if (average_) *average_ = TimeAverage(average_->first_step(), checkpoint.averages());
  const std::vector<Change>& changes = loop_.plan().changes;
  loop_.go_on_with(changes, changes_until(changes, steps_done()),
                   checkpoint.spec().record.triggers);
}

// Repeats the run up to the checkpoint, or as far as is worth it. The spec cannot repeat an
// assignment to a field, so it stops before the first.
std::optional<uint64_t> Run::first_difference_from(const Checkpoint& checkpoint) {
  const InstanceInfo& info = simulation_->info();
  if (written_at_ == 0U) return std::nullopt;
  const uint64_t reach = std::min({checkpoint.header().step, steps_worth_repeating(*simulation_),
                                   written_at_.value_or(never) - 1});
  uint64_t row_step = 0;
  std::optional<std::vector<double>> row;
  checkpoint.replay_series(info.scalar_observables().size(), [&](uint64_t step, auto scalars) {
    // Python may have made a change after it took the row of that step.
    if (step > reach || std::ranges::binary_search(spec_.changes, step, {}, &Change::step)) return;
    row_step = step;
    row.emplace(scalars.begin(), scalars.end());
  });

  const auto reaches = [&](uint64_t step) {
    loop_.advance_to(step);
    const std::atomic<bool>* interrupt = loop_.plan().interrupt;
    if (interrupt != nullptr && *interrupt) throw failure("interrupted before any new step");
    return steps_done() == step;
  };
  if (row && !(reaches(row_step) && same_numbers(*row, observe(false).scalars))) return row_step;
  if (reach < checkpoint.header().step) return std::nullopt;
  if (reaches(reach) && simulation_->hash() == checkpoint.header().state_hash) return std::nullopt;
  return reach;
}

void Run::record(OutputFolder& folder, std::optional<uint64_t> checkpoint_interval,
                 const Checkpoint* restored) {
  keeper_ =
      std::make_unique<Checkpointer>(folder, *simulation_, recorded_spec(), checkpoint_interval,
                                     average(), restored, loop_.trigger_log());
  watch(*keeper_);
}

void Run::advance(uint64_t steps) {
  loop_.advance_to(steps_done() + std::min(steps, never - steps_done()));
  if (const auto& divergence = loop_.divergence()) throw failure(divergence->message);
}

void Run::warn_if_cut_off() const {
  if (spec_.steps || finished()) return;
  const Instance& instance = simulation_->instance();
  if (usage_of(instance.model(), instance.info().values, instance.setup().inputs).ending !=
      Ending::expected)
    return;
  warn(
      fmt::format("the run was cut off by the default of {}, before it had finished; "
                  "--steps until-finished runs it to its end",
                  counted(last_step(), "step")));
}

RunOutcome Run::finish() {
  try {
    RunOutcome outcome = loop_.finish();
    if (!simulation_->info().kernels.empty()) simulation_->instance().refresh_info();
    if (!outcome.interrupted) warn_if_cut_off();
    warn_if_read_otherwise(spec_.record, outcome);
    return outcome;
  } catch (const PluginError& error) {
    if (!tells_of_divergence(error)) throw;
    const Divergence divergence{keeper_ ? recover_last_rows() : steps_done(), error.what()};
    for (Observer* observer : loop_.plan().observers) observer->fail(*simulation_, divergence);
    throw;
  }
}

// A call of `step` that fails gives no rows, so a twin is taken there, and on from row to row.
// Gives the last step that is known to be sound.
uint64_t Run::recover_last_rows() {
  uint64_t sound = steps_done();
  if (!is_repeatable_ || simulation_->ranks() * simulation_->slices() > 1 ||
      sound > steps_worth_repeating(*simulation_))
    return sound;
  const uint64_t failed_by = std::min(last_step(), sound + loop_.chunk());
  try {
    Setup setup = simulation_->instance().setup();
    setup.log = [](LogLevel, const std::string&) {};
    const std::unique_ptr<Simulation> twin =
        std::make_unique<WholeSimulation>(simulation_->instance().model(), setup);
    RunLoop replay(*twin, {.changes = loop_.plan().changes,
                           .interrupt = loop_.plan().interrupt,
                           .triggers = spec_.triggers});
    for (uint64_t row = keeper_->next_row(sound + 1); row <= failed_by;
         row = keeper_->next_row(row + 1)) {
      replay.advance_to(row);
      if (replay.now() != row) break;
      keeper_->take_row(row, replay.observe(false).scalars);
      sound = row;
    }
  } catch (const PluginError&) {
    return sound;
  }
  return sound;
}

size_t Run::field_named(const std::string& name) const {
  const std::vector<Field>& fields = simulation_->info().fields;
  if (const auto index = index_of(fields, name)) return *index;
  throw bad_input(
      fmt::format("there is no field {}; {}", excerpt(name), suggest(name, names_of(fields))));
}

std::vector<double> Run::read(const std::string& field) {
  const size_t index = field_named(field);
  const tessera_element element = simulation_->info().fields[index].element;
  std::vector<double> all;
  all.reserve(simulation_->info().cell_count());
  for_each_strip(*simulation_, index, [&](const View& strip, const void* values) {
    for (uint64_t cell = 0; cell < strip.pixel_count(); ++cell) {
      all.push_back(element_at(element, values, cell));
    }
  });
  return all;
}

void Run::write(const std::string& field, std::vector<double> values) {
  const InstanceInfo& info = simulation_->info();
  const size_t index = field_named(field);
  if (info.is_network()) values = laid_out_as_pictured(*simulation_, index, values);
  simulation_->write(
      {index, 0, 0, info.picture_width, info.picture_height, std::move(values), 0, info.depth()});
  is_repeatable_ = false;
  written_at_ = written_at_.value_or(steps_done());
  loop_.settle();
}

void Run::change(Change change) {
  loop_.change(std::move(change));
  if (keeper_) (void)recorded_spec();
}

void Run::save(const std::filesystem::path& folder, bool overwrite,
               std::span<const double> series) {
  advance(0);
  OutputFolder claimed(folder,
                       overwrite ? OutputFolder::Claim::replace : OutputFolder::Claim::empty);
  RunSpec spec = recorded_spec();
  spec.steps = std::max(spec_.steps.value_or(0), steps_done());
  spec.frames.reset();
  find_moved_inputs(spec, folder);
  Checkpointer keeper(claimed, *simulation_, spec, std::nullopt, average(), nullptr,
                      loop_.trigger_log());
  const RunOutcome outcome = loop_.outcome();
  const size_t width = 1 + outcome.observation.scalars.size();
  for (; !series.empty() && series[0] < outcome.steps; series = series.subspan(width)) {
    keeper.take_row(static_cast<uint64_t>(series[0]), series.subspan(1, width - 1));
  }
  if (keeper.next_row(outcome.steps) == outcome.steps) {
    keeper.take_row(outcome.steps, outcome.observation.scalars);
  }
  keeper.finish(*simulation_, outcome);
}

void Run::save_checkpoint(const std::filesystem::path& file, std::span<const double> series) {
  advance(0);
  write_checkpoint(file, {steps_done(), simulation_->hash()}, recorded_spec(), *simulation_,
                   average_ ? average_->moments() : std::vector<Moments>{},
                   [&](const ByteSink& sink) { sink(std::as_bytes(series)); });
}

}  // namespace tessera::host
