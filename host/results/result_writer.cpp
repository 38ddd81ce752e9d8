#include "host/results/result_writer.hpp"

#include "host/engine/simulation/pictures.hpp"
#include "host/results/exports.hpp"
#include "host/results/room.hpp"
#include "host/results/xdmf.hpp"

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
      slice_(Slice::parse(spec.slice, simulation.info())),
      series_(folder, simulation, spec.every.value_or(default_every)),
      fields_(folder.stage("fields.h5"), simulation, spec.frames, folder.progress_of("fields.h5")) {
  std::vector<std::string> names{"final.png"};
  names.emplace_back(simulation.info().is_network() ? "nodes.csv" : "fields.xdmf");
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

std::future<void> ResultWriter::start_picture(Simulation& simulation, size_t field,
                                              const std::string& name) const {
  return std::async(std::launch::async,
                    [file = folder_.stage(name), picture = picture_of(simulation, field, slice_),
                     threads = simulation.instance().setup().threads] {
                      write_file(file, encode_png(picture, threads->sharing()));
                    });
}

void ResultWriter::start_pictures(Simulation& simulation, const RunOutcome& outcome) {
  series_done_ = std::async(std::launch::async,
                            [&simulation, this, outcome] { series_.finish(simulation, outcome); });
  picture_done_ = start_picture(simulation, simulation.info().shown_field(), "final.png");
}

void ResultWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (!series_done_.valid()) start_pictures(simulation, outcome);
  fields_.finish(simulation, outcome);
  describe_fields(simulation);
  series_done_.get();
  picture_done_.get();
  for (const size_t field : further_pictured_fields(simulation.info())) {
    start_picture(simulation, field, picture_name(simulation.info().fields[field])).get();
  }
  write_tables(simulation);
  write_maps(simulation);
}

void ResultWriter::fail(const Simulation& simulation, const Divergence& divergence) {
  fields_.fail(simulation, divergence);
  describe_fields(simulation);
  series_.fail(simulation, divergence);
}

void ResultWriter::describe_fields(const Simulation& simulation) const {
  if (simulation.info().is_network() || fields_.frame_times().empty()) return;
  write_xdmf(folder_.stage("fields.xdmf"), simulation, fields_.frame_times());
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
    if (can_write_geotiff()) write_geotiff(folder_.stage(name + ".tif"), raster);
    write_esri_ascii(folder_.stage(name + ".asc"), raster);
  }
}

}  // namespace tessera::host
