#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/base/installation.hpp"
#include "host/base/process.hpp"
#include "host/catalog/model/descriptors.hpp"

// Finds plugins and model files without loading any into this process: `tessera probe` reads each
// in a child.

namespace tessera::host {

/// Changes when the file does. All zeros if there is no such file.
struct FileStamp {
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t changed_nanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

[[nodiscard]] FileStamp stamp_of(const std::filesystem::path& file);

/// A plugin, or a model file.
struct PluginFile {
  std::filesystem::path path;
  FileStamp stamp;
  std::vector<ModelDescriptor> models;
  std::string failure;      ///< why it cannot be used; empty if it can
  double hung_seconds = 0;  ///< if its probe was stopped
  bool has_language = false;
  FileStamp language_stamp;  ///< of the plugin that read it, if it is a model file

  /// The failure, after the path.
  [[nodiscard]] std::string complaint() const;
};

/// By its name alone. The file may yet turn out to be a run file, which holds no model.
[[nodiscard]] bool may_be_model_file(const std::filesystem::path& file);

/// 5 seconds, or TESSERA_PROBE_SECONDS.
[[nodiscard]] Seconds probe_time_limit();

/// Reads the files side by side, each in a child process with that time limit.
[[nodiscard]] std::vector<PluginFile> probe_plugins(const std::vector<std::filesystem::path>& files,
                                                    const Installation& installation);

/// What the `language` plugin makes of each text, likewise in a child process.
[[nodiscard]] std::vector<PluginFile> probe_texts(const std::vector<ModelText>& texts,
                                                  const PluginFile& language,
                                                  const Installation& installation);

/// What is already known of a file as it is now.
using Recall = std::function<std::optional<PluginFile>(const std::filesystem::path&)>;

/// Probes those plugins and model files that are not recalled. Model files are left out if no
/// plugin has a language, or if they cannot matter to finding the `wanted` model.
[[nodiscard]] std::vector<PluginFile> probe_unknown(const std::vector<std::filesystem::path>& files,
                                                    const Recall& recall,
                                                    const Installation& installation,
                                                    const std::string& wanted = {});

/// The same, where $XDG_CACHE_HOME/tessera remembers the models of a file, or that it hangs, until
/// the file or `tessera` changes. One that is named after the `wanted` model gets another chance.
[[nodiscard]] std::vector<PluginFile> recall_or_probe(
    const std::vector<std::filesystem::path>& files, const Installation& installation,
    const std::string& wanted);

/// In the order of search: `given` (--plugins), TESSERA_PLUGIN_PATH, the user's folder, then those
/// of the build or installation, and its gallery. Some may not exist, but a given one that does not
/// is bad input.
[[nodiscard]] std::vector<std::filesystem::path> plugin_folders(
    const std::vector<std::filesystem::path>& given, const Installation& installation);

/// $XDG_DATA_HOME/tessera/plugins
[[nodiscard]] std::filesystem::path user_plugin_folder();
/// $XDG_CACHE_HOME/tessera
[[nodiscard]] std::filesystem::path user_cache_folder();

/// The .so files and then the .toml files of each folder, in the order of search. Cheap enough to
/// poll.
[[nodiscard]] std::vector<std::filesystem::path> plugin_files_in(
    const std::vector<std::filesystem::path>& folders);

struct CatalogEntry {
  ModelDescriptor model;
  std::filesystem::path file;  ///< the plugin that holds the model, or makes it from its source
  FileStamp stamp;

  /// The model file, or else the plugin.
  [[nodiscard]] std::string origin() const {
    return model.source.empty() ? file.string() : model.source.file;
  }
};

struct Catalog {
  std::vector<std::filesystem::path> folders;
  std::vector<CatalogEntry> models;  ///< by name; of two with one name, the first found
  std::vector<CatalogEntry> hidden;  ///< those that lost to an earlier one
  std::vector<PluginFile> failures;
  std::optional<PluginFile> language;  ///< the first plugin that has one

  /// Null if there is no such model.
  [[nodiscard]] const CatalogEntry* entry_named(const std::string& name) const;
  /// An unknown name is bad input.
  [[nodiscard]] const CatalogEntry& find(const std::string& name) const;
  /// Without one, that is a failure.
  [[nodiscard]] const PluginFile& language_for(const ModelText& source) const;
  /// Logs a warning for each failure and a note for each hidden model.
  void report_problems() const;
};

/// From files in the order of search.
[[nodiscard]] Catalog make_catalog(std::vector<std::filesystem::path> folders,
                                   const std::vector<PluginFile>& files);

/// All of the above in one call. `given` are the folders of --plugins.
[[nodiscard]] Catalog discover_plugins(const std::vector<std::filesystem::path>& given,
                                       const Installation& installation,
                                       const std::string& wanted = {});

}  // namespace tessera::host
