#include "host/runs/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/slice.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/setting_tables.hpp"
#include "host/results/result_writer.hpp"
#include "host/runs/sweep/estimate.hpp"

namespace tessera::host {

Sweep::Sweep(LoadedModel model, const RunSpec& given)
    : model_(std::move(model)),
      spec_(with_change_tables_read(given, model_.descriptor())),
      base_(make_setup(model_.descriptor(), spec_)),
      grid_(model_.descriptor(), spec_),
      has_default_steps_(!given.steps) {
  const ModelDescriptor& descriptor = model_.descriptor();
  if (!spec_.earlier.empty())
    throw bad_input("a sweep starts each run at step 0, so remove `earlier` from the run file");
  (void)Slice::parse(spec_.slice);
  check_quantiles(quantiles());
  find_warnings();

  spec_ = resolved_spec(spec_, descriptor, base_.values);
  spec_.frames.reset();
  if (spec_.sweep.keep_series && !spec_.every) spec_.every = default_every;
  spec_.record.plugin_sha256 = model_.sha256();
  spec_.sweep.replicas = replicas();
  spec_.sweep.scenario_file.clear();
  spec_.sweep.scenarios = grid_.scenarios();
  spec_.sweep.vary.clear();
  for (const GridKey& axis : grid_.varied())
    spec_.sweep.vary.push_back({.name = axis.name, .values = axis.values});
  record_files();
  if (replicas() > most_sweep_runs / grid_.points()) {
    throw bad_input(fmt::format("a sweep has {} runs at most", most_sweep_runs));
  }
  if (spec_.average_from > spec_.steps) {
    throw bad_input(fmt::format("--average-from lies beyond the last step, {}", steps()));
  }
  for (const std::string& text : spec_.sweep.mean_fields) {
    mean_fields_.push_back(FieldQuery::parse(text, descriptor));
  }
  if (spec_.sweep.pool && mean_fields_.empty()) throw bad_input("--pool needs a --mean-field");
}

void Sweep::record_files() {
  const ModelDescriptor& model = model_.descriptor();
  const auto record = [&](const std::string& name, const std::string& value) {
    const Parameter& parameter = model.parameters[parameters_named(model, name).front()];
    if (parameter.is_file() && !value.empty())
      record_file(spec_.record, value, parameter.type == ParameterType::image);
  };
  for (const GridKey& axis : grid_.varied()) {
    for (const std::string& value : axis.values) record(axis.name, value);
  }
  for (const Scenario& scenario : grid_.scenarios()) {
    for (const Setting& setting : scenario.set) record(setting.name, setting.value);
    for (const InputFile& input : scenario.inputs) {
      if (!input.file.empty()) record_file(spec_.record, input.file, true);
    }
  }
}

// Before the spec is resolved, which hides what the user gave.
void Sweep::find_warnings() {
  UnusedKeys unused(model_, spec_);
  for (const GridKey& axis : grid_.varied()) unused.suspect(axis.name);
  for (const Scenario& scenario : grid_.scenarios()) {
    for (const Setting& setting : scenario.set) unused.suspect(setting.name);
  }
  for (uint64_t point = 0; point < grid_.points() && unused.has_suspects(); ++point)
    unused.add_run(setup_of(point * replicas(), base_));
  warnings_ = unused.warnings();

  for (const Setting& setting : spec_.parameters) {
    const auto sets_it = [&](const Scenario& each) {
      return index_of(each.set, setting.name).has_value();
    };
    if (setting.source.starts_with("--") && !grid_.scenarios().empty() &&
        std::ranges::all_of(grid_.scenarios(), sets_it))
      warnings_.push_back(
          fmt::format("--set {} has no effect, because every scenario sets it", setting.name));
  }
  const bool has_weights =
      std::ranges::any_of(grid_.scenarios(), [](const Scenario& each) { return each.weight != 1; });
  if (has_weights && !spec_.sweep.pool)
    warnings_.emplace_back("the scenarios' weights count only in a --mean-field with --pool");
  if (!quantiles().empty() && std::ranges::max(quantiles()) <= 1 &&
      std::ranges::max(quantiles()) > 0)
    warnings_.emplace_back("quantiles are percentages: the median is 50, not 0.5");
}

Setup Sweep::setup_of(uint64_t run, Setup base) const {
  apply_settings(model_.descriptor(), grid_.settings(run / replicas()), base.values);
  grid_.scenario(run / replicas()).lay_inputs_over(base.inputs);
  base.replica = replica_of(run);
  return base;
}

Ending Sweep::ending_at(uint64_t point) const {
  return ending_of(model_, spec_, setup_of(point * replicas(), base_));
}

std::string Sweep::label_of(uint64_t run) const {
  const std::string point = grid_.label(run / replicas());
  return fmt::format("{}{}replica {}", point, point.empty() ? "" : ", ", replica_of(run));
}

std::string Sweep::identity() const {
  RunSpec spec = spec_;
  // These shape the files alone, and can be chosen after the runs.
  spec.sweep.figure = {};
  spec.sweep.quantiles.clear();
  spec.sweep.keep_series = spec.sweep.pool = false;
  for (Scenario& scenario : spec.sweep.scenarios) scenario.weight = 1;
  spec.source = {};  // it is part of plugin_sha256
  spec.slice.clear();
  std::string text = format_run_file(spec, model_.descriptor());
  const size_t version = text.rfind("\ntessera_version = ");
  return text.erase(version, text.find('\n', version + 1) - version);
}

}  // namespace tessera::host
