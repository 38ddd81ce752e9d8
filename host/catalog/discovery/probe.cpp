#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <deque>
#include <nlohmann/json.hpp>

#include "host/base/atomic_file.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/discovery/child_answer.hpp"
#include "host/catalog/model/json.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr size_t most_probes_at_once = 16;

Seconds probe_time_limit() {
  const char* text = std::getenv("TESSERA_PROBE_SECONDS");
  const double seconds = parse_number(text != nullptr ? text : "").value_or(0);
  return Seconds(seconds > 0 ? seconds : 5);
}

void take_answer(const ProcessResult& result, PluginFile& file) {
  const Json answer = Json::parse(result.output, nullptr, false);
  if (result.timed_out) {
    file.hung_seconds = probe_time_limit().count();
    file.failure = fmt::format("it hangs on loading (stopped after {} s)",
                               format_number(probe_time_limit().count()));
  } else if (!result.succeeded() || !answer.is_object()) {
    file.failure = fmt::format("it {} on loading{}", result.ending(), last_words(result));
  } else {
    try {
      answer.at("failure").get_to(file.failure);
      answer.at("models").get_to(file.models);
    } catch (const std::exception& error) {
      file.failure = fmt::format("its description cannot be read: {}", error.what());
    }
  }
}

class Probe {
 public:
  Probe(const std::filesystem::path& path, const Installation& installation)
      : file_{path, stamp_of(path)}, child_({{installation.program(), "probe", absolute(path)}}) {}

  PluginFile finish() {
    const Seconds spent = std::chrono::steady_clock::now() - start_;
    take_answer(child_.finish(probe_time_limit() - spent), file_);
    return file_;
  }

 private:
  PluginFile file_;
  ChildProcess child_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Json stamp_json(const FileStamp& stamp) {
  return {stamp.inode, stamp.size, stamp.changed_nanoseconds};
}

// Lists of [program, its stamp, plugin, its stamp, failure, seconds hung, models], in CBOR, which
// keeps any bytes in a path. It only saves time, so trouble with it is no error.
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
      const auto [inode, size, changed] =
          entry->at(3).get<std::tuple<uint64_t, uint64_t, int64_t>>();
      return PluginFile{path, {inode, size, changed}, entry->at(6), entry->at(4), entry->at(5)};
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

  // Other failures are found out quickly, and may lie in the environment rather than in the file.
  void remember(const std::vector<PluginFile>& files) {
    bool changed = false;
    for (const PluginFile& file : files) {
      if (!file.failure.empty() && file.hung_seconds == 0) continue;
      if (const auto old = find(file.path); old != entries_.cend()) entries_.erase(old);
      entries_.push_back({program_, program_stamp_, file.path.string(), stamp_json(file.stamp),
                          file.failure, file.hung_seconds, file.models});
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

FileStamp stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  // Unlike the time of modification, `cp -p` cannot put this one back.
  return {status.st_ino, static_cast<uint64_t>(status.st_size),
          status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

std::string last_words(const ProcessResult& result) {
  const std::string_view errors = trim(result.errors);
  return errors.empty() ? "" : "; it said " + excerpt(errors.substr(errors.rfind('\n') + 1));
}

FileHandle open_answer_channel() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  FileHandle channel(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return channel;
}

std::vector<PluginFile> probe_plugins(const std::vector<std::filesystem::path>& files,
                                      const Installation& installation) {
  std::vector<PluginFile> results;
  std::deque<Probe> running;
  for (auto next = files.begin(); results.size() < files.size(); running.pop_front()) {
    while (next != files.end() && running.size() < most_probes_at_once) {
      running.emplace_back(*next++, installation);
    }
    results.push_back(running.front().finish());
  }
  return results;
}

std::vector<PluginFile> recall_or_probe(const std::vector<std::filesystem::path>& files,
                                        const Installation& installation,
                                        const std::string& wanted) {
  ProbeMemory memory(installation);
  std::vector<std::optional<PluginFile>> known;
  std::vector<std::filesystem::path> unknown;
  for (const std::filesystem::path& path : files) {
    std::optional<PluginFile>& file = known.emplace_back(memory.recall(path));
    if (file && file->hung_seconds > 0) {
      file->failure += ", and is not tried again until it changes";
      if (path.stem() == wanted || file->hung_seconds < probe_time_limit().count()) file.reset();
    }
    if (!file) unknown.push_back(path);
  }
  const std::vector<PluginFile> probed = probe_plugins(unknown, installation);
  memory.remember(probed);

  std::vector<PluginFile> results;
  results.reserve(files.size());
  auto next = probed.begin();
  for (const std::optional<PluginFile>& file : known) results.push_back(file ? *file : *next++);
  return results;
}

}  // namespace tessera::host
