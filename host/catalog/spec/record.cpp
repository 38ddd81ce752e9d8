#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "host/catalog/spec/run_spec.hpp"
#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/file_hash.hpp"
#include "host/formats/text/text_file.hpp"

namespace tessera::host {
namespace {

using std::filesystem::path;

// The recorded files that were read along with this one.
std::vector<path> sidecars_in(const RunRecord& record, const path& file) {
  std::vector<path> sidecars;
  for (const auto& entry : record.sha256) {
    if (!is_sidecar(file) && is_sidecar_of(entry.first, file)) sidecars.emplace_back(entry.first);
  }
  return sidecars;
}

// A renamed project keeps some end of each path, below some folder above the results.
path where_it_is_now(const path& file, const std::string& sha256, const path& folder) {
  std::error_code ignored;
  if (exists(file, ignored)) return file;
  for (path above = folder;; above = above.parent_path()) {
    for (path start = file.parent_path();; start = start.parent_path()) {
      path candidate = above / file.lexically_relative(start);
      if (is_regular_file(candidate, ignored) && access(candidate.c_str(), R_OK) == 0 &&
          file_sha256(candidate) == sha256) {
        return candidate;
      }
      if (!start.has_relative_path()) break;
    }
    if (!above.has_relative_path()) break;
  }
  // One that has also changed is then reported as that.
  return exists(folder / file.filename(), ignored) ? folder / file.filename() : file;
}

}  // namespace

void record_file(RunRecord& record, const path& file, bool has_sidecars) {
  if (record.sha256.contains(file)) return;
  record.sha256[file] = file_sha256(file);
  if (!has_sidecars) return;
  for (const path& sidecar : sidecars_of(file)) record.sha256[sidecar] = file_sha256(sidecar);
}

std::vector<std::string> differences(const RunRecord& earlier, const RunRecord& now) {
  std::vector<std::string> sentences;
  if (!earlier.plugin_version.empty() && earlier.plugin_version != now.plugin_version) {
    sentences.push_back(fmt::format("the run was recorded with version {} of the model, not {}",
                                    earlier.plugin_version, now.plugin_version));
  }
  const auto tell = [&](const std::string& file, const char* what) {
    sentences.push_back(fmt::format("{} has {} since the run was recorded", file, what));
  };
  for (const auto& [file, hash] : now.sha256) {
    const auto recorded = earlier.sha256.find(file);
    if (recorded == earlier.sha256.end()) continue;
    if (recorded->second != hash) tell(file, "changed");
    for (const path& had : sidecars_in(earlier, file)) {
      if (!now.sha256.contains(had)) tell(had, "gone");
    }
    for (const path& has : sidecars_in(now, file)) {
      if (!earlier.sha256.contains(has) && !earlier.plugin_sha256.empty()) tell(has, "appeared");
    }
  }
  return sentences;
}

bool has_changed(const ModelText& source) {
  try {
    return read_text(source.file) != source.text;
  } catch (const Error&) {
    return false;
  }
}

void find_moved_inputs(RunSpec& spec, const path& folder) {
  if (spec.record.sha256.empty()) return;
  const RunRecord recorded = spec.record;
  const auto move = [&](const std::string& file, const std::string& now) {
    spec.record.sha256.erase(file);
    spec.record.sha256[now] = recorded.sha256.at(file);
    const auto move_in = [&](std::vector<InputFile>& inputs, std::vector<Setting>& settings) {
      for (InputFile& input : inputs) {
        if (input.file == file) input.file = now;
      }
      for (Setting& setting : settings) {
        if (setting.value == file) setting.value = now;
      }
    };
    move_in(spec.inputs, spec.parameters);
    for (Scenario& scenario : spec.sweep.scenarios) move_in(scenario.inputs, scenario.set);
    for (SweepAxis& axis : spec.sweep.vary)
      std::replace(axis.values.begin(), axis.values.end(), file, now);
  };
  for (const auto& [file, hash] : recorded.sha256) {
    const auto owns_it = [&file = file](const auto& other) {
      return !is_sidecar(other.first) && is_sidecar_of(file, other.first);
    };
    if (std::ranges::any_of(recorded.sha256, owns_it)) continue;
    const path now = where_it_is_now(file, hash, weakly_canonical(absolute(folder / ".")));
    if (now == file) continue;
    move(file, now);
    for (const path& sidecar : sidecars_in(recorded, file))
      move(sidecar, now.parent_path() / sidecar.filename());
  }
}

}  // namespace tessera::host
