#include "host/results/fields_writer.hpp"

#include "host/base/names.hpp"
#include "host/engine/simulation/fields_format.hpp"

namespace tessera::host {
namespace {

// The frame, and then those axes that the instance has.
hdf5::Shape frame_axes(const InstanceInfo& info, uint64_t frame, uint64_t plane, uint64_t row,
                       uint64_t column) {
  hdf5::Shape axes{frame, plane, row, column};
  axes.erase(axes.begin() + 1, axes.end() - std::ssize(info.shape));
  return axes;
}

hdf5::Shape start_of(const InstanceInfo& info, uint64_t frame, const View& strip) {
  return frame_axes(info, frame, strip.z, strip.y, strip.x);
}

hdf5::Shape size_of(const InstanceInfo& info, const View& strip) {
  return frame_axes(info, 1, strip.depth, strip.height, strip.width);
}

void annotate(hdf5::Dataset& dataset, const std::string& help, const std::string& unit) {
  if (!help.empty()) dataset.set_attribute("help", help);
  if (!unit.empty()) dataset.set_attribute("unit", unit);
}

}  // namespace

FieldsWriter::FieldsWriter(const std::filesystem::path& path, const Simulation& simulation,
                           std::optional<uint64_t> interval, WriteProgress progress)
    : destination_(path),
      file_(hdf5::File::create(destination_.temporary_path(), path)),
      steps_(file_.create_dataset("step", TESSERA_ELEMENT_I64, {0}, {{256}})),
      interval_(interval),
      threads_(simulation.instance().setup().threads),
      progress_(std::move(progress)) {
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
      field.name, field.element,
      frame_axes(info, 0, info.depth(), info.picture_height, info.shape.back()),
      {size_of(info, strip), !field.is_real()});
  annotate(dataset, field.help, field.unit);
  if (field.has(TESSERA_FIELD_HAS_MISSING))
    dataset.set_attribute("missing", std::vector{field.missing});
  if (!field.categories.empty())
    dataset.set_attribute("categories", join(names_of(field.categories)));
  if (!field.vector.empty()) {
    dataset.set_attribute("vector", field.vector);
    dataset.set_attribute("axis", field.axis_name());
  }
  fields_.push_back({index, !field.is_real(), std::move(dataset)});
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

void FieldsWriter::add_step(uint64_t step) {
  last_step_ = step;
  frame_times_.push_back(static_cast<double>(step));
  backlog_.add(0, [this, step] { steps_.append(1, TESSERA_ELEMENT_I64, &step); });
}

void FieldsWriter::add_field(StoredField& field, const InstanceInfo& info,
                             const StripReader& read) {
  struct Chunk {
    hdf5::Shape start;
    std::vector<std::byte> bytes;
  };
  constexpr size_t most_compressed_at_once = 16;
  const std::vector<View> strips = strips_of(info, field.index);
  // A strip that is cut short lacks only its end, which stays zero.
  const uint64_t bytes = strips[0].pixel_count() * element_bytes(info.fields[field.index].element);
  const size_t group =
      field.compressed ? std::min<size_t>(threads_->size(), most_compressed_at_once) : 1;
  backlog_.add(0, [&field, frames = frames_ + 1] { field.dataset.resize(frames); });
  for (size_t first = 0; first < strips.size(); first += group) {
    std::vector<Chunk> chunks;
    for (const View& strip :
         std::span(strips).subspan(first, std::min(group, strips.size() - first))) {
      chunks.push_back({start_of(info, frames_, strip), std::vector<std::byte>(bytes)});
      read(strip, chunks.back().bytes.data());
    }
    const uint64_t held = chunks.size() * bytes;
    backlog_.add(held, [this, &field, chunks = std::move(chunks)]() mutable {
      threads_->for_each(field.compressed ? chunks.size() : 0, [&](uint64_t index) {
        chunks[index].bytes = hdf5::compressed_chunk(chunks[index].bytes);
      });
      for (const Chunk& chunk : chunks) field.dataset.write_chunk(chunk.start, chunk.bytes);
      destination_.start_flushing();
    });
  }
}

void FieldsWriter::add_observed(double time, std::vector<std::vector<double>> arrays) {
  if (times_) frame_times_.back() = time;
  uint64_t bytes = 0;
  for (const std::vector<double>& array : arrays) bytes += array.size() * sizeof(double);
  backlog_.add(bytes, [this, time, arrays = std::move(arrays)] {
    if (times_) times_->append(1, TESSERA_ELEMENT_F64, &time);
    for (size_t index = 0; index < arrays_.size(); ++index) {
      arrays_[index].append(1, TESSERA_ELEMENT_F64, arrays[index].data());
    }
  });
}

void FieldsWriter::add_frame(Simulation& simulation) {
  add_step(simulation.steps_done());
  const InstanceInfo& info = simulation.info();
  const auto cell_bytes = [&](size_t field) { return element_bytes(info.fields[field].element); };
  uint64_t total = 0;
  for (const StoredField& field : fields_) total += info.cell_count() * cell_bytes(field.index);
  uint64_t done = 0;
  for (StoredField& field : fields_) {
    add_field(field, info, [&](const View& strip, void* values) {
      simulation.render(strip, values);
      done += strip.pixel_count() * cell_bytes(strip.field);
      if (progress_) progress_(done, total);
    });
  }
  ++frames_;
  if (arrays_.empty() && !times_) return;
  Observation observation = simulation.reduce(!arrays_.empty());
  const std::optional<size_t> column = info.time_column();
  add_observed(column ? observation.scalars.at(*column) : 0, std::move(observation.arrays));
}

void FieldsWriter::copy_frame(const hdf5::File& from, uint64_t frame, uint64_t step,
                              const InstanceInfo& info) {
  add_step(step);
  for (StoredField& field : fields_) {
    const Field& described = info.fields[field.index];
    const hdf5::Dataset source = from.dataset(described.name);
    add_field(field, info, [&](const View& strip, void* values) {
      source.read(start_of(info, frame, strip), size_of(info, strip), described.element, values);
    });
  }
  ++frames_;
  double time = 0;
  if (times_) from.dataset("time").read({frame}, {1}, TESSERA_ELEMENT_F64, &time);
  std::vector<std::vector<double>> arrays;
  for (const Observable& array : info.array_observables()) {
    from.dataset("observables/" + array.name)
        .read({frame, 0}, {1, array.length}, TESSERA_ELEMENT_F64,
              arrays.emplace_back(array.length).data());
  }
  add_observed(time, std::move(arrays));
}

void FieldsWriter::commit() {
  backlog_.wait();
  steps_.close();
  if (times_) times_->close();
  for (StoredField& field : fields_) field.dataset.close();
  for (hdf5::Dataset& array : arrays_) array.close();
  file_.close();
  destination_.commit();
}

uint64_t FieldsWriter::next_visit(uint64_t step) const {
  return interval_ ? next_multiple(step, *interval_) : never;
}

void FieldsWriter::finish(Simulation& simulation, const RunOutcome& outcome) {
  if (last_step_ != outcome.steps) add_frame(simulation);
  backlog_.wait();
  file_.set_attribute("state_hash", format_hash(outcome.hash));
  commit();
}

void FieldsWriter::fail(const Simulation& /*simulation*/, const Divergence& divergence) {
  backlog_.wait();
  file_.set_attribute("failure", divergence.message);
  commit();
}

}  // namespace tessera::host
