#include "host/catalog/loading/loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "host/base/error.hpp"
#include "host/base/file_handle.hpp"
#include "host/catalog/discovery/child_answer.hpp"
#include "host/catalog/model/json.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/file_hash.hpp"

namespace tessera::host {
namespace {

constexpr uint64_t largest_plugin_bytes = uint64_t{4} << 30;
constexpr uint64_t most_models_in_a_file = 4096;

// Copying over a mapped library crashes its user, so we map a copy in memory that nobody else
// writes to. Its descriptor stays open for good: the loader knows libraries by name, and would take
// the next copy to get this number for the same library.
std::filesystem::path private_copy(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file, largest_plugin_bytes);
  if (!bytes.starts_with("\177ELF")) throw failure("it is not a shared library");
  FileHandle copy(memfd_create(file.filename().string().substr(0, 200).c_str(), MFD_CLOEXEC));
  if (!copy || !write_all(copy, std::as_bytes(std::span(bytes)))) {
    throw failure(fmt::format("it cannot be copied: {}", std::strerror(errno)));
  }
  // A debugger reads the library by this name, and /proc/self would mean the debugger.
  return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(copy.release());
}

const tessera_plugin* open_plugin(const std::filesystem::path& copy) {
  // Unloading crashes a library that has run threads, and spoils CUDA memory for other plugins.
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  std::error_code trouble;
  const boost::dll::shared_library library(copy, mode, trouble);
  if (trouble) {
    const char* cause = dlerror();
    std::string reason = cause != nullptr ? cause : trouble.message();
    if (reason.starts_with(copy.string() + ": ")) reason.erase(0, copy.string().size() + 2);
    throw failure("it cannot be loaded: " + reason);
  }
  if (!library.has(TESSERA_ENTRY_NAME)) {
    throw failure("it is not a Tessera plugin: it does not export " TESSERA_ENTRY_NAME);
  }
  return library.get<const tessera_plugin*()>(TESSERA_ENTRY_NAME)();
}

const tessera_ext_language* language_of(const tessera_plugin& plugin) {
  if (!TESSERA_HAS(tessera_plugin, &plugin, extension) || plugin.extension == nullptr)
    return nullptr;
  const auto* language = static_cast<const tessera_ext_language*>(
      plugin.extension(TESSERA_EXT_LANGUAGE, TESSERA_EXT_LANGUAGE_REVISION));
  if (language != nullptr && (language->struct_size < sizeof *language ||
                              language->make == nullptr || language->release == nullptr)) {
    throw failure("its extension " TESSERA_EXT_LANGUAGE " lacks a call");
  }
  return language;
}

void check_entry(const tessera_plugin* plugin) {
  if (plugin == nullptr) throw failure(TESSERA_ENTRY_NAME " returns NULL");
  if (plugin->abi_major != TESSERA_ABI_MAJOR || plugin->abi_minor > TESSERA_ABI_MINOR) {
    const bool newer = plugin->abi_major >= TESSERA_ABI_MAJOR;
    throw failure(fmt::format("it was built for the {} ABI {}.{}, and this Tessera has {}.{}; {}",
                              newer ? "newer" : "older", plugin->abi_major, plugin->abi_minor,
                              TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR,
                              newer ? "update Tessera or rebuild the plugin" : "rebuild it"));
  }
  if (plugin->struct_size < offsetof(tessera_plugin, extension)) {
    throw failure(fmt::format("its tessera_plugin has struct_size {}, where {} is needed",
                              plugin->struct_size, offsetof(tessera_plugin, extension)));
  }
  if (plugin->failure != nullptr) {
    throw failure(fmt::format("it cannot describe its models: {}", plugin->failure));
  }
  if (plugin->model_count == 0
          ? language_of(*plugin) == nullptr
          : plugin->models == nullptr || plugin->model_count > most_models_in_a_file) {
    throw failure("it has no list of models");
  }
}

struct LoadedPlugin {
  std::filesystem::path file;
  std::filesystem::path copy;
  const tessera_ext_language* language = nullptr;
  std::vector<LoadedModel> models;

  [[nodiscard]] LoadedModel model(const std::string& name, const ModelText& source) const {
    if (!source.empty() && language != nullptr) return {*language, source, file, copy};
    for (const LoadedModel& model : models) {
      if (source.empty() && model.descriptor().name == name) return model;
    }
    throw bad_input(fmt::format("{} no longer has the model '{}'", file.string(), name));
  }
};

LoadedPlugin plugin_in(const std::filesystem::path& copy, const std::filesystem::path& file) {
  const tessera_plugin* plugin = open_plugin(copy);
  check_entry(plugin);
  LoadedPlugin loaded{file, copy, language_of(*plugin)};
  for (uint64_t index = 0; index < plugin->model_count; ++index) {
    loaded.models.emplace_back(plugin->models[index], file, copy);
  }
  return loaded;
}

// `vet` sees a new copy before it is loaded.
LoadedPlugin load_once(const std::filesystem::path& file,
                       const std::function<void(const std::filesystem::path&)>& vet = {}) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::pair<FileStamp, LoadedPlugin>> loaded;
  const std::lock_guard lock(mutex);
  auto& [stamp, plugin] = loaded[absolute(file)];
  if (const FileStamp now = stamp_of(file); plugin.copy.empty() || now != stamp) {
    const std::filesystem::path copy = private_copy(file);
    if (vet) vet(copy);
    plugin = plugin_in(copy, file);
    stamp = now;
  }
  return plugin;
}

LoadedPlugin load_probed(const std::filesystem::path& file, const FileStamp& probed,
                         const Installation& installation) {
  try {
    return load_once(file, [&](const std::filesystem::path& copy) {
      if (stamp_of(file) == probed) return;
      const std::string reason = probe_plugins({copy}, installation).front().failure;
      if (!reason.empty()) throw failure(reason);
    });
  } catch (const Error& error) {
    throw failure(fmt::format("cannot use {}: {}", file.string(), error.what()));
  }
}

std::shared_ptr<const tessera_model> made_from(const ModelText& source,
                                               const tessera_ext_language& language) {
  const tessera_model_text text{sizeof text, 0, source.text.data(), source.text.size(),
                                source.file.c_str()};
  tessera_error error{sizeof error, {}};
  const tessera_model* model = nullptr;
  const tessera_status status = language.make(&text, &model, &error);
  if (status == TESSERA_OK && model != nullptr) return {model, language.release};
  const std::string message(error.message, strnlen(error.message, sizeof error.message));
  throw status == TESSERA_INVALID ? bad_input(message) : failure(source.file + ": " + message);
}

std::shared_ptr<const ModelDescriptor> described(const tessera_model* abi,
                                                 const ModelText& source) {
  try {
    auto model = std::make_shared<ModelDescriptor>(read_model(abi));
    if (names_a_file(model->name)) throw failure("a model's name cannot end in .toml");
    model->source = source;
    return model;
  } catch (const Error& error) {
    throw bad_file(source.file, error.what());
  }
}

Json answer_on(const std::function<LoadedPlugin()>& load) {
  Json answer = {{"failure", ""}, {"models", Json::array()}, {"has_language", false}};
  try {
    const LoadedPlugin plugin = load();
    for (const LoadedModel& model : plugin.models) answer["models"].push_back(model.descriptor());
    answer["has_language"] = plugin.language != nullptr;
  } catch (const std::exception& error) {
    answer["failure"] = error.what();
  }
  return answer;
}

[[noreturn]] void exit_with(const Json& answers, const FileHandle& channel) {
  const std::string text = to_text(answers);
  _exit(write_all(channel, std::as_bytes(std::span(text))) ? 0 : 1);
}

}  // namespace

LoadedModel::LoadedModel(const tessera_model* model, std::filesystem::path file,
                         std::filesystem::path copy)
    : abi_(model, [](const tessera_model*) {}),
      descriptor_(std::make_shared<ModelDescriptor>(read_model(model))),
      file_(std::move(file)),
      copy_(std::move(copy)) {}

LoadedModel::LoadedModel(const tessera_ext_language& language, const ModelText& source,
                         std::filesystem::path file, std::filesystem::path copy)
    : abi_(made_from(source, language)),
      descriptor_(described(abi_.get(), source)),
      file_(std::move(file)),
      copy_(std::move(copy)) {}

std::string LoadedModel::plugin_sha256() const { return copy_.empty() ? "" : file_sha256(copy_); }

std::string LoadedModel::sha256() const {
  const ModelText& source = descriptor_->source;
  return source.empty() ? plugin_sha256() : text_sha256(plugin_sha256() + source.text);
}

std::string LoadedModel::origin() const {
  const ModelText& source = descriptor_->source;
  if (source.empty()) return file_;
  return fmt::format("the text of {}, or {} that reads it,", source.file,
                     file_.filename().string());
}

LoadedModel load_model(const CatalogEntry& entry, const Installation& installation) {
  return load_probed(entry.file, entry.stamp, installation)
      .model(entry.model.name, entry.model.source);
}

LoadedModel load_model(const Catalog& catalog, const RunSpec& spec,
                       const Installation& installation) {
  if (spec.source.empty()) return load_model(catalog.find(spec.model), installation);
  const PluginFile& language = catalog.language_for(spec.source);
  LoadedModel model =
      load_probed(language.path, language.stamp, installation).model(spec.model, spec.source);
  if (!names_a_file(spec.model) && spec.model != model.descriptor().name) {
    throw bad_input(fmt::format("the run file's model is '{}', but its model_text is that of '{}'",
                                spec.model, model.descriptor().name));
  }
  return model;
}

std::vector<LoadedModel> load_unprobed(const std::filesystem::path& file) {
  return load_once(file).models;
}

LoadedModel load_unprobed(const std::filesystem::path& file, const RunSpec& spec) {
  return load_once(file).model(spec.model, spec.source);
}

void answer_probe(const std::filesystem::path& file) {
  const FileHandle channel = open_answer_channel();
  exit_with(Json::array({answer_on([&] { return load_once(file); })}), channel);
}

void answer_text_probe(const std::filesystem::path& language) {
  const FileHandle channel = open_answer_channel();
  const std::string question(std::istreambuf_iterator<char>(std::cin), {});
  Json answers = Json::array();
  for (const Json& item : Json::from_cbor(question)) {
    answers.push_back(answer_on([&] {
      return LoadedPlugin{
          .models = {load_unprobed(language, {.source = {item.at(0), item.at(1)}})}};
    }));
  }
  exit_with(answers, channel);
}

}  // namespace tessera::host
