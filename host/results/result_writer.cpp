#include "host/results/result_writer.hpp"

#include <fmt/core.h>

#include <future>

#include "host/engine/simulation/pictures.hpp"
#include "host/results/exports.hpp"
#include "host/results/room.hpp"

namespace tessera::host {
namespace {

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

ResultWriter::ResultWriter(const OutputFolder& folder, Simulation& simulation, const RunSpec& spec,
                           const TimeAverage* average)
    : folder_(folder),
      average_(average),
      series_(folder, simulation, spec.every.value_or(default_every)),
      fields_(folder.stage("fields.h5"), simulation, spec.frames, folder.progress_of("fields.h5")) {
  std::vector<std::string> names{"final.png"};
  if (simulation.info().is_network()) names.emplace_back("nodes.csv");
  if (average != nullptr) names.emplace_back("averages.csv");
  for (const size_t field : further_pictured_fields(simulation.info())) {
    names.push_back(picture_name(simulation.info().fields[field]));
  }
  for (const size_t field : mapped_fields(simulation)) {
    for (const char* extension : {".tif", ".asc", ".prj"}) {
      names.push_back(simulation.info().fields[field].name + extension);
    }
  }
  for (const std::string& name : names) folder.require_free(name);
  require_room(folder.path(), simulation, spec);
}

void ResultWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  const ForEach threads = simulation.instance().setup().threads->sharing();
  const auto store_picture = [&](const std::filesystem::path& file, const Picture& picture) {
    write_file(file, encode_png(picture, threads));
  };
  // The figure and the picture are made while the disk takes the fields.
  auto series = std::async(std::launch::async, [&] { series_.finish(simulation, outcome); });
  auto picture = std::async(std::launch::async, store_picture, folder_.stage("final.png"),
                            picture_of(simulation, simulation.info().shown_field()));
  fields_.finish(simulation, outcome);
  series.get();
  picture.get();
  for (const size_t field : further_pictured_fields(simulation.info())) {
    store_picture(folder_.stage(picture_name(simulation.info().fields[field])),
                  picture_of(simulation, field));
  }
  write_tables(simulation);
  write_maps(simulation);
}

void ResultWriter::fail(const Simulation& simulation, const Divergence& divergence) {
  fields_.fail(simulation, divergence);
  series_.fail(simulation, divergence);
}

void ResultWriter::write_tables(Simulation& simulation) const {
  if (simulation.info().is_network()) write_nodes(folder_.stage("nodes.csv"), simulation);
  if (average_ != nullptr)
    write_averages(folder_.stage("averages.csv"), simulation.info(), *average_);
}

void ResultWriter::write_maps(Simulation& simulation) const {
  for (const size_t field : mapped_fields(simulation)) {
    const std::string& name = simulation.info().fields[field].name;
    const Raster raster = raster_of(simulation, field);
    write_geotiff(folder_.stage(name + ".tif"), raster);
    write_esri_ascii(folder_.stage(name + ".asc"), raster);
  }
}

}  // namespace tessera::host
