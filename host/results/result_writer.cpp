#include "host/results/result_writer.hpp"

#include <fmt/core.h>

#include "host/catalog/spec/run_file.hpp"
#include "host/engine/simulation/pictures.hpp"
#include "host/results/exports.hpp"

namespace tessera::host {
namespace {

void refuse_to_replace_input(const std::filesystem::path& result, const RunSpec& spec) {
  for (const InputFile& input : spec.inputs) {
    std::error_code ignored;
    if (!equivalent(input.file, result, ignored)) continue;
    throw bad_input(fmt::format("the results would replace the input {}; choose another --out",
                                result.string()));
  }
}

// A network often ends all in one state, while its other fields hold the story. Unlike a lattice's,
// they cannot be drawn from fields.h5, which does not say where the nodes lie.
std::vector<size_t> further_pictured_fields(const InstanceInfo& info) {
  std::vector<size_t> fields;
  for (size_t field = 0; info.is_network() && field < info.fields.size(); ++field) {
    if (field != info.shown_field()) fields.push_back(field);
  }
  return fields;
}

std::string picture_name(const Field& field) { return "final_" + field.name + ".png"; }

}  // namespace

ResultWriter::ResultWriter(const OutputFolder& folder, const Simulation& simulation, RunSpec spec,
                           const TimeAverage* average)
    : folder_(folder),
      spec_(std::move(spec)),
      average_(average),
      series_(folder.path(), simulation, spec_.every.value_or(default_every)),
      fields_(folder / "fields.h5", simulation, spec_.frames) {
  spec_.every = spec_.every.value_or(default_every);
  spec_.sweep = {};
  std::vector<std::string> names{"fields.h5", "final.png"};
  for (const size_t field : further_pictured_fields(simulation.info())) {
    names.push_back(picture_name(simulation.info().fields[field]));
  }
  for (const size_t field : mapped_fields(simulation)) {
    for (const char* extension : {".tif", ".asc", ".prj"}) {
      names.push_back(simulation.info().fields[field].name + extension);
    }
  }
  for (const std::string& name : names) {
    folder.require_free(name);
    refuse_to_replace_input(folder / name, spec_);
  }
}

void ResultWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  fields_.finish(simulation, outcome);
  series_.finish(simulation, outcome);
  write_png(folder_ / "final.png", picture_of(simulation, simulation.info().shown_field()));
  for (const size_t field : further_pictured_fields(simulation.info())) {
    write_png(folder_ / picture_name(simulation.info().fields[field]),
              picture_of(simulation, field));
  }
  write_tables(simulation);
  write_maps(simulation);
  spec_.record.backend = to_string(simulation.backend());
  spec_.record.steps_done = outcome.steps;
  spec_.record.state_hash = format_hash(outcome.hash);
  write_run_file(folder_ / "run.toml", spec_, simulation.model());
}

// A table that only an earlier run had would pass for one of this run's.
void ResultWriter::write_tables(Simulation& simulation) const {
  std::error_code ignored;
  if (simulation.info().is_network()) {
    write_nodes(folder_ / "nodes.csv", simulation);
  } else {
    remove(folder_ / "nodes.csv", ignored);
  }
  if (average_ != nullptr) {
    write_averages(folder_ / "averages.csv", simulation.info(), *average_);
  } else {
    remove(folder_ / "averages.csv", ignored);
  }
}

void ResultWriter::write_maps(Simulation& simulation) const {
  for (const size_t field : mapped_fields(simulation)) {
    const std::string& name = simulation.info().fields[field].name;
    const Raster raster = raster_of(simulation, field);
    write_geotiff(folder_ / (name + ".tif"), raster);
    write_esri_ascii(folder_ / (name + ".asc"), raster);
  }
}

}  // namespace tessera::host
