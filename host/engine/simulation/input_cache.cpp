#include "host/engine/simulation/input_cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/log.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/engine/simulation/cut.hpp"
#include "host/engine/simulation/fields_format.hpp"
#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/unicode.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

Raster read_last_frame(const std::filesystem::path& path, const std::string& field) {
  const hdf5::File file = hdf5::File::open(path);
  if (file.integer_attribute("format").value_or(fields_format) > fields_format) {
    throw bad_file(path, "it was written by a newer Tessera");
  }
  if (!file.has("step")) throw bad_file(path, "it is not a run's fields.h5: it has no /step");
  if (!file.has(field)) {
    std::vector<std::string> names = file.dataset_names();
    std::erase(names, "step");
    if (file.has("time") && file.dataset("time").shape().size() == 1) std::erase(names, "time");
    throw bad_file(path, fmt::format("it has no field '{}'; it holds {}", field, join(names)));
  }
  const hdf5::Dataset frames = file.dataset(field);
  hdf5::Shape count = frames.shape();
  if (count.size() < 2 || count.size() > 4 || std::ranges::count(count, 0) > 0) {
    throw bad_file(path, fmt::format("'{}' is not frames of a grid, a volume or nodes", field));
  }
  Raster raster{count.back(), count.size() > 2 ? count[count.size() - 2] : 1};
  raster.is_volume = count.size() == 4;
  if (raster.is_volume) raster.depth = count[1];
  const double bytes =
      static_cast<double>(raster.width) * raster.height * raster.depth * sizeof(double);
  require_memory(static_cast<uint64_t>(std::min(bytes, 0x1p63)), path.string());
  raster.values.resize(raster.cell_count());
  hdf5::Shape start(count.size());
  start[0] = std::exchange(count[0], 1) - 1;
  frames.read(start, count, TESSERA_ELEMENT_F64, raster.values.data());
  raster.georeference = read_georeference(file);
  return raster;
}

void put_in_units_of(const Field& field, Raster& raster) {
  if (raster.white > 0 && field.is_real() && field.unit.empty()) {
    for (double& value : raster.values) value /= raster.white;
    raster.white = 1;
  }
  if (field.unit != "m" || raster.unit.empty() || raster.metres_per_unit == 1) return;
  if (raster.metres_per_unit == 0) {
    raster.remarks.warnings.push_back(fmt::format(
        "took its values as metres, though it gives their unit as {}", excerpt(raster.unit)));
    return;
  }
  for (double& value : raster.values) {
    if (value != written_no_data) value *= raster.metres_per_unit;
  }
  raster.remarks.notes.push_back(
      fmt::format("converted its values from {} to metres", excerpt(raster.unit)));
}

}  // namespace

template <typename Decoded, typename Decode>
std::shared_ptr<const Decoded> InputCache::remembered(const InputFile& input,
                                                      const std::string& purpose, Decode decode) {
  // The values of these are applied later, so a sweep over them decodes the file once.
  InputFile reading = input;
  for (std::string* option :
       {&reading.place, &reading.surround, &reading.mask, &reading.threshold, &reading.label})
    *option = option->empty() ? "" : "given";
  std::string key = purpose + '\0' + input.file.string();
  for (const InputOption& option : input_options) key += '\0' + reading.*option.member;

  const std::lock_guard lock(mutex_);
  std::shared_ptr<const void>& entry = decoded_[key];
  if (!entry) {
    const auto decoded = std::make_shared<Decoded>(decode());
    tell_once(input.file.filename(), decoded->remarks);
    entry = decoded;
  }
  return std::static_pointer_cast<const Decoded>(entry);
}

void InputCache::tell_once(LogLevel level, const std::string& sentence) {
  const std::lock_guard lock(told_mutex_);
  if (told_.insert(sentence).second) log(level, sentence);
}

void InputCache::tell_once(const std::string& file, const Remarks& remarks) {
  remarks.tell_of(
      file, [this](LogLevel level, const std::string& sentence) { tell_once(level, sentence); });
}

std::shared_ptr<const Raster> InputCache::raster(const InputFile& input,
                                                 const ModelDescriptor& model, const Field& field) {
  const std::string purpose =
      fmt::format("raster/{}/{}/{}/{}", model.has_depth, field.name, field.is_real(), field.unit);
  return remembered<Raster>(input, purpose, [&] {
    if (hdf5::is_hdf5(input.file)) {
      if (input.band.empty() && input.nodata.empty())
        return read_last_frame(input.file, field.name);
      throw bad_file(input.file, "a fields.h5 takes neither band nor nodata");
    }
    Raster raster = read_raster(input, model.has_depth ? Pages::all : Pages::first);
    if (!Cut(input).is_by_value()) put_in_units_of(field, raster);
    return raster;
  });
}

std::shared_ptr<const Image> InputCache::image(const InputFile& input) {
  return remembered<Image>(input, "image", [&] { return read_image(input); });
}

std::shared_ptr<const Graph> InputCache::graph(const InputFile& input, uint32_t flags) {
  return remembered<Graph>(input, fmt::format("graph/{}", flags),
                           [&] { return read_graph(input, flags); });
}

std::shared_ptr<const Table> InputCache::table(const InputFile& input, bool ids_have_hashes) {
  return remembered<Table>(input, fmt::format("table/{}", ids_have_hashes), [&] {
    Table table = read_table(input, {.may_be_large = true, .ids_have_hashes = ids_have_hashes});
    for (std::string& cell : table.cells) cell = composed(cell);  // as a graph's ids are
    return table;
  });
}

}  // namespace tessera::host
