#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <deque>
#include <nlohmann/json.hpp>

#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/discovery/child_answer.hpp"
#include "host/catalog/model/json.hpp"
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
  explicit Probe(const std::filesystem::path& path)
      : file_{path, stamp_of(path)},
        child_({{executable_folder() / "tessera", "probe", absolute(path)}}) {}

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

std::vector<PluginFile> probe_plugins(const std::vector<std::filesystem::path>& files) {
  std::vector<PluginFile> results;
  std::deque<Probe> running;
  for (auto next = files.begin(); results.size() < files.size(); running.pop_front()) {
    while (next != files.end() && running.size() < most_probes_at_once)
      running.emplace_back(*next++);
    results.push_back(running.front().finish());
  }
  return results;
}

}  // namespace tessera::host
