#include "host/results/manifest.hpp"

#include <algorithm>

#include "host/base/error.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/hdf5/hdf5.hpp"

namespace tessera::host {
namespace {

namespace fs = std::filesystem;

// None for a run file of the user's own.
std::optional<RunSpec> recorded_run(const fs::path& folder) {
  try {
    RunSpec spec = read_run_file(folder / record_name);
    if (!spec.record.files.empty() || !spec.record.plugin_version.empty()) return spec;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<hdf5::File> written_by_a_run(const fs::path& path) {
  try {
    hdf5::File file = hdf5::File::open(path);
    if (file.integer_attribute("run_id")) return file;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void add_files_of_a_run(std::set<std::string>& files, const fs::path& folder, bool has_averages) {
  files.insert({"series.csv", "series.png", "final.png", "fields.h5", checkpoint_name});
  if (has_averages) files.insert("averages.csv");
  const std::optional<hdf5::File> fields = written_by_a_run(folder / "fields.h5");
  if (!fields) return;
  const bool has_maps = !fields->real_attribute("georeference").empty();
  for (const std::string& name : fields->dataset_names()) {
    if (fields->dataset(name).shape().size() == 2)
      files.insert({"nodes.csv", "final_" + name + ".png"});
    if (has_maps && exists(folder / (name + ".tif")) && exists(folder / (name + ".asc"))) {
      files.insert({name + ".tif", name + ".asc", name + ".prj"});
    }
  }
}

void add_files_of_a_sweep(std::set<std::string>& files, const fs::path& folder,
                          const RunSpec& spec) {
  files.insert(journal_name);
  if (!exists(folder / "runs.csv")) return;
  files.insert({"runs.csv", "summary.csv", "summary.png"});
  if (spec.every) files.insert({"series.csv", "series.png"});
  uint64_t points = 1;
  for (const SweepAxis& axis : spec.sweep.vary) points *= axis.values.size();
  for (std::string name : spec.sweep.mean_fields) {
    std::erase(name, ' ');
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == '=' || c == ',' || c == '/'; }, '_');
    for (uint64_t point = 0; point < points; ++point) {
      const std::string stem = "mean_" + name + (points > 1 ? "_" + std::to_string(point) : "");
      files.insert({stem + ".h5", stem + ".png"});
      if (exists(folder / (stem + ".tif")))
        files.insert({stem + ".tif", stem + ".asc", stem + ".prj"});
    }
  }
}

}  // namespace

Manifest read_manifest(const fs::path& folder) {
  const std::optional<RunSpec> spec = recorded_run(folder);
  const bool has_checkpoint = written_by_a_run(folder / checkpoint_name).has_value();
  const bool has_journal = exists(folder / journal_name);
  Manifest manifest{
      .is_sweep = spec ? spec->sweep.replicas.has_value() : has_journal && !has_checkpoint,
      .has_failed = spec && !spec->record.failure.empty()};
  std::set<std::string>& files = manifest.files;
  if (spec) files.insert(record_name);
  if (spec && !spec->record.files.empty()) {
    files.insert(spec->record.files.begin(), spec->record.files.end());
  } else {
    if (has_checkpoint) files.insert(checkpoint_name);
    if (has_journal) add_files_of_a_sweep(files, folder, spec.value_or(RunSpec{.every = 1}));
    if (!manifest.is_sweep &&
        (spec || (has_checkpoint && written_by_a_run(folder / "fields.h5")))) {
      add_files_of_a_run(files, folder, !spec || spec->average_from);
    }
  }
  std::erase_if(files, [&](const std::string& name) {
    std::error_code ignored;
    return name.find('/') != std::string::npos || !is_regular_file(folder / name, ignored) ||
           (spec &&
            spec->record.sha256.contains(weakly_canonical(absolute(folder), ignored) / name));
  });
  return manifest;
}

}  // namespace tessera::host
