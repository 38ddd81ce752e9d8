#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>
#include <deque>
#include <nlohmann/json.hpp>

#include "host/base/names.hpp"
#include "host/base/timing.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/discovery/child_answer.hpp"
#include "host/catalog/model/json.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr size_t most_probes_at_once = 16;

// The child answers with a list that has an item for each file.
void take_answer(const ProcessResult& result, std::span<PluginFile> files) {
  const Json answers = Json::parse(result.output, nullptr, false);
  for (size_t index = 0; index < files.size(); ++index) {
    PluginFile& file = files[index];
    if (result.timed_out) {
      file.hung_seconds = probe_time_limit().count();
      file.failure = fmt::format("it hangs on loading (stopped after {} s)",
                                 format_number(probe_time_limit().count()));
    } else if (!result.succeeded() || !answers.is_array()) {
      file.failure = fmt::format("it {} on loading{}", result.ending(), last_words(result));
    } else {
      try {
        const Json& answer = answers.at(index);
        answer.at("failure").get_to(file.failure);
        answer.at("models").get_to(file.models);
        answer.at("has_language").get_to(file.has_language);
      } catch (const std::exception& error) {
        file.failure = fmt::format("its description cannot be read: {}", error.what());
      }
    }
  }
}

class Probe {
 public:
  Probe(const std::filesystem::path& path, const Installation& installation)
      : file_{path, stamp_of(path)}, child_({{installation.program(), "probe", absolute(path)}}) {}

  PluginFile finish() {
    take_answer(child_.finish(probe_time_limit() - Seconds(watch_.seconds())), {&file_, 1});
    return file_;
  }

 private:
  PluginFile file_;
  ChildProcess child_;
  Stopwatch watch_;
};

// A place for each file in the order of search.
using Findings = std::vector<std::optional<PluginFile>>;

void find_plugins(const std::vector<std::filesystem::path>& files, const Recall& recall,
                  const Installation& installation, Findings& found) {
  std::vector<size_t> places;
  std::vector<std::filesystem::path> unknown;
  for (size_t index = 0; index < files.size(); ++index) {
    if (may_be_model_file(files[index])) continue;
    found[index] = recall(files[index]);
    if (found[index]) continue;
    places.push_back(index);
    unknown.push_back(files[index]);
  }
  auto place = places.begin();
  for (PluginFile& file : probe_plugins(unknown, installation)) found[*place++] = std::move(file);
}

void find_model_files(std::span<const std::filesystem::path> files, const Recall& recall,
                      const PluginFile& language, const Installation& installation,
                      Findings& found) {
  std::vector<std::pair<size_t, FileStamp>> places;
  std::vector<ModelText> unknown;
  for (size_t index = 0; index < files.size(); ++index) {
    const std::filesystem::path& path = files[index];
    if (!may_be_model_file(path)) continue;
    std::optional<PluginFile>& file = found[index] = recall(path);
    if (file && file->language_stamp == language.stamp) continue;
    file = {.path = path, .stamp = stamp_of(path), .language_stamp = language.stamp};
    try {
      std::string text = read_text(path);
      if (!is_model_text(text)) continue;
      unknown.push_back({path, std::move(text)});
      places.emplace_back(index, file->stamp);
    } catch (const Error& error) {
      file->failure = error.what();
    }
  }
  auto place = places.begin();
  for (PluginFile& file : probe_texts(unknown, language, installation)) {
    file.stamp = place->second;
    found[place++->first] = std::move(file);
  }
}

}  // namespace

FileStamp stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  // Unlike the time of modification, `cp -p` cannot put this one back.
  return {status.st_ino, static_cast<uint64_t>(status.st_size),
          status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

Seconds probe_time_limit() {
  const char* text = std::getenv("TESSERA_PROBE_SECONDS");
  const double seconds = parse_number(text_or_empty(text)).value_or(0);
  return Seconds(seconds > 0 ? seconds : 5);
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

// One child reads them all, since starting it takes longer than a text does.
std::vector<PluginFile> probe_texts(const std::vector<ModelText>& texts, const PluginFile& language,
                                    const Installation& installation) {
  if (texts.empty()) return {};
  std::vector<PluginFile> files;
  Json question = Json::array();
  for (const ModelText& source : texts) {
    files.push_back({.path = source.file, .language_stamp = language.stamp});
    question.push_back(Json::array({source.file, source.text}));
  }
  const std::vector<uint8_t> bytes = Json::to_cbor(question);
  const ProcessResult result =
      run_process({{installation.program(), "probe-texts", absolute(language.path)}},
                  probe_time_limit(), std::string(bytes.begin(), bytes.end()));
  take_answer(result, files);
  for (size_t index = 0; index < texts.size(); ++index) {
    if (!result.succeeded() && texts.size() > 1) {
      files[index] = probe_texts({texts[index]}, language, installation).front();
    }
    for (ModelDescriptor& model : files[index].models) model.source = texts[index];
  }
  return files;
}

std::vector<PluginFile> probe_unknown(const std::vector<std::filesystem::path>& files,
                                      const Recall& recall, const Installation& installation,
                                      const std::string& wanted) {
  Findings found(files.size());
  find_plugins(files, recall, installation, found);
  const auto first = [&](const auto& holds) {
    return std::ranges::find_if(found, [&](const auto& file) { return file && holds(*file); });
  };
  const auto language = first([](const PluginFile& file) { return file.has_language; });
  const auto holder = first([&](const PluginFile& file) { return index_of(file.models, wanted); });
  if (language != found.end() && !names_a_file(wanted)) {
    find_model_files(std::span(files).first(holder - found.begin()), recall, language->value(),
                     installation, found);
  }
  std::vector<PluginFile> results;
  for (std::optional<PluginFile>& file : found) {
    if (file) results.push_back(std::move(*file));
  }
  return results;
}

}  // namespace tessera::host
