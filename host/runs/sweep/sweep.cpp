#include "host/runs/sweep/sweep.hpp"

#include <fmt/core.h>

#include "host/catalog/model/slice.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/file_hash.hpp"

namespace tessera::host {

Sweep::Sweep(LoadedModel model, const RunSpec& given)
    : model_(std::move(model)),
      grid_(model_.descriptor(), given.sweep.vary),
      spec_(resolved_spec(given, model_.descriptor(),
                          make_setup(model_.descriptor(), given).values)) {
  const ModelDescriptor& descriptor = model_.descriptor();
  (void)Slice::parse(spec_.slice);
  spec_.frames.reset();
  spec_.record.plugin_sha256 = model_.sha256();
  spec_.sweep.replicas = replicas();
  spec_.sweep.vary.clear();
  for (const GridAxis& axis : grid_.axes()) {
    spec_.sweep.vary.push_back({.name = axis.name, .values = axis.values});
    if (!descriptor.parameters[parameters_named(descriptor, axis.name).front()].is_file()) continue;
    for (const std::string& file : axis.values) {
      if (!file.empty()) spec_.record.sha256[file] = file_sha256(file);
    }
  }
  if (replicas() > most_sweep_runs / grid_.points()) {
    throw bad_input(fmt::format("a sweep has {} runs at most", most_sweep_runs));
  }
  if (spec_.average_from > spec_.steps) {
    throw bad_input(fmt::format("--average-from lies beyond the last step, {}", steps()));
  }
  for (const std::string& text : spec_.sweep.mean_fields) {
    mean_fields_.push_back(FieldQuery::parse(text, descriptor));
  }
}

Setup Sweep::setup_of(uint64_t run, Setup base) const {
  apply_settings(model_.descriptor(), grid_.settings(run / replicas()), base.values);
  base.replica = replica_of(run);
  return base;
}

std::string Sweep::label_of(uint64_t run) const {
  const std::string point = grid_.label(run / replicas());
  return fmt::format("{}{}replica {}", point, point.empty() ? "" : ", ", replica_of(run));
}

std::string Sweep::identity() const {
  RunSpec spec = spec_;
  spec.sweep.figure = {};
  spec.source = {};  // it is part of plugin_sha256
  spec.slice.clear();
  std::string text = format_run_file(spec, model_.descriptor());
  const size_t version = text.rfind("\ntessera_version = ");
  return text.erase(version, text.find('\n', version + 1) - version);
}

}  // namespace tessera::host
