#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/base/atomic_file.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/model/json.hpp"
#include "host/formats/text/text_file.hpp"

namespace tessera::host {
namespace {

constexpr const char* not_tried_again = ", and is not tried again until it changes";

Json stamp_json(const FileStamp& stamp) {
  return {stamp.inode, stamp.size, stamp.changed_nanoseconds};
}

FileStamp stamp_in(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

// Lists of [program, its stamp, file, its stamp, failure, seconds hung, models, has a language, the
// language's stamp], in CBOR, which keeps any bytes in a path. The models are CBOR within that, to
// be decoded only if they are asked for. It only saves time, so trouble with it is no error.
class ProbeMemory {
 public:
  explicit ProbeMemory(const Installation& installation)
      : program_(installation.program()), program_stamp_(stamp_json(stamp_of(program_))) {
    try {
      for (Json& entry : Json::from_cbor(read_bytes(file_, small_text_limit))) {
        const auto is_current = [&](size_t at) {
          return entry.at(at + 1) == stamp_json(stamp_of(entry.at(at).get<std::string>()));
        };
        if (is_current(0) && is_current(2)) entries_.push_back(std::move(entry));
      }
    } catch (const std::exception&) {
      entries_ = Json::array();
    }
  }

  [[nodiscard]] std::optional<PluginFile> recall(const std::string& path) const {
    const auto entry = find(path);
    if (entry == entries_.end()) return std::nullopt;
    try {
      return PluginFile{path,
                        stamp_in(entry->at(3)),
                        Json::from_cbor(entry->at(6).get_binary()),
                        entry->at(4),
                        entry->at(5),
                        entry->at(7),
                        stamp_in(entry->at(8))};
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

  // Other failures are found out quickly, and may lie in the environment rather than in the file.
  void remember(const std::vector<PluginFile>& files) {
    bool changed = false;
    for (const PluginFile& file : files) {
      if (!file.failure.empty() && file.hung_seconds == 0) continue;
      if (const auto old = find(file.path); old != entries_.cend()) {
        const bool was_recalled = file.failure.empty() ? old->at(4) == file.failure
                                                       : file.failure.ends_with(not_tried_again);
        if (was_recalled && old->back() == stamp_json(file.language_stamp)) continue;
        entries_.erase(old);
      }
      entries_.push_back({program_, program_stamp_, file.path.string(), stamp_json(file.stamp),
                          file.failure, file.hung_seconds,
                          Json::binary(Json::to_cbor(Json(file.models))), file.has_language,
                          stamp_json(file.language_stamp)});
      changed = true;
    }
    if (!changed) return;
    try {
      create_directories(file_.parent_path());
      const std::vector<uint8_t> bytes = Json::to_cbor(entries_);
      write_file(file_, std::string(bytes.begin(), bytes.end()));
    } catch (const std::exception&) {
      return;
    }
  }

 private:
  [[nodiscard]] Json::const_iterator find(const std::string& path) const {
    return std::find_if(entries_.begin(), entries_.end(), [&](const Json& entry) {
      return entry[0] == program_ && entry[2] == path;
    });
  }

  std::filesystem::path file_ = user_cache_folder() / "probes.cbor";
  std::string program_;
  Json program_stamp_;
  Json entries_ = Json::array();
};

}  // namespace

std::vector<PluginFile> recall_or_probe(const std::vector<std::filesystem::path>& files,
                                        const Installation& installation,
                                        const std::string& wanted) {
  ProbeMemory memory(installation);
  const auto recall = [&](const std::filesystem::path& path) {
    std::optional<PluginFile> file = memory.recall(path);
    if (file && file->hung_seconds > 0) {
      file->failure += not_tried_again;
      if (path.stem() == wanted || file->hung_seconds < probe_time_limit().count()) file.reset();
    }
    return file;
  };
  std::vector<PluginFile> results = probe_unknown(files, recall, installation, wanted);
  memory.remember(results);
  return results;
}

}  // namespace tessera::host
