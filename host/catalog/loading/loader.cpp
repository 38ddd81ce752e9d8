#include "host/catalog/loading/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "host/base/error.hpp"
#include "host/base/file_handle.hpp"
#include "host/catalog/discovery/child_answer.hpp"
#include "host/catalog/model/json.hpp"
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

void check_entry(const tessera_plugin* plugin) {
  if (plugin == nullptr) throw failure(TESSERA_ENTRY_NAME " returns NULL");
  if (plugin->abi_major != TESSERA_ABI_MAJOR || plugin->abi_minor > TESSERA_ABI_MINOR) {
    const bool newer = plugin->abi_major >= TESSERA_ABI_MAJOR;
    throw failure(fmt::format("it was built for the {} ABI {}.{}, and this Tessera has {}.{}; {}",
                              newer ? "newer" : "older", plugin->abi_major, plugin->abi_minor,
                              TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR,
                              newer ? "update Tessera or rebuild the plugin" : "rebuild it"));
  }
  if (plugin->struct_size < sizeof(tessera_plugin)) {
    throw failure(fmt::format("its tessera_plugin has struct_size {}, where {} is needed",
                              plugin->struct_size, sizeof(tessera_plugin)));
  }
  if (plugin->failure != nullptr) {
    throw failure(fmt::format("it cannot describe its models: {}", plugin->failure));
  }
  if (plugin->models == nullptr || plugin->model_count == 0 ||
      plugin->model_count > most_models_in_a_file) {
    throw failure("it has no list of models");
  }
}

std::vector<LoadedModel> models_in(const std::filesystem::path& copy,
                                   const std::filesystem::path& file) {
  const tessera_plugin* plugin = open_plugin(copy);
  check_entry(plugin);
  std::vector<LoadedModel> models;
  for (uint64_t index = 0; index < plugin->model_count; ++index) {
    models.emplace_back(plugin->models[index], file, copy);
  }
  return models;
}

// `vet` sees a new copy before it is loaded.
std::vector<LoadedModel> load_once(const std::filesystem::path& file,
                                   const std::function<void(const std::filesystem::path&)>& vet) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::pair<FileStamp, std::vector<LoadedModel>>> loaded;
  const std::lock_guard lock(mutex);
  auto& [stamp, models] = loaded[absolute(file)];
  if (const FileStamp now = stamp_of(file); models.empty() || now != stamp) {
    const std::filesystem::path copy = private_copy(file);
    if (vet) vet(copy);
    models = models_in(copy, file);
    stamp = now;
  }
  return models;
}

}  // namespace

LoadedModel::LoadedModel(const tessera_model* model, std::filesystem::path file,
                         std::filesystem::path copy)
    : abi_(model),
      descriptor_(std::make_shared<ModelDescriptor>(read_model(model))),
      file_(std::move(file)),
      copy_(std::move(copy)) {}

std::string LoadedModel::sha256() const { return copy_.empty() ? "" : file_sha256(copy_); }

LoadedModel load_model(const CatalogEntry& entry, const Installation& installation) {
  const auto probe_if_changed = [&](const std::filesystem::path& copy) {
    if (stamp_of(entry.file) == entry.stamp) return;
    const std::string reason = probe_plugins({copy}, installation).front().failure;
    if (!reason.empty()) throw failure(reason);
  };
  try {
    for (const LoadedModel& model : load_once(entry.file, probe_if_changed)) {
      if (model.descriptor().name == entry.model.name) return model;
    }
    throw failure(fmt::format("it no longer holds the model {}", entry.model.name));
  } catch (const Error& error) {
    throw failure(fmt::format("cannot use {}: {}", entry.file.string(), error.what()));
  }
}

std::vector<LoadedModel> load_unprobed(const std::filesystem::path& file) {
  return load_once(file, {});
}

void answer_probe(const std::filesystem::path& file) {
  const FileHandle channel = open_answer_channel();
  Json answer = {{"failure", ""}, {"models", Json::array()}};
  try {
    for (const LoadedModel& model : load_unprobed(file)) {
      answer["models"].push_back(model.descriptor());
    }
  } catch (const std::exception& error) {
    answer["failure"] = error.what();
  }
  const std::string text = to_text(answer);
  _exit(write_all(channel, std::as_bytes(std::span(text))) ? 0 : 1);
}

}  // namespace tessera::host
