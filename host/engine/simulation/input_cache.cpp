#include "host/engine/simulation/input_cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/log.hpp"
#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/engine/simulation/fields_format.hpp"
#include "host/formats/hdf5/hdf5.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

template <typename Decoded>
Decoded with_notes_told(Decoded decoded, const std::filesystem::path& file) {
  for (const std::string& sentence : decoded.notes) {
    const bool names_file = sentence.find(file.string()) != std::string::npos;
    note(names_file ? sentence : file.filename().string() + ": " + sentence);
  }
  return decoded;
}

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

}  // namespace

template <typename Decoded, typename Decode>
std::shared_ptr<const Decoded> InputCache::remembered(const std::string& key, Decode decode) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const void>& entry = decoded_[key];
  if (!entry) entry = std::make_shared<Decoded>(decode());
  return std::static_pointer_cast<const Decoded>(entry);
}

std::shared_ptr<const Raster> InputCache::raster(const std::filesystem::path& file,
                                                 const ModelDescriptor& model, const Field& field) {
  const std::string key = fmt::format("raster/{}/{}/{}/{}/{}", model.has_depth, field.name,
                                      field.is_real(), field.unit, file.string());
  return remembered<Raster>(key, [&] {
    if (hdf5::is_hdf5(file)) return read_last_frame(file, field.name);
    Raster raster =
        with_notes_told(read_raster(file, model.has_depth ? Pages::all : Pages::first), file);
    if (raster.white > 0 && field.is_real() && field.unit.empty()) {
      for (double& value : raster.values) value /= raster.white;
      raster.white = 1;
    }
    return raster;
  });
}

void InputCache::note_once(const std::string& sentence) {
  remembered<bool>("note/" + sentence, [&] {
    note(sentence);
    return true;
  });
}

std::shared_ptr<const Image> InputCache::image(const std::filesystem::path& file) {
  return remembered<Image>("image/" + file.string(), [&] { return read_image(file); });
}

std::shared_ptr<const Graph> InputCache::graph(const std::filesystem::path& file, uint32_t flags) {
  return remembered<Graph>(fmt::format("graph/{}/{}", flags, file.string()),
                           [&] { return with_notes_told(read_graph(file, flags), file); });
}

std::shared_ptr<const Table> InputCache::table(const std::filesystem::path& file,
                                               bool ids_have_hashes) {
  const TableRules rules{.may_be_large = true, .ids_have_hashes = ids_have_hashes};
  return remembered<Table>(fmt::format("table/{}/{}", ids_have_hashes, file.string()),
                           [&] { return with_notes_told(read_table(file, rules), file); });
}

}  // namespace tessera::host
