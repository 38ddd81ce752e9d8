#include "host/results/fields_writer.hpp"

#include "host/base/names.hpp"
#include "host/engine/simulation/fields_format.hpp"

namespace tessera::host {
namespace {

// {frame, row, column}, or for a network {frame, node}.
hdf5::Shape frame_axes(const InstanceInfo& info, uint64_t frame, uint64_t row, uint64_t column) {
  return info.is_network() ? hdf5::Shape{frame, column} : hdf5::Shape{frame, row, column};
}

void annotate(hdf5::Dataset& dataset, const std::string& help, const std::string& unit) {
  if (!help.empty()) dataset.set_attribute("help", help);
  if (!unit.empty()) dataset.set_attribute("unit", unit);
}

}  // namespace

FieldsWriter::FieldsWriter(const std::filesystem::path& path, const Simulation& simulation,
                           std::optional<uint64_t> interval)
    : destination_(path),
      file_(hdf5::File::create(destination_.temporary_path(), path)),
      steps_(file_.create_dataset("step", TESSERA_ELEMENT_I64, {0}, {{256}})),
      interval_(interval) {
  file_.set_attribute("format", fields_format);
  file_.set_attribute("model", simulation.model().name);
  if (const auto& place = simulation.instance().provenance().georeference) {
    write_georeference(file_, *place);
  }
  const InstanceInfo& info = simulation.info();
  if (info.lattice != Lattice::square) file_.set_attribute("lattice", to_string(info.lattice));
  if (const auto column = info.time_column()) {
    const Observable time = info.scalar_observables()[*column];
    annotate(times_.emplace(file_.create_dataset("time", TESSERA_ELEMENT_F64, {0}, {{256}})),
             time.help, time.unit);
  }
  for (size_t index = 0; index < info.fields.size(); ++index) {
    if (!info.fields[index].has(TESSERA_FIELD_DISPLAY_ONLY)) create_field(info, index);
  }
  for (const Observable& array : info.array_observables()) create_array(array);
}

void FieldsWriter::create_field(const InstanceInfo& info, size_t index) {
  const Field& field = info.fields[index];
  const View strip = first_strip(info, index);
  // A strip is a chunk, so each is compressed once. Floats would shrink too little to repay it.
  hdf5::Dataset dataset = file_.create_dataset(
      field.name, field.element, frame_axes(info, 0, info.shape[0], info.shape.back()),
      {frame_axes(info, 1, strip.height, strip.width), !field.is_real()});
  annotate(dataset, field.help, field.unit);
  if (field.has(TESSERA_FIELD_HAS_MISSING))
    dataset.set_attribute("missing", std::vector{field.missing});
  if (!field.categories.empty())
    dataset.set_attribute("categories", join(names_of(field.categories)));
  if (!field.vector.empty()) {
    dataset.set_attribute("vector", field.vector);
    dataset.set_attribute("axis", field.axis_name());
  }
  fields_.emplace_back(index, std::move(dataset));
}

void FieldsWriter::create_array(const Observable& array) {
  hdf5::Dataset& dataset = arrays_.emplace_back(file_.create_dataset(
      "observables/" + array.name, TESSERA_ELEMENT_F64, {0, array.length}, {{1, array.length}}));
  annotate(dataset, array.help, array.unit);
  if (array.bin_edges.empty()) return;
  // An attribute holds under 64 KiB.
  constexpr size_t most_in_attribute = 8000;
  if (array.bin_edges.size() <= most_in_attribute) {
    return dataset.set_attribute("bin_edges", array.bin_edges);
  }
  hdf5::Dataset edges = file_.create_dataset("observables/" + array.name + "_bin_edges",
                                             TESSERA_ELEMENT_F64, {0}, {{array.bin_edges.size()}});
  edges.append(array.bin_edges.size(), TESSERA_ELEMENT_F64, array.bin_edges.data());
  edges.close();
}

void FieldsWriter::add_frame(Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  last_step_ = simulation.steps_done();
  steps_.append(1, TESSERA_ELEMENT_I64, &last_step_);
  for (auto& field : fields_) {
    field.second.resize(frames_ + 1);
    for_each_strip(simulation, field.first, [&](const View& strip, const void* values) {
      field.second.write(frame_axes(info, frames_, strip.y, strip.x),
                         frame_axes(info, 1, strip.height, strip.width),
                         info.fields[field.first].element, values);
    });
  }
  ++frames_;
  if (arrays_.empty() && !times_) return;
  const Observation observation = simulation.reduce(!arrays_.empty());
  if (times_)
    times_->append(1, TESSERA_ELEMENT_F64, &observation.scalars.at(info.time_column().value_or(0)));
  for (size_t index = 0; index < arrays_.size(); ++index) {
    arrays_[index].append(1, TESSERA_ELEMENT_F64, observation.arrays[index].data());
  }
}

void FieldsWriter::copy_frame(const hdf5::File& from, uint64_t frame, uint64_t step,
                              const InstanceInfo& info) {
  last_step_ = step;
  steps_.append(1, TESSERA_ELEMENT_I64, &last_step_);
  for (auto& field : fields_) {
    const tessera_element element = info.fields[field.first].element;
    const hdf5::Dataset source = from.dataset(info.fields[field.first].name);
    field.second.resize(frames_ + 1);
    std::vector<std::byte> values;
    for (const View& strip : strips_of(info, field.first)) {
      const hdf5::Shape count = frame_axes(info, 1, strip.height, strip.width);
      values.resize(strip.width * strip.height * element_bytes(element));
      source.read(frame_axes(info, frame, strip.y, strip.x), count, element, values.data());
      field.second.write(frame_axes(info, frames_, strip.y, strip.x), count, element,
                         values.data());
    }
  }
  ++frames_;
  if (times_) {
    double time = 0;
    from.dataset("time").read({frame}, {1}, TESSERA_ELEMENT_F64, &time);
    times_->append(1, TESSERA_ELEMENT_F64, &time);
  }
  auto dataset = arrays_.begin();
  for (const Observable& array : info.array_observables()) {
    std::vector<double> values(array.length);
    from.dataset("observables/" + array.name)
        .read({frame, 0}, {1, array.length}, TESSERA_ELEMENT_F64, values.data());
    (dataset++)->append(1, TESSERA_ELEMENT_F64, values.data());
  }
}

void FieldsWriter::commit() {
  steps_.close();
  if (times_) times_->close();
  for (auto& field : fields_) field.second.close();
  for (hdf5::Dataset& array : arrays_) array.close();
  file_.close();
  destination_.commit();
}

uint64_t FieldsWriter::next_visit(uint64_t step) const {
  return interval_ ? next_multiple(step, *interval_) : never;
}

void FieldsWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (last_step_ != outcome.steps) add_frame(simulation);
  file_.set_attribute("state_hash", format_hash(outcome.hash));
  commit();
}

void FieldsWriter::fail(const Simulation& /*simulation*/, const Divergence& divergence) {
  file_.set_attribute("failure", divergence.message);
  commit();
}

}  // namespace tessera::host
